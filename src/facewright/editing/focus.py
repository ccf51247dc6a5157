"""Matching the focus of a soft photo. The networks learned from sharp ones, and draw sharply."""

import math

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Face, Photo, align
from facewright.face.boxes import FEATURE_AREA, framed, is_empty

STEEPEST = 40  # How many places count, at half size.
# The ratio of `_slopes` in the median training face under a Gaussian blur, and that blur's sigma.
CRISPNESS, SIGMAS = (1.13, 1.24, 1.42, 1.58, 1.8, 1.85), (4.5, 3, 2, 1.5, 1, 0)
SMOOTH_SKIN = 1.8  # With its features masked, a sharp face can seem this soft.
SHARE = 0.9  # Of that blur. The networks leave a little of their own.


def softness(photo: Photo, face: Face, hole: Array) -> float:
    """How blurred a face is outside the bool `hole`: a Gaussian's sigma, in the photo's pixels.

    It goes by the crispest edges, and is 0 if too little shows. Masked edges may be scratches,
    so they only settle a doubtful case.
    """
    box = framed(face, FEATURE_AREA, hole.shape)
    if is_empty(box) or np.count_nonzero(hole[box]) > 0.7 * hole[box].size:
        return 0
    grey, erased = cv2.cvtColor(photo.visible(box), cv2.COLOR_RGB2GRAY), hole[box] * np.uint8(255)
    step = 1
    while step * align.scale_of(face.to_frame) < 0.7 and min(grey.shape) > 1:
        grey, erased, step = align.halve(grey), align.halve(erased), 2 * step
    clear = cv2.dilate(erased, np.ones((19, 19), np.uint8))[::2, ::2] == 0
    if np.count_nonzero(clear) < 10 * STEEPEST:
        return 0
    slopes = _slopes(grey)
    sigma = _sigma([x * clear for x in slopes])
    return step * (min(sigma, _sigma(slopes)) if 0 < sigma < SMOOTH_SKIN else sigma)


def _slopes(grey: Array) -> list[Array]:
    """At half size: how steep it is after a slight blur, and after a stronger one."""
    fine = [x[::2, ::2] for x in cv2.spatialGradient(cv2.GaussianBlur(grey, (3, 3), 0))]
    coarse = cv2.spatialGradient(cv2.GaussianBlur(cv2.pyrDown(grey), (5, 5), 0))
    return [cv2.magnitude(*map(np.float32, pair)) for pair in (fine, coarse)]


def _sigma(slopes: list[Array]) -> float:
    """A sharp edge loses much of its slope when it is blurred, and a soft one little."""
    before, after = (np.partition(x.ravel(), -STEEPEST)[-STEEPEST:].mean() for x in slopes)
    if after <= 16:  # A blank face has no focus.
        return 0
    return float(np.interp(2 * before / after, CRISPNESS, SIGMAS))


def soften(picture: Array, hole: Array, sigma: float) -> None:
    """Blur uint8 RGB `picture` in place, where the uint8 `hole` is 255."""
    change = cv2.subtract(_blurred(picture, SHARE * sigma), picture, dtype=cv2.CV_32F)
    # The photo is not blurred again, so the change must fade towards it, or leave a rim.
    change -= 2 * _blurred(cv2.copyTo(change, 255 - hole), SHARE * sigma)
    cv2.add(picture, change, picture, hole, cv2.CV_8U)


def _blurred(picture: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(picture, (2 * math.ceil(2.5 * sigma) + 1,) * 2, sigma)
