"""Bringing sketch lines of any width to the one pixel that the editor was trained on."""

import cv2
import numpy as np

from facewright.arrays import Array

# Each neighbour's bit, clockwise from north.
_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)


def _removable(turn: int) -> Array:
    """For each neighbourhood, whether this half of a Guo-Hall step deletes the pixel."""
    ring = (np.arange(256)[:, None] >> np.arange(8)) & 1
    n, ne, e, se, s, sw, w, nw = np.roll(ring, 4 * turn, axis=1).T
    links = (~n & (ne | e)) + (~e & (se | s)) + (~s & (sw | w)) + (~w & (nw | n))
    pairs = np.minimum(
        (nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw)
    )
    return ((links == 1) & (pairs >= 2) & (pairs <= 3) & ((s | sw | ~nw) & w == 0)).astype(np.uint8)


_REMOVABLE = (_removable(0), _removable(1))


def thin(lines: Array, most_steps: int = 16) -> Array:
    """The middle lines of a bool picture (Guo and Hall's thinning)."""
    left = lines.astype(np.uint8)
    for _ in range(most_steps):
        before = cv2.countNonZero(left)
        for table in _REMOVABLE:
            around = cv2.filter2D(left, -1, _BITS, borderType=cv2.BORDER_CONSTANT)
            left &= ~np.asarray(cv2.LUT(around, table), np.uint8)
        if cv2.countNonZero(left) == before:
            break
    return left.view(bool)
