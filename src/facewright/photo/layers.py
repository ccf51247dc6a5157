"""Reading the user's mask, sketch and colour layers as people save them."""

from functools import reduce

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.photo.picture import Picture, Source
from facewright.photo.reading import name_of, read_image

Size = tuple[int, int]
FAINTEST = 32  # Marks with less contrast than this are compression noise.


def read_mask(source: Source, size: Size) -> Array:
    """Bool (H, W): True, white on black, or anything drawn on transparent."""
    name = name_of(source, "mask")
    mask = _as_bool(source, name, size)
    if mask is None:
        colors, alpha = _read_planes(source, "mask", size)
        light = reduce(np.maximum, cv2.split(colors))
        mask = _marks(light)
        if alpha is not None:
            drawn = _marks(alpha)
            if drawn.any() and np.ptp(np.percentile(light[drawn], [2, 98])) > 128:
                raise FacewrightError(
                    f"{name} is ambiguous: it has light, dark and transparent areas; "
                    "paint white on black, or one colour on transparent"
                )
            mask = drawn
    if not mask.any():
        raise FacewrightError(f"{name} is empty; paint white where the photo should change")
    return mask


def read_sketch(source: Source, size: Size) -> Array:
    """Bool (H, W): True, dark lines on white, or anything drawn on transparent."""
    name = name_of(source, "sketch")
    lines = _as_bool(source, name, size)
    if lines is not None:
        return lines
    colors, alpha = _read_planes(source, "sketch", size)
    if alpha is not None:
        return _marks(alpha)
    light = colors if colors.ndim == 2 else cv2.cvtColor(colors, cv2.COLOR_RGB2GRAY)
    lines = _marks(light.max() - light)
    if lines.mean() > 0.5:
        raise FacewrightError(f"{name} is mostly dark; draw dark lines on white, or on transparent")
    return lines


def read_color(source: Source, size: Size) -> Array:
    """Uint8 RGBA (H, W, 4), painted where alpha is above 0."""
    image = _read(source, "colour layer", size)
    if not image.has_transparency_data:
        name = name_of(source, "colour layer")
        raise FacewrightError(f"{name} has no transparency to show where the paint is; use RGBA")
    return np.asarray(image.convert("RGBA"))


def _as_bool(source: Source, name: str, size: Size) -> Array | None:
    """A 2-D array of truth values, or of numbers in 0..1, as bool. None for anything else."""
    if not isinstance(source, np.ndarray) or source.ndim != 2 or source.dtype.kind not in "buif":
        return None
    _check_size(source.shape[::-1], size, name)
    if source.dtype == bool:
        return source.view(np.uint8) > 0  # Pillow's bool arrays hold 255 for True.
    return source > 0.5 if source.min() >= 0 and source.max() <= 1 else None


def _read(source: Source, role: str, size: Size) -> Image.Image:
    image = source.to_pil() if isinstance(source, Picture) else read_image(source, role).image
    _check_size(image.size, size, name_of(source, role))
    return image


def _read_planes(source: Source, role: str, size: Size) -> tuple[Array, Array | None]:
    """Grey (H, W) or RGB (H, W, 3), and the alpha if any of the layer is transparent."""
    image = _read(source, role, size)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L" if image.mode in ("1", "L") else "RGB")), None
    rgba = np.asarray(image.convert("RGBA"))
    alpha = cv2.extractChannel(rgba, 3)
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), alpha if alpha.min() < 128 else None


def _marks(strength: Array) -> Array:
    """Where a uint8 map is at least half as strong as its strongest mark."""
    return strength >= max(FAINTEST, (int(strength.max()) + 1) // 2)


def _check_size(found: tuple[int, ...], size: Size, name: str) -> None:
    if found != size:
        raise FacewrightError(
            f"{name} is {found[0]} x {found[1]}, but the photo is {size[0]} x {size[1]}"
        )
