"""The generator that SC-FEGAN's authors released, and the two-stage one they compared it with."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.editing import inputs

INPUTS = 9
KERNELS = (7, 5, 5, 3, 3, 3, 3)
DILATIONS = (2, 4, 8, 16)
NOISE_LEVELS = 41  # Of 256, which makes 16% of the noise ones.


def paper_input(layers: Tensor) -> Tensor:
    """From our `layers` to the paper's nine channels: BGR, sketch, BGR strokes, mask, noise."""
    raw = layers.permute(0, 3, 1, 2).float()
    mask, signed = raw[:, inputs.MASK] / 255, raw / 127.5 - 1
    noise = (raw[:, inputs.NOISE] < NOISE_LEVELS).float()
    hints = [raw[:, inputs.SKETCH] / 255, signed[:, inputs.COLOR].flip(1), mask, noise]
    return torch.cat([signed[:, inputs.PHOTO].flip(1) * (1 - mask), torch.cat(hints, 1) * mask], 1)


def local_response_norm(x: Tensor) -> Tensor:
    """Divide by the length of the eleven channels around each."""
    squares = (x * x).flatten(2)[:, None]
    total = 11 * F.avg_pool2d(squares, (11, 1), 1, (5, 0))
    return x * torch.rsqrt(5e-5 + total.reshape(x.shape))


class Gated(nn.Module):
    """A gated convolution, padded as TensorFlow's SAME pads an even size."""

    def __init__(
        self,
        inward: int,
        outward: int,
        kernel: int = 3,
        stride: int = 1,
        dilation: int = 1,
        norm: bool = True,
        slope: float = 0.2,
    ) -> None:
        super().__init__()
        total = dilation * (kernel - 1) + 1 - stride
        self.norm, self.slope, self.extra = norm, slope, total % 2
        settings = (inward, outward, kernel, stride, total // 2, dilation)
        self.feature, self.gate = nn.Conv2d(*settings), nn.Conv2d(*settings)

    def forward(self, x: Tensor) -> Tensor:
        x = F.pad(x, (0, 1, 0, 1)) if self.extra else x
        feature = local_response_norm(self.feature(x)) if self.norm else self.feature(x)
        return F.leaky_relu(feature, self.slope) * torch.sigmoid(self.gate(x))


class PaperNetwork(nn.Module):
    """Has the editor's inputs and outputs. Both sides are multiples of 128."""

    def stages(self, x: Tensor) -> list[Tensor]:
        """BGR pictures in -1..1 from `paper_input`. The last is the result."""
        raise NotImplementedError

    def forward(self, layers: Tensor, grid: Tensor) -> tuple[Tensor, Tensor]:
        # These networks draw their own hair, so they ask for no strands anywhere.
        hair = 0 * F.interpolate(grid[:, None, ..., 0], scale_factor=2.0)[:, 0]
        return self.stages(paper_input(layers))[-1].flip(1), hair


class Released(PaperNetwork):
    """92.9 million weights at the released `width`. Without `norm`, it is only faster."""

    def __init__(self, width: int = 64, norm: bool = True) -> None:
        super().__init__()
        down = [INPUTS, *(width * times for times in (1, 2, 4, 8, 8, 8, 8))]
        up = [*(width * times for times in (8, 8, 8, 8, 4, 2, 1)), 3]
        self.down = nn.ModuleList(
            Gated(*widths, kernel, 2, norm=norm and widths[0] != INPUTS)
            for widths, kernel in zip(pairwise(down), KERNELS, strict=True)
        )
        self.middle = nn.Sequential(
            *(Gated(up[0], up[0], dilation=d, norm=norm) for d in DILATIONS)
        )
        self.up = nn.ModuleList(nn.ConvTranspose2d(*widths, 5, 2, 1) for widths in pairwise(up))
        self.merge = nn.ModuleList(
            Gated(skip + own, own, norm=norm)
            for skip, own in zip(down[-2:0:-1], up[1:-1], strict=True)
        ).append(Gated(INPUTS + 3, 3, norm=False, slope=1))

    def stages(self, x: Tensor) -> list[Tensor]:
        skips = []
        for down in self.down:
            skips.append(x)
            x = down(x)
        x = self.middle(x)
        for up, merge in zip(self.up, self.merge, strict=True):
            x = F.leaky_relu(up(x)[..., :-1, :-1], 0.2)
            x = merge(torch.cat([skips.pop(), x * torch.sigmoid(x)], dim=1))
        return [torch.tanh(x)]


class CoarseToRefined(PaperNetwork):
    """Two encoder-decoders with no skips, as in Deepfill v2 but for its attention branch."""

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.coarse, self.refined = _stage(width), _stage(width)

    def stages(self, x: Tensor) -> list[Tensor]:
        coarse = self.coarse(x)
        filled = x[:, :3] + coarse * x[:, 7:8]
        return [coarse, self.refined(torch.cat([filled, x[:, 3:]], dim=1))]


def _stage(width: int) -> nn.Module:
    full, half, quarter = width, 2 * width, 4 * width
    return nn.Sequential(
        Gated(INPUTS, full, 5, norm=False),
        *(Gated(full, half, stride=2), Gated(half, half), Gated(half, quarter, stride=2)),
        *(Gated(quarter, quarter, dilation=d) for d in (1, 1, *DILATIONS, 1, 1)),
        *(nn.Upsample(scale_factor=2.0), Gated(quarter, half), Gated(half, half)),
        *(nn.Upsample(scale_factor=2.0), Gated(half, full), Gated(full, full // 2)),
        Gated(full // 2, 3, norm=False, slope=1),
        nn.Tanh(),
    )
