"""HED beside Canny, on photos whose boundaries people drew."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing.lines import thin
from facewright.training.data import Boundaries
from facewright.training.editor.parts import grow
from facewright.training.evaluation.reports import SHOWN, Report
from facewright.training.evaluation.subjects import Trial
from facewright.training.preparing import domains

TOLERANCE = 0.0075  # Of the picture's diagonal, as in BSDS500's benchmark.
CHANCES = np.linspace(0.3, 0.95, 14)
CANNY = [(sigma, high) for sigma in (1.5, 2.5, 3.5) for high in (20, 30, 45, 65, 90, 130)]


def evaluate_edges(trial: Trial) -> Report:
    """Each method's F-measure at its best setting for the whole set."""
    data = Boundaries(trial.data, "val")
    count = min(len(data), trial.count or len(data))
    report = Report(
        ("Method",), ("photo", "people", "HED", "Canny"), {"model": trial.model, "photos": count}
    )
    tallies = {"HED": np.zeros((len(CHANCES), 4)), "Canny": np.zeros((len(CANNY), 4))}
    for index in range(count):
        photo, drawn = data.photos[index], data.edges[index]
        crests = domains.ridges(domains.edge_chances(photo, trial.model))
        found = {
            "HED": [thin(crests > chance) for chance in CHANCES],
            "Canny": [
                cv2.Canny(cv2.GaussianBlur(photo, (0, 0), s), high / 2, high) > 0
                for s, high in CANNY
            ],
        }
        for method, options in found.items():
            tallies[method] += [tally(lines, drawn) for lines in options]
        if index < SHOWN:
            shown = [255 - drawn, *(~options[8] * np.uint8(255) for options in found.values())]
            report.tiles += [
                cv2.resize(x, (384, 256)) for x in (photo, *(cv2.merge([y] * 3) for y in shown))
            ]
        trial.advance(1 / count)
    for method, (right, made, hit, wanted) in ((k, v.T) for k, v in tallies.items()):
        precision, recall = right / (made + 1e-9), hit / (wanted + 1e-9)
        scores = 2 * precision * recall / (precision + recall + 1e-9)
        best = scores.argmax()
        report.add(
            (method,),
            {"F-measure": scores[best], "Precision": precision[best], "Recall": recall[best]},
        )
    return report


def tally(lines: Array, drawn: Array) -> list[float]:
    """Pixels of `lines` near someone's boundary, and in all; the same of each person's boundaries.

    Pixels are not paired one to one, so figures run a little above the official benchmark's.
    """
    reach = round(TOLERANCE * np.hypot(*drawn.shape))
    right, hit = lines & grow(drawn > 0, reach), drawn[grow(lines, reach)]
    return [float(x.sum()) for x in (right, lines, hit, drawn)]
