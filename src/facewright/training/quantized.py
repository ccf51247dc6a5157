"""Frozen 3 x 3 convolutions with ReLU in 8-bit integers, forwards and backwards.

On a CPU with AVX-512 they take half the time of bfloat16.
"""

from collections.abc import Sequence
from typing import Any, cast

import torch
from torch import Tensor

HEADROOM = 1.3  # Over the largest activation seen in calibration.
CLIP = 32  # Gradients are cut off at this many times their root mean square.


class _Kernel:
    """A convolution of uint8 pictures in which `zero` stands for 0."""

    def __init__(self, weight: Tensor, bias: Tensor | None, zero: int) -> None:
        self.bias, self.zero = bias, zero
        self.steps = weight.abs().amax((1, 2, 3)).clamp_min(1e-12) / 127
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = (weight / self.steps.view(-1, 1, 1, 1)).round().to(torch.int8).contiguous()
        self.layout = [1, 1], [1, 1], [1, 1], 1  # Stride, padding, dilation and groups.
        self.packed = torch.ops.onednn.qconv_prepack(whole, self.steps, 1.0, zero, *self.layout)

    def __call__(self, x: Tensor, step: float, kind: torch.dtype | None, then: str) -> Tensor:
        """`step` is the worth of one level of `x`. With no `kind`, the result is uint8 too."""
        weights = self.packed, self.steps, self.zeros, self.bias
        return torch.ops.onednn.qconv_pointwise(
            x, step, self.zero, *weights, *self.layout, 1.0, 0, kind, then, [], None
        )


class Chain:
    """`relu(conv2d(x, weight, bias, padding=1))` for each of `layers` in turn, in bfloat16.

    `x` is not negative. `peaks` holds the largest value of each channel that enters each layer.
    """

    def __init__(self, layers: Sequence[tuple[Tensor, Tensor]], peaks: Sequence[Tensor]) -> None:
        steps = [HEADROOM / 255 * x.clamp_min(0.3 * x.mean()).view(-1, 1, 1) for x in peaks]
        self.gain = (1 / steps[0]).bfloat16()
        steps = [1 / self.gain.float(), *steps[1:], torch.ones(1, 1, 1)]
        self.ahead = [
            _Kernel(weight * inward / outward[:, None], bias / outward.flatten(), 0)
            for (weight, bias), inward, outward in zip(layers, steps, steps[1:], strict=False)
        ]
        self.back = [_Kernel(weight.transpose(0, 1).flip(2, 3), None, 128) for weight, _ in layers]

    def __call__(self, x: Tensor) -> Tensor:
        return cast(Tensor, _Run.apply(x.bfloat16(), self))


class _Run(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, chain: Chain) -> Tensor:
        x, outputs = (x * chain.gain).clamp_max_(255).round_().to(torch.uint8), []
        for kernel in chain.ahead:
            last = kernel is chain.ahead[-1]
            outputs.append(x := kernel(x, 1.0, torch.bfloat16 if last else None, "relu"))
        context.chain = chain
        context.save_for_backward(*outputs)
        return x

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (x,) = gradients
        for kernel, output in zip(
            context.chain.back[::-1], context.saved_tensors[::-1], strict=True
        ):
            step = max(CLIP / 127 * x.norm().item() / x.numel() ** 0.5, 1e-30)
            whole = (x * (1 / step)).clamp_(-127, 127).round_().to(torch.int8).view(torch.uint8)
            whole = whole.mul_(output.bool().view(torch.uint8)).add_(128)
            whole = whole.contiguous(memory_format=torch.channels_last)
            x = kernel(whole, step, torch.bfloat16, "none")
        return x, None
