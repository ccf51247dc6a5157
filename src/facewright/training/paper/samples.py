"""The paper's samples: a whole face, Algorithm 1's mask, HED's sketch, dabs of the colour map."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing.inputs import position_grid, stack_layers
from facewright.training.data import Faces
from facewright.training.editor import masks


@dataclass(frozen=True)
class PaperSampler:
    faces: Faces
    batch_size: int

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        chosen = rng.integers(len(self.faces), size=self.batch_size).tolist()
        return [[self.draw(index, rng) for index in chosen]]

    def draw(self, index: int, rng: Generator) -> dict[str, Array]:
        faces = self.faces
        photo, regions, points = faces.photos[index], faces.regions[index], faces.points[index]
        mask = masks.free_form(regions, points, rng)
        brushed = np.zeros(mask.shape, np.uint8)
        for start in rng.choice(np.argwhere(mask)[:, ::-1], rng.integers(12)):
            masks.scribble(brushed, start, 80, rng.uniform(4, 16), rng)
        color = np.dstack([faces.colors[index], brushed])
        layers = stack_layers(photo, mask, faces.sketches[index] > 0, color, rng)
        return {"layers": layers, "grid": position_grid(np.eye(3), mask.shape), "target": photo}
