"""Where training runs in bfloat16: on a GPU, and on a CPU that has instructions for it."""

import torch
from torch import Tensor


def has_bfloat16(device: str) -> bool:
    """Other CPUs emulate it, many times more slowly than float32."""
    return device != "cpu" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def quick(device: str) -> torch.autocast:
    """A block whose convolutions run in bfloat16, where that is faster."""
    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=has_bfloat16(device))


def exact(like: Tensor) -> torch.autocast:
    """A block inside a `quick` one that keeps its inputs' precision."""
    return torch.autocast(like.device.type, enabled=False)
