"""Training the upscaler: its shape by PSNR, its texture by LPIPS, its dictionary by k-means."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.training.editor.losses import lattice
from facewright.training.faces.blocks import to_signed
from facewright.training.lpips import Lpips
from facewright.training.options import Options
from facewright.training.task import Group, Losses
from facewright.training.upscaler.exemplars import brightness, learn_exemplars
from facewright.training.upscaler.network import Upscaler
from facewright.training.upscaler.samples import UpscalerSampler
from facewright.training.vgg import ENDS, vgg_for_losses
from facewright.upscaling.generation import FACTOR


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
            draw, share = self.sampler("train").draw, self.recipe.vgg_share
            vgg = vgg_for_losses(options, len(ENDS), share, lambda rng: draw(rng)["target"])
            self.lpips = Lpips(vgg).to(options.device)

    def sampler(self, split: str) -> UpscalerSampler:
        return UpscalerSampler.of(self.options, split)

    def losses(self, batch: list[Group]) -> Losses:
        group, recipe = _joined(self.upscaler, batch), self.recipe
        target = to_signed(group["target"]).contiguous()
        picture, texture = self.upscaler.pictures(
            group["photo"], group["guide"], group["again"], group["noise"][: recipe.textured]
        )
        terms = {"pixel": log_error(picture, target)}
        if self.lpips is not None:
            count = len(texture)
            textured, target = picture[:count].detach() + texture, target[:count]
            learn_exemplars(self.upscaler.exemplars, textured, target, group["guide"][:count])
            made, wanted = _views(torch.cat([textured, target], dim=1), recipe.patch).chunk(
                2, dim=1
            )
            terms["lpips"] = recipe.lpips * self.lpips(made, wanted).mean()
            terms["lattice"] = recipe.lattice * lattice(
                texture, 0 * texture, torch.ones_like(texture), FACTOR
            )
            terms["texture"] = recipe.restraint * log_error(textured, target)
        return {"model": terms}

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


def _views(pictures: Tensor, patch: int) -> Tensor:
    """A random square of each picture, as often at half size: people look at both sizes."""
    views = []
    for picture in pictures:
        step = 1 if torch.rand(()) < 0.5 else 2
        top, left = torch.randint(picture.shape[-1] - step * patch + 1, (2,)).tolist()
        square = picture[:, top : top + step * patch, left : left + step * patch]
        views.append(F.avg_pool2d(square, step))
    return torch.stack(views)
