"""What happens to faces in real photos: tilt, bad light, blur, noise, JPEG and paint."""

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.face import align
from facewright.training.editor.masks import scribble


def turned(axis: Array, angle: float) -> Array:
    """A vector turned by `angle` radians."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]]) @ axis


def any_tilt(rng: Generator) -> float:
    """An angle in radians: mostly upright, often a quarter turn, sometimes anything."""
    draw = rng.random()
    if draw < 0.15:
        return rng.uniform(-np.pi, np.pi)
    return rng.normal(0, 0.25) + (0 if draw < 0.6 else np.pi / 2 * rng.choice([1, 1, 2, 3, 3]))


def mirrored(matrix: Array, size: int) -> Array:
    """`matrix` followed by a left-right flip of a picture `size` wide."""
    return align.shift(size - 1, 0) @ np.diag([-1.0, 1, 1]) @ matrix


def paint_over(photo: Array, centre: Array, reach: float, rng: Generator) -> None:
    """Cover part of the face whose frame has half-width `reach` with flat strokes, in place."""
    canvas = np.zeros(photo.shape[:2], np.uint8)
    for _ in range(rng.integers(1, 4)):
        start = centre + rng.normal(0, 0.3 * reach, 2)
        scribble(canvas, start, 0.6 * reach, rng.uniform(0.05, 0.25) * reach, rng)
    photo[canvas > 0] = (
        rng.integers(256, size=3) if rng.random() < 0.5 else rng.choice([0, 128, 255])
    )


def degrade(photo: Array, rng: Generator, strength: float, most_blur: float) -> Array:
    """A worse copy of an RGB picture. `strength` scales the chance of each fault."""
    if rng.random() < 0.15 * strength:
        photo = cv2.merge([cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)] * 3)
    gamma = np.exp(strength * (rng.normal(0, 0.3) + rng.normal(0, 0.07, 3)))
    black = rng.uniform(0, 60) * (rng.random() < 0.2 * strength)
    white = 255 * (rng.uniform(0.4, 1.3) if rng.random() < 0.4 * strength else 1)
    curve = black + (white - black) * np.linspace(0, 1, 256)[:, None] ** gamma
    photo = cv2.LUT(photo, np.clip(curve, 0, 255).astype(np.uint8)[None])
    size = photo.shape[1::-1]
    if rng.random() < 0.3 * strength:
        photo = cv2.GaussianBlur(photo, (0, 0), rng.uniform(0.4, most_blur))
    elif rng.random() < 0.35 * strength:
        factor = 1 / rng.uniform(1, 2 * most_blur)
        photo = cv2.resize(photo, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.2 * strength:
        noise = rng.standard_normal((*photo.shape[:2], 1), np.float32) * rng.uniform(2, 12)
        photo = np.clip(photo + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.3 * strength:
        _, data = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])
        photo = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return cv2.resize(photo, size)
