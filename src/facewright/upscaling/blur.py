"""Noticing that a blurry photo holds no more than a smaller one would.

The network undoes blur of up to about two pixels, so it does better on the smaller one.
"""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Photo, align
from facewright.upscaling.generation import reduced

BLOCK = 16
FAINT = 0.42  # Finer octaves are this much weaker from a blur of about 2.3 pixels; if sharp, never.
MOST_NOISE = 10  # In levels. Anything even and stronger is a texture.


def without_empty_pixels(photo: Photo, most: float) -> Photo:
    """`photo` reduced by 2 or 4, and by at most `most`, if all of it is that blurry."""
    factor, grey = 1, cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY)
    while 2 * factor <= min(4, most) and min(grey.shape) >= 12 * BLOCK:
        half = align.halve(grey)
        limit = FAINT * _finest(align.halve(half))[0]
        if _finest(half)[0] >= limit or not np.less(_finest(grey), (limit, MOST_NOISE)).all():
            break
        factor, grey = 2 * factor, half
    return photo if factor == 1 else Photo(reduced(photo.visible(np.s_[:, :]), factor))


def _finest(grey: Array) -> tuple[float, float]:
    """The strength of the finest detail: in the sharpest block, above noise; and that of noise."""
    # Twice the highest octave's filter, as once lets through much of a soft edge.
    fine = grey.astype(np.float32)
    for _ in range(2):
        fine -= cv2.GaussianBlur(fine, (5, 5), 0)
    blocks = cv2.blur(fine * fine, (BLOCK, BLOCK))[BLOCK:-BLOCK:4, BLOCK:-BLOCK:4]
    noise = float(np.median(blocks))
    return float(np.sqrt(max(0, blocks.max() - 2 * noise))), float(np.sqrt(noise))
