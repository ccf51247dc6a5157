"""A highlight for each new iris. The networks cannot tell where the light is, and leave it out.

A highlight is float32 RGBA, `SIDE` pixels square, laid over the square around an iris.
"""

from collections.abc import Callable

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing.irises import Iris
from facewright.editing.twins import Seeing
from facewright.face import Face, align
from facewright.face.boxes import around, corner, is_empty
from facewright.face.contours import iris_radius

SIDE = 25
FAINTEST = 20  # Levels above the iris's own. Anything fainter is no highlight,
CLEAR = 90  # and a new iris with one this bright needs no other.
# The highlight of a lamp a little above the camera, in radii from the iris's middle.
PLACE, SPREAD = (-0.22, -0.24), 0.17

_STEPS = np.linspace(-1, 1, SIDE, dtype=np.float32)
_DISTANCE = np.hypot(_STEPS, _STEPS[:, None])


def shown_highlight(see: Seeing, face: Face | None, hole: Array) -> Array | None:
    """That of an iris outside the bool `hole`, if one shows. It is transparent if it has none."""
    if face is None:
        return None
    irises = face.contours["left_iris"], face.contours["right_iris"]
    across = irises[1][0] - irises[0][0]
    for points in irises:
        radius = iris_radius(points)
        box = around(points[:1], 1.5 * radius, hole.shape)
        if not is_empty(box) and not hole[box].any():
            axis = across * radius / (np.linalg.norm(across) + 1e-6)
            return _lifted(see(box), align.similarity(points[0] - corner(box), axis, SIDE))
    return None


def add_highlights(
    picture: Array, irises: list[Iris], chance: Array, shown: Callable[[], Array | None]
) -> None:
    """Light each of the `irises` in uint8 RGB `picture` that is dull, in place.

    `chance` is float (H, W), of an erased iris. Each takes the `shown` highlight, or else the
    other's, or else a small round one.
    """
    views = [align.similarity(iris.middle, np.array([iris.radius, 0]), SIDE) for iris in irises]
    own = [_lifted(picture, view, CLEAR) for view in views]
    dull = [view for view, found in zip(views, own, strict=True) if not found[..., 3].any()]
    if not dull:
        return
    if (highlight := shown()) is None:
        highlight = next((found for found in own if found[..., 3].any()), _round(picture))
    for view in dull:
        seen = cv2.warpAffine(
            highlight, view[:2], chance.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )
        share = seen[..., 3] * np.minimum(2 * chance, 1)
        spot = share > 0.01
        lighter = np.maximum(seen[spot, :3] - picture[spot], 0)
        picture[spot] = picture[spot] + share[spot, None] * lighter + 0.5


def _lifted(picture: Array, view: Array, faintest: float = FAINTEST) -> Array:
    """The highlight in the iris that `view` shows. What reaches its rim is white or lid."""
    iris = align.warp(picture, view, (SIDE, SIDE)).astype(np.float32)
    grey = iris.min(2)  # A highlight is light in every colour, unlike a blue or amber iris.
    excess = grey - np.median(grey[_DISTANCE < 0.7])
    peaks = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((9, 9), np.uint8))
    excess = np.minimum(excess, peaks)
    peak = float(excess[_DISTANCE < 0.7].max())
    spots = np.asarray(cv2.connectedComponents((excess > peak / 2).view(np.uint8))[1])
    inside = ~np.isin(spots, [0, *np.unique(spots[_DISTANCE > 0.95])]) & (peak > faintest)
    inside = cv2.dilate(inside.view(np.uint8), np.ones((3, 3), np.uint8))
    return np.dstack([iris, inside * np.clip(2 * excess / max(peak, 1) - 0.3, 0, 1)])


def _round(picture: Array) -> Array:
    """Lighter than anything near the eyes, but not white in a dim photo."""
    light = min(255, 80 + 0.8 * float(np.quantile(picture[::3, ::3].max(2), 0.95)))
    distance = np.hypot(_STEPS - PLACE[0], _STEPS[:, None] - PLACE[1]) / SPREAD
    highlight = np.full((SIDE, SIDE, 4), light, np.float32)
    highlight[..., 3] = 0.9 * np.exp(-(distance**3))
    return highlight
