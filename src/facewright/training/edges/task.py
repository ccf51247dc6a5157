"""Training HED on photos whose boundaries people drew."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from facewright.arrays import Array
from facewright.training.data import Boundaries
from facewright.training.edges.network import Hed, balanced_loss
from facewright.training.editor.samples import relight
from facewright.training.options import Options
from facewright.training.preparing.domains import equalized_color
from facewright.training.task import Group, Losses

SIDE = 128


@dataclass(frozen=True)
class EdgeSampler:
    data: Boundaries
    batch_size: int

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        return [[self._draw(rng) for _ in range(self.batch_size)]]

    def _draw(self, rng: Generator) -> dict[str, Array]:
        index = int(rng.integers(len(self.data)))
        photo, edges = self.data.photos[index], self.data.edges[index]
        photo = equalized_color(photo) if rng.random() < 0.5 else photo
        both = np.dstack([photo, edges])
        top, left = rng.integers(np.maximum(1, np.array(edges.shape) - SIDE + 1))
        both = both[top : top + SIDE, left : left + SIDE]
        short = SIDE - np.array(both.shape[:2])
        both = np.rot90(
            np.pad(both, ((0, short[0]), (0, short[1]), (0, 0)), "reflect"), int(rng.integers(4))
        )
        both = both[:, ::-1] if rng.random() < 0.5 else both
        colors = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
        return {"photo": relight(both[..., colors].copy(), rng), "edges": both[..., 3].copy()}


class EdgeTask:
    def __init__(self, options: Options) -> None:
        self.options, self.hed = options, Hed()
        self.networks = nn.ModuleDict({"model": self.hed})

    def sampler(self, split: str) -> EdgeSampler:
        return EdgeSampler(Boundaries(self.options.data, split), self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        (group,) = batch
        logits, agreement = self.hed.logits(group["photo"]), group["edges"][:, None] / 255
        sides, fused = logits.split([logits.shape[1] - 1, 1], dim=1)
        return {
            "model": {
                "sides": balanced_loss(sides, agreement),
                "fused": balanced_loss(fused, agreement),
            }
        }

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        tiles = []
        for group in batch:
            lines = torch.cat([(255 * model(group["photo"])).byte(), group["edges"]], dim=2)
            for photo, drawn in zip(group["photo"].cpu().numpy(), lines.cpu().numpy(), strict=True):
                tiles.append(np.hstack([photo, cv2.merge([255 - drawn] * 3)]))
        return tiles
