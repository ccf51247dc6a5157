"""Opening a model file once, checking that it is the model asked for, and running it."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import onnxruntime

from facewright.arrays import Array
from facewright.errors import FacewrightError

ModelFile = str | os.PathLike[str]

FORMAT = 1  # Of the inputs and outputs below. Each file records the one it was exported for.


@dataclass(frozen=True)
class Model:
    """The names of a network's inputs and outputs; docs/models.md gives their layouts."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


MODELS = {
    "editor": Model(("layers", "grid"), ("picture", "hair")),
    "detector": Model(("photo",), ("maps",)),
    "parser": Model(("photo",), ("score", "points", "regions")),
}


def shipped(name: str) -> Path:
    """The file of one of `MODELS` inside the package."""
    return Path(__file__).with_name(f"{name}.onnx")


def run(name: str, file: ModelFile | None = None, **inputs: Array) -> list[Array]:
    """Run the model `name`, from `file` or else the shipped one."""
    path = shipped(name) if file is None else Path(file)
    try:
        session = _session(name, path.resolve(), path.stat().st_mtime_ns)
    except OSError as error:
        raise FacewrightError(f"cannot read {path}: {error.strerror}") from error
    return list(session.run(MODELS[name].outputs, inputs))


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A session for an ONNX model, with the settings that all of ours use."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Each session has its own threads. Left spinning, they take cores from whatever runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@lru_cache(maxsize=8)
def _session(name: str, path: Path, _modified: int) -> onnxruntime.InferenceSession:
    model = path.read_bytes()
    try:
        session = open_session(model)
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise FacewrightError(f"{path} is not a readable ONNX model") from error
    labels = session.get_modelmeta().custom_metadata_map
    if labels.get("model") != name:
        raise FacewrightError(
            f"{path} is not a Facewright {name}; make one with `facewright export`"
        )
    if labels.get("format") != str(FORMAT):
        raise FacewrightError(f"{path} has model format {labels.get('format')}; expected {FORMAT}")
    return session
