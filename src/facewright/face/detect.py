"""Proposing faces: one small network, run on the photo at every halving of its size."""

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.face import align

STRIDE = 8
TYPICAL_REACH = 26.0  # The network finds frames of about this half-width, give or take 50%.
LONGEST_SIDE = 1536  # Larger photos are searched at this size,
SMALL_SIDE = 400  # and those below this one at twice their own.
MOST_PROPOSALS = 300


def decode(maps: Array, threshold: float) -> Array:
    """Rows of (x, y, axis x, axis y, score) from the peaks of the network's (6, h, w) output.

    The channels are a logit, the offset to the frame's centre in cells, the logarithm of its
    half-width over `TYPICAL_REACH`, and the direction from the left eye to the right.
    """
    logits = maps[0]
    peaks = logits == cv2.dilate(logits, np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(peaks & (logits > np.log(threshold / (1 - threshold))))
    found = maps[:, rows, columns].T
    centre = (np.c_[columns, rows] + found[:, 1:3]) * STRIDE
    direction = found[:, 4:] / (np.linalg.norm(found[:, 4:], axis=1, keepdims=True) + 1e-9)
    axis = direction * TYPICAL_REACH * np.exp(found[:, 3:4])
    return np.c_[centre, axis, 1 / (1 + np.exp(-found[:, 0]))]


def propose(photo: Array, threshold: float) -> Array:
    """Likely faces in an RGB photo, best first, as rows of (x, y, axis x, axis y, score)."""
    height, width = photo.shape[:2]
    longest = max(height, width)
    scale = 2.0 if longest < SMALL_SIDE else min(1.0, LONGEST_SIDE / longest)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    level = align.warp(photo, align.zoom(scale), size)
    found = [np.empty((0, 5))]
    while min(level.shape[:2]) >= 2 * STRIDE:
        (maps,) = models.run("detector", photo=level[None])
        rows = decode(maps[0], threshold)
        found.append(
            np.c_[align.apply(align.zoom(1 / scale), rows[:, :2]), rows[:, 2:4] / scale, rows[:, 4]]
        )
        level, scale = align.halve(level), scale / 2
    frames = np.vstack(found)
    frames = frames[np.argsort(-frames[:, 4])[: 4 * MOST_PROPOSALS]]
    return frames[_distinct(frames)][:MOST_PROPOSALS]


def _distinct(frames: Array) -> list[int]:
    """Indices of the rows that do not repeat an earlier one: a like size in the same place."""
    reach = np.hypot(frames[:, 2], frames[:, 3])
    kept: list[int] = []
    for index, frame in enumerate(frames):
        apart = np.linalg.norm(frames[kept, :2] - frame[:2], axis=1)
        smaller, larger = (
            np.minimum(reach[kept], reach[index]),
            np.maximum(reach[kept], reach[index]),
        )
        if not np.any((apart < 0.45 * larger) & (larger < 2 * smaller)):
            kept.append(index)
    return kept
