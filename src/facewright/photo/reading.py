"""Turning a path, bytes, a PIL image or an array into an upright 8-bit PIL image."""

import io
import os
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from facewright.arrays import Array
from facewright.errors import FacewrightError

Readable = str | os.PathLike[str] | bytes | Image.Image | Array

MAX_PIXELS = 150_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")


def name_of(source: object, role: str) -> str:
    """How a message refers to `source`: "the mask m.png", or just "the mask"."""
    return (
        f"the {role} {os.fspath(source)}"
        if isinstance(source, str | os.PathLike)
        else f"the {role}"
    )


def read_image(source: Readable, role: str) -> Image.Image:
    """Decode `source`, turned as its EXIF orientation says. `role` names it in errors."""
    name = name_of(source, role)
    if isinstance(source, np.ndarray):
        return _upright(_from_array(source, name), name)
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        kinds = "a path, bytes, a PIL image or an array"
        raise FacewrightError(f"{name} must be {kinds}, not {type(source).__name__}")
    try:
        if isinstance(source, Image.Image):
            return _upright(source, name)
        stream = io.BytesIO(source) if isinstance(source, bytes) else source
        # Pillow's warnings concern its own size limit and metadata that it skips.
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=FORMATS) as image:
            return _upright(image, name)
    except FacewrightError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except UnidentifiedImageError as error:
        formats = ", ".join(FORMATS)
        raise FacewrightError(f"cannot read {name}: not an image in one of {formats}") from error
    except Exception as error:  # Pillow's decoders raise nearly every kind on a damaged file.
        cause = getattr(error, "strerror", None) or error
        raise FacewrightError(f"cannot read {name}: {cause}") from error


def _from_array(array: Array, name: str) -> Image.Image:
    if (
        array.dtype != np.uint8
        or not array.size
        or array.shape[2:] not in ((), (3,), (4,))
        or array.ndim < 2
    ):
        raise FacewrightError(
            f"{name} must be a uint8 array of shape (H, W), (H, W, 3) or (H, W, 4), "
            f"not {array.dtype} of shape {array.shape}"
        )
    return Image.fromarray(array)


def _too_large(name: str) -> FacewrightError:
    return FacewrightError(f"{name} is over the limit of {MAX_PIXELS:,} pixels")


def _upright(image: Image.Image, name: str) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    if (
        getattr(image, "n_frames", 1) > 1 and image.format != "MPO"
    ):  # MPO: a phone's extra previews.
        raise FacewrightError(f"{name} is animated or has several pages; save one picture of it")
    # Pillow would silently drop the low byte of 16-bit colour.
    if image.mode.startswith(("I", "F")) or any(
        ";16" in str(tile.args) for tile in getattr(image, "tile", ()) if image.format != "BMP"
    ):
        raise FacewrightError(f"{name} has more than 8 bits per channel; save it with 8")
    upright = ImageOps.exif_transpose(image)
    if image.format == "TIFF":  # Its EXIF lives in the file's own tags, which a copy leaves behind.
        upright.info["exif"] = image.getexif().tobytes()
    return upright
