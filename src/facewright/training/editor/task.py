"""Training the editor: which loss sees what, and with which weight."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.training.data import Faces
from facewright.training.editor import losses
from facewright.training.editor.discriminator import Discriminator, adversarial_terms, hints_of
from facewright.training.editor.generator import STRIDE, Generator
from facewright.training.editor.samples import EditorSampler, EditorSamples
from facewright.training.faces.blocks import to_signed
from facewright.training.judging import TextureCritic, contest
from facewright.training.lpips import Lpips
from facewright.training.options import Options
from facewright.training.sheets import drawn_layers
from facewright.training.task import Group, Losses
from facewright.training.vgg import vgg_for_patches

AROUND = 0.3  # Parts are named outside the hole too, as new hair takes its colour from there.


class EditorTask:
    def __init__(self, options: Options) -> None:
        self.options, self.recipe = options, options.preset.editor
        self.generator = Generator()
        self.networks = nn.ModuleDict({"model": self.generator})
        if self.recipe.adversarial:
            self.networks["discriminator"] = Discriminator(self.recipe.discriminator_width)
        recipe, photo = self.recipe, self.sampler("train").samples.photo
        self.vgg, self.lpips = None, None
        if recipe.perceptual or recipe.style or recipe.texture:
            self.vgg = vgg_for_patches(options, recipe.vgg_share, photo)
        if recipe.lpips:
            self.lpips = Lpips.for_losses(options, photo)
        if self.vgg and recipe.texture:
            self.networks["critic"] = TextureCritic(self.vgg.widths())

    def sampler(self, split: str) -> EditorSampler:
        samples = EditorSamples(Faces(self.options.data, split, self.options.cache))
        return EditorSampler(samples, self.recipe.windows, self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        recipe = self.recipe
        pixel, edges, tones, lattices, naming = [], [], [], [], []
        votes, patches, distances = [], [], []
        for group in batch:
            output, parts = self.generator.picture_and_parts(group["layers"], group["grid"])
            target, hints = to_signed(group["target"]).contiguous(), hints_of(group["layers"])
            mask = hints[:, :1]
            # A sample's vote grows only slowly with its hole, so that an iris still matters.
            area = mask.sum((1, 2, 3), keepdim=True)
            votes.append((vote := area.flatten() ** 0.25).sum())
            weight = group["importance"][:, None] * (mask.numel() / area**0.75)
            # Where no line says where an edge runs, a blur is what scores best pixel by pixel.
            strict = weight * (recipe.unsketched + (1 - recipe.unsketched) * _sketched(hints))
            pixel.append(losses.per_pixel(output, target, mask, recipe.hole, strict))  # Eq. 4
            everywhere = AROUND * len(area) * area**0.25
            naming.append(losses.part_naming(parts, group["parts"], weight * mask + everywhere))
            composite = torch.lerp(target, output, mask)
            edges.append(losses.edges(composite, target, strict))
            if recipe.tone:
                tones.append((losses.tone(composite, target, mask) * _hinted(hints) * vote).sum())
            lattices.append(losses.lattice(composite, target, weight, STRIDE))
            patches += _patches((composite, target, hints), group["focus"], recipe.patch)
            if self.lpips is not None:
                halves = [F.avg_pool2d(picture, 2) for picture in (composite, target)]
                distances.append(self.lpips(*halves).sum() * target.shape[-1] / 256)
        total = torch.stack(votes).sum()
        terms = {
            "pixel": torch.stack(pixel).sum() / total,
            "edges": recipe.edges * torch.stack(edges).sum() / total,
            "lattice": recipe.lattice * torch.stack(lattices).sum() / total,
            "parts": recipe.parts * torch.stack(naming).sum() / total,
        }
        fake, real, hints = (torch.stack(pictures) for pictures in zip(*patches, strict=True))
        mask = hints[:, :1]
        if recipe.total_variation:
            terms["tv"] = recipe.total_variation * losses.total_variation(fake, mask)  # Eqs. 7, 8
        if tones:
            terms["tone"] = recipe.tone * torch.stack(tones).sum() / total
        if distances:
            count = sum(len(group["target"]) for group in batch)
            terms["lpips"] = recipe.lpips * torch.stack(distances).sum() / count
        found = {"model": terms}
        if self.vgg is not None:
            made, wanted = self.vgg.pooled(fake), self.vgg.pooled(real)
            terms["perceptual"] = recipe.perceptual * losses.perceptual(made, wanted)  # Eq. 5
            terms["style"] = recipe.style * losses.style(made, wanted)  # Eq. 6
            if recipe.texture:
                seen = (fake, made), (real, wanted)
                texture, found["critic"] = contest(self.networks["critic"], *seen, mask)
                terms["texture"] = recipe.texture * texture
        if recipe.adversarial:
            network = self.networks["discriminator"]
            fooling, found["discriminator"] = adversarial_terms(network, recipe, fake, real, hints)
            terms |= fooling
        return found

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        return edit_sheet(model, batch)


def edit_sheet(model: nn.Module, batch: list[Group]) -> list[Array]:
    """For each sample: what was drawn, the result and the photo."""
    tiles = []
    for group in batch:
        output = (model(group["layers"], group["grid"])[0].clamp(-1, 1) + 1) * 127.5
        made, layers, target = (
            x.cpu().numpy()
            for x in (output.permute(0, 2, 3, 1).byte(), group["layers"], group["target"])
        )
        result = np.where(layers[..., inputs.MASK] > 0, made, target)
        tiles += list(np.concatenate([drawn_layers(layers), result, target], axis=2))
    return tiles


def _sketched(hints: Tensor) -> Tensor:
    """(B, 1, 1, 1): 1 for a sample with any line, else 0."""
    return hints[:, 1:2].amax((2, 3), keepdim=True)


def _hinted(hints: Tensor) -> Tensor:
    """(B): whether a sample has any line or colour."""
    return (hints[:, 1:] != 0).flatten(1).any(1)


def _patches(pictures: tuple[Tensor, ...], focus: Tensor, patch: int) -> list[list[Tensor]]:
    """The same squares from each of `pictures`, around pixels of the hole; more from large ones."""
    size = pictures[0].shape[-1]
    corners = (focus[:, : max(1, size // 128)] - patch // 2).clamp(0, size - patch)
    return [
        [picture[:, top : top + patch, left : left + patch] for picture in sample]
        for *sample, chosen in zip(*pictures, corners.tolist(), strict=True)
        for top, left in chosen
    ]
