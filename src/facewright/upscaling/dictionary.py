"""Enhancing faces from the shipped exemplars: a dictionary of patch pairs for each component."""

from typing import NamedTuple

import numpy as np

from facewright.arrays import Array
from facewright.face.boxes import Box, around, corner
from facewright.upscaling import structure
from facewright.upscaling.components import OVAL, component_of
from facewright.upscaling.generation import FACTOR

STRONGEST = 2.5  # In levels: the most that a patch gains, as a root mean square.
WIDEST = 256  # In the input's pixels. The exemplars come from smaller faces, and fit no larger one.
STEP = 7  # Between patches.
CHUNK = 512  # So many patches and their exemplars stay in the processor's cache.
SHORTLIST = 7  # The best by correlation, which is one matrix product, are ranked by eq. 1.


class Structure(NamedTuple):
    """For the box of a picture that holds its faces: its brightness, and what that lacks."""

    box: Box
    deep: Array
    lacking: Array


def enhance(
    picture: Array, guide: Array, dictionary: Array, amount: float, origin: tuple[int, int] = (0, 0)
) -> None:
    """Add `amount` times the dictionary's detail to the faces of uint8 RGB `picture`, in place."""
    if amount and (found := extract(picture, guide, dictionary, origin)):
        detail = structure.transfer(found.deep, np.float32(amount) * found.lacking)
        structure.brighten(picture[found.box], detail)


def extract(
    picture: Array, guide: Array, dictionary: Array, origin: tuple[int, int] = (0, 0)
) -> Structure | None:
    """The second stage, or None if `guide`, the first stage's, shows no face.

    A tile's `origin` puts its patches where its neighbours' are.
    """
    corners = structure.lattice(picture.shape, STEP, (-origin[0], -origin[1]))
    x, y = ((corners + structure.PATCH // 2) // FACTOR).T
    inside = guide[y, x, OVAL] > 0
    if not inside.any():
        return None
    corners, places = corners[inside], guide[y[inside], x[inside]]
    box = around(corners, structure.PATCH + 2 * structure.RADIUS, picture.shape)
    deep, corners = structure.brightness(picture[box]), corners - corner(box)
    patches, components = structure.cut(deep, corners), component_of(places)
    for index, entries in enumerate(dictionary):
        own = np.flatnonzero(components == index)
        for start in range(0, len(own), CHUNK):
            some = own[start : start + CHUNK]
            patches[some] = _lacking(patches[some], entries)
    patches *= places[:, OVAL, None] * np.float32(1 / 255)
    return Structure(box, deep, structure.overlaid(patches, corners, deep.shape))


def _lacking(patches: Array, entries: Array) -> Array:
    deep, sharp = np.ascontiguousarray(entries.transpose(1, 0, 2))
    likeness = patches @ (deep / (np.linalg.norm(deep, axis=1, keepdims=True) + 1e-6)).T
    rows, listed = np.arange(len(patches)), np.empty((len(patches), SHORTLIST), np.intp)
    for rank in range(SHORTLIST):  # For so few, this is several times faster than a partition.
        listed[:, rank] = best = likeness.argmax(1)
        likeness[rows, best] = -np.inf
    chosen = listed[rows[:, None], structure.nearest(patches, deep[listed])]
    lacking = structure.regress(patches, deep[chosen], (sharp - deep)[chosen])
    # A stranger's detail passes for skin when faint. At an eye's contrast it would be speckles.
    strength = np.einsum("ni,ni->n", lacking, lacking)[:, None] / lacking.shape[1]
    return lacking / np.sqrt(1 + strength / STRONGEST**2)
