"""Changing the colour under a mask while its own texture and shading stay. No network runs here."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import ImageColor

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Photo
from facewright.face.boxes import Patch, bounds
from facewright.photo import Source, layers, profiles
from facewright.photo.picture import greyed

Color = str | tuple[int, int, int]

DARKEST, LIGHTEST = 7.0, 94.0  # The lightness (L*) of a target is kept in here, so texture shows.
MATTE_PIXELS = 150_000  # The edge of a larger part is worked out on a reduced copy.


def recolor(photo: Source, mask: Source, color: Color) -> Photo:
    """Give the pixels under `mask` the median colour `color`: "#b5482a", a CSS name or (r, g, b).

    The change fades out inside the mask's edge, and pixels outside it come back unchanged.
    """
    target = parse_color(color)
    photo = Photo.open(photo)
    return dye(photo, layers.read_mask(mask, photo.size), target).on(photo)


def recolor_part(photo: Photo, face: int, part: str, color: Color) -> Photo:
    """`recolor` for a named part of the face with this number."""
    mask = photo.face(face).mask(part)
    if not mask.any():
        raise FacewrightError(f"found no {part} on face {face}")
    return recolor(photo, mask, color)


def dye(photo: Photo, where: Array, target: tuple[int, int, int]) -> Patch:
    """What `recolor` changes, for a bool mask that is not empty and an sRGB colour."""
    goal = profiles.from_srgb(np.array([[target]], np.uint8), photo.metadata.icc_profile)[0]
    box = bounds(where, margin=8 + int(0.1 * np.sqrt(np.count_nonzero(where))))
    pixels, inside = photo.visible(box), where[box].view(np.uint8)
    step = int(np.ceil(np.sqrt(np.count_nonzero(inside) / MATTE_PIXELS)))
    size = (-(-inside.shape[1] // step), -(-inside.shape[0] // step))
    small, core = (cv2.resize(x, size) for x in (pixels, inside * np.uint8(255)))
    share, front = _matte(small.astype(np.float32), core >= min(128, core.max()))
    share, pure, front = (
        cv2.resize(x, inside.shape[::-1]) for x in (share, share**3, cv2.convertScaleAbs(front))
    )
    own = cv2.blendLinear(pixels, front, pure, 1 - pure)
    dyed = _by_color(own, inside, lambda colors, some: _dyed(colors, some, goal))
    # That is pixels + share * (dyed - own), which has no room for a sign in eight bits.
    added, taken = (cv2.blendLinear(x, np.zeros_like(x), share, 1 - share) for x in (dyed, own))
    changed = cv2.subtract(cv2.add(pixels, added, dtype=cv2.CV_16S), taken, dtype=cv2.CV_8U)
    # Where skin shows through, the full change would overshoot both colours and glow.
    changed = cv2.min(cv2.max(changed, cv2.min(pixels, dyed)), cv2.max(pixels, dyed))
    grey = photo.colorless and len(set(target)) == 1
    if grey:
        changed = greyed(changed)
    return Patch(box, cv2.copyTo(changed, inside, photo.rgb[box].copy()), grey and photo.grey)


def parse_color(color: Color) -> tuple[int, int, int]:
    """Red, green and blue in 0..255."""
    try:
        values = ImageColor.getrgb(color)[:3] if isinstance(color, str) else color
        red, green, blue = bytes(list(values))
    except (ValueError, TypeError) as error:
        raise FacewrightError(
            f"{color!r} is not a colour; write it like '#b5482a', 'navy' or (181, 72, 42)"
        ) from error
    return red, green, blue


def _matte(pixels: Array, inside: Array) -> tuple[Array, Array]:
    """How much of each pixel is the part (0..1), and the part's own colour nearby.

    Near the edge a pixel mixes the part with what lies behind it, as wisps of hair do. Its share
    is its place on the line between the nearby colours deep inside and outside the mask.
    """
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3)
    depth = np.minimum(depth, max(inside.shape))
    band = max(1.0, min(0.045 * np.sqrt(np.count_nonzero(inside)), 0.5 * float(depth.max())))
    front = _nearby_mean(pixels, depth >= min(band, float(depth.max())), 2 * band)
    behind = _nearby_mean(pixels, ~inside, band / 2)
    apart = front - behind
    contrast = np.einsum("ijk,ijk->ij", apart, apart)
    mixed = np.clip(1.2 * np.einsum("ijk,ijk->ij", pixels - behind, apart) / (contrast + 1), 0, 1)
    trust = contrast / (contrast + 60**2)
    ramp = np.clip(depth / band, 0, 1)
    edge = trust * mixed * np.minimum(1, 0.15 + 3.5 * ramp) + (1 - trust) * np.clip(
        depth / (1.4 * band), 0, 1
    )
    share = edge + (1 - edge) * np.clip(depth / band - 0.7, 0, 1)
    return share.astype(np.float32), front


def _nearby_mean(pixels: Array, where: Array, radius: float) -> Array:
    """Each pixel's mean of those nearby in `where`, or of all in `where` if none is near."""
    weight, size = where.astype(np.float32)[..., None], (2 * int(radius) + 1,) * 2
    total, count = (cv2.blur(cv2.blur(x, size), size) for x in (pixels * weight, weight))
    overall = np.array(cv2.mean(pixels, where.view(np.uint8))[:3], np.float32)
    return (total + 1e-3 * overall) / (count[..., None] + 1e-3)


def _by_color(rgb: Array, inside: Array, convert: Callable[[Array, Array], Array]) -> Array:
    """Convert the pixels `inside` once for each colour. `convert` also gets a sample of them."""
    packed = cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA).view("<u4")[..., 0] & 0xFFFFFF
    used, table = np.zeros(2**24, bool), np.zeros((2**24, 4), np.uint8)
    used[found := packed[inside.view(bool)]] = True
    colors = np.flatnonzero(used).astype("<u4")
    lists = (colors, found[:: len(found) // 20_000 + 1].copy())
    table[colors, :3] = convert(*(x.view(np.uint8).reshape(-1, 4)[:, :3] for x in lists)) + 0.5
    return cv2.cvtColor(table.take(packed, axis=0), cv2.COLOR_RGBA2RGB)


def _dyed(colors: Array, sample: Array, target: Array) -> Array:
    """RGB `colors` (N, 3), moved as far as takes the median of `sample` to `target` (1, 3)."""
    lab, some = _to_lab(np.vstack([colors, sample])), slice(len(colors), None)
    goal = _to_lab(target)[0]
    aim = float(np.clip(goal[0], DARKEST, LIGHTEST))
    middle = np.median(lab[some], axis=0)
    # Dark hair holds its texture in few levels. Lightening stretches them, its shadows most.
    ratio = (aim + 4) / (middle[0] + 4)
    step = lab[:, 0] - middle[0]
    step *= np.where(step > 0, np.clip(ratio**0.45, 0.6, 2), np.clip(ratio**0.85, 0.4, 2.8))
    room = np.where(step > 0, 100 - aim, aim)
    shade = np.where(step > 0, step / (room + np.abs(step)), np.tanh(step / room))
    # Shadows and highlights hold less colour; a little of the part's own variation stays.
    vivid = np.where(step > 0, 1 - 0.55 * shade, 1 + 0.6 * shade)
    vivid /= np.median(vivid[some])
    chroma = goal[1:] * vivid[:, None] + 0.25 * (lab[:, 1:] - middle[1:])
    # Darkened yellow looks olive, where blond hair in shadow is brown.
    chroma[:, 0] -= 0.4 * np.minimum(shade, 0) * max(0, goal[2] - abs(goal[1]))
    dyed = np.column_stack([aim + room * shade, chroma]).astype(np.float32)
    return 255 * cv2.cvtColor(dyed[None], cv2.COLOR_Lab2RGB)[0, : len(colors)]


def _to_lab(pixels: Array) -> Array:
    return cv2.cvtColor((pixels[None] / 255).astype(np.float32), cv2.COLOR_RGB2Lab)[0]
