"""The parser: from a roughly aligned crop, whether it is a face, its contours and its regions."""

from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.face.contours import POINT_COUNT, Region
from facewright.training.data import Faces, Scenes
from facewright.training.faces.blocks import Residual, conv, to_signed
from facewright.training.faces.crops import UNKNOWN, Crops
from facewright.training.options import Options
from facewright.training.precision import exact
from facewright.training.task import Group, Losses

WIDTHS = (16, 40, 72, 112)  # At 1/2, 1/4, 1/8 and 1/16 of the crop's size.
HEAT_STRIDE = 4


class Parser(nn.Module):
    """Maps uint8 RGB (B, 160, 160, 3) to a logit (B), points (B, 155, 2) and logits (B, 9, 80, 80).

    Each point is the mean position under its own heat map, in the crop's pixels.
    """

    def __init__(self) -> None:
        super().__init__()
        half, quarter, eighth, deepest = WIDTHS
        self.encode = nn.ModuleList(
            [
                conv(3, half, 2),
                nn.Sequential(conv(half, quarter, 2), Residual(quarter)),
                nn.Sequential(conv(quarter, eighth, 2), Residual(eighth)),
                nn.Sequential(conv(eighth, deepest, 2), *(Residual(deepest, d) for d in (1, 2, 3))),
            ]
        )
        self.position = nn.Parameter(torch.zeros(1, deepest, 10, 10))
        self.summary = nn.Sequential(conv(deepest, 64, 2), nn.AdaptiveAvgPool2d(1))
        self.context = nn.Conv2d(64, deepest, 1)
        self.middle = Residual(deepest)
        steps = list(pairwise(WIDTHS))[::-1]
        self.up = nn.ModuleList(conv(coarse, fine, kernel=1) for fine, coarse in steps)
        self.decode = nn.ModuleList(Residual(fine) for fine, _ in steps)
        self.score_head = nn.Conv2d(64, 1, 1)
        self.points_head = nn.Conv2d(quarter, POINT_COUNT, 1, bias=False)
        self.regions_head = nn.Conv2d(half, len(Region), 1)

    def forward(self, photo: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, skips = to_signed(photo), []
        for encode in self.encode:
            skips.append(x := encode(x))
        summary = self.summary(skips.pop())
        x, decoded = self.middle(x + self.context(summary) + self.position), []
        for up, decode in zip(self.up, self.decode, strict=True):
            x = decode(skips.pop() + F.interpolate(up(x), scale_factor=2.0, mode="bilinear"))
            decoded.append(x)
        points = _mean_positions(self.points_head(decoded[1]).float())
        return self.score_head(summary).float().flatten(), points, self.regions_head(x).float()


def _mean_positions(heat: Tensor) -> Tensor:
    cells = torch.arange(heat.shape[-1], device=heat.device) * float(HEAT_STRIDE)
    positions = torch.stack(torch.meshgrid(cells, cells, indexing="ij")[::-1], dim=2).flatten(0, 1)
    with exact(heat):
        return heat.flatten(2).softmax(2) @ positions


class ParserTask:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.networks = nn.ModuleDict({"model": Parser()})

    def sampler(self, split: str) -> Crops:
        data, cache = self.options.data, self.options.cache
        return Crops(Faces(data, split, cache), Scenes(data, split), self.options.preset.batch_size)

    def losses(self, batch: list[Group]) -> Losses:
        (group,) = batch
        score, points, regions = self.networks["model"](group["photo"])
        labels, weight = group["regions"].long(), group["point_weight"]
        distance = ((points - group["points"]).square().sum(2) + 0.01).sqrt()
        known = (labels != UNKNOWN)[:, None]
        logarithms = regions.contiguous().log_softmax(1)
        wanted = torch.zeros_like(logarithms).scatter_(1, labels[:, None] * known, known.float())
        chances = logarithms.exp() * known
        overlap, total = (chances * wanted).sum((2, 3)), (chances + wanted).sum((2, 3))
        # Dice over the batch keeps rare regions alive; per face, it makes thin hair count.
        dice = 1 - (2 * overlap.sum(0) + 1) / (total.sum(0) + 1)
        hair = 1 - ((2 * overlap + 30) / (total + 30))[:, Region.HAIR]
        return {
            "model": {
                "face": 0.5 * F.binary_cross_entropy_with_logits(score, group["face"]),
                "points": 0.25 * (distance * weight).sum() / weight.sum().clamp_min(1),
                "regions": -(logarithms * wanted).sum() / known.sum().clamp_min(1),
                "dice": 0.5 * dice.mean(),
                "hair": hair.mean(),
            }
        }

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        photos = torch.cat([group["photo"] for group in batch])
        palette = np.random.default_rng(3).integers(256, size=(len(Region), 3), dtype=np.uint8)
        tiles = []
        outputs = (x.cpu().numpy() for x in (photos, *model(photos)))
        for photo, score, points, regions in zip(*outputs, strict=True):
            tile = photo.copy()
            if score > 0:
                tint = cv2.resize(palette[regions.argmax(0)], photo.shape[:2])
                tile = cv2.addWeighted(photo, 0.7, tint, 0.3, 0)
                x, y = np.clip(np.rint(points), 0, len(tile) - 1).astype(int).T
                tile[y, x] = (0, 255, 0)
            tiles.append(tile)
        return tiles
