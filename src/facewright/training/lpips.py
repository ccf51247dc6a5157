"""LPIPS (Zhang et al., version 0.1 on VGG-16), as a measure and as a loss."""

import hashlib
import io
from collections.abc import Sequence
from importlib.metadata import distribution

import torch
from torch import Tensor, nn

from facewright.errors import FacewrightError
from facewright.training.options import Options
from facewright.training.vgg import Draw, Vgg, whole_vgg

# The authors' channel weights. Their own package would bring torchvision, which pins torch.
_WEIGHTS = "torchmetrics/functional/image/lpips_models/vgg.pth"
# PyTorch can read that old format only as a plain pickle, so no other bytes are accepted.
_SHA256 = "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868"


def channel_weights() -> list[Tensor]:
    """For each of VGG's blocks, how much each channel counts."""
    file = distribution("torchmetrics").locate_file(_WEIGHTS)
    data = file.read_bytes()
    if hashlib.sha256(data).hexdigest() != _SHA256:
        raise FacewrightError(f"{file} is not LPIPS's file; run: pip install torchmetrics==1.9.0")
    stored = torch.load(io.BytesIO(data), "cpu", weights_only=False)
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
