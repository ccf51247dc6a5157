"""Giving a repainted area the grain of the photo around it, which supplies the exemplars.

Patches are matched in the editor's window, and their fine detail is taken from the photo itself,
so a face far larger than the window gets pores and noise at its own resolution.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facewright.arrays import Array
from facewright.face import align
from facewright.upscaling import structure

MOST_EXEMPLARS = 96
SHORTLIST = 6  # The closest are ranked by eq. 1, and one of the better half is taken.
LEVELS_PER_PIXEL = 0.4  # How distance in the window counts beside a difference in colour.
LOUDEST = 1.6  # Times the exemplars' median. What is stronger is an edge or a mark, not grain.
MOST_NOISE = 3.0  # In levels.


@dataclass(frozen=True)
class View:
    """A window that the editor has finished."""

    picture: Array  # Uint8 RGB.
    hole: Array  # Uint8, 255 where it was erased.
    bare: Array  # Bool, a quarter of the size: where grain is wanted,
    glossy: Array  # and where that is only the camera's noise, with no pores or stubble.
    from_photo: Array


def with_grain(
    pixels: Array, origin: Array, photo: Array, view: View, rng: np.random.Generator
) -> Array:
    """Uint8 RGB `pixels`, which will go at `origin` (x, y) of `photo`, with the grain they lack."""
    side = max(6, round(structure.PATCH / align.scale_of(view.from_photo)))
    height, width = pixels.shape[:2]
    corners = np.dstack(np.meshgrid(np.arange(0, width, side), np.arange(0, height, side)))
    middles = corners + origin + side / 2
    places = np.clip(
        align.apply(view.from_photo, middles) // 4, 0, np.array(view.bare.shape[::-1]) - 1
    ).astype(int)
    cells = places[..., 1], places[..., 0]
    wanted = cv2.dilate(view.bare.view(np.uint8), np.ones((3, 3), np.uint8))[cells] > 0
    sources = _exemplars(view, side, photo.shape, rng)
    if len(sources) < SHORTLIST or not wanted.any():
        return pixels
    grain = _fine(sliding_window_view(photo[..., 1], (side, side))[sources[:, 1], sources[:, 0]])
    levels = _level(grain)
    limit = LOUDEST * float(np.median(levels))
    grain = np.clip(grain, -3 * limit, 3 * limit)
    grain /= _level(grain)[:, None, None] + 0.01

    own = align.padded(pixels, side)
    chosen, typical = _match(view, middles[wanted], sources + side / 2, levels, rng)
    typical[view.glossy[cells][wanted]] = min(levels.min(), MOST_NOISE)
    has = _fine_levels(cv2.extractChannel(own, 1), side)[wanted]
    lacks = np.sqrt(np.maximum(0, np.minimum(typical, limit) ** 2 - has**2))
    # Each use of a block starts at another place in it and wraps round, so no pattern repeats.
    rolled = sliding_window_view(np.tile(grain, (1, 2, 2)), (side, side), axis=(1, 2))
    added = rolled[chosen, *rng.integers(side, size=(2, len(chosen)))]
    added *= lacks[:, None, None]
    change = np.zeros(own.shape[:2], np.int8)
    blocks = change.reshape(len(wanted), side, -1, side).swapaxes(1, 2)
    blocks[wanted] = np.rint(added, out=added).clip(-127, 127, out=added)
    structure.brighten(own, change)
    return own[:height, :width]


def _exemplars(view: View, side: int, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Top left corners (N, 2) of blocks of the photo that lie clear of the hole, and near it."""
    away = cv2.distanceTransform(255 - view.hole[::4, ::4], cv2.DIST_L2, 3)  # In cells of 4 pixels.
    nearest = max(structure.PATCH, side * align.scale_of(view.from_photo)) + 3
    spots = np.argwhere((away > nearest / 4) & (away < 12))
    spots = rng.permutation(spots)[:MOST_EXEMPLARS, ::-1] * 4
    corners = np.rint(align.apply(np.linalg.inv(view.from_photo), spots) - side / 2).astype(int)
    return corners[((corners >= 0) & (corners + side <= np.array(shape[1::-1]))).all(1)]


def _match(
    view: View, targets: Array, sources: Array, levels: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """For each of the photo's points `targets`: an exemplar, and the level of grain there.

    That is the least among similar exemplars, as any more may be an edge, a hair or stubble.
    """
    smooth = cv2.blur(view.picture, (3, 3))
    limit = np.array(smooth.shape[1::-1]) - structure.PATCH
    corners = [
        np.clip(align.apply(view.from_photo, x) - 4, 0, limit).astype(int)
        for x in (targets, sources)
    ]
    wanted, given = (
        np.hstack([smooth[c[:, 1] + 4, c[:, 0] + 4], LEVELS_PER_PIXEL * c], dtype=np.float32)
        for c in corners
    )
    listed = cv2.batchDistance(wanted, given, -1, normType=cv2.NORM_L1, K=SHORTLIST)[1].astype(
        np.intp
    )
    patches, deep = (structure.cut(structure.brightness(smooth), c) for c in corners)
    order = structure.nearest(patches, deep[listed])
    rows = np.arange(len(listed))
    chosen = listed[rows, order[rows, rng.integers(SHORTLIST // 2, size=len(rows))]]
    return chosen, levels[listed].min(1)


def _fine(blocks: Array) -> Array:
    """Blocks (N, side, side) less their shading."""
    waves, values = _shadings(blocks.shape[1]), blocks.astype(np.float32)
    return values - waves @ (waves.T @ values @ waves) @ waves.T


def _fine_levels(grey: Array, side: int) -> Array:
    """`_level` of `_fine` for every block of a picture, as its energy less that of its shading."""
    waves, rows = _shadings(side), (grey - np.float32(128)).reshape(-1, side, grey.shape[1])
    across = (waves.T @ rows).reshape(-1, side) @ waves
    shading = np.square(across).reshape(len(rows), len(waves.T), -1, len(waves.T))
    energy = np.einsum("nyx,nyx->nx", rows, rows).reshape(len(rows), -1, side).sum(2)
    return np.sqrt(np.maximum(0, energy - shading.sum((1, 3)))) / side


def _shadings(side: int) -> Array:
    """Shading is what a polynomial of low degree along each axis can draw. This is its basis."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, side), 3))[0].astype(np.float32)


def _level(grain: Array) -> Array:
    """Each block's root mean square."""
    return np.sqrt(np.einsum("nij,nij->n", grain, grain) / grain[0].size)
