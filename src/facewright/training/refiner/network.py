"""The refiner, a small U-Net that starts at half size."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.editing import inputs
from facewright.training.editor.spreading import double
from facewright.training.faces.blocks import to_signed
from facewright.training.upscaler.network import Block

WIDTHS = (32, 64, 96)  # At a half, a quarter and an eighth of the size.
# How loud each channel of `layers` is. The brush's colours are in the picture already.
_GAINS = (1, 1, 1, 0.2, 0.3, 0, 0, 0, 0.2, 0.1)


class Refiner(nn.Module):
    """Takes the editor's inputs, with its result in the hole."""

    def __init__(self) -> None:
        super().__init__()
        steps = list(pairwise(WIDTHS))
        self.stem = nn.Conv2d(inputs.CHANNELS, WIDTHS[0], 4, 2, 1)
        self.stem.weight.data *= 4
        self.position = nn.Parameter(torch.randn(1, WIDTHS[-1], 32, 32) * 0.02)
        self.down = nn.ModuleList(nn.Conv2d(fine, coarse, 2, 2) for fine, coarse in steps)
        self.encode = Block(WIDTHS[1])
        self.middle = nn.Sequential(Block(WIDTHS[2]), Block(WIDTHS[2]))
        self.up = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.decode = nn.ModuleList(Block(width) for width in WIDTHS[:-1])
        self.head = nn.Conv2d(WIDTHS[0], 3 * 4 + 3, 3, padding=1)
        self.gains = nn.Buffer(torch.tensor(_GAINS)[:, None, None], persistent=False)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)

    def forward(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """A change (B, 3, H, W), and chances (B, 3, H/2, W/2) of eyes or mouth, irises, brows."""
        change, logits = self.change_and_logits(layers, grid)
        return change, logits.sigmoid()

    def change_and_logits(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        signed = to_signed(layers)
        weight = self.stem.weight * self.gains
        half = F.conv2d(signed, weight, self.stem.bias, 2, 1)
        quarter = self.encode(self.down[0](F.leaky_relu(half, 0.2)))
        position = self.position.expand(grid.shape[0], -1, -1, -1)
        x = self.down[1](F.leaky_relu(quarter, 0.2))
        x = self.middle(x + F.grid_sample(position, grid, align_corners=False))
        x = self.decode[1](quarter + double(self.up[1](x)))
        x = self.decode[0](half + double(self.up[0](x)))
        change, parts = self.head(F.leaky_relu(x, 0.2)).float().split([3 * 4, 3], dim=1)
        return F.pixel_shuffle(0.12 * change, 2) * (signed[:, inputs.MASK] + 1), 3 * parts
