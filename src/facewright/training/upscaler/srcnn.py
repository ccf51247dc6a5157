"""LCGE's first stage as published, kept to compare with: one SRCNN, and one for each component."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.training.faces.blocks import to_signed
from facewright.training.options import Options
from facewright.training.task import Group, Losses
from facewright.training.upscaler.exemplars import brightness, empty_dictionary, learn_exemplars
from facewright.training.upscaler.samples import UpscalerSampler
from facewright.upscaling.components import COMPONENTS
from facewright.upscaling.generation import FACTOR

REACH = 6  # The pixels that the three layers lose at each side.
PATCH = 24


def _srcnn() -> nn.Module:
    """Dong et al.'s 9-1-5 network on brightness. It learns the change, which is quicker."""
    network = nn.Sequential(nn.Conv2d(1, 64, 9), nn.ReLU(), nn.Conv2d(64, 32, 1), nn.ReLU())
    network.add_module("head", head := nn.Conv2d(32, 1, 5))
    nn.init.zeros_(head.weight)
    first = next(network.parameters())
    first.data = 4 * (first.data - first.data.mean((2, 3), keepdim=True))
    return network


class Srcnns(nn.Module):
    """Takes the upscaler's `photo` and `guide`. Gives both pictures and the five's dictionary."""

    exemplars: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.one, self.five = _srcnn(), nn.ModuleList(_srcnn() for _ in COMPONENTS)
        self.register_buffer("exemplars", empty_dictionary())

    def forward(self, photo: Tensor, guide: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cubic, padded, shares = _inputs(photo, guide)
        one, five = (
            (127.5 * (cubic + change) + 128).clamp(0, 255).byte().permute(0, 2, 3, 1)
            for change in (0.1 * self.one(padded), self.joined(padded, shares))
        )
        return one, five, self.exemplars.clone()

    def joined(self, padded: Tensor, shares: Tensor) -> Tensor:
        changes = torch.cat([0.1 * network(padded) for network in self.five], dim=1)
        return (changes * shares).sum(1, keepdim=True)


def _inputs(photo: Tensor, guide: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The bicubic picture, its padded brightness, and each component's share of each pixel."""
    cubic = F.interpolate(to_signed(photo), scale_factor=float(FACTOR), mode="bicubic")
    four = guide[..., :4].permute(0, 3, 1, 2).float() / 255
    shares = torch.cat([four, 1 - four.sum(1, keepdim=True)], dim=1).contiguous()
    shares = F.interpolate(shares, scale_factor=float(FACTOR), mode="bilinear")
    return cubic, F.pad(brightness(cubic), (REACH,) * 4, "replicate"), shares


class SrcnnTask:
    def __init__(self, options: Options) -> None:
        self.options, self.srcnns = options, Srcnns()
        self.networks = nn.ModuleDict({"model": self.srcnns})

    def sampler(self, split: str) -> UpscalerSampler:
        return UpscalerSampler.of(self.options, split)

    def losses(self, batch: list[Group]) -> Losses:
        (group,) = batch
        cubic, padded, shares = _inputs(group["photo"], group["guide"])
        target = to_signed(group["target"])
        missing = brightness(target - cubic)
        with torch.no_grad():
            deep = cubic[:1] + self.srcnns.joined(padded[:1], shares[:1])
            learn_exemplars(self.srcnns.exemplars, deep, target[:1], group["guide"][:1])
        five = [
            _error(net, padded, missing, shares[:, i]) for i, net in enumerate(self.srcnns.five)
        ]
        one = _error(self.srcnns.one, padded, missing, torch.ones_like(shares[:, 0]))
        return {"model": {"one": one, "five": torch.stack(five).mean()}}

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        rows = [torch.cat([*model(g["photo"], g["guide"])[:2], g["target"]], dim=2) for g in batch]
        return list(torch.cat(rows).cpu().numpy())


def _error(network: nn.Module, padded: Tensor, missing: Tensor, share: Tensor) -> Tensor:
    """The squared error on patches drawn where `share` (B, H, W) is high."""
    odds = share[:, PATCH // 2 : -PATCH // 2 : FACTOR, PATCH // 2 : -PATCH // 2 : FACTOR]
    picks = torch.multinomial(odds.flatten().clamp_min(1e-6), 24, replacement=True)
    places = torch.stack(torch.unravel_index(picks, odds.shape), 1).tolist()

    def cut(pictures: Tensor, side: int) -> Tensor:
        return torch.stack(
            [pictures[i, :, FACTOR * y :, FACTOR * x :][:, :side, :side] for i, y, x in places]
        )

    made = 0.1 * network(cut(padded, PATCH + 2 * REACH))
    return 100 * ((made - cut(missing, PATCH)).square() * cut(share[:, None], PATCH)).mean()
