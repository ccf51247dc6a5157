"""Strands for repainted hair. The network draws its shape, colour and locks, but no single hairs.

The strands are seeded noise, stretched along the sketch's lines, those locks and real hair nearby.
"""

from functools import cache

import cv2
import numpy as np

from facewright.arrays import Array

DIRECTIONS = 16
TILE = 256
# The strands' spread in brightness is a share of the hair's own, held within these levels.
STRENGTH = 0.075
DARKEST, LIGHTEST = 40, 150


def add_strands(
    picture: Array, hair: Array, hole: Array, sketch: Array, rng: np.random.Generator
) -> Array:
    """Texture uint8 RGB `picture` inside `hole`, by the chance of `hair` (H/4, W/4).

    `hole` and `sketch` are uint8 (H, W), 0 or 255.
    """
    small = hair.shape[::-1]
    erased = cv2.resize(hole, small, interpolation=cv2.INTER_AREA)
    amount = np.clip(2 * hair - 0.7, 0, 1) * (erased > 0)
    x, y, width, height = (4 * side for side in cv2.boundingRect((amount > 0).view(np.uint8)))
    if not width:
        return picture
    box, cells = (
        np.s_[y : y + height, x : x + width],
        np.s_[y // 4 : (y + height) // 4, x // 4 : (x + width) // 4],
    )
    cos, sin = (cv2.resize(part[cells], (width, height)) for part in _flow(picture, hair, sketch))
    noise = _noise(cv2.phase(cos, sin), *rng.integers(TILE, size=2).tolist())
    strength = _strength(picture, hair, erased)
    gain = cv2.copyTo(noise * cv2.resize(strength * amount[cells], (width, height)), hole[box])
    result = picture.copy()
    change = cv2.multiply(_levels(picture[box]), cv2.merge([gain] * 3))
    result[box] = cv2.add(picture[box], change, dtype=cv2.CV_8U)
    return result


def _levels(pixels: Array) -> Array:
    return cv2.LUT(pixels, np.minimum(np.arange(256, dtype=np.float32) + DARKEST, LIGHTEST))


def _strength(picture: Array, hair: Array, erased: Array) -> float:
    """No more than the real hair beside the hole has, so that a soft photo gets soft strands."""
    hole = (erased > 0).view(np.uint8)
    beside = cv2.dilate(hole, np.ones((9, 9), np.uint8)) > cv2.dilate(
        hole, np.ones((3, 3), np.uint8)
    )
    rows, columns = np.nonzero(beside & (hair > 0.7))
    if len(rows) < 30:
        return STRENGTH
    cells = picture[..., 1].reshape(len(hair), 4, -1, 4)[rows, :, columns].reshape(-1, 16)
    return min(STRENGTH, 1.3 * float(np.median(cells.std(1) / _levels(cells).mean(1))))


def _flow(picture: Array, hair: Array, sketch: Array) -> tuple[Array, Array]:
    """At the size of `hair`: cosine and sine of twice the angle across the strands, unscaled."""

    def tensor(grey: Array) -> Array:
        dx, dy = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
        both = cv2.merge([dx * dx - dy * dy, 2 * dx * dy])
        return cv2.resize(both, hair.shape[::-1], interpolation=cv2.INTER_AREA)

    seen = tensor(cv2.pyrDown(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))) * hair[..., None]
    outline = tensor(cv2.blur(hair, (3, 3)))  # With nothing better, hair runs along its own edge.
    votes = tensor(cv2.pyrDown(sketch)) + seen + 30 * outline
    near = cv2.blur(cv2.blur(votes, (5, 5)), (5, 5))
    field = near + 0.1 * cv2.blur(cv2.blur(near, (21, 21)), (21, 21))
    return field[..., 0] + 1e-4, field[..., 1]


def _noise(doubled_angle: Array, x: int, y: int) -> Array:
    """Unit noise that is stretched across each pixel's angle, read from the tiles at an offset."""
    height, width = doubled_angle.shape
    place = doubled_angle * np.float32(DIRECTIONS / (2 * np.pi))
    first = place.astype(np.int32)
    share = place - first.astype(np.float32)
    rows, columns = (
        (np.arange(n, dtype=np.int32) + o) % TILE for n, o in ((height, y), (width, x))
    )
    index = first * TILE**2 + (rows[:, None] * TILE + columns)
    tiles = _tiles()
    return tiles.take(index) * np.sqrt(1 - share) + tiles[1:].take(index) * np.sqrt(share)


@cache
def _tiles() -> Array:
    """A seamless tile of streaks for each direction, and the first two again."""
    rng, steps = np.random.default_rng(0), np.fft.fftfreq(TILE).astype(np.float32)
    u, v = np.abs(steps[: TILE // 2 + 1]), steps[:, None]
    tiles = []
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        across, along = u * np.cos(angle) + v * np.sin(angle), v * np.cos(angle) - u * np.sin(angle)
        # Single hairs over broader locks, both some tens of pixels long.
        widths = np.abs(across) / (across**2 + 0.05**2) ** 0.8 * np.exp(-((across / 0.33) ** 2))
        spectrum = np.fft.rfft2(rng.standard_normal((TILE, TILE), np.float32))
        tile = np.fft.irfft2(spectrum * widths * np.exp(-((along / 0.017) ** 2)))
        tiles.append(tile / tile.std())
    return np.array([*tiles, *tiles[:2]], np.float32)
