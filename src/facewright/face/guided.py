"""He et al.'s guided filter. OpenCV's is in its contrib wheel, which replaces the main one."""

import cv2
import numpy as np

from facewright.arrays import Array


def guided_filter(values: Array, guide: Array, radius: int, eps: float) -> Array:
    """Filter float32 `values` (H, W) by each channel of `guide` in turn, and take the mean."""

    def mean(x: Array) -> Array:
        return cv2.blur(x, (2 * radius + 1,) * 2)

    total, centre, channels = np.zeros_like(values), mean(values), cv2.split(guide)
    for channel in channels:
        level = mean(channel)
        slope = (mean(channel * values) - level * centre) / (
            mean(channel * channel) - level**2 + eps
        )
        total += mean(slope) * channel + mean(centre - slope * level)
    return total / len(channels)
