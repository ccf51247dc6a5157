"""Measure the editor on held-out faces: python benchmarks/editor_quality.py DATA"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

import facewright as fw
from facewright.training.data import Faces
from facewright.training.editor import masks
from facewright.training.editor.colors import median_color
from facewright.training.editor.parts import grow, smooth_noise
from facewright.training.editor.samples import EditorSamples
from facewright.training.editor.sketches import draw_sketch
from facewright.training.preparing.domains import sketch_of

BRUSHES = {
    "red": (200, 30, 40),
    "purple": (120, 40, 160),
    "blue": (40, 70, 200),
    "black": (15, 15, 15),
    "orange": (240, 130, 30),
}


def psnr(result, photo, mask):
    return 10 * np.log10(255**2 / np.mean((result[mask].astype(float) - photo[mask]) ** 2))


def lab(pixels):
    return cv2.cvtColor(np.float32(pixels).reshape(1, -1, 3) / 255, cv2.COLOR_RGB2Lab)[0]


def holes(photo, parts, lines, points, rng, model):
    """In-mask PSNR on one free-form mask, by method."""
    mask = masks.free_form(np.zeros_like(parts), points, rng)
    sketch = draw_sketch(lines, parts, points, rng)
    plain = cv2.Canny(cv2.GaussianBlur(photo.rgb, (0, 0), 2), 30, 70) > 0
    color = np.zeros((*mask.shape, 4), np.uint8)
    dabs = mask & (smooth_noise(rng, mask.shape, 16) > 0.5)
    for part in np.unique(parts[dabs]):
        color[dabs & (parts == part)] = (*median_color(photo.rgb, mask & (parts == part)), 255)
    picked = np.dstack([cv2.medianBlur(photo.rgb, 15), dabs * np.uint8(255)])
    results = {
        "Telea": cv2.inpaint(photo.rgb, mask.view(np.uint8), 3, cv2.INPAINT_TELEA),
        "mask alone": fw.edit(photo, mask, model=model).rgb,
        "loose sketch": fw.edit(photo, mask, sketch, model=model).rgb,
        "Canny sketch": fw.edit(photo, mask, plain, model=model).rgb,
        "HED sketch": fw.edit(photo, mask, sketch_of(photo.rgb), model=model).rgb,
        "loose sketch, picked colours": fw.edit(photo, mask, sketch, picked, model=model).rgb,
        "Canny sketch, picked colours": fw.edit(photo, mask, plain, picked, model=model).rgb,
        "Canny sketch, part colours": fw.edit(photo, mask, plain, color, model=model).rgb,
    }
    for result in results.values():
        assert np.array_equal(result[~mask], photo.rgb[~mask]), "a value outside the mask changed"
    return {name: psnr(result, photo.rgb, mask) for name, result in results.items()}


def brush_errors(photo, brush, model):
    """CIE76 distance from `brush` to the median colour of the lips and hair painted with it."""
    errors = {}
    for part in ("lips", "hair") if photo.faces else ():
        area = photo.faces[0].mask(part)
        if area.sum() < 500:
            continue
        stripes = np.indices(area.shape)[int(part == "hair")] % (40 if part == "hair" else 12) < 6
        for style, painted in (("filled", area), ("in stripes", area & stripes)):
            color = np.zeros((*area.shape, 4), np.uint8)
            color[painted] = (*brush, 255)
            result = fw.edit(photo, grow(area, 3), color=color, model=model).rgb
            found = np.median(lab(result[area]), axis=0)
            errors[f"{part}, {style}"] = np.linalg.norm(found - lab(brush)[0])
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, help="an exported editor; by default the shipped one")
    parser.add_argument("--count", type=int, help="use only the first faces")
    parser.add_argument("--masks", type=int, default=3, help="free-form masks for each face")
    arguments = parser.parse_args()
    scores, errors = defaultdict(list), defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as cache:
        faces = Faces(arguments.data, "val", Path(cache))
        samples = EditorSamples(faces)
        for index in range(len(faces))[: arguments.count]:
            photo, rng = fw.open(faces.photos[index]), np.random.default_rng(index)
            labels = faces.parts[index], samples.lines[index], faces.points[index]
            for _ in range(arguments.masks):
                for name, value in holes(photo, *labels, rng, arguments.model).items():
                    scores[name].append(value)
            brush = list(BRUSHES)[index % len(BRUSHES)]
            for name, value in brush_errors(photo, BRUSHES[brush], arguments.model).items():
                errors[name][brush].append(value)
    for name, values in scores.items():
        print(f"In-mask PSNR, {name}: {np.mean(values):.2f} dB")
    for name, by_brush in errors.items():
        medians = ", ".join(f"{brush} {np.median(v):.1f}" for brush, v in by_brush.items())
        close = np.mean(np.concatenate(list(by_brush.values())) <= 12)
        print(f"CIE76 from the brush, {name}: {medians}; within 12 on {close:.0%} of faces")


if __name__ == "__main__":
    main()
