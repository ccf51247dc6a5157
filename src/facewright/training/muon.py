"""Muon for convolutions: momentum, orthogonalised. It needs far fewer samples than Adam."""

import torch
from torch import Tensor, nn

from facewright.training.options import Preset


def orthogonalize(update: Tensor, iterations: int = 5) -> Tensor:
    """Push every singular value of a matrix towards one, by a quintic Newton-Schulz iteration.

    It iterates on the small Gram matrix in float32. `torch.optim.Muon` takes only 2-D parameters
    and works on the full matrix in bfloat16, which most CPUs emulate slowly.
    """
    if update.shape[0] > update.shape[1]:
        return orthogonalize(update.T, iterations).T
    update = update / (update.norm() + 1e-12)
    gram = update @ update.T
    total = identity = torch.eye(len(gram), device=gram.device)
    for index in range(iterations):
        factor = torch.addmm(3.4445 * identity - 4.7750 * gram, gram, gram, alpha=2.0315)
        total = factor @ total if index else factor
        if index < iterations - 1:
            gram = factor @ gram @ factor
    return total @ update


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the size of Adam's, so that both can share one learning rate."""

    def __init__(self, parameters: list[nn.Parameter], momentum: float, decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "momentum": momentum, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                state = self.state[weight]
                if not state:
                    state["momentum"] = torch.zeros_like(weight)
                state["momentum"].lerp_(weight.grad, 1 - group["momentum"])
                ahead = weight.grad.lerp(state["momentum"], group["momentum"]).flatten(1)
                update = orthogonalize(ahead).view(weight.shape)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update, alpha=-group["lr"] * 0.2 * max(ahead.shape) ** 0.5)


def optimizers_for(network: nn.Module, preset: Preset) -> dict[str, torch.optim.Optimizer]:
    """Muon for plain inner convolutions; Adam for the rest, spectrally normalised ones included."""
    inner: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    for name, parameter in network.named_parameters():
        is_inner = parameter.ndim == 4 and name.endswith("weight") and "head" not in name
        (inner if preset.muon and is_inner else rest).append(parameter)
    adam = torch.optim.Adam(rest, lr=0.0, betas=(preset.momentum, 0.99))
    if not inner:
        return {"adam": adam}
    return {"muon": Muon(inner, preset.momentum, preset.weight_decay), "adam": adam}
