"""The editor, by the size of the hole and the hints given."""

from collections import defaultdict

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing import edit
from facewright.editing.inputs import stack_layers
from facewright.face import Photo
from facewright.training.editor.masks import strokes_over
from facewright.training.editor.parts import grow, smooth_noise
from facewright.training.evaluation import measures
from facewright.training.evaluation.reports import SHOWN, Report
from facewright.training.evaluation.subjects import Trial
from facewright.training.preparing import domains, labelling
from facewright.training.sheets import drawn_layers

HOLES = (0.1, 0.35, 0.7)
HINTS = ("none", "sketch", "colour", "sketch and colour")


def evaluate_editor(trial: Trial) -> Report:
    """Erase part of each face and compare what the editor draws with what was there."""
    perception = measures.Perception(trial.vgg)
    report = Report(
        ("Hole", "Hints"), ("drawn", *HINTS, "photo"), {"seed": trial.seed, "model": trial.model}
    )
    real, made = [], defaultdict(list)
    for index, (path, found) in enumerate(trial.photos()):
        face = labelling.given(path, found.rgb) or labelling.labelled(found.rgb, found.faces[0])
        rng, photo = np.random.default_rng([trial.seed, index]), Photo.open(face.photo)
        wanted = perception.features(face.photo)
        real.append(perception.summary(wanted))
        sketch, brush = domains.sketch_of(face.photo), _brush(face.photo, rng)
        for share in HOLES:
            mask = strokes_over(share, sketch.shape, rng)
            results = []
            for hints in HINTS:
                lines, color = (
                    sketch if "sketch" in hints else None,
                    brush if "colour" in hints else None,
                )
                results.append(
                    result := edit(photo, mask, lines, color, trial.seed, trial.model).rgb
                )
                features, row = perception.features(result), (f"{share:.0%}", hints)
                made[row].append(perception.summary(features))
                figures = {
                    "PSNR": measures.psnr(result[mask], face.photo[mask]),
                    "SSIM": measures.ssim(measures.luma(result), measures.luma(face.photo)),
                    "LPIPS": perception.lpips(features, wanted),
                }
                report.add(row, figures | _obedience(result, sketch & mask, brush, mask))
            if index < SHOWN and share == HOLES[index % len(HOLES)]:
                drawn = drawn_layers(stack_layers(face.photo, mask, sketch, brush, rng))
                report.tiles += [drawn, *results, face.photo]
    for row, vectors in made.items():
        report.add(row, {"Frechet": measures.frechet(np.array(vectors), np.array(real))})
    report.settings["faces"] = len(real)
    return report


def _brush(photo: Array, rng: Generator) -> Array:
    """Dabs over about a quarter of the picture, in the colours beneath them."""
    dabs = smooth_noise(rng, photo.shape, 16) > 0.6
    return np.dstack([cv2.medianBlur(photo, 15), dabs * np.uint8(255)])


def _obedience(result: Array, lines: Array, brush: Array, mask: Array) -> dict[str, float]:
    """The share of the sketch with an edge within two pixels, and CIE76 under the dabs."""
    edges = cv2.Canny(cv2.GaussianBlur(result, (0, 0), 1.5), 20, 40) > 0
    painted, figures = mask & (brush[..., 3] > 0), {}
    if lines.any():
        figures["Lines followed"] = float(grow(edges, 2)[lines].mean())
    if painted.any():
        figures["Colour error"] = float(
            np.median(measures.cie76(result[painted], brush[painted, :3]))
        )
    return figures
