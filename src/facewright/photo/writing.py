"""Saving a picture in the format that its name says."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.files import check_target
from facewright.photo import wide
from facewright.photo.metadata import Metadata
from facewright.photo.png import encode_png

SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIF"),
    **{".png": "PNG", ".webp": "WEBP", ".avif": "AVIF", ".bmp": "BMP"},
}
WIDE_FORMATS = ("PNG", "TIFF")
_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True, "method": 1},
    "AVIF": {"quality": 90, "subsampling": "4:4:4", "speed": 8},
    "HEIF": {"quality": 80, "enc_params": {"preset": "ultrafast"}},
    "TIFF": {},
    "BMP": {},
}


def check_output(path: Path, overwrite: bool) -> str:
    """The format that `path` asks for, if a picture may be saved there."""
    if path.suffix.lower() not in SUFFIXES:
        raise FacewrightError(
            f"cannot write {path}: its name must end in one of {', '.join(SUFFIXES)}"
        )
    check_target(path, overwrite)
    return SUFFIXES[path.suffix.lower()]


def encode(samples: Array, metadata: Metadata, file_format: str) -> bytes:
    """The bytes of a file in one of the formats of `SUFFIXES`.

    `samples` are (H, W, 1 to 4): grey or RGB, then any alpha. Only `WIDE_FORMATS` take uint16.
    """
    size, colors = (samples.shape[1], samples.shape[0]), 1 if samples.shape[2] < 3 else 3
    if file_format in ("JPEG", "BMP") and samples.shape[2] > colors:
        if samples[..., -1].min() < 255:
            raise FacewrightError(
                f"{file_format} cannot hold this photo's transparency; use PNG or WebP"
            )
        samples = samples[..., :colors]
    try:
        options = metadata.save_options(file_format, size)
        if file_format == "PNG":
            return encode_png(samples, options)
        if samples.dtype == np.uint16:
            return wide.encode_tiff(samples, metadata.tags(file_format, size))
        image = Image.fromarray(samples if samples.shape[2] > 1 else samples[..., 0])
        image.save(data := io.BytesIO(), file_format, **_SETTINGS[file_format], **options)
    except (OSError, ValueError, RuntimeError) as error:  # Too large for the format, mostly.
        raise FacewrightError(f"cannot write this photo as {file_format}: {error}") from error
    return data.getvalue()
