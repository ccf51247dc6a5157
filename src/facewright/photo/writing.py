"""Saving a picture in the format that its name says."""

import io
from pathlib import Path
from typing import Any

from PIL import Image

from facewright.errors import FacewrightError
from facewright.files import check_target
from facewright.photo.metadata import Metadata

SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **{".png": "PNG", ".webp": "WEBP", ".avif": "AVIF"},
}
_SETTINGS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "PNG": {"compress_level": 3},
    "WEBP": {"lossless": True, "exact": True, "method": 1},
    "AVIF": {"quality": 90, "subsampling": "4:4:4", "speed": 8},
    "TIFF": {},
}


def check_output(path: Path, overwrite: bool) -> str:
    """The format that `path` asks for, if a picture may be saved there."""
    if path.suffix.lower() not in SUFFIXES:
        raise FacewrightError(
            f"cannot write {path}: its name must end in one of {', '.join(SUFFIXES)}"
        )
    check_target(path, overwrite)
    return SUFFIXES[path.suffix.lower()]


def encode(image: Image.Image, metadata: Metadata, file_format: str) -> bytes:
    """The bytes of a file in one of the formats of `SUFFIXES`."""
    if file_format == "JPEG" and image.has_transparency_data:
        if image.getchannel("A").getextrema() != (255, 255):
            raise FacewrightError("JPEG cannot hold this photo's transparency; use PNG or WebP")
        image = image.convert(image.mode[:-1])
    data = io.BytesIO()
    try:
        image.save(
            data, file_format, **_SETTINGS[file_format], **metadata.save_options(file_format)
        )
    except (OSError, ValueError, RuntimeError) as error:  # Too large for the format, mostly.
        raise FacewrightError(f"cannot write this photo as {file_format}: {error}") from error
    return data.getvalue()
