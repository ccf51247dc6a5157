"""Where a face's components are: the upscaler's `guide` input, for training and inference alike."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import align
from facewright.face.contours import FEATURES, outline

COMPONENTS = ("eyes", "brows", "nose", "mouth", "rest")
# The guide's channels: four components, the oval, x and y in the face's frame, and the face's size.
OVAL, SIZE = 4, 7
CHANNELS = 8
SIDE = 96  # Of the map in the face's frame on which components are drawn.


@dataclass(frozen=True)
class FaceMap:
    """The guide's channels in one face's frame, and the transform from them to the photo."""

    channels: Array
    to_photo: Array

    @classmethod
    def of(cls, points: Array) -> "FaceMap":
        """For contour points (155, 2) in the photo's pixels."""
        to_map = align.similarity(*align.frame_of(points), SIDE)
        points = align.apply(to_map, points)
        planes: list[Array] = []
        free = np.full((SIDE, SIDE), 255, np.uint8)
        for name in COMPONENTS[:-1]:
            planes.append(np.minimum(_soft(points, FEATURES[name]), free))
            free = free - planes[-1]
        steps = np.arange(SIDE)
        ramp = np.clip(np.minimum(steps, steps[::-1]) / 12, 0, 1)
        fade = 255 * np.outer(ramp, ramp)
        size = np.clip(np.log2(SIDE / align.scale_of(to_map) / 12) / 5, 0.05, 1)
        places = [fade * steps / SIDE, fade * steps[:, None] / SIDE, fade * size]
        channels = np.dstack([*planes, _soft(points, ("oval",)), *places]).astype(np.uint8)
        return cls(channels, np.linalg.inv(to_map))

    @property
    def width(self) -> float:
        """Of the face's frame, in the photo's pixels."""
        return SIDE * align.scale_of(self.to_photo)


def _soft(points: Array, names: tuple[str, ...]) -> Array:
    canvas = np.zeros((SIDE, SIDE), np.uint8)
    for name in names:
        polygon = [np.rint(16 * outline(points, name)).astype(np.int32)]
        cv2.fillPoly(canvas, polygon, 255, shift=4)
        cv2.polylines(canvas, polygon, True, 255, 2, cv2.LINE_AA, shift=4)
    return cv2.GaussianBlur(canvas, (0, 0), 1.0)


def draw_guide(faces: Iterable[FaceMap], view: Array, size: tuple[int, int]) -> Array:
    """Build `guide`, uint8 (H, W, 8), for the picture that `view` makes of the photo.

    It is 0 away from faces. Where frames overlap, a pixel goes to the face that it is more inside.
    """
    guide = np.zeros((*size[::-1], CHANNELS), np.uint8)
    for face in faces:
        matrix = view @ face.to_photo
        rows, columns = align.footprint(np.linalg.inv(matrix), (SIDE, SIDE), guide.shape)
        part = guide[rows, columns]
        matrix = align.shift(-columns.start, -rows.start) @ matrix
        halves = [
            cv2.warpAffine(half, matrix[:2], part.shape[1::-1])
            for half in np.split(face.channels, 2, axis=2)
        ]
        drawn = np.concatenate(halves, axis=2)
        if part.any():
            drawn = np.where(_claim(drawn) > _claim(part), drawn, part)
        part[...] = drawn
    return guide


def _claim(guide: Array) -> Array:
    return 4 * guide[..., OVAL, None].astype(np.int16) + guide[..., SIZE, None]


def component_of(guide: Array) -> Array:
    """For guide values (..., 8), the index in `COMPONENTS` of the strongest."""
    return np.where(guide[..., :4].max(-1) > 100, guide[..., :4].argmax(-1), 4)
