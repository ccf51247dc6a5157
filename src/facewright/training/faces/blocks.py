"""Layers that the detector and the parser share."""

from torch import Tensor, nn


def conv(
    inward: int, outward: int, stride: int = 1, dilation: int = 1, kernel: int = 3
) -> nn.Module:
    """Convolution, batch normalisation, ReLU."""
    padding = dilation * (kernel // 2)
    return nn.Sequential(
        nn.Conv2d(inward, outward, kernel, stride, padding, dilation, bias=False),
        nn.BatchNorm2d(outward),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.conv = conv(width, width, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv(x)


def to_signed(photo: Tensor) -> Tensor:
    """Uint8 (B, H, W, 3) to float (B, 3, H, W) in -1..1."""
    return photo.permute(0, 3, 1, 2).float() / 127.5 - 1
