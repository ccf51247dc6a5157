"""The parser's training crops: labelled faces, faces in scenes, and the detector's mistakes."""

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.face import align, detect
from facewright.face.contours import CONTOURS, POINT_COUNT, Region, mirror_order
from facewright.face.parse import MARGIN, SIZE, WIDE_MARGIN
from facewright.training.data import SURE_FACE, Faces, Pictures, Scenes
from facewright.training.editor.colors import dye
from facewright.training.faces import augment

UNKNOWN = 255
_POINT_WEIGHT = np.ones(POINT_COUNT, np.float32)
_POINT_WEIGHT[CONTOURS["oval"]] = 0.4  # Its labels are the least certain.
_MIRROR = mirror_order()


class Crops:
    """Draws batches. False faces are those that the shipped detector proposes."""

    def __init__(self, faces: Faces, scenes: Scenes, batch_size: int) -> None:
        self.faces, self.scenes, self.batch_size = faces, scenes, batch_size
        self.true: list[tuple[Pictures, int, Array]] = []  # Each is a photo and a frame in it.
        self.false: list[tuple[Pictures, int, Array]] = []
        for index, frames in enumerate(scenes.frames):
            reach = np.hypot(frames[:, 2], frames[:, 3])
            self.true += [
                (scenes.photos, index, f) for f in frames[(frames[:, 4] >= SURE_FACE) & (reach > 8)]
            ]
            for frame in detect.propose(scenes.photos[index], 0.2):
                if np.all(np.linalg.norm(frames[:, :2] - frame[:2], axis=1) > 0.7 * reach):
                    self.false.append((scenes.photos, index, frame))
        for index in range(0, len(faces), 1 + len(faces) // 500):  # Ears, chins and collars.
            for frame in detect.propose(faces.photos[index], 0.2):
                x, y = np.clip(frame[:2], 0, align.FRAME - 1).astype(int)
                on_person = faces.regions[index][y, x] != Region.BACKGROUND and abs(x - 256) < 160
                if on_person and np.hypot(*frame[2:4]) < 110:
                    self.false.append((faces.photos, index, frame))
        scores = np.array([frame[4] for *_, frame in self.false])
        self._false_odds = scores**2 / np.sum(scores**2)

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        return [[self._draw(rng) for _ in range(self.batch_size)]]

    def _draw(self, rng: Generator) -> dict[str, Array]:
        draw = rng.random()
        if draw < 0.13 and self.false:
            sample = self._unlabelled(
                *self.false[rng.choice(len(self.false), p=self._false_odds)], rng
            )
            sample["face"] = np.zeros((), np.float32)
        elif draw < 0.17 and self.true:
            sample = self._unlabelled(*self.true[rng.integers(len(self.true))], rng)
        else:
            sample = self._labelled(rng)
        if rng.random() < 0.15:
            augment.paint_over(sample["photo"], np.full(2, SIZE / 2), SIZE / 2, rng)
        sample["photo"] = augment.degrade(sample["photo"], rng, 0.6, 3.5)
        return sample

    def _unlabelled(
        self, photos: Pictures, index: int, frame: Array, rng: Generator
    ) -> dict[str, Array]:
        matrix = _jittered(frame[:2], frame[2:4] * MARGIN, rng)
        return {
            "photo": align.warp(photos[index], matrix, (SIZE, SIZE)),
            "face": np.ones((), np.float32),
            "points": np.zeros((POINT_COUNT, 2), np.float32),
            "point_weight": np.zeros(POINT_COUNT, np.float32),
            "regions": np.full((SIZE // 2, SIZE // 2), UNKNOWN, np.uint8),
        }

    def _labelled(self, rng: Generator) -> dict[str, Array]:
        index = int(rng.integers(len(self.faces)))
        margin = rng.uniform(MARGIN, WIDE_MARGIN) if rng.random() < 0.2 else MARGIN
        matrix = _jittered(np.full(2, 255.5), np.array([256 * margin, 0]), rng)
        points = align.apply(matrix, self.faces.points[index])
        if np.linalg.det(matrix) < 0:
            points = points[_MIRROR]
        # Past the frame's edge, a real photo either ends or goes on much as a mirror image would.
        border = cv2.BORDER_REFLECT if rng.random() < 0.65 else cv2.BORDER_REPLICATE
        photo = align.warp(self.faces.photos[index], matrix, (SIZE, SIZE), border=border)
        regions = align.warp(
            self.faces.regions[index], matrix, (SIZE, SIZE), cv2.INTER_NEAREST, border
        )
        for region, chance in (
            (Region.HAIR, 0.06),
            (Region.CLOTHES, 0.15),
            (Region.BACKGROUND, 0.1),
        ):
            if rng.random() < chance:
                photo = dye(photo, cv2.blur((regions == region).astype(np.float32), (3, 3)), rng)
        if rng.random() < 0.15 and self.scenes:
            scene = cv2.resize(self.scenes.photos[rng.integers(len(self.scenes))], (SIZE, SIZE))
            behind = cv2.blur((regions == Region.BACKGROUND).astype(np.float32), (3, 3))
            photo = cv2.blendLinear(scene, photo, behind, 1 - behind)
        to_labels = align.zoom(0.5) @ matrix
        size = (SIZE // 2, SIZE // 2)
        return {
            "photo": photo,
            "face": np.ones((), np.float32),
            "points": points.astype(np.float32),
            "point_weight": _POINT_WEIGHT * np.all((points > 0) & (points < SIZE - 4), axis=1),
            "regions": align.warp(
                self.faces.regions[index], to_labels, size, cv2.INTER_NEAREST, border
            ),
        }


def _jittered(centre: Array, axis: Array, rng: Generator) -> Array:
    """The transform to a crop, off by as much as the detector is (or less), and often mirrored."""
    error = rng.choice([0.5, 1.0, 1.5])
    axis = augment.turned(axis, rng.normal(0, 0.13 * error)) * np.exp(rng.normal(0, 0.09 * error))
    matrix = align.similarity(centre + rng.normal(0, 0.06 * error * np.hypot(*axis), 2), axis, SIZE)
    return augment.mirrored(matrix, SIZE) if rng.random() < 0.5 else matrix
