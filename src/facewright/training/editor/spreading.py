"""Spreading values over a picture as ink would, stopped by the sketch's lines.

A small network takes very long to learn by itself that a line separates two colours. With this
built in, it starts from a fill that already follows the sketch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.training.precision import exact

ROUNDS = (1, 6, 8, 8)  # Of diffusion, at the size given and its first three halvings.
LEVELS = 9
OWN = 0.3  # How much a pixel counts, where each of its neighbours counts one.


class Walls(NamedTuple):
    """A sketch's lines as diffusion meets them, each (B, 1, H, W)."""

    passing: Tensor  # How much of its value a pixel passes on.
    share: Tensor  # One over all that reaches it.

    @classmethod
    def pyramid(cls, lines: Tensor) -> list["Walls"]:
        """For each of `ROUNDS`."""
        found = []
        for level in range(len(ROUNDS)):
            lines = F.max_pool2d(lines, 2) if level else lines
            passing = 1 - 0.99 * lines
            found.append(cls(passing, 1 / _gathered(passing)))
        return found

    def repeated(self, count: int) -> "Walls":
        return Walls(*(torch.cat([x] * count) for x in self))


def diffuse(values: Tensor, walls: Walls, rounds: int, held: Tensor | None = None) -> Tensor:
    """Average each pixel with its four neighbours `rounds` times, adding `held` each time."""

    def step(sent: Tensor, gain: Tensor, added: Tensor | None) -> Tensor:
        received = _gathered(sent) * gain
        return received if added is None else received + added

    # Between rounds only what each pixel passes on is kept, which saves a product.
    sent, gain = values * walls.passing, walls.share * walls.passing
    added = None if held is None else held * walls.passing
    for _ in range(rounds - 1):
        sent = step(sent, gain, added)
    return step(sent, walls.share, held)


def _gathered(x: Tensor) -> Tensor:
    """Each pixel's four neighbours and a little of itself, summed."""
    if torch.jit.is_tracing():  # The quickest form in ONNX Runtime, and the slowest in PyTorch.
        count = int(x.shape[1])
        cross = torch.tensor([[[[0, 1, 0], [1, OWN, 1], [0, 1, 0]]]] * count)
        return F.conv2d(x, cross, padding=1, groups=count)
    wide = F.pad(x, (1, 1, 1, 1))
    across, down = wide[..., 1:-1, :], wide[..., 1:-1]
    return across[..., 2:] + across[..., :-2] + down[..., 2:, :] + down[..., :-2, :] + OWN * x


def push_pull(weighted: Tensor, weight: Tensor, walls: Sequence[Walls], level: int = 0) -> Tensor:
    """Fill unknown pixels smoothly from the known ones on their side of the `walls`.

    `weight` (B, 1, H, W) is the known share of each pixel and `weighted` is the values times it.
    """
    if level == LEVELS - 1:
        return weighted / weight.clamp_min(1e-7)
    # A pixel that is a quarter known holds its own value.
    held, loose = weighted * (1 / weight.clamp_min(0.25)), (1 - 4 * weight).clamp_min(0)
    even = level < len(ROUNDS)  # Below these levels a side may be odd, and lines no longer count.
    weighted, weight = (F.avg_pool2d(x, 2, ceil_mode=not even) for x in (weighted, weight))
    coarse = push_pull(weighted, weight, walls, level + 1)
    if not even:
        return held + loose * F.interpolate(coarse, held.shape[2:], mode="bilinear")
    passing, share = walls[level]
    return diffuse(
        held + loose * double(coarse), Walls(passing, share * loose), ROUNDS[level], held
    )


def color_by_part(chances: Tensor, brush: Tensor) -> Tensor:
    """Spread the brush over whole parts: each takes the mean colour that was painted on it.

    `chances` is (B, parts, H, W). `brush` and the result are (B, 4, H, W): colour times coverage,
    then coverage.
    """
    spots = chances.flatten(2)
    with exact(brush):
        caught = (spots * spots) @ brush.flatten(2).transpose(1, 2)
        amount = caught[..., 3:] + 1e-6
        # A part counts as painted once a real share of it is, not when a stroke just grazes it.
        needed = 0.3 + 0.008 * spots.sum(2, keepdim=True)
        colors = caught * amount / (amount * amount + needed * needed)
        return (colors.transpose(1, 2) @ spots).reshape(brush.shape)


def double(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="bilinear")


class DoubledCells(nn.Module):
    """`pixel_unshuffle(double(half), 4)` of RGB as one convolution, several times faster."""

    def __init__(self) -> None:
        super().__init__()
        taps = np.array([[1, 3, 0, 0], [0, 3, 1, 0], [0, 1, 3, 0], [0, 0, 3, 1]]) / 4
        kernel = np.einsum("oi,ay,bx->oabiyx", np.eye(3), taps, taps).reshape(-1, 3, 4, 4)
        self.kernel = nn.Buffer(torch.tensor(kernel, dtype=torch.float32), persistent=False)

    def forward(self, half: Tensor) -> Tensor:
        with exact(half):
            return F.conv2d(F.pad(half, (1,) * 4, "replicate"), self.kernel, stride=2)
