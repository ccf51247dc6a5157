"""From strokes to the editor's layers, and from a mask back to outlines."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing.recoloring import parse_color
from facewright.editing.repainting import Layers
from facewright.face.boxes import Box, around, bounds, corner, is_empty, moved
from facewright.projects.steps import Path, Stroke

_BITS = 3  # Of a position's fraction.


def draw_layers(strokes: list[Stroke], size: tuple[int, int]) -> Layers:
    """The layers at the photo's `size`. A hint layer that no stroke draws on is None."""
    shape, tools = size[::-1], {stroke.tool for stroke in strokes}
    hole = np.zeros(shape, np.uint8)
    lines = np.zeros(shape, np.uint8) if "sketch" in tools else None
    paint = np.zeros((*shape, 4), np.uint8) if "color" in tools else None
    for stroke in strokes:
        inks: dict[str, list[tuple[Array | None, tuple[int, ...]]]] = {
            "mask": [(hole, (1,))],
            "sketch": [(lines, (1,))],
            "color": [(paint, (*parse_color(stroke.color), 255))],
            "erase": [(hole, (0,)), (lines, (0,)), (paint, (0,) * 4)],
            "erase-hints": [(lines, (0,)), (paint, (0,) * 4)],
        }
        paths = _fixed_point(stroke.paths)
        for layer, ink in inks[stroke.tool]:
            if layer is not None and paths:
                if stroke.filled:
                    cv2.fillPoly(layer, paths, ink, shift=_BITS)
                width = max(1, round(stroke.size))
                cv2.polylines(layer, paths, stroke.filled, ink, width, shift=_BITS)
    box = _bounds(hole, [stroke for stroke in strokes if stroke.tool == "mask"])
    return Layers(hole.view(bool), None if lines is None else lines.view(bool), paint, box)


def _bounds(hole: Array, strokes: list[Stroke]) -> Box:
    """The bounds of `hole`, looked for only near the `strokes` that drew it."""
    points = np.array([x for stroke in strokes for path in stroke.paths for x in path] or [(0, 0)])
    near = around(points, max((stroke.size for stroke in strokes), default=0) / 2 + 3, hole.shape)
    return near if is_empty(near) else moved(bounds(hole[near]), corner(near))


def fill_outlines(outlines: list[Path], size: tuple[int, int]) -> Array:
    """Bool (H, W): what `outlines` enclose."""
    return draw_layers([Stroke(tool="mask", size=0, paths=outlines, filled=True)], size).hole


def outlines_of(mask: Array) -> list[Array]:
    """Polygons (N, 2) that enclose a bool mask, to a small share of its size."""
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    slack = 0.002 * np.sqrt(np.count_nonzero(mask))
    return [cv2.approxPolyDP(outline, slack, True)[:, 0] for outline in found]


def _fixed_point(paths: list[Path]) -> list[Array]:
    """The first point is doubled, so that a single point draws a dab."""
    return [np.rint(np.array([path[0], *path]) * 2**_BITS).astype(np.int32) for path in paths]
