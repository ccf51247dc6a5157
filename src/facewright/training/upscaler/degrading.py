"""Making the small picture from the sharp one: cleanly, or with blur, noise and JPEG."""

import io

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from facewright.arrays import Array
from facewright.upscaling.generation import FACTOR, reduced

_FILTERS = {
    Image.Resampling.BICUBIC: 0.88,
    Image.Resampling.LANCZOS: 0.04,
    Image.Resampling.BOX: 0.06,
    Image.Resampling.BILINEAR: 0.02,
}


def spoiled(
    photo: Array,
    blur: tuple[float, float],
    noise: float,
    quality: int | None,
    rng: Generator,
    grey_noise: bool = False,
    factor: float = FACTOR,
) -> Array:
    """Blur by these sigmas, reduce, add noise of this sigma, and save as JPEG of this quality."""
    small = reduced(cv2.GaussianBlur(photo, (0, 0), blur[0], sigmaY=blur[1]), factor)
    grain = rng.standard_normal((*small.shape[:2], 1 if grey_noise else 3), np.float32)
    small = np.clip(small + noise * grain + 0.5, 0, 255).astype(np.uint8)
    if quality is None:
        return small
    Image.fromarray(small).save(data := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(data))


def any_clean(photo: Array, factor: float, rng: Generator) -> Array:
    """A reduction by one of the filters that programs use."""
    return reduced(photo, factor, int(rng.choice(list(_FILTERS), p=list(_FILTERS.values()))))


def any_spoiled(photo: Array, factor: float, rng: Generator) -> Array:
    """A reduction with faults from slight to heavy."""
    blur = 0.3 + 1.75 * factor * rng.random() ** 1.7 * np.exp(rng.normal(0, 0.12, 2))
    noise = 16 * rng.random() ** 1.5 * (rng.random() < 0.85)
    quality = int(rng.integers(28, 97)) if rng.random() < 0.8 else None
    return spoiled(photo, (blur[0], blur[1]), noise, quality, rng, rng.random() < 0.35, factor)


def typically_spoiled(photo: Array, rng: Generator) -> Array:
    """For measuring: a blur of 1 to 3 pixels, noise of 3 to 10 levels, and JPEG at 50 to 80."""
    blur = rng.uniform(1, 3)
    return spoiled(photo, (blur, blur), rng.uniform(3, 10), int(rng.integers(50, 81)), rng)
