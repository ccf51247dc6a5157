"""Training the detector on collages of portraits and everyday scenes, at any tilt."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional as F

from facewright.arrays import Array
from facewright.face import align
from facewright.face.detect import STRIDE, TYPICAL_REACH, decode
from facewright.training.data import SURE_FACE, Faces, Scenes
from facewright.training.faces import augment
from facewright.training.faces.blocks import Residual, conv, to_signed
from facewright.training.options import Options
from facewright.training.task import Group, Losses

SIZE = 128
# Natural logarithms of a face's size over the typical one. Pyramid levels are 0.69 apart.
FOUND_WITHIN, IGNORED_WITHIN = 0.52, 0.95


class Detector(nn.Module):
    """Maps uint8 RGB (B, H, W, 3) to the maps that `facewright.face.detect.decode` reads."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            *(conv(3, 16, 2), conv(16, 24, 2), Residual(24), conv(24, 56, 2)),
            *(Residual(56, dilation) for dilation in (1, 2, 1, 2)),
        )
        self.head = nn.Conv2d(56, 6, 1)
        self.head.weight.data *= 0.1
        self.head.bias = nn.Parameter(torch.tensor([-4.0, 0, 0, 0, 0, 0]))

    def forward(self, photo: Tensor) -> Tensor:
        return self.head(self.body(to_signed(photo))).float()


@dataclass(frozen=True)
class Collages:
    faces: Faces
    scenes: Scenes
    batch_size: int

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        return [[self._draw(rng) for _ in range(self.batch_size)]]

    def _draw(self, rng: Generator) -> dict[str, Array]:
        photo, frames = self._backdrop(rng)
        for _ in range(rng.choice([0, 1, 2, 3, 3])):
            centre, reach = rng.uniform(6, SIZE - 6, 2), _reach(rng)
            room = np.linalg.norm(frames[:, :2] - centre, axis=1) - 0.7 * np.hypot(
                *frames[:, 2:4].T
            )
            if np.all((room > 1.1 * reach) | (np.hypot(*frames[:, 2:4].T) > 3 * TYPICAL_REACH)):
                axis = augment.turned(np.array([reach, 0]), augment.any_tilt(rng))
                photo = self._paste(photo, centre, axis, rng)
                frames = np.vstack([frames, [*centre, *axis, 1]])
        for frame in frames:
            if rng.random() < 0.15 and (reach := np.hypot(*frame[2:4])) < 2 * TYPICAL_REACH:
                augment.paint_over(photo, frame[:2], reach, rng)
        if rng.random() < 0.5:
            photo = np.ascontiguousarray(photo[:, ::-1])
            frames = frames * [-1, 1, 1, -1, 1] + [SIZE - 1, 0, 0, 0, 0]
        return {"photo": augment.degrade(photo, rng, 1.0, 1.3), **_targets(frames)}

    def _backdrop(self, rng: Generator) -> tuple[Array, Array]:
        """A piece of a scene, or of a portrait too large to count, with the frames in it."""
        tilt = augment.any_tilt(rng)
        if rng.random() < 0.12:
            image = self.faces.photos[rng.integers(len(self.faces))]
            frames, scale = np.array([[255.5, 255.5, 256, 0, 1]]), rng.uniform(0.28, 1)
        else:
            index = rng.integers(len(self.scenes))
            image, frames = self.scenes.photos[index], self.scenes.frames[index]
            scale = np.exp(rng.uniform(np.log(0.25), np.log(2)))
        centre = rng.uniform(0.15, 0.85, 2) * image.shape[1::-1]
        if len(frames) and rng.random() < 0.6:
            frame = frames[rng.integers(len(frames))]
            scale = min(2.5, _reach(rng) / np.hypot(*frame[2:4]))
            centre = frame[:2] + rng.uniform(-40, 40, 2) / scale
        matrix = align.similarity(
            centre, augment.turned(np.array([SIZE / 2 / scale, 0]), tilt), SIZE
        )
        moved = np.c_[
            align.apply(matrix, frames[:, :2]), frames[:, 2:4] @ matrix[:2, :2].T, frames[:, 4]
        ]
        border = rng.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE])
        return align.warp(image, matrix, (SIZE, SIZE), border=int(border)), moved

    def _paste(self, photo: Array, centre: Array, axis: Array, rng: Generator) -> Array:
        """Add a portrait: the whole square, or the person cut out of it."""
        index = rng.integers(len(self.faces))
        matrix = np.linalg.inv(align.similarity(centre, axis, align.FRAME))
        portrait = align.warp(self.faces.photos[index], matrix, (SIZE, SIZE))
        shape = self.faces.regions[index][::4, ::4] >= (rng.random() < 0.65)
        alpha = cv2.warpAffine(shape.astype(np.float32), (matrix @ align.zoom(4))[:2], (SIZE, SIZE))
        if rng.random() < 0.3:
            portrait = cv2.convertScaleAbs(portrait, alpha=rng.uniform(0.4, 1.1))
        return cv2.blendLinear(portrait, photo, alpha, 1 - alpha)


def _reach(rng: Generator) -> float:
    return float(TYPICAL_REACH * np.exp(rng.uniform(-FOUND_WITHIN, FOUND_WITHIN)))


def _targets(frames: Array) -> dict[str, Array]:
    """`maps` as the network should give them (0 or 1 for the logit), and the cells `counted`."""
    cells = SIZE // STRIDE
    maps, counted = np.zeros((6, cells, cells), np.float32), np.ones((cells, cells), np.float32)
    for x, y, *axis, score in frames:
        reach = np.hypot(*axis)
        size = np.log(reach / TYPICAL_REACH)
        offset = np.stack(np.meshgrid(x / STRIDE - np.arange(cells), y / STRIDE - np.arange(cells)))
        distance = np.hypot(*offset) * STRIDE
        if abs(size) < IGNORED_WITHIN:
            counted[distance < max(12, 0.5 * reach)] = 0
        if abs(size) <= FOUND_WITHIN and score >= SURE_FACE:
            near = distance < max(6.5, 0.25 * reach)
            maps[0, near], maps[1:3, near], maps[3, near] = 1, offset[:, near], size
            maps[4:, near] = np.array(axis)[:, None] / reach
    return {"maps": maps, "counted": np.maximum(counted, maps[0])}


class DetectorTask:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.networks = nn.ModuleDict({"model": Detector()})

    def sampler(self, split: str) -> Collages:
        data, cache = self.options.data, self.options.cache
        return Collages(
            Faces(data, split, cache), Scenes(data, split), self.options.preset.batch_size
        )

    def losses(self, batch: list[Group]) -> Losses:
        (group,) = batch
        maps, wanted = self.networks["model"](group["photo"]), group["maps"]
        face = wanted[:, 0]
        count = face.sum().clamp_min(1)
        entropy = F.binary_cross_entropy_with_logits(maps[:, 0], face, reduction="none")
        focal = entropy * (maps[:, 0].sigmoid() - face).square() * group["counted"]
        error = (maps[:, 1:] - wanted[:, 1:]).abs() * face[:, None] / count
        terms = {"face": 2 * focal.sum() / count, "centre": 0.5 * error[:, :2].sum()}
        return {"model": terms | {"size": error[:, 2].sum(), "tilt": 0.7 * error[:, 3:].sum()}}

    def sheet(self, model: nn.Module, batch: list[Group]) -> list[Array]:
        photos = torch.cat([group["photo"] for group in batch])
        tiles = list(photos.cpu().numpy().copy())
        for tile, maps in zip(tiles, model(photos).cpu().numpy(), strict=True):
            for frame in decode(maps, 0.4):
                ends = np.rint([frame[:2] - frame[2:4] / 2, frame[:2] + frame[2:4] / 2]).astype(int)
                cv2.arrowedLine(tile, *ends.tolist(), (0, 255, 0))  # type: ignore[call-overload]
        return tiles
