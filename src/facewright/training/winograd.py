"""A frozen 3 x 3 convolution by Winograd's F(4, 3), with a quarter of the multiplications.

On a CPU it halves the time of VGG's wide layers. PyTorch has no such kernel there.
"""

from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import functional as F

from facewright.training.precision import exact

TILE = 4
SEEN = TILE + 2
CACHED = 2**18  # How many values are transformed at a time, so that they stay in the cache.


def _matrices() -> tuple[Tensor, Tensor, Tensor]:
    """For tiles, kernels and products: evaluate polynomials at six points, and interpolate."""
    powers = torch.vander(torch.tensor([0, 1, -1, 2, -0.5], dtype=torch.float64), SEEN, True)

    def values(terms: int) -> Tensor:  # The sixth point is infinity, where the last term rules.
        return torch.cat([powers[:, :terms], torch.eye(terms)[-1:]])

    tiles, kernels, products = (
        torch.kron(x.contiguous(), x.contiguous()).float()
        for x in (values(SEEN).inverse().T, values(3), values(TILE).T)
    )
    return tiles, kernels, products


_TILES, _KERNELS, _PRODUCTS = _matrices()


class Winograd:
    """`F.conv2d(x, weight, bias, padding=1)`, with a gradient for `x` alone."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.bias = bias[:, None, None]
        self.onward, self.back = (
            (_KERNELS @ x.reshape(9, -1)).view(-1, *x.shape[2:])
            for x in (weight.permute(2, 3, 1, 0), weight.flip(2, 3).permute(2, 3, 0, 1))
        )

    def __call__(self, x: Tensor) -> Tensor:
        with exact(x):  # The transforms magnify rounding errors.
            return cast(Tensor, _Convolution.apply(x.float(), self))


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: Winograd) -> Tensor:
        ctx.kernels = layer.back
        return _convolved(x, layer.onward).add_(layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _convolved(gradients[0], ctx.kernels), None


def _convolved(x: Tensor, kernels: Tensor) -> Tensor:
    batch, inward, height, width = x.shape
    rows, columns = -(-height // TILE), -(-width // TILE)
    margins = (0, 0, 1, 1 + -width % TILE, 1, 1 + -height % TILE)
    result = x.new_empty(batch, TILE * rows, TILE * columns, kernels.shape[2])
    count = max(1, CACHED // x[0].numel())
    for some, done in zip(x.split(count), result.split(count), strict=True):
        tiles = F.pad(some.permute(0, 2, 3, 1), margins).unfold(1, SEEN, TILE).unfold(2, SEEN, TILE)
        tiles = _TILES @ tiles.permute(4, 5, 0, 1, 2, 3).reshape(SEEN**2, -1)
        products = torch.bmm(tiles.view(SEEN**2, -1, inward), kernels).flatten(1)
        places = done.view(len(some), rows, TILE, columns, TILE, -1).permute(2, 4, 0, 1, 3, 5)
        places.copy_((_PRODUCTS @ products).view(places.shape))
    return (
        result.permute(0, 3, 1, 2)[..., :height, :width]
        .contiguous(memory_format=torch.channels_last)
        .detach()
    )
