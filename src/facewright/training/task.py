"""What the training loop needs to know about a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np
from torch import Tensor, nn

from facewright.arrays import Array

Group = dict[str, Tensor]  # Samples of one size, stacked.
Losses = dict[str, dict[str, Tensor]]  # For each network, its weighted terms.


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


@contextmanager
def frozen(network: nn.Module) -> Iterator[None]:
    """What `network` computes in this block passes gradients on, but takes none for its weights."""
    network.requires_grad_(False)
    try:
        yield
    finally:
        network.requires_grad_(True)
