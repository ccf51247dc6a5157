"""The borders of regions as lines that lie on the photo's edges.

A region map is a few pixels off, and the contour points of a turned face's jaw are off by many.
"""

import cv2
import numpy as np

from facewright.arrays import Array

REACH = 5  # Pixels of the face frame that a border may move.
STIFFNESS = 7  # Pixels along a border over which it moves as one.
SHORTEST = 40  # Pixels around a region. Anything smaller is a speck.
FAINT = 3.0  # Levels a pixel. A fainter edge hardly draws a border to it.


def slopes(photo: Array) -> Array:
    """Float32 (H, W, 6): how fast each colour of an RGB photo changes to the right, then down."""
    smooth = cv2.GaussianBlur(photo, (0, 0), 1.2)
    steps = [cv2.Sobel(smooth, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1))]
    return np.dstack(steps)


def borders(region: Array, steep: Array) -> list[Array]:
    """Open paths (N, 2) around a bool `region`, for a photo whose `slopes` are `steep`.

    They leave out where the region meets the side of the picture.
    """
    found, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    paths = []
    for loop in (x[:, 0] for x in found if len(x) >= SHORTEST):
        inner = np.all((loop > 1) & (loop < np.subtract(region.shape[::-1], 2)), axis=1)
        points = _snapped(_along(loop, 3), steep)
        points, inner = np.vstack([points, points[:1]]), np.append(inner, inner[0])
        cuts = np.flatnonzero(np.diff(inner)) + 1
        runs = zip(np.split(points, cuts), np.split(inner, cuts), strict=True)
        paths += [run for run, kept in runs if kept[0] and len(run) > 1]
    return paths


def _snapped(loop: Array, steep: Array) -> Array:
    """Move each point of a `loop` sideways, to where the colour changes fastest across it."""
    heading = np.roll(loop, -3, 0) - np.roll(loop, 3, 0)
    normals = heading[:, ::-1] * [1, -1] / (np.linalg.norm(heading, axis=1, keepdims=True) + 1e-6)
    offsets = np.arange(-REACH, REACH + 1)
    places = np.rint(loop[:, None] + offsets[:, None] * normals[:, None]).astype(int)
    x, y = (np.clip(places[..., axis], 0, steep.shape[1 - axis] - 1) for axis in (0, 1))
    across = np.einsum("noac,na->noc", steep[y, x].reshape(*x.shape, 2, 3), normals)
    strength = _along(np.linalg.norm(across, axis=2), STIFFNESS) + FAINT
    best = offsets[(strength * np.exp(-0.5 * (offsets / REACH) ** 2)).argmax(1)]
    return loop + _along(best[:, None], 0.7 * STIFFNESS) * normals


def _along(values: Array, sigma: float) -> Array:
    """Smooth the rows of `values`, which form a loop."""
    margin = int(3 * sigma)
    wide = np.pad(values.astype(np.float32), ((margin, margin), (0, 0)), "wrap")
    return cv2.GaussianBlur(wide, (1, 2 * margin + 1), sigmaX=0, sigmaY=sigma)[margin:-margin]
