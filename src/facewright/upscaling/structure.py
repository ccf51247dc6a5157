"""LCGE's second and third stages: regress on the nearest patches, then transfer their detail.

Pictures are float32 (H, W) brightness in 0..255. Patches are rows of 81 values. An exemplar is a
pair: a patch as the first stage draws it ("deep") and the same patch of the sharp photo.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facewright.arrays import Array
from facewright.face.guided import guided_filter

PATCH = 9
NEIGHBOURS = 5  # The paper's K,
CORRELATION = 0.2  # alpha
RIDGE = PATCH * PATCH  # and lambda, which suits values in 0..255.
RADIUS, EPSILON = 4, 1e-2 * 255**2  # Of the guided filter; the radius is one pixel of the input.

_TENT = np.minimum(np.arange(PATCH), np.arange(PATCH)[::-1]) + np.float32(1)
_WINDOW = np.outer(_TENT, _TENT).astype(np.float32).ravel()


def brightness(rgb: Array) -> Array:
    """Of uint8 RGB (H, W, 3)."""
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)


def brighten(rgb: Array, change: Array) -> None:
    """Add float32 or int8 `change` (H, W) to uint8 `rgb`, in place. No hue changes."""
    rgb[...] = cv2.add(rgb, cv2.merge([change] * 3), dtype=cv2.CV_8U)


def cut(picture: Array, corners: Array) -> Array:
    """The patches with top left `corners` (..., 2), as x and y, each less its mean."""
    windows = sliding_window_view(picture, (PATCH, PATCH))[corners[..., 1], corners[..., 0]]
    patches = windows.reshape(*corners.shape[:-1], PATCH * PATCH)
    return patches - patches @ np.full((PATCH * PATCH, 1), 1 / PATCH**2, np.float32)


def lattice(shape: tuple[int, ...], step: int, start: tuple[int, int] = (0, 0)) -> Array:
    """Corners (N, 2) of the patches that fit in a picture, every `step` pixels from `start`."""
    x, y = (
        np.arange(a % step, n - PATCH + 1, step) for a, n in zip(start, shape[1::-1], strict=True)
    )
    return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


def distances(patches: Array, candidates: Array) -> Array:
    """Eq. 1, from each of `patches` (N, 81) to its `candidates` (N, M, 81). Both have mean 0."""
    lengths = np.einsum("nmi,nmi->nm", candidates, candidates)
    lengths *= np.einsum("ni,ni->n", patches, patches)[:, None]
    correlation = (candidates @ patches[..., None])[..., 0] / np.sqrt(lengths + 1e-6)
    gaps = candidates - patches[:, None]
    difference = np.einsum("nmi->nm", np.abs(gaps, out=gaps)) / (255 * patches.shape[1])
    return CORRELATION * (1 - correlation) + (1 - CORRELATION) * difference


def nearest(patches: Array, candidates: Array) -> Array:
    """Indices (N, K) of the closest `candidates` to each patch, closest first."""
    return np.argsort(distances(patches, candidates), axis=1)[:, :NEIGHBOURS]


def regress(patches: Array, deep: Array, missing: Array) -> Array:
    """What each patch lacks (N, 81), from its nearest exemplars (N, K, 81).

    Ridge weights rebuild the patch from their `deep` halves (eqs. 2, 3). Eq. 4 then mixes the sharp
    halves; here it mixes what is `missing`, sharp less deep, so what no exemplar explains is kept.
    """
    moments = np.einsum("nki,nli->nkl", deep, deep) + RIDGE * np.eye(
        deep.shape[1], dtype=np.float32
    )
    weights = np.linalg.solve(moments, deep @ patches[..., None])
    return (weights.transpose(0, 2, 1) @ missing)[:, 0]


def overlaid(patches: Array, corners: Array, shape: tuple[int, ...]) -> Array:
    """A picture of `patches`, averaged where they overlap, middles counting most. 0 elsewhere."""
    inside = (np.arange(PATCH)[:, None] * shape[1] + np.arange(PATCH)).ravel()
    places = ((corners[:, 1] * shape[1] + corners[:, 0])[:, None] + inside).ravel()
    total, weight = np.zeros((2, shape[0] * shape[1]), np.float32)
    np.add.at(total, places, (patches * _WINDOW).ravel())
    np.add.at(weight, places, np.tile(_WINDOW, len(corners)))
    return (total / np.maximum(weight, 1)).reshape(shape[:2])


def transfer(deep: Array, lacking: Array, radius: int = RADIUS) -> Array:
    """The detail that the structure `deep + lacking` adds to `deep`.

    With S the structure, the paper's output is GF(deep, S) + S - GF(S, S). The guided filter is
    linear in what it filters, so one pass gives the same.
    """
    return lacking - guided_filter(lacking, deep + lacking, radius, EPSILON)
