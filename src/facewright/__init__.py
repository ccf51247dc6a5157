"""Facewright: edit faces with a mask, a sketch and dabs of colour, on your own CPU."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facewright.errors import FacewrightError

if TYPE_CHECKING:
    from facewright.editing import edit, recolor, reshape, trace
    from facewright.face import PARTS, Face, Photo
    from facewright.face import open_photo as open
    from facewright.projects import render
    from facewright.upscaling import upscale

__all__ = [
    "PARTS",
    "SAMPLE",
    "Face",
    "FacewrightError",
    "Photo",
    "edit",
    "open",
    "recolor",
    "render",
    "reshape",
    "trace",
    "upscale",
]

SAMPLE = Path(__file__).with_name("sample")
"""The folder that holds `photo.png`, and `mask.png`, `sketch.png` and `color.png` for it."""

# Imported on first use, so that `facewright --help` does not wait for NumPy and ONNX Runtime.
_LAZY = {
    "open": ("face", "open_photo"),
    **{name: ("face", name) for name in ("PARTS", "Face", "Photo")},
    **{name: ("editing", name) for name in ("edit", "recolor", "reshape", "trace")},
    "upscale": ("upscaling", "upscale"),
    "render": ("projects", "render"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'facewright' has no attribute {name!r}")
    module, attribute = _LAZY[name]
    return getattr(import_module(f"facewright.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
