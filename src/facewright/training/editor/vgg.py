"""VGG-16 up to `pool3`, for the perceptual and style losses, and a thinned copy for CPUs."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

REPOSITORY = "timm/vgg16.tv_in1k"
CONVS = (0, 2, 5, 7, 10, 12, 14)  # Their places in the published `features` list.
POOLED = (1, 3, 6)  # The convolutions that a pooling layer follows.
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Vgg(nn.Module):
    """Maps RGB (B, 3, H, W) in -1..1 to the features at `pool1`, `pool2` and `pool3`."""

    mean: Tensor
    std: Tensor

    def __init__(self, weights: list[tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        self.weights = nn.ParameterList(weight.float() for weight, _ in weights)
        self.biases = nn.ParameterList(bias.float() for _, bias in weights)
        self.register_buffer("mean", 2 * torch.tensor(MEAN).view(3, 1, 1) - 1)
        self.register_buffer("std", 2 * torch.tensor(STD).view(3, 1, 1))
        self.requires_grad_(False)

    @classmethod
    def load(cls, file: Path | None) -> "Vgg":
        """Read a safetensors `file`, or else the published weights from Hugging Face."""
        with safe_open(file or hf_hub_download(REPOSITORY, "model.safetensors"), "pt") as stored:
            get = stored.get_tensor
            return cls([(get(f"features.{i}.weight"), get(f"features.{i}.bias")) for i in CONVS])

    def activations(self, picture: Tensor) -> list[Tensor]:
        """What each convolution passes to the next."""
        x = ((picture - self.mean) / self.std).contiguous(memory_format=torch.channels_last)
        found = []
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = F.conv2d(x, weight, bias, padding=1)
            x = F.relu(F.max_pool2d(x, 2) if index in POOLED else x, inplace=index not in POOLED)
            found.append(x)
        return found

    def forward(self, picture: Tensor) -> list[Tensor]:
        found = self.activations(picture)
        return [found[index].float() for index in POOLED]

    def thinned(self, share: float, pictures: Tensor) -> "Vgg":
        """A copy with `share` of the channels, which costs about `share` squared.

        Each layer keeps the channels that best explain its others on `pictures`, and the next
        layer reads the least-squares estimate of those others in their place.
        """
        weights, estimate = [], torch.eye(3)
        layers = zip(self.weights, self.biases, self.activations(pictures), strict=True)
        for weight, bias, activation in layers:
            samples = activation.transpose(0, 1).flatten(1)
            moments = (samples @ samples.T).double() / samples.shape[1]
            kept = _telling_channels(moments, round(share * len(moments)))
            weights.append((torch.einsum("oihw,ki->okhw", weight[kept], estimate), bias[kept]))
            estimate = torch.linalg.solve(moments[kept][:, kept], moments[kept]).float()
        return Vgg(weights)


def _telling_channels(moments: Tensor, count: int) -> list[int]:
    """Greedily pick the channel that explains most of what the picks so far do not."""
    kept: list[int] = []
    for _ in range(count):
        gain = moments.square().sum(0) / moments.diagonal().clamp_min(1e-9)
        gain[kept] = -1
        kept.append(best := int(gain.argmax()))
        moments = moments - torch.outer(moments[best], moments[best]) / moments[best, best]
    return kept
