"""The editor: a gated-convolution U-Net with channel normalisation and a dilated middle."""

from itertools import pairwise
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.editing import inputs
from facewright.face.contours import Region
from facewright.training.editor.attention import Attention
from facewright.training.editor.given import Given
from facewright.training.editor.parts import BROWS, PART_COUNT
from facewright.training.editor.regions import RegionFill
from facewright.training.editor.spreading import DoubledCells, color_by_part, diffuse, double
from facewright.training.precision import exact
from facewright.training.weights import completing

WIDTHS = (48, 80, 128, 224)  # At 1/4, 1/8, 1/16 and 1/32 of the window's size.
DECODER_DEPTHS = (1, 2, 2)
DILATIONS = (1, 2, 4, 2, 1)
STRIDE = 4
DETAIL = 3 * STRIDE**2  # The values of one cell of the picture.
POSITION_MAP = (32, 48, 48)


def channel_norm(x: Tensor) -> Tensor:
    """Scale each pixel's features to a mean square of one."""
    return x * torch.rsqrt(channel_mean(x * x) + 1e-3)


def channel_mean(x: Tensor) -> Tensor:
    """Exported as a convolution, which ONNX Runtime computes several times faster than a mean."""
    if not torch.jit.is_tracing():
        return x.mean(1, keepdim=True)
    count = int(x.shape[1])
    return F.conv2d(x, torch.tensor([[[[1 / count]]] * count]))


class GatedConv(nn.Module):
    """A 3 x 3 convolution times a learned soft gate. The gate is 1 x 1, a ninth of the cost."""

    def __init__(self, inward: int, outward: int, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.feature = nn.Conv2d(inward, outward, 3, stride, dilation, dilation)
        self.gate = nn.Conv2d(inward, outward, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return self.feature(x) * torch.sigmoid(self.gate(x))


class Block(nn.Module):
    """Normalise, activate, gated convolution, added to the input."""

    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.conv = GatedConv(width, width, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv(F.leaky_relu(channel_norm(x), 0.2))


class Generator(nn.Module):
    """Maps `layers` and `grid` (see `facewright.editing.inputs`) to RGB (B, 3, H, W) in -1..1.

    It predicts a residual over a smooth fill of the hole, and how far to move that fill towards
    the nearest brush colour and towards the colour brushed on the same face part. Those two paths
    let any colour through, however rare in the data.
    """

    def __init__(self) -> None:
        super().__init__()
        steps = list(pairwise(WIDTHS))
        self.stem = nn.Conv2d(inputs.CHANNELS, WIDTHS[0], STRIDE, STRIDE)
        self.spread = nn.Conv2d(3, WIDTHS[0], STRIDE // 2, STRIDE // 2, bias=False)
        self.position = nn.Parameter(torch.randn(1, *POSITION_MAP) * 0.02)
        self.place = nn.Conv2d(POSITION_MAP[0], WIDTHS[1], 1, bias=False)
        self.down = nn.ModuleList(GatedConv(fine, coarse, stride=2) for fine, coarse in steps)
        self.encode = nn.ModuleList(
            [
                *(Block(width) for width in WIDTHS[1:-1]),
                nn.Sequential(*(Block(WIDTHS[-1], dilation) for dilation in DILATIONS)),
            ]
        )
        self.up = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.decode = nn.ModuleList(
            nn.Sequential(*(Block(width) for _ in range(depth)))
            for width, depth in zip(WIDTHS, DECODER_DEPTHS, strict=False)
        )
        self.name_parts = nn.Conv2d(WIDTHS[0], PART_COUNT, 1)
        self.use_parts = nn.Conv2d(PART_COUNT, WIDTHS[0], 1, bias=False)
        self.stem.weight.data *= 3  # Keeps the finest skip as strong as the path from below.
        self.head = nn.Conv2d(WIDTHS[0], DETAIL + 4, 3, padding=1)
        self.wash_head = nn.Conv2d(WIDTHS[0], 4, 3, padding=1, bias=False)
        self.paint_head = nn.Conv2d(4, 4, 1, bias=False)
        self.flat_head = nn.Conv2d(WIDTHS[0], 1, 1)
        self.trust_head = nn.Conv2d(WIDTHS[0], 2, 1)
        self.regions = RegionFill(WIDTHS[0])
        self.attention = Attention(WIDTHS[-1])
        self.doubled_cells = DoubledCells()
        self.centring = nn.Buffer(_centring(), persistent=False)
        self.register_load_state_dict_pre_hook(completing("regions", "attention"))
        for head in (self.head, self.wash_head, self.paint_head, self.flat_head, self.trust_head):
            for parameter in head.parameters():
                nn.init.zeros_(parameter)

    def forward(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """The picture, and how hairy each place in it is: (B, H/4, W/4) in 0..1."""
        picture, parts = self.picture_and_parts(layers, grid)
        return picture, parts[:, Region.HAIR] + 0.7 * parts[:, BROWS]

    def picture_and_parts(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """The picture, and chances (B, parts, H/4, W/4) of the part that it means to draw."""
        given = Given.of(layers)
        x = self._features(given, grid)
        # A softmax, spelled out because ONNX Runtime's own is slow across channels.
        odds = (2 * self.name_parts(x).float()).clamp(-40, 40).exp()
        parts = odds / (PART_COUNT * channel_mean(odds))
        return self._paint(given, x, parts), parts

    def _features(self, given: Given, grid: Tensor) -> Tensor:
        """The U-Net."""
        # The stem reads centred layers. Centring its weights instead saves passes over the picture.
        weight = self.stem.weight
        with exact(weight):
            centred = (weight.permute(0, 2, 3, 1) @ self.centring).permute(0, 3, 1, 2)
        bias = cast(Tensor, self.stem.bias) - weight[:, inputs.PHOTO].sum((1, 2, 3))
        x = F.conv2d(given.raw, centred, bias, STRIDE)
        x = F.conv2d(given.backdrop, weight[:, inputs.PHOTO] / 255, None, STRIDE) + x
        x = self.spread(given.spread) + x
        skips = []
        for level, (down, encode) in enumerate(zip(self.down, self.encode, strict=True)):
            skips.append(x)
            x = down(F.leaky_relu(x, 0.2))
            if level == 0:
                position = self.position.expand(grid.shape[0], -1, -1, -1)
                x = x + self.place(F.grid_sample(position, grid, align_corners=False))
            if encode is self.encode[-1]:
                x = x + self.attention(channel_norm(x), grid)
            x = encode(x)
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            x = decode(skips.pop() + double(up(x)))
        return x

    def _paint(self, given: Given, x: Tensor, chances: Tensor) -> Tensor:
        """Mix the fills, lay flat colour that runs up to the lines, and add the detail."""
        by_part = color_by_part(chances.detach(), F.avg_pool2d(given.brush, 2))
        x = F.leaky_relu(x + 2 * self.use_parts(chances), 0.2)
        detail, nudge, wash, flat, trust = self._heads(x)
        flat = torch.sigmoid(flat) * by_part
        tint, follow = (wash + self.paint_head(by_part)).split([3, 1], dim=1)
        wash = torch.cat(
            [0.25 * tint + flat[:, :3], follow - 2, 1 - flat[:, 3:]], dim=1
        ).contiguous()
        wash = diffuse(wash, given.walls[1], rounds=4)
        tint, follow, uncovered = diffuse(double(wash), given.walls[0], rounds=3).split(
            [3, 1, 1], dim=1
        )
        trust, ink = double(trust.contiguous()).split(1, dim=1)
        color, cover = double(self.regions(x, chances, given.shown)).split([3, 1], dim=1)
        fill = color + (1 - cover) * given.fill
        fill = fill + torch.sigmoid(trust) * (given.joint - fill)
        base = fill + torch.sigmoid(follow + F.pixel_shuffle(nudge, 2)) * (given.spread - fill)
        half = uncovered * base + tint
        half = half + (half + 1) * (0.3 * ink * given.ink)  # Some lines are creases, and dark.
        return F.pixel_shuffle(self.doubled_cells(half) + detail, STRIDE).contiguous()

    def _heads(self, x: Tensor) -> list[Tensor]:
        """The detail, then the four small outputs, which cost little as one convolution."""
        weight, bias = self.head.weight, cast(Tensor, self.head.bias)
        points = self.flat_head, self.trust_head
        middle = F.pad(torch.ones(1, 1, device=x.device), (1,) * 4)
        weights = [self.wash_head.weight, *(head.weight * middle for head in points)]
        biases = F.pad(torch.cat([cast(Tensor, head.bias) for head in points]), (4, 0))
        small = F.conv2d(
            x,
            torch.cat([weight[DETAIL:], 3 * torch.cat(weights)]),
            torch.cat([bias[DETAIL:], 3 * biases]),
            padding=1,
        )
        detail = F.conv2d(x, 0.25 * weight[:DETAIL], 0.25 * bias[:DETAIL], padding=1)
        return [detail, *small.float().split([4, 4, 1, 2], dim=1)]


def _centring() -> Tensor:
    """The matrix from raw layers to the stem's input, in which what is absent is 0."""
    matrix = np.diag([2.0, 2, 2, 1, 3, 2, 2, 2, 1, 1])
    matrix[inputs.PHOTO, inputs.MASK] = 1
    matrix[inputs.COLOR, inputs.PAINTED] = -1
    matrix[inputs.NOISE, inputs.MASK] = -0.5
    return torch.tensor(matrix / 255, dtype=torch.float32)
