"""Training colours: parts dyed in hues that people rarely have, and one flat colour per part."""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.face.contours import Region, iris_discs
from facewright.training.editor.masks import scribble
from facewright.training.editor.parts import (
    BROWS,
    EYES,
    IRISES,
    LIPS,
    MOUTH,
    PART_COUNT,
    PUPIL,
    grow,
    smooth_noise,
)

# For each part: the chance that it is dyed, and how soft the dye's edge is, in pixels.
DYES: dict[int, tuple[float, float]] = {
    Region.HAIR: (0.45, 2.5),
    LIPS: (0.5, 1.2),
    IRISES: (0.6, 0.8),
    BROWS: (0.08, 2.0),
    Region.SKIN: (0.03, 2.0),
    Region.CLOTHES: (0.2, 1.5),
}
RARELY_PAINTED: dict[int, float] = {
    EYES: 0.1,
    MOUTH: 0.2,
    BROWS: 0.35,
    Region.SKIN: 0.5,
    Region.BACKGROUND: 0.4,
}


def median_color(photo: Array, where: Array) -> Array:
    """The median of each channel over the pixels of a bool mask, from a few hundred of them."""
    found = np.flatnonzero(where)
    return np.median(photo.reshape(-1, 3)[found[:: len(found) // 400 + 1]], axis=0)


def dye(photo: Array, weight: Array, rng: Generator, lipstick: bool = False) -> Array:
    """Give the pixels under `weight` (float32, 0..1) a random colour and keep their shading."""
    if not (core := weight > 0.5).any():
        return photo
    value = rng.uniform(0.02, 0.2) if rng.random() < 0.15 else rng.uniform(0.3, 1)
    hue = rng.normal(0.02, 0.06) % 1 if rng.random() < 0.35 else rng.random()
    target = np.array(colorsys.hsv_to_rgb(hue, rng.uniform(0.1, 1) ** 0.5, value))
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    levels, middle = np.arange(256)[:, None], np.median(grey[core])
    shade = np.minimum((levels + 12) / (middle + 12), 1.6)
    if lipstick:  # Its creases are deeper, and the lighter skin at its rim must not glow.
        shade = np.minimum(shade**1.5, 1.06)
    shine = np.clip((levels - 1.5 * middle - 20) / 160, 0, 1)
    ramp = np.clip(target * shade, 0, 1)
    ramp = np.rint(255 * (ramp + (1 - ramp) * shine)).astype(np.uint8)
    dyed = cv2.LUT(cv2.merge([grey] * 3), ramp[None])
    if lipstick:
        dyed = _glossed(dyed, grey, core, rng)
    return cv2.blendLinear(dyed, photo, weight, 1 - weight)


def _glossed(dyed: Array, grey: Array, lips: Array, rng: Generator) -> Array:
    """Give `dyed` lips a white sheen where the real ones, in `grey`, catch the light."""
    grey = cv2.GaussianBlur(grey, (0, 0), 0.7)
    peaks = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((13, 17), np.uint8))
    inside = cv2.blur(grow(lips, -4).astype(np.float32), (5, 5))
    sheen = np.tanh(np.maximum(peaks - np.float32(3), 0) / rng.uniform(20, 45)) * 0.65 * inside
    light = np.full_like(dyed, min(255, 1.15 * np.quantile(grey[::4, ::4], 0.9)))
    return cv2.blendLinear(cv2.max(light, dyed), dyed, sheen, 1 - sheen)


def dye_and_paint(
    photo: Array, parts: Array, points: Array, mask: Array, rng: Generator, dyeing: float = 1
) -> tuple[Array, Array]:
    """Return the photo to learn and the RGBA brush layer that asks for it."""
    color = np.zeros((*mask.shape, 4), np.uint8)
    for part in np.flatnonzero(np.bincount(parts[mask], minlength=PART_COUNT) > 20).tolist():
        whole = parts == part
        area = whole & mask
        chance, softness = DYES.get(part, (0, 0))
        dyed = rng.random() < chance * dyeing
        if not dyed and rng.random() > RARELY_PAINTED.get(part, 0.7):
            continue
        brushed = _brush(area, part, rng)
        if dyed:
            # Dye stays under the mask, so the brush must win over what shows around it.
            reach = area
            if part == Region.SKIN or (part == Region.HAIR and _streaked(area, whole, rng)):
                reach = area & grow(brushed, int(rng.integers(3, 9)))
            if part == IRISES:
                rim, pupil = (
                    iris_discs(points, area.shape, share) for share in (0.9, PUPIL + 0.04)
                )
                reach = area & rim & ~pupil
            weight = cv2.GaussianBlur(reach.astype(np.float32), (0, 0), softness)
            photo = dye(photo, np.clip(weight * 1.3 - 0.1, 0, 1) * mask, rng, part == LIPS)
            area = reach
        if part in (Region.BACKGROUND, Region.CLOTHES) or (not dyed and rng.random() < 0.3):
            count, strokes = cv2.connectedComponents(brushed.view(np.uint8))
            dabs = [(strokes == number,) * 2 for number in range(1, min(count, 7))]
        else:
            dabs = [(brushed, area)]
        for dab, source in dabs:
            if source.any():
                color[dab] = (*median_color(photo, source), 255)
    return photo, color


def _streaked(masked: Array, hair: Array, rng: Generator) -> bool:
    """Whether only the strokes are dyed. With nearly all the hair masked, they ask for it all."""
    return bool(masked.sum() < 0.7 * hair.sum()) and rng.random() < 0.25


def picked_colors(photo: Array, mask: Array, rng: Generator) -> Array:
    """An RGBA layer of strokes in the colours beneath them, as an eyedropper would give."""
    strokes = np.zeros(mask.shape, np.uint8)
    found = np.flatnonzero(mask)
    extent = np.sqrt(len(found))
    for start in rng.choice(found, rng.integers(2, 5 + int(extent / 6))):
        scribble(strokes, np.array(divmod(start, mask.shape[1])[::-1]), 30, rng.uniform(3, 14), rng)
    small = cv2.medianBlur(cv2.pyrDown(photo), 5)
    smooth = cv2.resize(small if rng.random() < 0.5 else cv2.medianBlur(small, 5), mask.shape[::-1])
    return np.dstack([smooth, strokes * mask * np.uint8(255)])


def part_colors(photo: Array, parts: Array, mask: Array, rng: Generator) -> Array:
    """An RGBA layer in the paper's colour domain: each part's median, in blots or all over."""
    color = np.zeros((*mask.shape, 4), np.uint8)
    blots = mask & (
        smooth_noise(rng, mask.shape, int(rng.choice([12, 24, 48]))) > rng.normal(0, 0.8)
    )
    seen = mask if rng.random() < 0.5 else np.ones_like(mask)
    for part in np.flatnonzero(np.bincount(parts[blots])):
        whole = parts == part
        color[blots & whole] = (*median_color(photo, whole & seen), 255)
    return color


def _brush(area: Array, part: int, rng: Generator) -> Array:
    """Where the brush goes: over all of `area`, slightly in or out of it, or a few strokes."""
    if rng.random() < (0.75 if part == IRISES else 0.25):
        filled = grow(area, int(rng.integers(-3, 4)))
        return filled if filled.any() else area
    found = np.flatnonzero(area)
    extent = np.sqrt(len(found))
    canvas = np.zeros(area.shape, np.uint8)
    width = rng.uniform(2.5, 6 + extent / 10)
    for start in rng.choice(found, rng.integers(1, 4 + int(extent / 20))):
        scribble(canvas, np.array(divmod(start, area.shape[1])[::-1]), extent * 0.7, width, rng)
    return canvas.view(bool) & grow(area, int(rng.integers(-2, 2)))
