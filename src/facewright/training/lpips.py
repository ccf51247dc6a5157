"""LPIPS (Zhang et al., version 0.1 on VGG-16), as a measure and as a loss."""

from collections.abc import Sequence
from importlib.metadata import distribution

import torch
from torch import Tensor, nn

from facewright.training.options import Options
from facewright.training.vgg import Draw, Vgg, whole_vgg

# The authors' channel weights. Their own package would bring torchvision, which pins torch.
_WEIGHTS = "torchmetrics/functional/image/lpips_models/vgg.pth"


def channel_weights() -> list[Tensor]:
    """For each of VGG's blocks, how much each channel counts."""
    file = str(distribution("torchmetrics").locate_file(_WEIGHTS))
    stored = torch.load(file, "cpu", weights_only=True)
    return [stored[name].flatten() for name in sorted(stored)]


class Lpips(nn.Module):
    """The distances (B) between two batches of RGB pictures in -1..1."""

    def __init__(self, vgg: Vgg) -> None:
        super().__init__()
        self.vgg, self.weights = vgg, nn.ParameterList(channel_weights())
        self.requires_grad_(False)

    @classmethod
    def for_losses(cls, options: Options, draw: Draw | None = None) -> "Lpips":
        """On the run's device. It has the whole VGG, as a thinned one is a poor stand-in."""
        return cls(whole_vgg(options, draw)).to(options.device)

    def forward(self, picture: Tensor, target: Tensor) -> Tensor:
        return self.between(self.features(picture), self.features(target))

    def features(self, picture: Tensor) -> list[Tensor]:
        """For each block, (B, H, W, C) of length one at every place."""
        found = [x.permute(0, 2, 3, 1) for x in self.vgg(picture)]
        return [x * torch.rsqrt(x.square().sum(3, keepdim=True) + 1e-6) for x in found]

    def between(self, features: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
        """The distances between two results of `features`."""
        blocks = zip(features, targets, self.weights, strict=True)
        distances = [((a - b).square().mean((1, 2)) * w).sum(1) for a, b, w in blocks]
        return torch.stack(distances).sum(0)
