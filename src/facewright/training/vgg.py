"""VGG-16's convolutions, for the losses and LPIPS, and a thinned copy for CPUs."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.training import quantized
from facewright.training.faces.blocks import to_signed
from facewright.training.options import Options
from facewright.training.precision import has_bfloat16
from facewright.training.winograd import Winograd

REPOSITORY = "timm/vgg16.tv_in1k"
CONVS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)  # Places in the published `features`.
ENDS = (1, 3, 6, 9, 12)  # The last convolution of each block.
WIDE = 64  # With fewer channels, Winograd's transforms cost more than they save.
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Draw = Callable[[np.random.Generator], Array]  # Gives any uint8 RGB photo of the training set.


class Vgg(nn.Module):
    """Maps RGB (B, 3, H, W) in -1..1 to the features at the end of each block, before pooling."""

    mean: Tensor
    std: Tensor

    def __init__(self, weights: list[tuple[Tensor, Tensor]]) -> None:
        super().__init__()
        self.weights = nn.ParameterList(weight.float() for weight, _ in weights)
        self.biases = nn.ParameterList(bias.float() for _, bias in weights)
        self.register_buffer("mean", 2 * torch.tensor(MEAN).view(3, 1, 1) - 1)
        self.register_buffer("std", 2 * torch.tensor(STD).view(3, 1, 1))
        self.requires_grad_(False)
        self.quick: dict[int, Winograd] = {}

    def speed_up(self) -> None:
        """For long use on a CPU, in float32. It takes eight times the weights' memory."""
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            if weight.shape[1] >= WIDE and index <= ENDS[-2]:  # The last block's maps are tiny.
                self.quick[index] = Winograd(weight, bias)

    @classmethod
    def load(cls, file: Path | None, blocks: int = len(ENDS)) -> "Vgg":
        """The first `blocks` of a safetensors `file`, or else of Hugging Face's copy."""
        names = [f"features.{index}" for index in CONVS[: ENDS[blocks - 1] + 1]]
        with safe_open(file or hf_hub_download(REPOSITORY, "model.safetensors"), "pt") as stored:
            if missing := {f"{name}.weight" for name in names} - set(stored.keys()):
                raise FacewrightError(f"{file} lacks VGG-16's {min(missing)}")
            get = stored.get_tensor
            return cls([(get(f"{name}.weight"), get(f"{name}.bias")) for name in names])

    def activations(self, picture: Tensor) -> Iterator[Tensor]:
        """The output of each convolution."""
        x = self._centred(picture)
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            yield (x := _layer(index, x, self.quick.get(index) or _plain(weight, bias)))

    def forward(self, picture: Tensor, blocks: int = len(ENDS)) -> list[Tensor]:
        wanted = zip(range(ENDS[blocks - 1] + 1), self.activations(picture), strict=False)
        return [x for index, x in wanted if index in ENDS]

    def pooled(self, picture: Tensor) -> list[Tensor]:
        """The features at `pool1` to `pool3`, which SC-FEGAN's losses read."""
        return [F.max_pool2d(x, 2).float() for x in self(picture, 3)]

    def widths(self) -> list[int]:
        """Of `pooled`'s maps."""
        return [len(self.biases[end]) for end in ENDS[:3]]

    def thinned(self, share: float, pictures: Tensor) -> "Vgg":
        """A copy with `share` of the channels, which costs about `share` squared.

        Each layer keeps the channels that best explain its others on `pictures`, and the next
        layer reads the least-squares estimate of the original's channels from those.
        """
        weights, estimate, x = [], torch.eye(3), self._centred(pictures)
        layers = zip(self.weights, self.biases, self.activations(pictures), strict=True)
        for index, (weight, bias, activation) in enumerate(layers):
            full = _rows(activation)
            kept = _telling_channels((full.T @ full).double(), round(share * full.shape[1]))
            weights.append((torch.einsum("oihw,ki->okhw", weight[kept], estimate), bias[kept]))
            thin = _rows(x := _layer(index, x, _plain(*weights[-1])))
            moments = (thin.T @ thin).double()
            moments += 1e-6 * moments.diagonal().mean() * torch.eye(len(kept))
            estimate = torch.linalg.solve(moments, (thin.T @ full).double()).float()
        return Vgg(weights)

    def _centred(self, picture: Tensor) -> Tensor:
        return ((picture - self.mean) / self.std).contiguous(memory_format=torch.channels_last)


class QuantizedVgg(Vgg):
    """`vgg` in 8 bits, scaled to suit `pictures`. The first convolution is too narrow to gain."""

    def __init__(self, vgg: Vgg, pictures: Tensor) -> None:
        layers = list(zip(vgg.weights, vgg.biases, strict=True))
        super().__init__(layers)
        peaks = [x.amax((0, 2, 3)) for x in self.activations(pictures)]
        self.chains = [
            quantized.Chain(layers[before + 1 : end + 1], peaks[before:end])
            for before, end in pairwise((0, *ENDS))
            if end < len(layers)
        ]

    def forward(self, picture: Tensor, blocks: int = len(ENDS)) -> list[Tensor]:
        found = [self.chains[0](next(self.activations(picture)))]
        for chain in self.chains[1:blocks]:
            found.append(chain(F.max_pool2d(found[-1], 2)))
        return found


def vgg_for_patches(options: Options, share: float, draw: Draw) -> Vgg:
    """The first three blocks, thinned to `share` on photos that `draw` gives."""
    vgg = Vgg.load(options.vgg, 3)
    return ready(vgg.thinned(share, _pictures(draw)) if share < 1 else vgg, options.device)


def whole_vgg(options: Options, draw: Draw | None) -> Vgg:
    """For a loss. With photos to `draw`, it runs in 8 bits where that is faster."""
    vgg = Vgg.load(options.vgg)
    if draw and options.device == "cpu" and has_bfloat16("cpu"):
        vgg = QuantizedVgg(vgg, _pictures(draw))
    return ready(vgg, options.device)


def _pictures(draw: Draw) -> Tensor:
    rng = np.random.default_rng(0)
    photos = np.stack([cv2.resize(draw(rng), (128, 128)) for _ in range(24)])
    return to_signed(torch.from_numpy(photos))


def ready(vgg: Vgg, device: str) -> Vgg:
    """On `device`, in the form that trains fastest there."""
    if not has_bfloat16(device):
        vgg.speed_up()
    return vgg.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _plain(weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    return lambda x: F.conv2d(x, weight, bias, padding=1)


def _layer(index: int, x: Tensor, convolve: Callable[[Tensor], Tensor]) -> Tensor:
    return F.relu(convolve(F.max_pool2d(x, 2) if index - 1 in ENDS else x), inplace=True)


def _rows(activation: Tensor) -> Tensor:
    return activation.permute(0, 2, 3, 1).flatten(0, 2)


def _telling_channels(moments: Tensor, count: int) -> list[int]:
    """Greedily pick the channel that explains most of what the picks so far do not."""
    kept: list[int] = []
    for _ in range(count):
        gain = moments.square().sum(0) / moments.diagonal().clamp_min(1e-9)
        gain[kept] = -1
        kept.append(best := int(gain.argmax()))
        moments = moments - torch.outer(moments[best], moments[best] / (moments[best, best] + 1e-9))
    return kept
