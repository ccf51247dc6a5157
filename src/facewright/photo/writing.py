"""Saving a picture in the format that its name says."""

from pathlib import Path
from typing import Any

from PIL import Image

from facewright.errors import FacewrightError
from facewright.files import check_target, replacing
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


def write_image(image: Image.Image, metadata: Metadata, path: Path, overwrite: bool) -> None:
    file_format = check_output(path, overwrite)
    if file_format == "JPEG" and image.has_transparency_data:
        if image.getchannel("A").getextrema() != (255, 255):
            raise FacewrightError(
                f"cannot write {path}: JPEG has no transparency; use .png or .webp"
            )
        image = image.convert(image.mode[:-1])
    with replacing(path) as file:
        try:
            image.save(
                file, file_format, **_SETTINGS[file_format], **metadata.save_options(file_format)
            )
        except (ValueError, RuntimeError) as error:  # Too large for the format, mostly.
            raise FacewrightError(f"cannot write {path}: {error}") from error
