"""The 155 contour points and the region labels, and the shapes drawn from them."""

from enum import IntEnum

import cv2
import numpy as np

from facewright.arrays import Array

POINT_COUNT = 155

# Closed polygons in drawing order. "Left" is the picture's left. An iris is its centre, then four
# rim points. Eyes and lips start at a corner, run over the top and turn back half way.
CONTOURS = {
    "oval": slice(0, 36),
    "left_brow": slice(36, 46),
    "right_brow": slice(46, 56),
    "left_eye": slice(56, 72),
    "right_eye": slice(72, 88),
    "left_iris": slice(88, 93),
    "right_iris": slice(93, 98),
    "nose": slice(98, 114),
    "nose_tip": slice(114, 115),
    "outer_lips": slice(115, 135),
    "inner_lips": slice(135, 155),
}

# The contours within which each feature lies.
FEATURES = {
    "brows": ("left_brow", "right_brow"),
    "eyes": ("left_eye", "right_eye"),
    "irises": ("left_iris", "right_iris"),
    "nose": ("nose",),
    "mouth": ("outer_lips",),
}

_SUBPIXEL_BITS = 4


class Region(IntEnum):
    """Labels of a region map. Skin covers the eyes, brows, nose and lips too."""

    BACKGROUND = 0
    SKIN = 1
    HAIR = 2
    GLASSES = 3
    HAT = 4
    EAR = 5
    EARRING = 6
    NECK = 7
    CLOTHES = 8


def mirror_order() -> Array:
    """Indices that restore the meaning of each point after a left-right flip."""
    order = np.arange(POINT_COUNT)
    for name, start in (("oval", 0), ("nose", 0), ("outer_lips", 10), ("inner_lips", 10)):
        ring = order[CONTOURS[name]]
        order[CONTOURS[name]] = ring[(start - np.arange(len(ring))) % len(ring)]
    for part in ("brow", "eye", "iris"):
        left, right = CONTOURS[f"left_{part}"], CONTOURS[f"right_{part}"]
        order[left], order[right] = order[right].copy(), order[left].copy()
    return order


def mirrored(points: Array, width: int) -> Array:
    """A face's points in the left-right flip of a picture this wide."""
    return (points * [-1, 1] + [width - 1, 0])[mirror_order()]


def iris_radius(iris: Array) -> float:
    """From an iris's five points."""
    return np.linalg.norm(iris[1:] - iris[0], axis=1).mean()


def outline(points: Array, name: str) -> Array:
    """One contour of `points` (155, 2) as a polygon. An iris becomes a full circle."""
    polygon = points[CONTOURS[name]]
    if not name.endswith("iris"):
        return polygon
    radius = iris_radius(polygon)
    turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return polygon[0] + radius * np.stack([np.cos(turn), np.sin(turn)], axis=1)


def fill(points: Array, shape: tuple[int, ...], *names: str) -> Array:
    """Bool (H, W): the inside of the named contours."""
    canvas = np.zeros(shape[:2], np.uint8)
    for name in names:
        polygon = np.rint(outline(points, name) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(canvas, [polygon], 1, shift=_SUBPIXEL_BITS)
    return canvas.view(bool)


def feature_mask(points: Array, shape: tuple[int, ...], part: str) -> Array:
    """Bool (H, W) for brows, eyes, irises, nose, lips or mouth (the lips and all between them)."""
    if part == "irises":
        return fill(points, shape, *FEATURES[part]) & feature_mask(points, shape, "eyes")
    if part == "lips":
        return fill(points, shape, "outer_lips") & ~_mouth_opening(points, shape)
    return fill(points, shape, *FEATURES[part])


def iris_discs(points: Array, shape: tuple[int, ...], share: float) -> Array:
    """Bool (H, W): what shows of both irises, out to `share` of their radius."""
    scaled = points.copy()
    for name in ("left_iris", "right_iris"):
        iris = points[CONTOURS[name]]
        scaled[CONTOURS[name]] = iris[0] + share * (iris - iris[0])
    return feature_mask(scaled, shape, "irises")


def _mouth_opening(points: Array, shape: tuple[int, ...]) -> Array:
    """The gap between the lips; none when they touch, so that closed lips are one shape."""
    inner = points[CONTOURS["inner_lips"]]
    gap, width = np.linalg.norm(inner[5] - inner[15]), np.linalg.norm(inner[0] - inner[10])
    return fill(points, shape, "inner_lips") if gap > 0.03 * width else np.zeros(shape[:2], bool)
