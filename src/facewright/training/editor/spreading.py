"""Spreading values over a picture as ink would, stopped by the sketch's lines.

A small network takes very long to learn by itself that a line separates two colours. With this
built in, it starts from a fill that already follows the sketch.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

ROUNDS = (4, 20, 20, 16)  # Of diffusion, at the size given and its first three halvings.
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
    start = None
    if fixed is not None:
        share, start = share * (1 - fixed[1]), fixed[0] * fixed[1]

    def step(sent: Tensor, gain: Tensor, held: Tensor | None) -> Tensor:
        received = F.conv2d(sent, cross, padding=1, groups=count) * gain
        return received if held is None else received + held

    # Between rounds only what each pixel passes on is kept, which saves a product.
    sent, gain, held = values * passing, share * passing, None if start is None else start * passing
    for _ in range(rounds - 1):
        sent = step(sent, gain, held)
    return step(sent, share, start)


@cache
def _cross(channels: int, device: torch.device) -> Tensor:
    return torch.tensor([[_CROSS]] * channels, device=device)


def push_pull(weighted: Tensor, weight: Tensor, lines: Tensor, level: int = 0) -> Tensor:
    """Fill unknown pixels smoothly from the known ones on their side of `lines`.

    `weight` (B, 1, H, W) is the known share of each pixel and `weighted` is the values times it.
    """
    mean, firmness = weighted / weight.clamp_min(1e-7), (4 * weight).clamp_max(1)
    if level == LEVELS - 1:
        return mean
    even = level < len(ROUNDS)  # Below these levels a side may be odd, and lines no longer count.
    weighted, weight = (F.avg_pool2d(x, 2, ceil_mode=not even) for x in (weighted, weight))
    coarse = push_pull(weighted, weight, F.max_pool2d(lines, 2) if even else lines, level + 1)
    coarse = double(coarse) if even else F.interpolate(coarse, mean.shape[2:], mode="bilinear")
    filled = coarse + firmness * (mean - coarse)
    return diffuse(filled, lines, ROUNDS[level], (mean, firmness)) if even else filled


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
