"""Training the upscaler: shape by PSNR, texture by LPIPS and a critic, dictionary by k-means."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.training.editor.losses import lattice, perceptual, style
from facewright.training.faces.blocks import to_signed
from facewright.training.judging import FeatureCritic, contest
from facewright.training.lpips import Lpips
from facewright.training.options import Options
from facewright.training.task import Group, Losses, squares
from facewright.training.upscaler.exemplars import brightness, learn_exemplars
from facewright.training.upscaler.network import Upscaler
from facewright.training.upscaler.samples import UpscalerSampler
from facewright.upscaling.components import COMPONENTS
from facewright.upscaling.generation import FACTOR

EYES, MOUTH = (COMPONENTS.index(name) for name in ("eyes", "mouth"))


def log_error(picture: Tensor, target: Tensor) -> Tensor:
    """The mean logarithm of each picture's squared error, which is much like its PSNR.

    A plain mean would let the spoiled samples drown the clean ones. Errors in hue are small but
    easy to see, so they count double.
    """
    bright = brightness(error := picture - target)
    total = bright.square().mean((1, 2, 3)) + 2 * (error - bright).square().mean((1, 2, 3))
    return (total + 4e-3).log().mean()


class UpscalerTask:
    def __init__(self, options: Options) -> None:
        self.options, self.recipe = options, options.preset.upscaler
        self.upscaler = Upscaler()
        self.networks = nn.ModuleDict({"model": self.upscaler})
        self.lpips = None
        if self.recipe.lpips:
            self.lpips = Lpips.for_losses(options)
            self.networks["critic"] = FeatureCritic(self.lpips.vgg.widths())

    def sampler(self, split: str) -> UpscalerSampler:
        return UpscalerSampler.of(self.options, split)

    def losses(self, batch: list[Group]) -> Losses:
        group, recipe = _joined(self.upscaler, batch), self.recipe
        target = to_signed(group["target"]).contiguous()
        picture, texture = self.upscaler.pictures(
            group["photo"], group["guide"], group["again"], group["noise"]
        )
        terms = {"pixel": recipe.pixel * log_error(picture, target)}
        if self.lpips is None:
            return {"model": terms}
        textured = picture + texture
        learn_exemplars(self.upscaler.exemplars, textured[:1], target[:1], group["guide"][:1])
        halves = (
            F.interpolate(x, scale_factor=0.5, mode="bicubic", antialias=True)
            for x in (textured, target)
        )
        fake, real = _squares((textured, target), group["guide"], recipe.patch)
        made, wanted = self.lpips.vgg.pooled(fake), self.lpips.vgg.pooled(real)
        seen = (fake, made), (real, wanted)
        fooling, judging = contest(self.networks["critic"], *seen, torch.ones_like(fake[:, :1]))
        # Unsure where a highlight is, the network would draw a row of them across the iris.
        eyes = F.interpolate(group["guide"][:, None, ..., EYES] / 255, scale_factor=FACTOR)
        terms |= {
            "lpips": recipe.lpips * self.lpips(*halves).mean(),
            "restraint": recipe.restraint * log_error(textured, target),
            "lattice": recipe.lattice * lattice(textured, target, 1 + 12 * eyes, FACTOR),
            "perceptual": recipe.perceptual * perceptual(made, wanted),
            "style": recipe.style * style(made, wanted),
            "texture": recipe.texture * fooling,
        }
        return {"model": terms, "critic": judging}

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        tiles = []
        for group in (_joined(model, [one]) for one in batch):
            photo, guide, again = group["photo"], group["guide"], group["again"]
            results = [
                model(photo, guide, again, group["noise"], torch.full_like(again, x))[0]
                for x in (0, 1)
            ]
            given = photo.repeat_interleave(FACTOR, 1).repeat_interleave(FACTOR, 2)
            tiles += list(torch.cat([given, *results, group["target"]], dim=2).cpu().numpy())
        return tiles


@torch.no_grad()
def _joined(model: nn.Module, batch: list[Group]) -> Group:
    """The batch as one shuffled group. A photo smaller than its guide has had its first pass."""

    def resized(pixels: Tensor, size: torch.Size) -> Tensor:
        planes = F.interpolate(
            pixels.permute(0, 3, 1, 2).float(), size, mode="bicubic", antialias=True
        )
        return planes.round().clamp(0, 255).byte().permute(0, 2, 3, 1)

    groups = []
    for group in batch:
        photo, guide = group["photo"], group["guide"]
        again = torch.zeros(len(photo), device=photo.device)
        if photo.shape[1] < guide.shape[1]:
            noise = group["noise"][:, : photo.shape[1], : photo.shape[2]]
            first = model(photo, resized(guide, photo.shape[1:3]), again, noise, again)[0]
            photo, again = resized(first, guide.shape[1:3]), again + 1
        groups.append(group | {"photo": photo, "again": again})
    order = torch.randperm(sum(len(group["again"]) for group in groups))
    return {name: torch.cat([group[name] for group in groups])[order] for name in groups[0]}


def _squares(batches: tuple[Tensor, ...], guide: Tensor, patch: int) -> list[Tensor]:
    """The same random square of each sample in all `batches`, often around an eye or the mouth."""
    side, odds = guide.shape[1], 1 + 0.3 * guide[..., EYES] + 0.1 * guide[..., MOUTH]
    cells = torch.multinomial(odds.flatten(1), 1)
    middles = FACTOR * torch.cat([cells // side, cells % side], dim=1)
    middles += torch.randint_like(middles, FACTOR)  # The critic must not know the network's grid.
    return [squares(batch, middles[:, None], patch) for batch in batches]
