"""Spreading values over a picture as ink would, stopped by the sketch's lines.

A small network takes very long to learn by itself that a line separates two colours. With this
built in, it starts from a fill that already follows the sketch.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

ROUNDS = (4, 20, 20, 16)  # Of diffusion at 1/2, 1/4, 1/8 and 1/16 of the size.
LEVELS = 9
_CROSS = ((0.0, 1.0, 0.0), (1.0, 0.3, 1.0), (0.0, 1.0, 0.0))


@torch.autocast("cuda", enabled=False)  # Rounding would add up over the rounds.
def diffuse(
    values: Tensor, lines: Tensor, rounds: int, fixed: tuple[Tensor, Tensor] | None = None
) -> Tensor:
    """Average each pixel with its four neighbours `rounds` times. `lines` pass nothing on.

    `fixed` is values to hold, and how firmly (0..1) at each pixel.
    """
    count = int(values.shape[1])
    one, cross = (_cross(channels, values.device) for channels in (1, count))
    passing = 1 - 0.99 * lines
    share = 1 / F.conv2d(passing, one, padding=1)
    if fixed is not None:
        share, held = share * (1 - fixed[1]), fixed[0] * fixed[1]
    for _ in range(rounds):
        values = F.conv2d(values * passing, cross, padding=1, groups=count) * share
        if fixed is not None:
            values = values + held
    return values


@cache
def _cross(channels: int, device: torch.device) -> Tensor:
    return torch.tensor([[_CROSS]] * channels, device=device)


def push_pull(weighted: Tensor, weight: Tensor, lines: Tensor, level: int = 0) -> Tensor:
    """Fill unknown pixels smoothly from the known ones on their side of `lines`, at half the size.

    `weight` (B, 1, H, W) is 1 where a pixel is known and `weighted` is the values times it.
    """
    weighted, weight = (F.avg_pool2d(x, 2, ceil_mode=level >= 5) for x in (weighted, weight))
    mean, firmness = weighted / weight.clamp_min(1e-7), (4 * weight).clamp_max(1)
    if level == LEVELS - 1:
        return mean
    if level < len(ROUNDS):
        lines = F.max_pool2d(lines, 2)
    coarse = push_pull(weighted, weight, lines, level + 1)
    coarse = double(coarse) if level < 4 else F.interpolate(coarse, mean.shape[2:], mode="bilinear")
    filled = coarse + firmness * (mean - coarse)
    return (
        diffuse(filled, lines, ROUNDS[level], (mean, firmness)) if level < len(ROUNDS) else filled
    )


def color_by_part(chances: Tensor, brush: Tensor) -> Tensor:
    """Spread the brush over whole parts: each takes the mean colour that was painted on it.

    `chances` is (B, parts, H, W). `brush` and the result are (B, 4, H, W): colour times coverage,
    then coverage.
    """
    spots = chances.flatten(2)
    with torch.autocast(brush.device.type, enabled=False):
        caught = (spots * spots) @ brush.flatten(2).transpose(1, 2)
        amount = caught[..., 3:] + 1e-6
        # A part counts as painted once a real share of it is, not when a stroke just grazes it.
        needed = 0.3 + 0.008 * spots.sum(2, keepdim=True)
        colors = caught * amount / (amount * amount + needed * needed)
        return (colors.transpose(1, 2) @ spots).reshape(brush.shape)


def double(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2.0, mode="bilinear")
