"""Training the editor: which loss sees what, and with which weight."""

import numpy as np
import torch
from torch import Tensor, nn

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.training.data import Faces
from facewright.training.editor import losses
from facewright.training.editor.discriminator import HINTS, Discriminator
from facewright.training.editor.generator import Generator
from facewright.training.editor.samples import EditorSampler, EditorSamples
from facewright.training.editor.vgg import Vgg
from facewright.training.options import Options
from facewright.training.task import Group, Losses


class EditorTask:
    def __init__(self, options: Options) -> None:
        self.options, self.recipe = options, options.preset.editor
        self.generator = Generator()
        self.networks = nn.ModuleDict({"model": self.generator})
        if self.recipe.adversarial:
            self.networks["discriminator"] = Discriminator(self.recipe.discriminator_width)
        self.vgg = self._load_vgg() if self.recipe.perceptual or self.recipe.style else None

    def sampler(self, split: str) -> EditorSampler:
        samples = EditorSamples(Faces(self.options.data, split, self.options.cache))
        return EditorSampler(samples, self.recipe.windows, self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        recipe = self.recipe
        pixel, edges, naming, votes, patches = [], [], [], [], []
        for group in batch:
            output, parts = self.generator.picture_and_parts(group["layers"], group["grid"])
            target, hints = _picture(group["target"]), _unit(group["layers"][..., HINTS])
            mask = hints[:, :1]
            # A sample's vote grows only slowly with its hole, so that an iris still matters.
            area = mask.sum((1, 2, 3), keepdim=True)
            votes.append((area**0.25).sum())
            weight = group["importance"][:, None] * (mask.numel() / area**0.75)
            pixel.append(losses.per_pixel(output, target, mask, recipe.hole, weight))  # Eq. 4
            naming.append(losses.part_naming(parts, group["parts"], weight * mask))
            composite = torch.lerp(target, output, mask)
            edges.append(losses.edges(composite, target, weight))
            patches += _patches((composite, target, hints), group["focus"], recipe.patch)
        total = torch.stack(votes).sum()
        terms = {
            "pixel": torch.stack(pixel).sum() / total,
            "edges": recipe.edges * torch.stack(edges).sum() / total,
            "parts": recipe.parts * torch.stack(naming).sum() / total,
        }
        fake, real, hints = (torch.stack(pictures) for pictures in zip(*patches, strict=True))
        mask = hints[:, :1]
        if recipe.total_variation:
            terms["tv"] = recipe.total_variation * losses.total_variation(fake, mask)  # Eqs. 7, 8
        if self.vgg is not None:
            made, wanted = self.vgg(fake), self.vgg(real)
            with torch.autocast(fake.device.type, enabled=False):
                terms["perceptual"] = recipe.perceptual * losses.perceptual(made, wanted)  # Eq. 5
                terms["style"] = recipe.style * losses.style(made, wanted)  # Eq. 6
        if not recipe.adversarial:
            return {"model": terms}

        def score(picture: Tensor) -> Tensor:
            return self.networks["discriminator"](picture, hints)

        terms["adversarial"] = recipe.adversarial * losses.adversarial(score(fake))  # Eq. 1
        real_scores, share = score(real), torch.rand_like(real[:, :1, :1, :1])
        penalty = losses.gradient_penalty(score, real, fake, mask, share)  # Eq. 9
        return {
            "model": terms,
            "discriminator": {
                "critic": losses.critic(real_scores, score(fake.detach())),  # Eq. 3
                "penalty": recipe.penalty * penalty,
                "drift": recipe.drift * losses.drift(real_scores),  # Eq. 2
            },
        }

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        tiles = []
        for group in batch:
            layers = group["layers"]
            output = (model(layers, group["grid"])[0].clamp(-1, 1) + 1) * 127.5
            hole = layers[..., inputs.MASK] > 0
            result = torch.where(hole, output.permute(0, 2, 3, 1).byte(), group["target"])
            drawn = layers[..., inputs.PHOTO] | layers[..., inputs.MASK]
            drawn = torch.where(layers[..., inputs.PAINTED] > 0, layers[..., inputs.COLOR], drawn)
            drawn = drawn & ~layers[..., inputs.SKETCH]
            tiles += list(torch.cat([drawn, result, group["target"]], dim=2).cpu().numpy())
        return tiles

    def _load_vgg(self) -> Vgg:
        vgg = Vgg.load(self.options.vgg)
        if self.recipe.vgg_share < 1:
            samples, rng = self.sampler("train").samples, np.random.default_rng(0)
            photos = np.stack(
                [samples.draw(size, rng)["target"][:96, :96] for size in [128, 256] * 12]
            )
            vgg = vgg.thinned(self.recipe.vgg_share, _picture(torch.from_numpy(photos)))
        return vgg.to(self.options.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _unit(pixels: Tensor) -> Tensor:
    """Uint8 (B, H, W, C) to float (B, C, H, W) in 0..1."""
    return pixels.permute(0, 3, 1, 2).contiguous() / 255


def _picture(pixels: Tensor) -> Tensor:
    return 2 * _unit(pixels) - 1


def _patches(pictures: tuple[Tensor, ...], focus: Tensor, patch: int) -> list[list[Tensor]]:
    """The same squares from each of `pictures`, around pixels of the hole; more from large ones."""
    size = pictures[0].shape[-1]
    corners = (focus[:, : max(1, size // 128)] - patch // 2).clamp(0, size - patch)
    return [
        [picture[:, top : top + patch, left : left + patch] for picture in sample]
        for *sample, chosen in zip(*pictures, corners.tolist(), strict=True)
        for top, left in chosen
    ]
