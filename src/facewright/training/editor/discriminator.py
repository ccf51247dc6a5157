"""The SN-PatchGAN discriminator. It scores patches of a picture together with the user's layers."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from facewright.editing import inputs

HINTS = slice(inputs.MASK.start, inputs.PAINTED.stop)  # Mask, sketch, colour and painted.


class Discriminator(nn.Module):
    """Spectrally normalised 3 x 3 convolutions; every value of the last map is a patch's score."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [3 + HINTS.stop - HINTS.start, width, 2 * width, 4 * width, 4 * width]
        layers: list[nn.Module] = []
        for inward, outward in pairwise(widths):
            layers += [spectral_norm(nn.Conv2d(inward, outward, 3, 2, 1)), nn.LeakyReLU(0.2)]
        self.body = nn.Sequential(*layers)
        self.head = spectral_norm(nn.Conv2d(widths[-1], 1, 3, padding=1))

    def forward(self, picture: Tensor, hints: Tensor) -> Tensor:
        """`picture` is RGB in -1..1 and `hints` the `HINTS` channels in 0..1."""
        return self.head(self.body(torch.cat([picture, hints], dim=1))).float()
