"""PSNR, SSIM, LPIPS and a Frechet distance, for uint8 RGB pictures."""

from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from torch import Tensor

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.training.faces.blocks import to_signed
from facewright.training.lpips import Lpips
from facewright.training.vgg import Vgg

SIDE = 256  # Both pictures are resized to this for LPIPS.


def luma(rgb: Array) -> Array:
    """BT.601's Y in 16..235, as papers on enlarging measure it."""
    return rgb @ (np.array([65.481, 128.553, 24.966]) / 255) + 16


def psnr(values: Array, targets: Array) -> float:
    """For values in 0..255, and at most 100 dB."""
    error = np.mean(np.square(values.astype(float) - targets))
    return float(10 * np.log10(255**2 / max(error, 255**2 / 1e10)))


def ssim(picture: Array, target: Array) -> float:
    """Wang et al.'s index of two (H, W) pictures in 0..255, with their 11 x 11 Gaussian window."""

    def mean(x: Array) -> Array:
        return cv2.GaussianBlur(x, (11, 11), 1.5)[5:-5, 5:-5]

    a, b = mean(picture), mean(target)
    joint = mean(picture * target) - a * b
    spread = mean(picture**2 + target**2) - a**2 - b**2
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(
        np.mean((2 * a * b + c1) * (2 * joint + c2) / ((a**2 + b**2 + c1) * (spread + c2)))
    )


def cie76(colors: Array, targets: Array) -> Array:
    """The distances in L*a*b* between two lists (N, 3) of sRGB colours."""
    a, b = (
        cv2.cvtColor(x[None].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
        for x in (colors, targets)
    )
    return np.linalg.norm(a - b, axis=1)


def frechet(first: Array, second: Array) -> float:
    """The squared distance between Gaussians fitted to two sets (N, D) of vectors."""
    a, b = ((x - x.mean(0)) / np.sqrt(max(1, len(x) - 1)) for x in (first, second))
    # The trace of the root of the covariances' product is the sum of these singular values.
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    apart = np.square(first.mean(0) - second.mean(0)).sum()
    return max(0.0, float(apart + np.square(a).sum() + np.square(b).sum() - 2 * shared))


class Perception:
    """One pass of VGG-16 over a picture serves both LPIPS and the Frechet distance."""

    def __init__(self, vgg: Path | None) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        try:
            self._lpips = Lpips(Vgg.load(vgg)).to(self.device)
        except (OSError, SafetensorError) as error:
            raise FacewrightError(f"cannot load VGG-16; pass it with --vgg: {error}") from error

    def features(self, rgb: Array) -> list[Tensor]:
        small = np.array(Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        return self._lpips.features(to_signed(torch.from_numpy(small)[None].to(self.device)))

    def lpips(self, features: list[Tensor], targets: list[Tensor]) -> float:
        return self._lpips.between(features, targets).item()

    @staticmethod
    def summary(features: list[Tensor]) -> Array:
        """A picture's vector for `frechet`: the mean of the last block's features, times 100."""
        return 100 * features[-1].mean((0, 1, 2)).double().cpu().numpy()
