"""A square cut from a training face, and giving it another person's mouth."""

from typing import NamedTuple

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import align
from facewright.face.contours import CONTOURS, fill, outline
from facewright.training.editor.parts import MOUTH, grow


class Crop(NamedTuple):
    photo: Array
    parts: Array
    lines: Array
    points: Array  # In the crop's pixels.
    to_frame: Array


def with_mouth_of(host: Crop, donor: Crop) -> tuple[Crop, Array]:
    """`host` with the donor's mouth, and where that changed it (bool).

    Cheeks tell whether a real mouth smiles. People who open one sketch against that evidence, so
    the network has to meet samples in which only the sketch is right.
    """
    ours, theirs = (outline(crop.points, "outer_lips")[:11].mean(0) for crop in (host, donor))
    offset, shape, points = np.rint(ours - theirs), host.parts.shape, host.points.copy()
    photo, parts, lines = (
        align.warp(image, align.shift(*offset), shape[::-1], cv2.INTER_NEAREST)
        for image in (donor.photo, donor.parts, donor.lines)
    )
    for name in ("outer_lips", "inner_lips"):
        points[CONTOURS[name]] = donor.points[CONTOURS[name]] + offset
    area = grow(fill(points, shape, "outer_lips") | fill(host.points, shape, "outer_lips"), 5)
    changed = grow(area, 5)
    rim = (changed & ~area).view(np.uint8)
    gain = np.add(cv2.mean(host.photo, rim), 2) / np.add(cv2.mean(photo, rim), 2)
    weight = cv2.blur(area.astype(np.float32), (7, 7))
    # Teeth are much the same whatever the skin.
    gains = np.where(parts[..., None] == MOUTH, gain[:3] ** 0.4, gain[:3])
    lit = np.minimum(photo * gains, 255).astype(np.uint8)
    return Crop(
        cv2.blendLinear(lit, host.photo, weight, 1 - weight),
        np.where(area, parts, host.parts),
        np.where(area, lines, host.lines),
        points,
        host.to_frame,
    ), changed
