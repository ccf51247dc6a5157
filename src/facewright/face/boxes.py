"""Rectangles of a picture as pairs of slices, and the patch of pixels that an edit produces."""

from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import align
from facewright.face.face import Face, Photo

Box = tuple[slice, slice]  # Rows and columns.
# From brows to lips in the face frame: left, top, right, bottom.
FEATURE_AREA = (128, 176, 384, 432)


@dataclass(frozen=True)
class Patch:
    """New uint8 RGB pixels for one box of a photo, and whether the photo is still grey after."""

    box: Box
    rgb: Array
    grey: bool

    def on(self, photo: Photo) -> Photo:
        rgb = photo.rgb.copy()
        rgb[self.box] = self.rgb
        return photo.with_pixels(rgb, self.grey)


def bounds(mask: Array, margin: int = 0) -> Box:
    """The smallest box around a bool mask, with a margin, cut to the picture."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return around(np.array([[x, y], [x + width - 1, y + height - 1]]), margin, mask.shape)


def around(points: Array, margin: float, shape: tuple[int, ...]) -> Box:
    """The box around points (N, 2) and a margin, cut to a picture. It may be empty."""
    left, top = np.clip(points.min(0) - margin, 0, shape[1::-1]).astype(int).tolist()
    right, bottom = np.clip(points.max(0) + margin + 1, 0, shape[1::-1]).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def framed(face: Face, area: tuple[int, int, int, int], shape: tuple[int, ...]) -> Box:
    """The box of a photo around an `area` of a face's frame. It may be empty."""
    corners = np.array(area)[[[0, 1], [2, 1], [0, 3], [2, 3]]]
    return around(align.apply(np.linalg.inv(face.to_frame), corners), 0, shape)


def corner(box: Box) -> Array:
    """The x and y of the top left pixel."""
    return np.array([box[1].start, box[0].start])


def is_empty(box: Box) -> bool:
    return any(span.stop <= span.start for span in box)


def overlap(*boxes: Box) -> Box:
    rows, columns = (
        slice(max(span.start for span in spans), min(span.stop for span in spans))
        for spans in zip(*boxes, strict=True)
    )
    return rows, columns


def union(*boxes: Box) -> Box:
    """The smallest box that holds them all."""
    rows, columns = (
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*boxes, strict=True)
    )
    return rows, columns


def scaled(box: Box, factor: int) -> Box:
    """The same box in a picture `factor` times as large."""
    rows, columns = (slice(factor * span.start, factor * span.stop) for span in box)
    return rows, columns


def padded(box: Box, margin: int) -> Box:
    """`box` with a margin, which may reach outside the picture."""
    rows, columns = (slice(span.start - margin, span.stop + margin) for span in box)
    return rows, columns


def moved(box: Box, offset: Array) -> Box:
    """`box`, shifted by an (x, y) offset."""
    (rows, columns), (x, y) = box, offset.tolist()
    return slice(rows.start + y, rows.stop + y), slice(columns.start + x, columns.stop + x)
