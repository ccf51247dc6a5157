"""The editor network's two inputs. Training and inference both build them here."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import align

# Channels of the `layers` input.
PHOTO, MASK, SKETCH, COLOR, PAINTED, NOISE = (
    slice(0, 3),
    slice(3, 4),
    slice(4, 5),
    slice(5, 8),
    slice(8, 9),
    slice(9, 10),
)
CHANNELS = 10
SIZE_STEP = 32  # Both sides of a window are multiples of this.
GRID_STEP = 8


def stack_layers(
    photo: Array, mask: Array, sketch: Array, color: Array, rng: np.random.Generator
) -> Array:
    """Build `layers`: uint8 (H, W, 10), with the photo erased under the mask and hints outside it.

    `photo` is uint8 RGB, `mask` and `sketch` are bool, and `color` is uint8 RGBA, painted where
    alpha is above 0. Yes-or-no channels hold 0 or 255.
    """
    hole = mask.view(np.uint8) * np.uint8(255)
    painted = ((color[..., 3] > 0) & mask).view(np.uint8) * np.uint8(255)
    noise = np.frombuffer(rng.bytes(mask.size), np.uint8).reshape(mask.shape)
    return cv2.merge(
        [
            *cv2.split(cv2.copyTo(photo, ~hole)),
            hole,
            hole * sketch,
            *cv2.split(cv2.copyTo(color, painted))[:3],
            painted,
            noise & hole,
        ]
    )


def position_grid(to_frame: Array | None, shape: tuple[int, ...]) -> Array:
    """Build `grid`: float32 (H/8, W/8, 2), where each cell of a window lies in the face frame.

    The frame spans -1..1. With no face (`to_frame` is None), every cell lies far outside it.
    """
    rows, columns = shape[0] // GRID_STEP, shape[1] // GRID_STEP
    if to_frame is None:
        return np.full((rows, columns, 2), 4, np.float32)
    cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1)
    inside = align.apply(to_frame @ align.zoom(GRID_STEP), cells)
    return ((inside + 0.5) * 2 / align.FRAME - 1).astype(np.float32)
