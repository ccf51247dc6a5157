"""The editor's layers, and the smooth fills that it starts from."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from facewright.editing import inputs
from facewright.training.editor.spreading import Walls, push_pull


class Given(NamedTuple):
    """What follows from `layers` with no learning. Colours are in -1..1."""

    raw: Tensor  # The layers, in 0..255.
    backdrop: Tensor  # The fill in the hole, times 255.
    walls: list[Walls]  # The first, like all that follows, is at half size.
    ink: Tensor  # The lines, softened.
    brush: Tensor  # Colour where painted, then where that is.
    shown: Tensor  # The same for the photo, at an eighth of the size.
    fill: Tensor  # The photo spread over the hole,
    spread: Tensor  # the brush colours spread over it,
    joint: Tensor  # and both together.

    @classmethod
    def of(cls, layers: Tensor) -> "Given":
        # With a plain permute, ONNX Runtime would compute all that follows on interleaved channels.
        batch, height, width, channels = layers.shape
        planes = layers.flatten(1, 2).transpose(1, 2).contiguous()
        raw = planes.reshape(batch, channels, height, width).float()
        half = F.avg_pool2d(raw, 2) * (1 / 255)
        hole, covered = half[:, inputs.MASK], half[:, inputs.PAINTED]
        known, brushed = 2 * half[:, inputs.PHOTO] + (hole - 1), 2 * half[:, inputs.COLOR] - covered
        ink = half[:, inputs.SKETCH]
        walls = Walls.pyramid((4 * ink).clamp_max(1))
        values = torch.cat([known, brushed, known + brushed])
        weights = torch.cat([1 - hole, covered, 1 - hole + covered])
        fills = push_pull(values, weights, [x.repeated(3) for x in walls])
        fill, spread, joint = fills[:batch], fills[batch : 2 * batch], fills[2 * batch :]
        backdrop = raw[:, inputs.MASK] * F.interpolate(fill, scale_factor=2.0)
        ink = ink + F.avg_pool2d(ink, 3, 1, 1)
        brush = torch.cat([brushed, covered], dim=1)
        shown = F.avg_pool2d(torch.cat([known, 1 - hole], dim=1), 4)
        return cls(raw, backdrop, walls, ink, brush, shown, fill, spread, joint)
