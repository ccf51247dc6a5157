"""The editor: a gated-convolution U-Net with channel normalisation and a dilated middle."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.editing import inputs
from facewright.face.contours import Region
from facewright.training.editor.parts import BROWS, PART_COUNT
from facewright.training.editor.spreading import color_by_part, diffuse, double, push_pull

WIDTHS = (48, 80, 128, 224)  # At 1/4, 1/8, 1/16 and 1/32 of the window's size.
DECODER_DEPTHS = (1, 2, 2)
DILATIONS = (1, 2, 4, 2, 1)
STRIDE = 4
POSITION_MAP = (32, 48, 48)


def channel_norm(x: Tensor) -> Tensor:
    """Scale each pixel's features to a mean square of one."""
    squares = x * x
    if torch.jit.is_tracing():  # ONNX Runtime takes a mean over channels faster as a convolution.
        count = int(x.shape[1])
        mean = F.conv2d(squares, torch.tensor([[[[1 / count]]] * count]))
    else:
        mean = squares.mean(1, keepdim=True)
    return x * torch.rsqrt(mean + 1e-3)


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
        self.head = nn.Conv2d(WIDTHS[0], 4 * STRIDE**2, 3, padding=1)
        self.wash_head = nn.Conv2d(WIDTHS[0], 4, 3, padding=1, bias=False)
        self.paint_head = nn.Conv2d(4, 4, 1, bias=False)
        self.flat_head = nn.Conv2d(WIDTHS[0], 1, 1)
        self.trust_head = nn.Conv2d(WIDTHS[0], 1, 1)
        for head in (self.head, self.wash_head, self.paint_head, self.flat_head, self.trust_head):
            for parameter in head.parameters():
                nn.init.zeros_(parameter)

    def forward(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """The picture, and how hairy each place in it is: (B, H/4, W/4) in 0..1."""
        picture, parts = self.picture_and_parts(layers, grid)
        return picture, parts[:, Region.HAIR].exp() + 0.7 * parts[:, BROWS].exp()

    def picture_and_parts(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        """The picture, and log chances (B, parts, H/4, W/4) of the part that it means to draw."""
        given = Given.of(layers)
        x = self._features(given, grid)
        parts = (2 * self.name_parts(x).float()).log_softmax(1)
        return self._paint(given, x, parts.exp()), parts

    def _features(self, given: "Given", grid: Tensor) -> Tensor:
        """The U-Net."""
        x = self.stem(given.stacked) + self.spread(given.spread)
        skips = []
        for level, (down, encode) in enumerate(zip(self.down, self.encode, strict=True)):
            skips.append(x)
            x = down(F.leaky_relu(x, 0.2))
            if level == 0:
                position = self.position.expand(grid.shape[0], -1, -1, -1)
                x = x + self.place(F.grid_sample(position, grid, align_corners=False))
            x = encode(x)
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            x = decode(skips.pop() + double(up(x)))
        return x

    def _paint(self, given: "Given", x: Tensor, chances: Tensor) -> Tensor:
        """Mix the fills, lay flat colour that runs up to the lines, and add the detail."""
        by_part = color_by_part(chances.detach(), F.avg_pool2d(given.brush, STRIDE))
        x = F.leaky_relu(x + 2 * self.use_parts(chances), 0.2)
        flat = torch.sigmoid(3 * self.flat_head(x).float()) * by_part
        tint, follow = (
            (3 * self.wash_head(x) + self.paint_head(by_part)).float().split([3, 1], dim=1)
        )
        wash = torch.cat(
            [0.25 * tint + flat[:, :3], follow - 2, 1 - flat[:, 3:]], dim=1
        ).contiguous()
        for size, rounds in ((4, 4), (2, 3)):
            wash = double(diffuse(wash, F.max_pool2d(given.lines, size), rounds))
        tint, follow, uncovered = wash.split([3, 1, 1], dim=1)
        detail, nudge = F.pixel_shuffle(self.head(x), STRIDE).split([3, 1], dim=1)
        trust = double(torch.sigmoid(3 * self.trust_head(x).float()))
        fill = double(given.fill + trust * (given.joint - given.fill))
        base = fill + torch.sigmoid(follow + nudge) * (double(given.spread) - fill)
        return uncovered * base + tint + 0.25 * detail


class Given(NamedTuple):
    """What follows from `layers` with no learning. Colours are in -1..1."""

    stacked: Tensor  # The stem's input.
    lines: Tensor
    brush: Tensor  # Colour where painted, then where that is.
    fill: Tensor  # At half size: the photo spread over the hole,
    spread: Tensor  # the brush colours spread over it,
    joint: Tensor  # and both together.

    @classmethod
    def of(cls, layers: Tensor) -> "Given":
        # With a plain permute, ONNX Runtime would compute all that follows on interleaved channels.
        batch, height, width, channels = layers.shape
        planes = layers.flatten(1, 2).transpose(1, 2).contiguous()
        x = planes.reshape(batch, channels, height, width).float() * (1 / 255)
        mask, painted, lines = x[:, inputs.MASK], x[:, inputs.PAINTED], x[:, inputs.SKETCH]
        kept = 1 - mask
        photo, color = 2 * x[:, inputs.PHOTO] - kept, 2 * x[:, inputs.COLOR] - painted
        fill = push_pull(photo, kept, lines)
        noise = x[:, inputs.NOISE] - 0.5 * mask
        stack = [photo + mask * double(fill), mask, 3 * lines, color, painted, noise]
        return cls(
            torch.cat(stack, dim=1).contiguous(memory_format=torch.channels_last),
            lines,
            torch.cat([color, painted], dim=1),
            fill,
            push_pull(color, painted, lines),
            push_pull(photo + color, kept + painted, lines),
        )
