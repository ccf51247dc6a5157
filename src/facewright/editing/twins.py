"""Giving a repainted iris or brow the colour of the other one, which its window may not show."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Face, Photo
from facewright.face.boxes import around, corner
from facewright.face.contours import CONTOURS, feature_mask

# The refiner finds these, in this order. Each lies within a pair of contours.
TWINS = {"irises": ("left_eye", "right_eye"), "brows": ("left_brow", "right_brow")}
FEWEST = 16  # Pixels. Fewer say little about a colour.


def shown_colors(photo: Photo, face: Face, hole: Array) -> dict[str, Array]:
    """For each of `TWINS` that the bool `hole` covers in part, the median RGB of the rest."""
    colors = {}
    for part, names in TWINS.items():
        box = around(np.vstack([face.points[CONTOURS[name]] for name in names]), 1, hole.shape)
        if hole[box].any():
            both = feature_mask(face.points - corner(box), hole[box].shape, part)
            shown = both & ~hole[box]
            if np.count_nonzero(shown) >= max(FEWEST, 0.25 * np.count_nonzero(both)):
                colors[part] = np.median(photo.visible(box)[shown], axis=0)
    return colors


def match(
    picture: Array, chance: Array, erased: Array, painted: Array, shown: Array | None
) -> None:
    """Shift each new twin in uint8 RGB `picture` to the `shown` colour, or else to their mean.

    `chance` is float (H, W), of the part. One that was `painted`, or not all `erased`, is left.
    """
    count, found = cv2.connectedComponents((chance > 0.1).view(np.uint8))
    new = []
    for spot in (found == number for number in range(1, count)):
        core = spot & (chance > 0.5)
        if (
            np.count_nonzero(core) >= FEWEST
            and erased[core].mean() > 0.7
            and not painted[core].any()
        ):
            new.append((spot & erased, np.median(picture[core], axis=0)))
    for spot, own in new:
        wanted = np.mean([color for _, color in new], axis=0) if shown is None else shown
        pixels = picture[spot]
        # The other may be in brighter light. As light as what is around it, this one would glow.
        lightest = max(own.mean(), 0.8 * np.quantile(pixels.mean(1), 0.85))
        wanted = wanted * min(1, (lightest + 1) / (wanted.mean() + 1))
        # A pupil stays black and a highlight white.
        tones = (0, own.mean() + 1, own.mean() + 40, own.mean() + 130)
        share = np.interp(pixels.mean(1), tones, (0, 1, 1, 0))
        share *= np.clip(2 * chance[spot] - 0.2, 0, 1)
        picture[spot] = np.clip(pixels + share[:, None] * (wanted - own) + 0.5, 0, 255)
