"""A network with the layers of the released SC-FEGAN, as the yardstick for speed.

Its weights are random, which changes nothing about its cost.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from facewright.models.sessions import Model, open_session
from facewright.training.export import to_onnx

DOWN = (9, 64, 128, 256, 512, 512, 512, 512)
KERNELS = (7, 5, 5, 3, 3, 3, 3)
UP = (512, 512, 512, 512, 256, 128, 64, 3)


class Gated(nn.Module):
    """The original also normalises the features. Leaving that out makes the yardstick faster."""

    def __init__(self, inward, outward, kernel=3, stride=1, dilation=1):
        super().__init__()
        settings = (inward, outward, kernel, stride, dilation * (kernel // 2), dilation)
        self.feature, self.gate = nn.Conv2d(*settings), nn.Conv2d(*settings)

    def forward(self, x):
        return F.leaky_relu(self.feature(x), 0.2) * torch.sigmoid(self.gate(x))


class Released(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList(
            Gated(*widths, kernel, 2)
            for widths, kernel in zip(pairwise(DOWN), KERNELS, strict=True)
        )
        self.middle = nn.Sequential(*(Gated(512, 512, dilation=d) for d in (2, 4, 8, 16)))
        self.up = nn.ModuleList(nn.ConvTranspose2d(*widths, 5, 2, 2, 1) for widths in pairwise(UP))
        self.merge = nn.ModuleList(
            Gated(skip + width, width) for skip, width in zip(DOWN[-2::-1], UP[1:], strict=True)
        )

    def forward(self, x):
        skips = []
        for down in self.down:
            skips.append(x)
            x = down(x)
        x = self.middle(x)
        for up, merge in zip(self.up, self.merge, strict=True):
            x = F.leaky_relu(up(x), 0.2)
            x = merge(torch.cat([skips.pop(), x * torch.sigmoid(x)], dim=1))
        return torch.tanh(x)


def released_pass():
    """A function that runs one 512 x 512 pass on ONNX Runtime, and the number of weights."""
    network = Released().eval()
    x = np.random.default_rng(0).random((1, 9, 512, 512), np.float32)
    session = open_session(to_onnx(network, [x], Model(("x",), ("y",)), ()).SerializeToString())
    return lambda: session.run(None, {"x": x}), sum(p.numel() for p in network.parameters())
