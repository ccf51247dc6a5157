"""Keeping a sepia or otherwise toned print in its tone. The networks would give it pink lips."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.face import Face, Photo, align
from facewright.face.boxes import framed, is_empty
from facewright.photo.picture import greyed

# How far colours stray from one curve, over the spread of brightness. Colour portraits: 0.1 and up.
MOST_STRAY = 0.06
FOREIGN = 20  # Paint this far from both the tone and grey, in levels, asks for colour.
SIDE, CELL = 64, 4  # A sample's side in pixels, and that of the cells that average its noise out.
_LUMA = np.array([0.299, 0.587, 0.114])


def tone_of(photo: Photo, face: Face) -> Array | None:
    """Uint8 (256, 3): the colour of each brightness, if that is all there is around this face."""
    box = framed(face, (0, 0, align.FRAME, align.FRAME), photo.rgb.shape)
    if is_empty(box):
        return None
    colors = _cells(photo.rgb[box])
    if photo.alpha is not None:
        colors = colors[_cells(photo.alpha[box])[:, 0] == 255]
    if len(colors) < 50:
        return None
    grey = colors @ _LUMA
    tint, powers = colors - grey[:, None], np.vander(grey / 255, 4)
    curve = np.linalg.lstsq(powers, tint)[0]
    if np.linalg.norm(tint - powers @ curve) >= MOST_STRAY * np.linalg.norm(grey - grey.mean()):
        return None
    steps = np.arange(256)
    table = steps[:, None] + np.vander(steps.clip(grey.min(), grey.max()) / 255, 4) @ curve
    return np.clip(table + 0.5, 0, 255).astype(np.uint8)


def _cells(pixels: Array) -> Array:
    sample = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
    cells = cv2.resize(sample, (SIDE // CELL,) * 2, interpolation=cv2.INTER_AREA)
    return cells.reshape((SIDE // CELL) ** 2, -1)


def apply_tone(picture: Array, tone: Array, layers: Array) -> None:
    """Tone the hole of uint8 RGB `picture` in place, unless `layers` has paint in colour."""
    hole, painted = (cv2.extractChannel(layers, x.start) for x in (inputs.MASK, inputs.PAINTED))
    paint = layers[painted > 0][:, inputs.COLOR].astype(int)
    off_tone = np.abs(paint - tone[(paint @ _LUMA).astype(int)]).max(1)
    if (np.minimum(off_tone, np.ptp(paint, axis=1)) <= FOREIGN).all():
        cv2.copyTo(cv2.LUT(greyed(picture), tone[None]), hole, picture)
