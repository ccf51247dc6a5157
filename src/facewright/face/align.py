"""The aligned face frame (FFHQ's) and moving pixels in and out of it.

Transforms are 3 x 3 matrices on (x, y, 1), with pixel centres at integers.
"""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face.contours import CONTOURS

FRAME = 512


def similarity(centre: Array, axis: Array, size: float) -> Array:
    """The transform into a `size` square with middle `centre` and half-width `axis`."""
    x, y = axis * (size / 2) / (axis @ axis)
    matrix = np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]], float)
    matrix[:2, 2] = (size - 1) / 2 - matrix[:2, :2] @ centre
    return matrix


def frame_from_features(left_eye: Array, right_eye: Array, mouth: Array) -> tuple[Array, Array]:
    """The frame's centre and half-width vector, from the eyes and the middle of the mouth."""
    eyes = (left_eye + right_eye) / 2
    across, down = right_eye - left_eye, mouth - eyes
    axis = across + np.array([down[1], -down[0]])
    length = max(2 * float(np.hypot(*across)), 1.8 * float(np.hypot(*down)))
    return eyes + 0.1 * down, axis * length / np.hypot(*axis)


def frame_of(points: Array) -> tuple[Array, Array]:
    """The frame's centre and half-width vector, from the 155 contour points."""
    corners = points[CONTOURS["outer_lips"]][[0, 10]]
    left, right = points[CONTOURS["left_eye"]], points[CONTOURS["right_eye"]]
    return frame_from_features(left.mean(0), right.mean(0), corners.mean(0))


def shift(x: float, y: float) -> Array:
    """The transform that adds (x, y)."""
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def zoom(x: float, y: float | None = None) -> Array:
    """The transform that resizing a picture by these factors applies to its pixels."""
    y = x if y is None else y
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]], float)


def scale_of(matrix: Array) -> float:
    """How much a transform enlarges."""
    (a, b), (c, d) = matrix[:2, :2].tolist()
    return float(abs(a * d - b * c) ** 0.5)


def apply(matrix: Array, points: Array) -> Array:
    """Transform points (..., 2)."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def footprint(matrix: Array, size: tuple[int, int], shape: tuple[int, ...]) -> tuple[slice, slice]:
    """Rows and columns of a picture of `shape` that `warp` reads for a result of `size` (w, h)."""
    corners = apply(np.linalg.inv(matrix), np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * size)
    margin = 3 * max(1.0, 1 / scale_of(matrix))
    limit = np.array([shape[1], shape[0]])
    left, top = np.clip(corners.min(0) - margin, 0, limit - 1).astype(int)
    right, bottom = np.clip(corners.max(0) + margin, 1, limit).astype(int)
    return slice(top, bottom), slice(left, right)


def warp(
    image: Array,
    matrix: Array,
    size: tuple[int, int],
    interpolation: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_REPLICATE,
) -> Array:
    """Resample `image` through `matrix` to `size` (w, h), averaging first when it shrinks."""
    scale = scale_of(matrix)
    if np.abs(matrix - shift(*np.rint(matrix[:2, 2]))).max() < 1e-9:
        interpolation = cv2.INTER_NEAREST  # The same result, several times sooner.
    shrink = scale < 0.7 and interpolation != cv2.INTER_NEAREST
    if shrink or max(image.shape) >= 2**15 - 1:  # OpenCV warps nothing that large.
        rows, columns = footprint(matrix, size, image.shape)
        image = image[rows, columns]
        matrix = matrix @ shift(columns.start, rows.start)
        while shrink and scale < 0.7 and min(image.shape[:2]) > 1:
            image = halve(image)
            matrix, scale = matrix @ zoom(2), scale * 2
    return cv2.warpAffine(image, matrix[:2], size, flags=interpolation, borderMode=border)


def padded(image: Array, step: int) -> Array:
    """`image`, mirrored at its bottom and right until both sides are multiples of `step`."""
    height, width = image.shape[:2]
    return cv2.copyMakeBorder(image, 0, -height % step, 0, -width % step, cv2.BORDER_REFLECT)


def halve(image: Array) -> Array:
    """Average 2 x 2 blocks. An odd last row or column is dropped, so the factor is exact."""
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )
