"""Opening a model file once, checking that it is the model asked for, and running it."""

import os
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import onnxruntime

from facewright.arrays import Array
from facewright.errors import FacewrightError

ModelFile = str | os.PathLike[str]

FORMAT = 1  # Of the inputs and outputs below. Each file records the one it was exported for.

# Not TensorRT or Core ML, which compile a model anew for each size of input.
GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")

_threads = 0  # One for each core.
_opening = threading.Lock()


@dataclass(frozen=True)
class Model:
    """The names of a network's inputs and outputs; docs/models.md gives their layouts."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


_ENLARGING = Model(("photo", "guide", "again", "noise", "detail"), ("picture", "dictionary"))

MODELS = {
    "editor": Model(("layers", "grid"), ("picture", "hair")),
    "refiner": Model(("layers", "grid"), ("change", "parts")),
    "detector": Model(("photo",), ("maps",)),
    "parser": Model(("photo",), ("score", "points", "regions")),
    "upscaler": _ENLARGING,
    "faithful": _ENLARGING,
    "srcnn": Model(("photo", "guide"), ("one", "five", "dictionary")),
    "edges": Model(("photo",), ("edges",)),
}


def interchangeable(name: str, other: str) -> bool:
    """Whether one model's weights can stand in for the other's."""
    return MODELS[name] is MODELS.get(other)


def shipped(name: str) -> Path:
    """The file of one of `MODELS` inside the package."""
    return Path(__file__).with_name(f"{name}.onnx")


def run(name: str, file: ModelFile | None = None, **inputs: Array) -> list[Array]:
    """Run the model `name`, from `file` or else the shipped one."""
    return list(_opened(name, file).run(MODELS[name].outputs, inputs))


def labels(name: str, file: ModelFile | None = None) -> dict[str, str]:
    """What the model's file says about it."""
    return dict(_opened(name, file).get_modelmeta().custom_metadata_map)


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """For a process that is one of many workers. Call it before any model runs."""
    global _threads
    _threads = 1


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    """A session for an ONNX model, with the settings that all of ours use."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Each session has its own threads. Left spinning, they take cores from whatever runs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # By itself, ONNX Runtime takes every core of the machine, even those closed to this process.
    options.intra_op_num_threads = _threads or (cores() if cores() != os.cpu_count() else 0)
    gpus = [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
    return onnxruntime.InferenceSession(model, options, providers=[*gpus, "CPUExecutionProvider"])


def _opened(name: str, file: ModelFile | None) -> onnxruntime.InferenceSession:
    path = shipped(name) if file is None else Path(file)
    try:
        with _opening:
            return _session(name, path.absolute(), path.stat().st_mtime_ns)
    except OSError as error:
        raise FacewrightError(f"cannot read {path}: {error.strerror}") from error


@lru_cache(maxsize=12)
def _session(name: str, path: Path, _modified: int) -> onnxruntime.InferenceSession:
    model = path.read_bytes()
    try:
        session = open_session(model)
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        raise FacewrightError(f"{path} is not a readable ONNX model") from error
    stated = session.get_modelmeta().custom_metadata_map
    if not interchangeable(name, stated.get("model", "")):
        raise FacewrightError(
            f"{path} is not a Facewright {name}; make one with `facewright export`"
        )
    if stated.get("format") != str(FORMAT):
        raise FacewrightError(f"{path} has model format {stated.get('format')}; expected {FORMAT}")
    return session
