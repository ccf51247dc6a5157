"""The SN-PatchGAN discriminator. It scores patches of a picture together with the user's layers."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from facewright.editing import inputs
from facewright.training.editor import losses
from facewright.training.options import EditorRecipe
from facewright.training.task import frozen

HINTS = slice(inputs.MASK.start, inputs.PAINTED.stop)  # Mask, sketch, colour and painted.


class Discriminator(nn.Module):
    """Spectrally normalised 3 x 3 convolutions; every value of the last map is a patch's score."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [3 + HINTS.stop - HINTS.start, width, 2 * width, 4 * width, 4 * width]
        layers: list[nn.Module] = []
        for inward, outward in pairwise(widths):
            layers += [spectral_norm(nn.Conv2d(inward, outward, 3, 2, 1)), nn.LeakyReLU(0.2)]
        self.body = nn.Sequential(*layers)
        self.head = spectral_norm(nn.Conv2d(widths[-1], 1, 3, padding=1))

    def forward(self, picture: Tensor, hints: Tensor) -> Tensor:
        """`picture` is RGB in -1..1 and `hints` the `HINTS` channels in 0..1."""
        return self.head(self.body(torch.cat([picture, hints], dim=1))).float()


def hints_of(layers: Tensor) -> Tensor:
    """The `HINTS` channels of `layers` as (B, 6, H, W) in 0..1. The first is the mask."""
    return layers[..., HINTS].permute(0, 3, 1, 2).contiguous() / 255


def adversarial_terms(
    network: nn.Module, recipe: EditorRecipe, fake: Tensor, real: Tensor, hints: Tensor
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The generator's weighted term, and the discriminator's."""

    def score(picture: Tensor) -> Tensor:
        return network(picture, hints)

    fooling = recipe.adversarial * losses.adversarial(frozen(network, fake, hints))  # Eq. 1
    real_scores, share = score(real), torch.rand_like(real[:, :1, :1, :1])
    penalty = losses.gradient_penalty(score, real, fake, hints[:, :1], share)  # Eq. 9
    return {"adversarial": fooling}, {
        "critic": losses.critic(real_scores, score(fake.detach())),  # Eq. 3
        "penalty": recipe.penalty * penalty,
        "drift": recipe.drift * losses.drift(real_scores),  # Eq. 2
    }
