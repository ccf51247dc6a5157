"""Muon for convolutions: momentum, orthogonalised. It needs far fewer samples than Adam."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from facewright.training.options import Preset


def orthogonalize(updates: Sequence[Tensor], iterations: int = 5) -> list[Tensor]:
    """Push every singular value of each matrix towards one, by a quintic Newton-Schulz iteration.

    Their shorter sides must be equal, as it iterates on all their Gram matrices at once, in
    float32. `torch.optim.Muon` takes only 2-D parameters and works on the full matrix in bfloat16,
    which most CPUs emulate slowly.
    """
    wide = [x.T if x.shape[0] > x.shape[1] else x for x in updates]
    gram = torch.stack([x @ x.T for x in wide])
    squared_norm = gram.diagonal(dim1=1, dim2=2).sum(1)[:, None, None] + 1e-24
    identity = torch.eye(gram.shape[1], device=gram.device)
    gram, total, constant = gram / squared_norm, identity, 3.4445 * identity
    for index in range(iterations):
        factor = torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315) + constant
        total = factor @ total if index else factor
        if index < iterations - 1:
            gram = factor @ gram @ factor
    pairs = zip(total * squared_norm.rsqrt(), updates, strict=True)
    return [x @ left.T if x.shape[0] > x.shape[1] else left @ x for left, x in pairs]


class Muon(torch.optim.Optimizer):
    """Updates are scaled to the size of Adam's, so that both can share one learning rate."""

    def __init__(self, parameters: list[nn.Parameter], momentum: float, decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "momentum": momentum, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        by_side = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
                by_side[min(len(weight), weight[0].numel())].append(weight)
        for weights in by_side.values():
            gradients = [weight.grad for weight in weights]
            momenta = [self.state[weight]["momentum"] for weight in weights]
            torch._foreach_lerp_(momenta, gradients, 1 - group["momentum"])
            ahead = torch._foreach_lerp(gradients, momenta, group["momentum"])
            updates = orthogonalize([x.flatten(1) for x in ahead])
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            for weight, update in zip(weights, updates, strict=True):
                size = 0.2 * max(update.shape) ** 0.5
                weight.addcmul_(update.view(weight.shape), group["lr"], value=-size)


def optimizers_for(network: nn.Module, preset: Preset) -> dict[str, torch.optim.Optimizer]:
    """Muon for plain inner convolutions; Adam for the rest, spectrally normalised ones included.

    Their learning rate is to be set, as a tensor on the network's device.
    """
    inner: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    for name, parameter in network.named_parameters():
        is_inner = parameter.ndim == 4 and name.endswith("weight") and "head" not in name
        (inner if preset.muon and is_inner else rest).append(parameter)
    adam = torch.optim.Adam(rest, 0.0, (preset.momentum, 0.99), capturable=rest[0].is_cuda)
    if not inner:
        return {"adam": adam}
    return {"muon": Muon(inner, preset.momentum, preset.weight_decay), "adam": adam}
