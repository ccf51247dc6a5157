"""Filling a hole region by region: hair from the hair that shows, skin from the skin, and so on.

A plain fill mixes all that borders the hole, which leaves a haze over the outline of a face.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.face.contours import Region
from facewright.training.editor.parts import BROWS, PART_COUNT
from facewright.training.editor.spreading import double
from facewright.training.precision import exact

GROUPS = (
    [Region.BACKGROUND],
    [Region.SKIN, Region.EAR, Region.NECK],
    [Region.HAIR],
    [Region.CLOTHES, Region.HAT],
)
HALVINGS = 6
FALLOFF = 0.2  # How much each halving counts beside the one before.
FAINT = 1e-6  # A region with less weight than this near a place gives it no colour.


class RegionFill(nn.Module):
    """Learns which region's colour each place takes, and how much of it. At first it takes none."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head = nn.Conv2d(width, len(GROUPS) + 1, 1)
        self.gain = nn.Parameter(torch.zeros(1))
        self.grouping = nn.Buffer(_grouping(), persistent=False)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor, chances: Tensor, photo: Tensor) -> Tensor:
        """Colour times coverage, then coverage, from features `x` and the `chances` of each part.

        `photo` is in the same form and at half their size. It covers all but the hole.
        """
        count = len(GROUPS)
        odds = (3 * self.head(x).float()).clamp(-20, 20).exp()
        with exact(chances):
            grouped = F.conv2d(chances.detach(), self.grouping)
            gives, takes = (grouped * grouped).split(count, dim=1)
            colors = double(spread_by_region(F.avg_pool2d(gives, 2), photo))
            wanted, refused = odds.split([count, 1], dim=1)
            wanted = wanted * takes
            shares = wanted * ((8 * self.gain).tanh() / (wanted.sum(1, keepdim=True) + refused))
            batch, _, height, width = x.shape
            return (colors.reshape(batch, count, 4, height, width) * shares[:, :, None]).sum(1)


def spread_by_region(regions: Tensor, photo: Tensor) -> Tensor:
    """For each of `regions` (B, N, H, W), its mean colour around every place: (B, 4N, H, W).

    Near pixels count most. `photo` and each four of the result are colour times coverage, then
    coverage.
    """
    levels = [(regions[:, :, None] * photo[:, None]).flatten(1, 2)]
    for _ in range(HALVINGS):
        levels.append(F.avg_pool2d(levels[-1], 2, ceil_mode=True))
    total = levels.pop()
    for level in levels[::-1]:
        total = level + F.interpolate(FALLOFF * total, level.shape[2:], mode="bilinear")
    batch, _, height, width = total.shape
    total = total.reshape(batch, -1, 4, height, width)
    return (total / (total[:, :, 3:] + FAINT)).flatten(1, 2)


def _grouping() -> Tensor:
    """From parts to the regions that give colour, then to those that take it."""
    matrix = np.zeros((2, len(GROUPS), PART_COUNT), np.float32)
    for index, parts in enumerate(GROUPS):
        matrix[:, index, parts] = 1
    matrix[1, 1, [Region.GLASSES, *range(BROWS, PART_COUNT)]] = 1  # These are drawn over skin.
    return torch.tensor(matrix.reshape(-1, PART_COUNT, 1, 1))
