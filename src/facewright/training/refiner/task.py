"""Training the refiner, mostly against its discriminator: pixel losses average detail away."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.training.editor import losses
from facewright.training.faces.blocks import to_signed
from facewright.training.judging import FeatureCritic, contest
from facewright.training.lpips import Lpips
from facewright.training.options import Options
from facewright.training.refiner.network import Refiner
from facewright.training.refiner.samples import RefinerSampler
from facewright.training.task import Group, Losses
from facewright.training.vgg import vgg_for_patches


class RefinerTask:
    def __init__(self, options: Options) -> None:
        self.options, self.recipe = options, options.preset.refiner
        samples = self.sampler("train").samples
        self.vgg = vgg_for_patches(options, self.recipe.vgg_share, samples.photo)
        self.lpips = Lpips.for_losses(options) if self.recipe.lpips else None
        self.refiner = Refiner()
        self.networks = nn.ModuleDict(
            {"model": self.refiner, "critic": FeatureCritic(self.vgg.widths())}
        )

    def sampler(self, split: str) -> RefinerSampler:
        return RefinerSampler(self.options, split)

    def losses(self, batch: list[Group]) -> Losses:
        (group,), recipe = batch, self.recipe
        change, logits = self.refiner.change_and_logits(group["layers"], group["grid"])
        fake, real = _changed(group, change), to_signed(group["target"])
        parts = F.avg_pool2d(group["parts"].permute(0, 3, 1, 2).float(), 2)
        weight = group["importance"][:, None].float().square()
        weight = weight * (group["layers"][:, None, ..., inputs.MASK.start] > 0)
        weight = weight / weight.mean((1, 2, 3), keepdim=True)
        made, wanted = self.vgg.pooled(fake), self.vgg.pooled(real)
        fooling, judging = contest(self.networks["critic"], (fake, made), (real, wanted), weight)
        terms = {
            "pixel": recipe.pixel * ((fake - real).abs() * weight).mean(),
            "parts": recipe.parts * F.binary_cross_entropy_with_logits(logits, parts),
            "perceptual": recipe.perceptual * losses.perceptual(made, wanted),
            "style": recipe.style * losses.style(made, wanted),
            "texture": recipe.texture * fooling,
        }
        if self.lpips is not None:
            terms["lpips"] = recipe.lpips * self.lpips(fake, real).mean()
        return {"model": terms, "critic": judging}

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        tiles: list[Array] = []
        for group in batch:
            change = model(group["layers"], group["grid"])[0]
            made = (127.5 * _changed(group, change) + 128).clamp(0, 255).byte()
            row = [group["layers"][..., inputs.PHOTO], made.permute(0, 2, 3, 1), group["target"]]
            tiles += list(np.asarray(torch.cat(row, dim=2).cpu()))
        return tiles


def _changed(group: Group, change: Tensor) -> Tensor:
    return to_signed(group["layers"][..., inputs.PHOTO]) + change
