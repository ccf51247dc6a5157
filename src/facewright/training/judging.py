"""Discriminators that read frozen VGG features, and so learn in few steps."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from facewright.training.task import frozen
from facewright.training.upscaler.network import Block

WIDTHS = (48, 80, 96)
READINGS = ((128, 64), (256, 96), (512, 128), (512, 128))  # VGG's last blocks, and their digests.

Seen = tuple[Tensor, list[Tensor]]  # Pictures and their features.


class TextureCritic(nn.Module):
    """Scores patches at three scales, from their pixels and features at `pool1` to `pool3`."""

    def __init__(self, feature_widths: Sequence[int]) -> None:
        super().__init__()
        inwards = [a + b for a, b in zip((12, *WIDTHS), feature_widths, strict=False)]
        self.body = nn.ModuleList(
            spectral_norm(nn.Conv2d(inward, outward, 3, stride, 1))
            for inward, outward, stride in zip(inwards, WIDTHS, (2, 2, 1), strict=True)
        )
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in WIDTHS)

    def forward(self, picture: Tensor, features: Sequence[Tensor]) -> list[Tensor]:
        """A map of logits for each scale; above 0 means real."""
        x, scores = torch.asinh(30 * F.pixel_unshuffle(fine_detail(picture), 2)), []
        for conv, head, feature in zip(self.body, self.heads, features, strict=True):
            x = torch.cat([x, torch.log1p(feature)], dim=1)
            x = F.leaky_relu(2 * conv(x.contiguous(memory_format=torch.channels_last)), 0.2)
            scores.append(head(x).float())
        return scores


class FeatureCritic(nn.Module):
    """Scores a patch from its pixels and VGG's features at `pool1` to `pool3`.

    With spectral normalisation it could hardly tell a blurred eye from a real one. Muon's even
    steps keep it stable without.
    """

    def __init__(self, feature_widths: Sequence[int]) -> None:
        super().__init__()
        inwards = [a + b for a, b in zip((24, *WIDTHS), feature_widths, strict=False)]
        self.body = nn.ModuleList(
            nn.Conv2d(inward, outward, 3, stride, 1)
            for inward, outward, stride in zip(inwards, WIDTHS, (2, 2, 1), strict=True)
        )
        self.last = Block(WIDTHS[-1])
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in WIDTHS[1:])

    def forward(self, picture: Tensor, features: Sequence[Tensor]) -> list[Tensor]:
        """Two maps of logits; above 0 means real."""
        pixels = torch.cat([F.softsign(20 * fine_detail(picture)), 2 * picture], dim=1)
        found = [F.pixel_unshuffle(pixels, 2)]
        for conv, feature in zip(self.body, features, strict=True):
            x = torch.cat([found[-1], torch.log1p(feature)], dim=1)
            found.append(F.leaky_relu(conv(x.contiguous(memory_format=torch.channels_last)), 0.2))
        judged = found[2], F.leaky_relu(self.last(found[3]), 0.2)
        return [head(x).float() for head, x in zip(self.heads, judged, strict=True)]


class WindowCritic(nn.Module):
    """Scores a whole window from LPIPS's features, so it sees shapes that no patch holds."""

    def __init__(self) -> None:
        super().__init__()
        self.read = nn.ModuleList(nn.Conv2d(inward, outward, 1) for inward, outward in READINGS)
        widths = [outward for _, outward in READINGS]
        self.down = nn.ModuleList(nn.Conv2d(a, b, 3, 2, 1) for a, b in pairwise(widths))
        self.body = nn.ModuleList(Block(width) for width in widths[1:])
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in widths[1:])

    def forward(self, _picture: Tensor, features: Sequence[Tensor]) -> list[Tensor]:
        """Three maps of logits, from `Lpips.features`; above 0 means real."""
        x, *coarser = (
            read(feature.float().permute(0, 3, 1, 2)) * read.in_channels**0.5  # type: ignore[operator]
            for read, feature in zip(self.read, features[1:], strict=True)
        )
        x, scores = F.leaky_relu(x, 0.2), []
        for down, body, head, seen in zip(self.down, self.body, self.heads, coarser, strict=True):
            x = F.leaky_relu(body(down(x) + seen), 0.2)
            scores.append(head(x).float())
        return scores


def fine_detail(picture: Tensor) -> Tensor:
    """Pixels less their surroundings. Beside colour, grain is too faint for a critic to notice."""
    wide = F.pad(picture, (1,) * 4, "replicate")
    rows = wide[..., :-2] + wide[..., 1:-1] + wide[..., 2:]  # Far quicker than `avg_pool2d`.
    return picture - (rows[..., :-2, :] + rows[..., 1:-1, :] + rows[..., 2:, :]) / 9


def contest(
    critic: nn.Module, fake: Seen, real: Seen, mask: Tensor
) -> tuple[Tensor, dict[str, Tensor]]:
    """The generator's loss, and the critic's terms."""
    fooling = judged(frozen(critic, *fake), mask, True)
    detached = fake[0].detach(), [x.detach() for x in fake[1]]
    return fooling, {
        "real": judged(critic(*real), mask, True),
        "fake": judged(critic(*detached), mask, False),
    }


def judged(scores: Sequence[Tensor], mask: Tensor, real: bool) -> Tensor:
    """The logistic loss of calling the patches under `mask` real, or not."""
    terms = []
    for score in scores:
        weight = F.adaptive_avg_pool2d(mask, (score.shape[2], score.shape[3]))
        terms.append((F.softplus(-score if real else score) * weight).sum() / (weight.sum() + 1e-3))
    return torch.stack(terms).mean()
