"""Finishing new irises. The networks draw a flat disc with a faint pupil, and neon if painted."""

from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.face.boxes import Box, bounds, corner

RADII = (6, 20)  # Of an iris in the face frame, in pixels.
PUPIL = 0.38  # Its radius over the iris's.
LID, RIM = 0.35, 0.25  # The share of light that is lost under the upper lid, and at the rim.
MOST_VIVID = 55  # The widest gap between an iris's red, green and blue, in levels.
LIGHTEST = 0.75  # An iris's lighter parts over the skin's. Any more, and it glows.


@dataclass(frozen=True)
class Iris:
    """One that is open and erased. Its `middle` is that of what the lids leave to see."""

    middle: Array
    radius: float
    height: int
    box: Box  # With a margin.


def new_irises(chance: Array, erased: Array) -> list[Iris]:
    """`chance` is float (H, W), of an iris, and `erased` is bool."""
    count, found, stats, middles = cv2.connectedComponentsWithStats((chance > 0.5).view(np.uint8))
    irises = []
    for number in range(1, count):
        radius, height = stats[number, cv2.CC_STAT_WIDTH] / 2, stats[number, cv2.CC_STAT_HEIGHT]
        if RADII[0] < radius < min(RADII[1], 1.15 * height):
            spot = found == number
            if erased[spot].mean() > 0.7:
                irises.append(Iris(middles[number], radius, height, bounds(spot, margin=4)))
    return irises


def shade(picture: Array, iris: Iris, chance: Array, erased: Array) -> None:
    """Give it a round pupil, a darker rim and the lid's shadow, in uint8 RGB `picture`."""
    pixels, chance = picture[iris.box].astype(np.float32), chance[iris.box]
    value = pixels.max(2)
    body = float(np.quantile(value[chance > 0.5], 0.7)) + 1
    inside = cv2.GaussianBlur(chance, (0, 0), 2)
    above = cv2.blur(chance, (5, 9), anchor=(2, 8), borderType=cv2.BORDER_CONSTANT)
    light = (1.12 - LID * (1 - above)) * (1 - RIM * np.minimum(2.5 * (1 - inside), 1))
    pupil = _pupil(iris, np.maximum(body - value, 1) ** 2 * inside**8)[..., None]
    black = 0.5 * (pixels.mean(2).min() + 0.2 * body)  # In a hazy photo, nothing is quite black.
    shaded = pixels * light[..., None] * (1 - pupil) + pupil * np.minimum(pixels, black)
    highlight = np.clip((pixels.min(2) - 1.1 * body) / 30, 0, 1)
    share = chance * erased[iris.box] * (1 - highlight)
    picture[iris.box] = np.minimum(pixels + share[..., None] * (shaded - pixels) + 0.5, 255)


def _pupil(iris: Iris, darkness: Array) -> Array:
    """A soft disc, between where the networks hint at it and the middle of the whole iris."""
    sums = cv2.moments(darkness)
    hinted = np.array([sums["m10"], sums["m01"]]) / sums["m00"]
    hidden = max(0, 2 * iris.radius - iris.height)  # Mostly by the upper lid.
    x, y = (hinted + iris.middle - corner(iris.box) - (0, 0.3 * hidden)) / 2
    rows, columns = np.indices(darkness.shape)
    return np.clip(0.5 + (PUPIL * iris.radius - np.hypot(columns - x, rows - y)) / 2.5, 0, 1)


def mute_paint(picture: Array, eye: Array, iris: Array, layers: Array) -> None:
    """Make paint in the eyes of uint8 RGB `picture` no more vivid or light than a real iris.

    `eye` and `iris` are chances, float (H, W), and `layers` are the editor's.
    """
    erased, painted = (layers[..., x.start] > 0 for x in (inputs.MASK, inputs.PAINTED))
    if not (dabs := painted & (eye > 0.5)).any():
        return
    near = cv2.dilate(dabs.view(np.uint8), np.ones((15, 15), np.uint8))
    spot = (near > 0) & erased & (eye > 0.02)
    pixels, eye, iris = picture[spot].astype(np.float32), eye[spot, None], iris[spot, None]
    spread = np.ptp(pixels, axis=1, keepdims=True)
    kept = 1 / np.hypot(1, spread / MOST_VIVID)
    sure = iris[:, 0] > 0.5
    if (both := sure & dabs[spot]).any():  # The refiner makes a colour stronger than it was given.
        asked = np.ptp(layers[spot][both, inputs.COLOR], axis=1).mean()
        kept *= np.clip(asked / (spread[both].mean() + 1), 0.6, 1) ** iris
    pixels += (1 - kept) * np.minimum(8 * eye, 1) * (0.8 * pixels.mean(1, keepdims=True) - pixels)
    if sure.any():
        skin = float(np.median(picture[::3, ::3].max(2)))
        glow = np.quantile(pixels[sure].max(1), 0.8) / (LIGHTEST * skin + 1)
        pixels /= max(1, glow) ** np.minimum(4 * iris, 1)
    picture[spot] = pixels + 0.5
