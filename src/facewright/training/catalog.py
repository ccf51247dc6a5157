"""For each model: its network, its training task, and the inputs that an export is checked on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import nn

from facewright.arrays import Array
from facewright.editing.inputs import position_grid, stack_layers
from facewright.face import parse
from facewright.training.editor.generator import Generator
from facewright.training.editor.parts import smooth_noise
from facewright.training.editor.task import EditorTask
from facewright.training.faces.detector import Detector, DetectorTask
from facewright.training.faces.parser import Parser, ParserTask
from facewright.training.options import Options
from facewright.training.task import Task


@dataclass(frozen=True)
class Entry:
    network: Callable[[], nn.Module]
    task: Callable[[Options], Task]
    example: Callable[[int, int], list[Array]]  # One sample's inputs, at a height and width.
    any_size: bool  # If not, it takes one size and any batch.


def _photo(height: int, width: int) -> Array:
    rng = np.random.default_rng(0)
    blobs = np.dstack([smooth_noise(rng, (height, width), 24) for _ in range(3)])
    return np.clip(128 + 50 * blobs, 0, 255).astype(np.uint8)


def _editor_example(height: int, width: int) -> list[Array]:
    photo = _photo(height, width)
    red, green, blue = photo.transpose(2, 0, 1)
    color = np.dstack([photo, blue > 160]).astype(np.uint8)
    layers = stack_layers(photo, red > 128, abs(green - 128.0) < 2, color, np.random.default_rng(0))
    return [layers, position_grid(np.eye(3), layers.shape)]


CATALOG = {
    "editor": Entry(Generator, EditorTask, _editor_example, True),
    "detector": Entry(Detector, DetectorTask, lambda *size: [_photo(*size)], True),
    "parser": Entry(Parser, ParserTask, lambda *_: [_photo(parse.SIZE, parse.SIZE)], False),
}
