"""SC-FEGAN's losses, numbered as in the paper. Pictures are (B, C, H, W); the hole is 1."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from facewright.training.precision import exact


def adversarial(fake_scores: Tensor) -> Tensor:
    """Eq. 1: the generator wants its pictures scored high."""
    return -fake_scores.mean()


def drift(real_scores: Tensor) -> Tensor:
    """The epsilon term of eq. 2. It does not depend on the generator, so the critic pays it."""
    return real_scores.square().mean()


def critic(real_scores: Tensor, fake_scores: Tensor) -> Tensor:
    """Eq. 3 without its penalty. There is no hinge."""
    return (1 - real_scores).mean() + (1 + fake_scores).mean()


def per_pixel(
    output: Tensor, target: Tensor, mask: Tensor, alpha: float, importance: Tensor | float = 1.0
) -> Tensor:
    """Eq. 4, with `alpha` on the hole, as the paper's text says; its equation has them swapped."""
    return ((1 + (alpha - 1) * mask) * importance * (output - target).abs()).mean()


def perceptual(features: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """One of the two sums of eq. 5: mean absolute differences of feature maps."""
    return torch.stack([(a - b).abs().mean() for a, b in zip(features, targets, strict=True)]).sum()


def style(features: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """Eq. 6: mean absolute differences of Gram matrices, each divided by its feature map's size."""

    def gram(feature: Tensor) -> Tensor:
        flat = feature.flatten(2)
        with exact(flat):
            return flat @ flat.transpose(1, 2) / flat[0].numel()

    return perceptual([gram(x) for x in features], [gram(x) for x in targets])


def total_variation(composite: Tensor, mask: Tensor) -> Tensor:
    """Eqs. 7 and 8: steps from each pixel of the hole to its right and lower neighbours."""
    across = (composite.diff(dim=3).abs() * mask[..., :-1]).sum()
    down = (composite.diff(dim=2).abs() * mask[..., :-1, :]).sum()
    return (across + down) / composite.numel()


def gradient_penalty(
    score: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, mask: Tensor, share: Tensor
) -> Tensor:
    """Eq. 9, at the point that is `share` (B, 1, 1, 1) of the way from `fake` to `real`.

    A picture's score is the mean over its patches.
    """
    between = torch.lerp(fake, real, share).detach().requires_grad_()
    total = score(between).flatten(1).mean(1).sum()
    (gradient,) = torch.autograd.grad(total, between, create_graph=True)
    return ((gradient * mask).flatten(1).norm(dim=1) - 1).square().mean()


def part_naming(chances: Tensor, labels: Tensor, weight: Tensor) -> Tensor:
    """Not in the paper: cross-entropy of the face part under each pixel, on a coarser grid.

    It teaches what the lines of a sketch enclose, which pixel errors alone do only slowly.
    """
    step = labels.shape[-1] // chances.shape[-1]
    spots = F.pixel_unshuffle(labels[:, None, 1 :: step // 2, 1 :: step // 2].long(), 2)
    entropy = -chances.gather(1, spots).log().mean(1, keepdim=True)
    return (entropy * F.avg_pool2d(weight, step)).mean()


def edges(composite: Tensor, target: Tensor, weight: Tensor, levels: int = 3) -> Tensor:
    """Not in the paper: errors in the steps between neighbours, at each of a few halvings.

    Where a whole part is slightly too light, eq. 4 pushes all of it down alike and says nothing
    about its shape. This term is blind to such offsets.
    """
    error, total = composite - target, []
    for level in range(levels):
        if level:
            error, weight = F.avg_pool2d(error, 2), F.avg_pool2d(weight, 2)
        total.append((error.diff(dim=3).abs() * weight[..., 1:]).mean())
        total.append((error.diff(dim=2).abs() * weight[..., 1:, :]).mean())
    return torch.stack(total).sum()


def tone(composite: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    """Not in the paper: each sample's root mean square error (B), over squares of 8 pixels.

    VGG's features hardly notice a wrong colour, and eq. 4 minds a gross error no more than a slight
    one. This term minds both, and is blind to texture.
    """
    error = F.avg_pool2d(F.avg_pool2d(composite - target, 4), 2, 1)
    return (16 * error.square().sum((2, 3)).mean(1) / mask.sum((1, 2, 3)) + 1e-6).sqrt()


def lattice(composite: Tensor, target: Tensor, weight: Tensor, period: int) -> Tensor:
    """Not in the paper: the error that repeats every `period` pixels, over four periods each way.

    A pattern at the generator's stride is its cheapest way to pass for texture.
    """
    error = (composite - target).mean(1, keepdim=True)
    fine = error - F.interpolate(F.avg_pool2d(error, period), scale_factor=period, mode="bilinear")
    repeated = F.avg_pool2d(F.pixel_unshuffle(fine, period), 4)
    return (repeated.abs() * F.avg_pool2d(weight, 4 * period)).mean()
