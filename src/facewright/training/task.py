"""What the training loop needs to know about a model."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from facewright.arrays import Array

Group = dict[str, Tensor]  # Samples of one size, stacked.
Terms = dict[str, Tensor]  # The parts of a loss, by name.
Losses = dict[str, Terms]  # For each network, its weighted terms.


class Sampler(Protocol):
    """Draws one batch: a list of samples for each size. It runs in worker processes."""

    def __call__(self, rng: np.random.Generator) -> Sequence[Sequence[dict[str, Array]]]: ...


class Task(Protocol):
    """A model with its data and losses. `networks["model"]` is the one that ships."""

    networks: nn.ModuleDict

    def sampler(self, split: str) -> Sampler:
        """Batches from "train" or "val"."""

    def losses(self, batch: list[Group]) -> Losses:
        """Each network's terms, which must pass no gradient to another's weights."""

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        """RGB tiles that show what `model` makes of a batch."""


def frozen(network: nn.Module, *arguments: Any) -> Any:
    """What `network` computes. It passes gradients on, but takes none for its weights."""
    weights = {name: value.detach() for name, value in network.named_parameters()}
    return torch.func.functional_call(network, weights, arguments)


def squares(pictures: Tensor, middles: Tensor, side: int) -> Tensor:
    """(B * N, C, side, side) from (B, C, H, H), as near as they fit to N rows and columns each."""
    corners = (middles - side // 2).clamp(0, pictures.shape[-1] - side)
    rows, columns = (corners[..., None] + torch.arange(side, device=corners.device)).unbind(2)
    places = (rows[..., None] * pictures.shape[-1] + columns[..., None, :]).flatten(1)
    found = pictures.flatten(2).gather(2, places[:, None].expand(-1, pictures.shape[1], -1))
    return found.unflatten(2, (-1, side, side)).transpose(1, 2).flatten(0, 1)
