"""Training as the paper does: eq. 2's losses and no others, on whole pictures."""

import torch
from torch import nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.training.data import Faces
from facewright.training.editor import losses
from facewright.training.editor.discriminator import Discriminator, adversarial_terms, hints_of
from facewright.training.editor.task import edit_sheet
from facewright.training.faces.blocks import to_signed
from facewright.training.options import Options
from facewright.training.paper.networks import PaperNetwork, paper_input
from facewright.training.paper.samples import PaperSampler
from facewright.training.precision import exact
from facewright.training.task import Group, Losses
from facewright.training.vgg import Vgg


class PaperTask:
    def __init__(self, options: Options, generator: PaperNetwork) -> None:
        self.options, self.recipe, self.generator = options, options.preset.editor, generator
        self.discriminator = Discriminator(self.recipe.discriminator_width)
        self.networks = nn.ModuleDict({"model": generator, "discriminator": self.discriminator})
        self.vgg = Vgg.load(options.vgg, 3).to(options.device) if self.recipe.perceptual else None

    def sampler(self, split: str) -> PaperSampler:
        faces = Faces(self.options.data, split, self.options.cache)
        return PaperSampler(faces, self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        (group,), recipe = batch, self.recipe
        target, hints = to_signed(group["target"]), hints_of(group["layers"])
        outputs = [x.flip(1).float() for x in self.generator.stages(paper_input(group["layers"]))]
        mask = hints[:, :1]
        composite = torch.lerp(target, outputs[-1], mask)
        pixel = [losses.per_pixel(output, target, mask, recipe.hole) for output in outputs]
        terms = {
            "pixel": torch.stack(pixel).sum(),  # Eq. 4
            "tv": recipe.total_variation * losses.total_variation(composite, mask),  # Eqs. 7, 8
        }
        if self.vgg is not None:
            made, joined, wanted = (
                [F.max_pool2d(x, 2) for x in self.vgg(picture, 3)]
                for picture in (outputs[-1], composite, target)
            )
            with exact(target):
                both = (made + joined, wanted + wanted)
                terms["perceptual"] = recipe.perceptual * losses.perceptual(*both)  # Eq. 5
                terms["style"] = recipe.style * losses.style(*both)  # Eq. 6
        fooling, judging = adversarial_terms(self.discriminator, recipe, composite, target, hints)
        return {"model": terms | fooling, "discriminator": judging}

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        return edit_sheet(model, batch)
