"""Finishing eyes, brows, nose and mouth, which the editor places well but draws soft."""

from collections.abc import Callable

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.editing import inputs, irises, twins
from facewright.editing.highlights import add_highlights
from facewright.face import align
from facewright.face.boxes import bounds, overlap, scaled

# In the face frame, as x, y, half-width and half-height. They take in the brows and the nose.
ZONES = {"eyes": (256, 227, 124, 50), "mouth": (256, 352, 82, 82)}
CORE = 0.7  # A hole that only grazes a zone, as one over hair does, stays outside this much of it.
CONTEXT = 3  # Cells of the grid that are seen around the hole.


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
            _finish_eyes(picture[box], chances, seen, shown(), highlight)
    return glossy


def _finish_eyes(
    picture: Array,
    chances: list[Array],
    layers: Array,
    shown: dict[str, Array],
    highlight: Callable[[], Array | None],
) -> None:
    """What the refiner leaves undone. `chances` are its `parts`, at the size of `picture`."""
    erased, painted = (layers[..., x.start] > 0 for x in (inputs.MASK, inputs.PAINTED))
    eye, iris = chances[:2]
    new = irises.new_irises(iris, erased)
    for one in new:
        irises.shade(picture, one, iris, erased)
    for part, chance in zip(twins.TWINS, chances[1:], strict=True):
        twins.match(picture, chance, erased, painted, shown.get(part))
    irises.mute_paint(picture, eye, iris, layers)
    add_highlights(picture, new, iris * erased, highlight)
