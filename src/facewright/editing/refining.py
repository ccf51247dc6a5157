"""Finishing eyes, brows, nose and mouth, which the editor places well but draws soft."""

from collections.abc import Callable

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.editing import inputs, twins
from facewright.editing.highlights import add_highlights
from facewright.face import align
from facewright.face.boxes import bounds, overlap, scaled

# In the face frame, as x, y, half-width and half-height. They take in the brows and the nose.
ZONES = {"eyes": (256, 227, 124, 50), "mouth": (256, 352, 82, 82)}
CORE = 0.7  # A hole that only grazes a zone, as one over hair does, stays outside this much of it.
CONTEXT = 3  # Cells of the grid that are seen around the hole.
MOST_VIVID = 70  # The widest gap between an iris's red, green and blue, in levels.
LIGHTEST = 0.75  # An iris's lighter parts over the skin's. Any more, and it glows.


def zone_distances(grid: Array) -> dict[str, Array]:
    """For each zone, how far each cell of `grid` is from its middle. Its rounded edge is at 1."""
    places, distances = (grid + 1) * np.float32(align.FRAME / 2), {}
    for name, zone in ZONES.items():
        middle, radii = np.array(zone, np.float32).reshape(2, 2)
        squares = np.square((places - middle) / radii)
        distances[name] = np.sqrt(np.hypot(squares[..., 0], squares[..., 1]))
    return distances


def refine(
    picture: Array,
    layers: Array,
    grid: Array,
    shown: Callable[[], dict[str, Array]],
    highlight: Callable[[], Array | None],
) -> Array:
    """Redraw the features in the hole of uint8 RGB `picture`, in place.

    `layers` and `grid` are the inputs from which the editor made it. `shown` gives
    `twins.shown_colors`, and `highlight` gives `highlights.shown_highlight`. Returns where it drew
    eyes, lips or teeth: bool (H/4, W/4).
    """
    step = inputs.GRID_STEP
    erased = layers[step // 2 :: step, step // 2 :: step, inputs.MASK.start] > 0
    glossy = np.zeros((len(picture) // 4, picture.shape[1] // 4), bool)
    for zone, distance in zone_distances(grid).items():
        if not (erased & (distance < CORE)).any():
            continue
        cells = overlap(bounds(erased & (distance < 1), CONTEXT), bounds(distance < 1))
        box = scaled(cells, step)
        seen = layers[box].copy()
        cv2.mixChannels([picture[box]], [seen], [0, 0, 1, 1, 2, 2])
        change, parts = models.run("refiner", layers=seen[None], grid=grid[cells][None])
        size = seen.shape[1::-1]
        share = cv2.resize(np.clip(5.5 - 6 * distance[cells], 0, 1), size)
        change = cv2.merge([plane * (127.5 * share) for plane in change[0]])
        picture[box] = cv2.add(picture[box], change, dtype=cv2.CV_8U)
        glossy[scaled(cells, step // 4)] |= parts[0, 0, ::2, ::2] > 0.5
        if zone == "eyes":
            chances = [cv2.resize(part, size) for part in parts[0]]
            _color_eyes(picture[box], chances, seen, shown())
            add_highlights(picture[box], chances[1], seen[..., inputs.MASK.start] > 0, highlight)
    return glossy


def _color_eyes(
    picture: Array, chances: list[Array], layers: Array, shown: dict[str, Array]
) -> None:
    """Match irises and brows to their twins, and mute the brush in an eye, where it looks neon."""
    erased, painted = (layers[..., x.start] > 0 for x in (inputs.MASK, inputs.PAINTED))
    for part, chance in zip(twins.TWINS, chances[1:], strict=True):
        twins.match(picture, chance, erased, painted, shown.get(part))
    near = cv2.dilate((painted & (chances[0] > 0.5)).view(np.uint8), np.ones((15, 15), np.uint8))
    if (spot := (near > 0) & erased & (chances[0] > 0.02)).any():
        light = float(np.median(picture[::3, ::3].max(2)))
        picture[spot] = _muted(picture[spot], chances[0][spot, None], chances[1][spot, None], light)


def _muted(pixels: Array, eye: Array, iris: Array, light: float) -> Array:
    """Painted `pixels` (N, 3), no more vivid or light than a real iris in skin so `light`."""
    grey, spread = pixels.mean(1, keepdims=True), np.ptp(pixels, axis=1, keepdims=True)
    excess = (1 - 1 / np.hypot(1, spread / MOST_VIVID)) * np.minimum(8 * eye, 1)
    pixels = pixels + excess * (0.65 * grey - pixels)
    if (sure := iris[:, 0] > 0.5).any():
        glow = np.quantile(pixels[sure].max(1), 0.8) / (LIGHTEST * light + 1)
        pixels /= max(1, glow) ** np.minimum(4 * iris, 1)
    return pixels + 0.5
