"""Colours between sRGB, which brushes and screens use, and a photo's own ICC profile."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

from facewright.arrays import Array


def to_srgb(rgb: Array, profile: bytes | None) -> Array:
    """Uint8 (H, W, 3) pixels of a photo with this profile, as sRGB."""
    return _converted(rgb, _transform(profile, outward=True))


def from_srgb(rgb: Array, profile: bytes | None) -> Array:
    """Uint8 (H, W, 3) sRGB colours, as the values that show them in a photo with this profile."""
    return _converted(rgb, _transform(profile, outward=False))


def _converted(rgb: Array, transform: ImageCms.ImageCmsTransform | None) -> Array:
    return rgb if transform is None else np.asarray(transform.apply(Image.fromarray(rgb)))


@lru_cache(maxsize=16)
def _transform(profile: bytes | None, outward: bool) -> ImageCms.ImageCmsTransform | None:
    """None if nothing would change. Like browsers, we take a grey or damaged profile as sRGB."""
    if not profile:
        return None
    own, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    try:
        source, goal = (own, srgb) if outward else (srgb, own)
        transform = ImageCms.buildTransform(source, goal, "RGB", "RGB")
    except ImageCms.PyCMSError:
        return None
    probe = (np.indices((4, 4, 4)).reshape(3, 8, 8).transpose(1, 2, 0) * 70 + 20).astype(np.uint8)
    return transform if np.abs(_converted(probe, transform) - probe.astype(int)).max() > 1 else None
