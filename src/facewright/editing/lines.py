"""Sketch lines: finding them in a photo, and thinning them to the one pixel the editor knows."""

from collections.abc import Iterator

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face.boxes import bounds

_NEIGHBOURS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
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
    thinned = lines.astype(np.uint8)
    left = thinned[bounds(lines, margin=1)]
    for _ in range(most_steps):
        before = np.count_nonzero(left)
        for table in _REMOVABLE:
            around = cv2.filter2D(left, -1, _BITS, borderType=cv2.BORDER_CONSTANT)
            left &= ~np.asarray(cv2.LUT(around, table), np.uint8)
        if np.count_nonzero(left) >= 0.99 * before:  # One odd blob is not worth another pass.
            break
    return thinned.view(bool)


def fine(lines: Array) -> Array:
    """`lines` as the editor knows them. If they are that thin already, thinning only frays them."""
    thinned = thin(lines)
    return lines if np.count_nonzero(thinned) > 0.75 * np.count_nonzero(lines) else thinned


def equalized(photo: Array) -> Array:
    """An RGB photo as grey with even contrast, so that edges show in light and shadow alike."""
    return cv2.createCLAHE(2.0, (4, 4)).apply(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY))


def ranked_edges(grey: Array, allowed: Array, numbers: range) -> Array:
    """Uint8 (H, W): the longer edges where `allowed`, labelled by `numbers`, strongest first."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 2.0)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    edges = cv2.Canny(
        (8 * dx).astype(np.int16), (8 * dy).astype(np.int16), 160, 280, L2gradient=True
    )
    count, found = cv2.connectedComponents(edges * allowed)
    labels = np.asarray(found, np.intp)
    on = labels > 0
    length = np.bincount(labels[on], minlength=count)
    strength = np.bincount(labels[on], np.hypot(dx[on], dy[on]), count) / (length + 30)
    ranked = [i for i in np.argsort(-strength) if length[i] >= 16][: len(numbers)]
    table = np.zeros(count, np.uint8)
    table[ranked] = numbers[: len(ranked)]
    return table[labels]


def follow(lines: Array) -> Iterator[Array]:
    """Walk along one-pixel lines, from their ends where they have any. Yields smooth paths."""
    around = cv2.boxFilter(lines.view(np.uint8), -1, (3, 3), normalize=False)[lines]
    pixels = [(x, y) for y, x in np.argwhere(lines)[np.argsort(around, kind="stable")].tolist()]
    left = set(pixels)
    for at in pixels:
        path, step = [], at if at in left else None
        while step:
            left.remove(step)
            path.append(step)
            x, y = step
            step = next((p for dx, dy in _NEIGHBOURS if (p := (x + dx, y + dy)) in left), None)
        if len(path) >= 4:
            exact = np.array(path, float)
            padded = np.pad(exact, ((2, 2), (0, 0)), "reflect", reflect_type="odd")
            smooth = np.lib.stride_tricks.sliding_window_view(padded, 5, axis=0).mean(2)
            yield np.vstack([smooth[:-1:3], smooth[-1]])
