"""A picture of a data set in the manner of the paper's Figure 2."""

from pathlib import Path

import cv2
import numpy as np

from facewright.editing import inputs
from facewright.training.data import Faces
from facewright.training.paper.samples import PaperSampler
from facewright.training.sheets import drawn_layers, save_sheet

ROWS, SIDE = 8, 192
TITLES = ("face, contours", "regions", "sketch", "colour map", "mask", "noise", "strokes", "input")


def save_preview(faces: Faces, path: Path) -> None:
    """A row for each of the first faces: its labels, and the inputs of one training sample."""
    rng = np.random.default_rng(0)
    palette = rng.integers(256, size=(256, 3), dtype=np.uint8)
    tiles = []
    for index in range(min(ROWS, len(faces))):
        layers, dotted = (
            PaperSampler(faces, 1).draw(index, rng)["layers"],
            faces.photos[index].copy(),
        )
        for point in np.rint(faces.points[index]).astype(int).tolist():
            cv2.circle(dotted, point, 2, (0, 255, 0), -1)
        sketch = 255 - cv2.dilate(255 * faces.sketches[index], np.ones((2, 2), np.uint8))
        pictures = [dotted, palette[faces.regions[index]], sketch[..., None], faces.colors[index]]
        pictures += [layers[..., part] for part in (inputs.MASK, inputs.NOISE, inputs.COLOR)]
        for picture in [*pictures, drawn_layers(layers)]:
            whole = np.ascontiguousarray(np.broadcast_to(picture, dotted.shape))
            tiles.append(cv2.resize(whole, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
    save_sheet(tiles, path, TITLES)
