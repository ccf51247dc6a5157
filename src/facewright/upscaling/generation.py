"""LCGE's first stage: running the network that generates the components, and resizing around it."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from facewright import models
from facewright.arrays import Array
from facewright.face import align

FACTOR = 4
GRAIN_TILE = 96
SIZE_STEP = 4  # Both sides of the network's input are multiples of this.


def generate(
    rgb: Array,
    guide: Array,
    detail: float,
    model: models.ModelFile | None,
    again: bool = False,
    origin: tuple[int, int] = (0, 0),
) -> tuple[Array, Array]:
    """Uint8 `rgb` enlarged `FACTOR` times with `detail` times the texture, and the dictionary.

    `again` says that `rgb` is itself a faithful result, resized by `Image.Resampling.BICUBIC`.
    A tile's `origin` gives it the same grain as its neighbours. Without a `model`, no `detail`
    means the weights that were trained for faithfulness alone.
    """
    height, width = rgb.shape[:2]
    photo, guide = (align.padded(x, SIZE_STEP) for x in (rgb, guide))
    flag, amount = np.array([[again], [detail]], np.float32)
    picture, exemplars = models.run(
        "upscaler" if detail else "faithful",
        model,
        photo=photo[None],
        guide=guide[None],
        again=flag,
        noise=noise_at(origin, photo.shape)[None],
        detail=amount,
    )
    return picture[0, : FACTOR * height, : FACTOR * width], exemplars


def noise_at(origin: tuple[int, int], shape: tuple[int, ...]) -> Array:
    """Build `noise`, float32 (H, W, 16): fine grain for the 4 x 4 that each pixel becomes."""
    rows, columns = (start + np.arange(n) for start, n in zip(origin[::-1], shape, strict=False))
    return _grain().take(columns, 1, mode="wrap").take(rows, 0, mode="wrap")


@cache
def _grain() -> Array:
    white = np.random.default_rng(0).standard_normal((FACTOR * GRAIN_TILE,) * 2, np.float32)
    grain = cv2.GaussianBlur(white, (0, 0), 0.65) - cv2.GaussianBlur(white, (0, 0), 2.5)
    cells = (grain / grain.std()).reshape(GRAIN_TILE, FACTOR, GRAIN_TILE, FACTOR).swapaxes(1, 2)
    return cells.reshape(GRAIN_TILE, GRAIN_TILE, -1)


def reduced(photo: Array, factor: float = FACTOR, kind: int = Image.Resampling.BICUBIC) -> Array:
    """Uint8 RGB, `factor` times smaller."""
    size = (round(photo.shape[1] / factor), round(photo.shape[0] / factor))
    return np.asarray(Image.fromarray(photo).resize(size, kind))


def resampled(
    picture: Array, ends: Array, size: tuple[int, int], kind: int = Image.Resampling.LANCZOS
) -> Array:
    """The part of `picture` between the corners `ends` (2, 2), whole or not, at `size`."""
    (left, top), (right, bottom) = np.clip(ends, 0, picture.shape[1::-1]).round(6).tolist()
    if (right - left, bottom - top) == size and left % 1 == top % 1 == 0:
        return picture[int(top) : int(bottom), int(left) : int(right)]
    image = Image.fromarray(picture)
    return np.asarray(image.resize(size, kind, (left, top, right, bottom)))
