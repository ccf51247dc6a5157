"""Training masks: the paper's Algorithm 1, face parts, blemishes and very large holes."""

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing.inputs import SIZE_STEP
from facewright.face.contours import Region, outline
from facewright.training.editor.parts import grow, smooth_noise

MAX_DRAW, MAX_LINE, MAX_ANGLE = 4, 7, 0.9  # Algorithm 1's limits; the angle is in radians.


def scribble(canvas: Array, start: Array, length: float, width: float, rng: Generator) -> None:
    """Draw one back-and-forth stroke of Algorithm 1 on a uint8 canvas."""
    turns = np.arange(rng.integers(1, MAX_LINE + 1))
    angles = rng.uniform(0, 2 * np.pi) + rng.uniform(-MAX_ANGLE, MAX_ANGLE, len(turns))
    angles += np.pi * (turns % 2)
    steps = rng.uniform(0.2, 1, (len(turns), 1)) * length * np.c_[np.sin(angles), np.cos(angles)]
    path = np.vstack([start, start + steps.cumsum(0)])
    cv2.polylines(canvas, [path.astype(np.int32)], False, 1, max(1, int(width)))


def free_form(parts: Array, points: Array, rng: Generator) -> Array:
    """Algorithm 1: random strokes, a stroke from an eye, and at times the hair."""
    canvas = np.zeros(parts.shape, np.uint8)
    size = len(canvas)
    for _ in range(rng.integers(1, MAX_DRAW + 1)):
        width = rng.uniform(10, 30 + size / 14)
        scribble(canvas, rng.uniform(0.15, 0.85, 2) * size, 40 + size * 0.3, width, rng)
        if rng.random() < 0.4:
            eye = outline(points, rng.choice(["left_eye", "right_eye"])).mean(0)
            scribble(canvas, eye, 60, rng.uniform(12, 44), rng)
    return canvas.view(bool) | ((parts == Region.HAIR) & (rng.random() < 0.15))


def over_feature(name: str, parts: Array, points: Array, rng: Generator) -> Array:
    """A contour as a person would cover it: filled with some margin, or brushed along its edge."""
    canvas = np.zeros(parts.shape, np.uint8)
    polygon = outline(points, name)
    polygon = (polygon + rng.normal(0, 1, 2)).astype(np.int32)
    if name == "oval":
        polygon += rng.integers(-9, 10, 2, np.int32)
        start = rng.integers(6, 22)
        jaw = polygon[start : start + rng.integers(5, 14)]
        return cv2.polylines(canvas, [jaw], False, 1, int(rng.integers(22, 60))).view(bool)
    if name != "nose" and not name.endswith("iris") and rng.random() < 0.75:
        # A mask covers the old shape and the new. One that hugged the part would give it away,
        # and the network would learn to ignore the sketch.
        shifts = rng.normal(0, [7, 10], (3, 1, 2)).astype(np.int32)
        polygon = cv2.convexHull(np.vstack([polygon, *(polygon + shifts)]))[:, 0]
    if name != "nose" or rng.random() < 0.6:
        cv2.fillPoly(canvas, [polygon], 1)
    widest = 16 if name.endswith("iris") else 30
    thinnest = 1 if name.endswith(("iris", "lips")) else 8
    cv2.polylines(canvas, [polygon], True, 1, int(rng.integers(thinnest, widest)))
    if rng.random() < 0.3:
        scribble(canvas, polygon[rng.integers(len(polygon))], widest, widest / 2, rng)
    return canvas.view(bool)


def over_region(region: Region, parts: Array, rng: Generator) -> Array:
    """A region, exactly or with a ragged margin that hides its outline; at times only some."""
    mask = parts == region
    if rng.random() < 0.7:
        distance = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
        reach = rng.uniform(4, 36)
        mask = mask | (distance < reach * (1 + 0.4 * smooth_noise(rng, mask.shape, 48)))
        if rng.random() < 0.5:  # People go round a face with more care than round the outside.
            mask &= ~grow(parts == Region.SKIN, -int(rng.integers(2, 8))) & (
                parts <= Region.CLOTHES
            )
    if rng.random() < 0.3:
        mask = mask & (smooth_noise(rng, mask.shape, 256) > -0.2)
    return mask


def over_glasses(parts: Array, rng: Generator) -> Array:
    """Glasses covered whole, or brushed along their frames."""
    glasses = parts == Region.GLASSES
    mask = grow(glasses, int(rng.integers(2, 14)))
    return mask if rng.random() < 0.6 else mask & ~grow(glasses, -int(rng.integers(8, 18)))


def around_drawing(area: Array, rng: Generator) -> Array:
    """A small new thing's `area`, brushed along with a margin or covered whole."""
    canvas = area.astype(np.uint8)
    if rng.random() < 0.5:
        hull = cv2.convexHull(cv2.findNonZero(canvas))
        shifts = rng.normal(0, 4, (2, 1, 1, 2)).astype(np.int32)
        cv2.fillPoly(canvas, [cv2.convexHull(np.vstack([hull, *(hull + shifts)]))], 1)
    return grow(canvas.view(bool), int(rng.integers(5, 16)))


def blemishes(shape: tuple[int, ...], rng: Generator) -> Array:
    """A few small dabs."""
    canvas = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(2, 7)):
        scribble(canvas, rng.uniform(0.1, 0.9, 2) * shape[0], 20, rng.uniform(6, 32), rng)
    return canvas.view(bool)


def large_hole(shape: tuple[int, ...], rng: Generator) -> Array:
    """Blobs or strokes that erase 40% to 90% of the window."""
    share = rng.uniform(0.4, 0.9)
    if rng.random() < 0.7:
        return strokes_over(share, shape, rng, min(1, rng.uniform(0.3, 1.4)))
    field = smooth_noise(rng, shape, int(rng.choice([3, 5]) * SIZE_STEP))
    return field < np.quantile(field[::8, ::8], share)


def strokes_over(share: float, shape: tuple[int, ...], rng: Generator, brush: float = 1) -> Array:
    """Algorithm 1's strokes, added until they cover `share`. `brush` scales their widths."""
    canvas = np.zeros(shape, np.uint8)
    while cv2.countNonZero(canvas) < (share - 0.015) * canvas.size:
        start = rng.uniform(0.1, 0.9, 2) * shape
        scribble(canvas, start, 160, brush * rng.uniform(20, 40 + 60 * share), rng)
    return canvas.view(bool)
