"""Giving a repainted iris or brow the colour of the other one, which its window may not show."""

from collections.abc import Callable

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Face
from facewright.face.boxes import Box, around, corner
from facewright.face.contours import FEATURES, feature_mask, outline

TWINS = ("irises", "brows")  # The refiner finds these, in this order.
FEWEST = 16  # Pixels. Fewer say little about a colour.

Seeing = Callable[[Box], Array]  # Gives a box of the photo as the networks see it.


def shown_pixels(see: Seeing, face: Face, hole: Array, part: str) -> tuple[Array, float]:
    """RGB (N, 3) of one of `FEATURES` outside the bool `hole`, and their share of it."""
    box = around(np.vstack([outline(face.points, x) for x in FEATURES[part]]), 1, hole.shape)
    if hole[box].all():
        return np.empty((0, 3)), 0
    both = feature_mask(face.points - corner(box), hole[box].shape, part)
    pixels = see(box)[both & ~hole[box]]
    return pixels, len(pixels) / max(1, int(np.count_nonzero(both)))


def shown_colors(see: Seeing, face: Face | None, hole: Array) -> dict[str, Array]:
    """For each of `TWINS` that the bool `hole` covers in part, the median RGB of the rest."""
    found = {part: shown_pixels(see, face, hole, part) for part in TWINS} if face else {}
    return {
        part: np.median(pixels, axis=0)
        for part, (pixels, share) in found.items()
        if len(pixels) >= FEWEST and 0.25 <= share < 1
    }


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
