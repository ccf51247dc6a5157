"""Training the editor: which loss sees what, and with which weight."""

from collections import defaultdict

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
from facewright.training.judging import FeatureCritic, Seen, TextureCritic, WindowCritic, contest
from facewright.training.lpips import Lpips
from facewright.training.options import EditorRecipe, Options
from facewright.training.replay import compiled
from facewright.training.sheets import drawn_layers
from facewright.training.task import Group, Losses, Terms, squares
from facewright.training.vgg import vgg_for_patches

AROUND = 0.3  # Parts are named outside the hole too, as new hair takes its colour from there.


class EditorTask:
    def __init__(self, options: Options) -> None:
        self.options, self.recipe = options, options.preset.editor
        self.generator = Generator()
        self.networks = nn.ModuleDict({"model": self.generator})
        recipe, photo = self.recipe, self.sampler("train").samples.photo
        if recipe.adversarial:
            self.networks["discriminator"] = Discriminator(recipe.discriminator_width)
        if recipe.perceptual or recipe.style:
            self.vgg = vgg_for_patches(options, recipe.vgg_share, photo)
            if recipe.texture:
                self.networks["critic"] = TextureCritic(self.vgg.widths())
            if recipe.detail:
                self.networks["detail_critic"] = FeatureCritic(self.vgg.widths())
        if recipe.lpips:
            self.lpips = Lpips.for_losses(options, photo)
            if recipe.realism:
                self.networks["window_critic"] = WindowCritic()
        # Compiled in parts, so that a new size of window costs only those that see it.
        self.draw = compiled(options, self.generator.picture_and_parts)
        self.compare_pixels = compiled(options, _compare_pixels)
        self.compare_windows = compiled(options, self._compare_windows)
        self.compare_patches = compiled(options, self._compare_patches)

    def sampler(self, split: str) -> EditorSampler:
        samples = EditorSamples(Faces(self.options.data, split, self.options.cache))
        return EditorSampler(samples, self.recipe.windows, self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        recipe, count = self.recipe, sum(len(group["target"]) for group in batch)
        pixels, windows, patches = [], [], []
        for group in batch:
            output, parts = self.draw(group["layers"], group["grid"])
            sums, (composite, target, hints) = self.compare_pixels(output, parts, group, recipe)
            pixels.append(sums)
            if recipe.lpips:
                windows.append(self.compare_windows(composite, target, hints[:, :1]))
            focus = group["focus"][:, : max(1, target.shape[-1] // 128)]
            patches.append([squares(x, focus, recipe.patch) for x in (composite, target, hints)])
        sums = _summed(pixels)
        votes = sums.pop("votes")
        terms = {name: value / votes for name, value in sums.items()}
        terms |= {name: value / count for name, value in _summed(windows).items()}
        fake, real, hints = (torch.cat(pictures) for pictures in zip(*patches, strict=True))
        if recipe.perceptual or recipe.style:
            terms |= self.compare_patches(fake, real, hints[:, :1])
        if recipe.total_variation:
            terms["total_variation"] = losses.total_variation(fake, hints[:, :1])  # Eqs. 7, 8
        found = self._weighted(terms)
        if recipe.adversarial:
            network = self.networks["discriminator"]
            fooling, found["discriminator"] = adversarial_terms(network, recipe, fake, real, hints)
            found["model"] |= fooling
        return found

    def _weighted(self, terms: Terms) -> Losses:
        """The generator's terms are named after their weights, and a critic's after the critic."""
        found: Losses = defaultdict(dict)
        for name, value in terms.items():
            if "." in name:
                found[name.split(".")[0]][name] = value
            else:
                found["model"][name] = getattr(self.recipe, name) * value
        return found

    def _compare_windows(self, composite: Tensor, target: Tensor, mask: Tensor) -> Terms:
        """Summed over the samples, with more weight on large ones."""
        fake, real = ((x, self.lpips.features(F.avg_pool2d(x, 2))) for x in (composite, target))
        terms = {"lpips": self.lpips.between(fake[1], real[1]).mean()}
        share = mask.mean()  # Like LPIPS, the critic has less to say about a small hole.
        judged = self._contest("realism", "window_critic", fake, real, mask)
        terms |= {name: share * value for name, value in judged.items()}
        return {name: value * (len(mask) * mask.shape[-1] / 256) for name, value in terms.items()}

    def _compare_patches(self, composite: Tensor, target: Tensor, mask: Tensor) -> Terms:
        fake, real = ((x, self.vgg.pooled(x)) for x in (composite, target))
        return {
            "perceptual": losses.perceptual(fake[1], real[1]),  # Eq. 5
            "style": losses.style(fake[1], real[1]),  # Eq. 6
            **self._contest("texture", "critic", fake, real, mask),
            **self._contest("detail", "detail_critic", fake, real, mask),
        }

    def _contest(self, term: str, critic: str, fake: Seen, real: Seen, mask: Tensor) -> Terms:
        if critic not in self.networks:
            return {}
        fooling, judging = contest(self.networks[critic], fake, real, mask)
        return {term: fooling} | {f"{critic}.{name}": value for name, value in judging.items()}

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


def _compare_pixels(
    output: Tensor, parts: Tensor, group: Group, recipe: EditorRecipe
) -> tuple[Terms, tuple[Tensor, Tensor, Tensor]]:
    """Terms to divide by the batch's `votes`, then the composite, the target and the hints."""
    target, hints = to_signed(group["target"]).contiguous(), hints_of(group["layers"])
    mask = hints[:, :1]
    # A sample's vote grows only slowly with its hole, so that an iris still matters.
    area = mask.sum((1, 2, 3), keepdim=True)
    vote = area.flatten() ** 0.25
    weight = group["importance"][:, None] * (mask.numel() / area**0.75)
    # Where no line says where an edge runs, a blur is what scores best pixel by pixel.
    strict = weight * (recipe.unsketched + (1 - recipe.unsketched) * _sketched(hints))
    everywhere = AROUND * len(area) * area**0.25
    composite = torch.lerp(target, output, mask)
    terms = {
        "votes": vote.sum(),
        "pixel": losses.per_pixel(output, target, mask, recipe.hole, strict),  # Eq. 4
        "edges": losses.edges(composite, target, strict),
        "lattice": losses.lattice(composite, target, weight, STRIDE),
        "parts": losses.part_naming(parts, group["parts"], weight * mask + everywhere),
    }
    if recipe.tone:
        terms["tone"] = (losses.tone(composite, target, mask) * _hinted(hints) * vote).sum()
    return terms, (composite, target, hints)


def _summed(groups: list[Terms]) -> Terms:
    names = groups[0] if groups else ()
    return {name: torch.stack([group[name] for group in groups]).sum() for name in names}


def _sketched(hints: Tensor) -> Tensor:
    """(B, 1, 1, 1): 1 for a sample with any line, else 0."""
    return hints[:, 1:2].amax((2, 3), keepdim=True)


def _hinted(hints: Tensor) -> Tensor:
    """(B): whether a sample has any line or colour."""
    return (hints[:, 1:] != 0).flatten(1).any(1)
