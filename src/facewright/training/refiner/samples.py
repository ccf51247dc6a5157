"""One training sample: a small crop around a feature, soft inside its hole, and the real photo."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.editing.refining import zone_distances
from facewright.editing.repainting import run_editor
from facewright.face.boxes import scaled
from facewright.training.data import Faces
from facewright.training.editor.parts import BROWS, EYES, IRISES, PUPILS
from facewright.training.editor.samples import EditorSamples
from facewright.training.options import Options

CELLS = np.array([8, 12])  # A crop's height and width, in cells of the grid.
# How often each kind of mask is drawn: in a small window, and in the few that show the whole face.
CLOSE = {"eye": 32, "iris": 9, "brow": 16, "lips": 36, "nose": 22}
WIDE, WIDE_SHARE = {"features": 3, "free": 3, "large": 2, "all": 3}, 0.15


class RefinerSampler:
    """Draws batches. The soft pictures are the shipped editor's, or else blurred photos."""

    def __init__(self, options: Options, split: str) -> None:
        self.samples = EditorSamples(Faces(options.data, split, options.cache), dyeing=0.4)
        self.options, self.recipe = options, options.preset.refiner
        self._edited = lru_cache(self.recipe.pool)(self._edit)

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        pool = self.recipe.pool or 2**62
        return [
            [
                self._blur(rng)
                if rng.random() < self.recipe.blurred
                else _mirrored(self._edited(int(rng.integers(pool))), rng)
                for _ in range(self.options.preset.batch_size)
            ]
        ]

    def _edit(self, number: int) -> dict[str, Array]:
        rng = np.random.default_rng([self.options.seed, number])
        sample, corner = self._draw(rng.random() < WIDE_SHARE, rng)
        return _cropped(sample, run_editor(sample["layers"], sample["grid"], None)[0], corner)

    def _blur(self, rng: Generator) -> dict[str, Array]:
        """Unlike the editor's, this picture lies exactly on the photo, so it teaches shapes."""
        sample, corner = self._draw(False, rng)
        soft = cv2.medianBlur(sample["target"], int(rng.choice([5, 7, 9])))
        soft = cv2.GaussianBlur(soft, (0, 0), rng.uniform(1, 2.5))
        paler = rng.uniform(0, 0.4)
        soft = cv2.addWeighted(soft, 1 - paler, cv2.GaussianBlur(soft, (0, 0), 7), paler, 0)
        hole = sample["layers"][..., inputs.MASK] > 0
        return _cropped(sample, np.where(hole, soft, sample["target"]), corner)

    def _draw(self, wide: bool, rng: Generator) -> tuple[dict[str, Array], Array]:
        """A sample for the editor, and the first row and column of cells of a crop from it."""
        step = inputs.GRID_STEP
        while True:
            sample = self.samples.draw(256 if wide else 128, rng, WIDE if wide else CLOSE)
            weights = (sample["importance"] ** 3 * sample["layers"][..., inputs.MASK.start])[
                step // 2 :: step, step // 2 :: step
            ] * (np.minimum(*zone_distances(sample["grid"]).values()) < 1)
            if weights.any():
                break
        cells, odds = np.argwhere(weights), weights[weights > 0].astype(float)
        chosen = rng.choice(cells, p=odds / odds.sum())
        near = (np.abs(cells - chosen) <= CELLS / 2).all(1)
        middle = (chosen + 3 * np.average(cells[near], 0, odds[near])) / 4
        return sample, np.clip(np.rint(middle - (CELLS - 1) / 2), 0, len(weights) - CELLS)


def _cropped(sample: dict[str, Array], picture: Array, corner: Array) -> dict[str, Array]:
    rows, columns = (slice(int(a), int(a + n)) for a, n in zip(corner, CELLS, strict=True))
    box = scaled((rows, columns), inputs.GRID_STEP)
    layers, parts = sample["layers"][box].copy(), sample["parts"][box]
    layers[..., inputs.PHOTO] = picture[box]
    return {
        "layers": layers,
        "grid": sample["grid"][rows, columns].copy(),
        "target": sample["target"][box].copy(),
        "parts": np.dstack([parts >= EYES, np.isin(parts, (IRISES, PUPILS)), parts == BROWS]),
        "importance": sample["importance"][box].astype(np.float16),
    }


def _mirrored(sample: dict[str, Array], rng: Generator) -> dict[str, Array]:
    """Half of the time."""
    if rng.random() < 0.5:
        return sample
    flipped = {name: value[:, ::-1].copy() for name, value in sample.items()}
    flipped["grid"][..., 0] *= -1
    return flipped
