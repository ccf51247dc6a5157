"""Letting each coarse cell look at all the others, above all at its twin across the face."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.editing.inputs import GRID_STEP, SIZE_STEP
from facewright.training.precision import exact

# For each head: -1 if it looks across the face's middle, and how closely it keeps to that place.
HEADS = ((-1, 14.0), (-1, 4.0), (1, 4.0), (1, 0.0))
DEPTH = 24


class Attention(nn.Module):
    """Maps the coarsest features (B, C, H, W) to what they gain, which at first is nothing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ask = nn.Conv2d(width, 3 * len(HEADS) * DEPTH, 1)
        self.answer = nn.Conv2d(len(HEADS) * DEPTH, width, 1, bias=False)
        nn.init.zeros_(self.answer.weight)
        self.looks = nn.Buffer(torch.tensor(HEADS), persistent=False)

    def forward(self, x: Tensor, grid: Tensor) -> Tensor:
        """`grid` is the editor's input of that name."""
        places = F.avg_pool2d(grid.permute(0, 3, 1, 2), SIZE_STEP // GRID_STEP)
        batch, _, height, width = x.shape
        asked = self.ask(x).float().reshape(batch, len(HEADS), 3 * DEPTH, -1)
        query, key, value = asked.split(DEPTH, dim=2)
        with exact(x):
            own, other = _nearness(places.flatten(2)[:, None], self.looks)
            query, key = torch.cat([query * DEPTH**-0.5, own], 2), torch.cat([key, other], 2)
            shares = F.softmax(query.transpose(2, 3) @ key, dim=3)
            found = value @ shares.transpose(2, 3)
        return 4 * self.answer(found.reshape(batch, -1, height, width))


def _nearness(places: Tensor, looks: Tensor) -> tuple[Tensor, Tensor]:
    """From (B, 1, 2, N) to two of (B, heads, 3, N), to add to the queries and the keys.

    Their product is minus the squared distance from where a head looks, but for a term that the
    softmax ignores.
    """
    signs, pulls = looks.T.reshape(2, -1, 1, 1)
    x, y = places.split(1, dim=2)
    own = torch.cat([2 * signs * pulls * x, 2 * pulls * y, 0 * x - pulls], dim=2)
    other = torch.cat([x, y, x * x + y * y], dim=2)
    return own, other.expand(-1, len(HEADS), -1, -1)
