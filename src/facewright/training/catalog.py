"""For each model: its network, its training task, and the inputs that an export is checked on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from torch import nn

from facewright.arrays import Array
from facewright.editing.inputs import position_grid, stack_layers
from facewright.face import parse
from facewright.training.edges.network import Hed
from facewright.training.edges.task import EdgeTask
from facewright.training.editor.generator import Generator
from facewright.training.editor.parts import smooth_noise
from facewright.training.editor.task import EditorTask
from facewright.training.faces.detector import Detector, DetectorTask
from facewright.training.faces.parser import Parser, ParserTask
from facewright.training.options import Options
from facewright.training.paper.networks import CoarseToRefined, PaperNetwork, Released
from facewright.training.paper.task import PaperTask
from facewright.training.refiner.network import Refiner
from facewright.training.refiner.task import RefinerTask
from facewright.training.task import Task
from facewright.training.upscaler.network import Upscaler
from facewright.training.upscaler.srcnn import Srcnns, SrcnnTask
from facewright.training.upscaler.task import UpscalerTask
from facewright.upscaling.components import CHANNELS
from facewright.upscaling.generation import FACTOR, noise_at


@dataclass(frozen=True)
class Entry:
    network: Callable[[], nn.Module]
    task: Callable[[Options], Task]
    example: Callable[[int, int], list[Array]]  # One sample's inputs, at a height and width.
    # It is traced at the first size and checked at all. With only one, it takes no other.
    sizes: tuple[tuple[int, int], ...] = ((128, 192), (512, 512), (160, 288))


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


def _upscaler_example(height: int, width: int) -> list[Array]:
    photo = _photo(height // FACTOR, width // FACTOR)
    guide, (again, detail) = (
        np.dstack([photo // 4] * 3)[..., :CHANNELS],
        np.array([1, 0.7], np.float32),
    )
    return [photo, guide, np.asarray(again), noise_at((0, 0), photo.shape), np.asarray(detail)]


def _photo_example(height: int, width: int) -> list[Array]:
    return [_photo(height, width)]


def _paper(network: Callable[[], PaperNetwork]) -> Entry:
    sizes = ((128, 256), (256, 128))
    return Entry(network, lambda options: PaperTask(options, network()), _editor_example, sizes)


CATALOG = {
    "editor": Entry(Generator, EditorTask, _editor_example),
    "refiner": Entry(Refiner, RefinerTask, _editor_example, ((64, 96), (104, 248))),
    "upscaler": Entry(Upscaler, UpscalerTask, _upscaler_example),
    "faithful": Entry(Upscaler, UpscalerTask, _upscaler_example),
    "detector": Entry(Detector, DetectorTask, _photo_example),
    "parser": Entry(Parser, ParserTask, _photo_example, ((parse.SIZE, parse.SIZE),)),
    "edges": Entry(Hed, EdgeTask, _photo_example),
    "srcnn": Entry(
        Srcnns, SrcnnTask, lambda *size: _upscaler_example(*size)[:2], ((64, 96), (128, 64))
    ),
}
# Other networks that can be the editor. They are run on whole faces.
VARIANTS = {"paper": _paper(Released), "coarse-to-refined": _paper(CoarseToRefined)}


def entry_for(model: str, network: str) -> Entry:
    return VARIANTS[network] if network else CATALOG[model]
