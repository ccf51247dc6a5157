"""Turning a path, bytes, a PIL image or an array into upright pixels."""

import io
import os
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.photo import wide
from facewright.photo.writing import SUFFIXES

Readable = str | os.PathLike[str] | bytes | Image.Image | Array

MAX_PIXELS = 150_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF", "BMP", "GIF")
EXTENSIONS = (*SUFFIXES, ".gif")

pillow_heif.register_heif_opener()


class Decoded(NamedTuple):
    image: Image.Image  # With 8 bits a channel.
    samples: Array | None  # Uint16 (H, W, channels), if the file has 16.


def name_of(source: object, role: str) -> str:
    """How a message refers to `source`: "the mask m.png", or just "the mask"."""
    return (
        f"the {role} {os.fspath(source)}"
        if isinstance(source, str | os.PathLike)
        else f"the {role}"
    )


def enlarged_size(size: tuple[int, int], scale: float, name: str) -> tuple[int, int]:
    """Width and height times `scale`, if that is within the limit."""
    width, height = (int(side * scale + 0.5) for side in size)
    if width * height > MAX_PIXELS:
        state = "is" if scale == 1 else f"enlarged {scale:g} times would be"
        raise FacewrightError(f"{name} {state} over the limit of {MAX_PIXELS:,} pixels")
    return width, height


def read_image(source: Readable, role: str, scale: float = 1) -> Decoded:
    """Decode `source`, turned as its EXIF orientation says. `role` names it in errors.

    A picture that would pass the limit when enlarged by `scale` is refused from its header.
    """
    name = name_of(source, role)
    if isinstance(source, np.ndarray):
        source = _from_array(source, name)
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        kinds = "a path, bytes, a PIL image or an array"
        raise FacewrightError(f"{name} must be {kinds}, not {type(source).__name__}")
    try:
        if isinstance(source, Image.Image):
            return _decode(source, None, name, scale)
        stream = io.BytesIO(source) if isinstance(source, bytes) else source
        # Pillow's warnings concern its own size limit and metadata that it skips.
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=FORMATS) as image:
            return _decode(image, source, name, scale)
    except FacewrightError:
        raise
    except Image.DecompressionBombError as error:
        raise FacewrightError(f"{name} is over the limit of {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        empty = not (source if isinstance(source, bytes) else os.path.getsize(source))  # type: ignore[arg-type]
        cause = f"not an image in one of {', '.join(FORMATS)}, or a damaged one"
        raise FacewrightError(f"cannot read {name}: {'it is empty' if empty else cause}") from error
    except Exception as error:  # Pillow's decoders raise nearly every kind on a damaged file.
        cause = getattr(error, "strerror", None) or str(error).strip()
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


def _decode(
    image: Image.Image, file: str | os.PathLike[str] | bytes | None, name: str, scale: float
) -> Decoded:
    enlarged_size(image.size, 1, name)
    enlarged_size(image.size, scale, name)
    if _has_pages(image):
        raise FacewrightError(f"{name} is animated or has several pages; save one picture of it")
    if image.mode in ("I", "F"):
        raise FacewrightError(f"{name} has signed or 32-bit values; save it with 8 or 16 bits")
    layout = wide.layout_of(image) if file is not None else None
    turn = image.getexif().get(ExifTags.Base.Orientation, 1)
    upright, samples = ImageOps.exif_transpose(image), None
    if image.format == "TIFF":  # Its EXIF lives in the file's own tags, which a copy leaves behind.
        upright.info["exif"] = image.getexif().tobytes()
    if upright.mode.startswith("I;16"):
        samples = np.asarray(upright).astype(np.uint16)[..., None]
    elif layout and file is not None:
        data = file if isinstance(file, bytes) else Path(file).read_bytes()
        samples = wide.decode(data, layout, 1 if image.format == "TIFF" else turn)
    if samples is None:
        return Decoded(upright, None)
    samples = wide.with_keyed_alpha(samples, upright.info.pop("transparency", None))
    narrow = Image.fromarray(wide.narrowed(samples if samples.shape[2] > 1 else samples[..., 0]))
    narrow.info = upright.info
    return Decoded(narrow, samples)


def _has_pages(image: Image.Image) -> bool:
    """The further pictures of a phone's JPEG or HEIC, and a TIFF's previews, are not pages."""
    if getattr(image, "n_frames", 1) == 1 or image.format in ("MPO", "HEIF"):
        return False
    if image.format != "TIFF":
        return True
    image.seek(1)
    preview = image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1
    image.seek(0)
    return not preview
