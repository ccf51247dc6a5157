"""Made-up earrings and the strokes that ask for them. Real ones are few and ill labelled."""

import colorsys
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.face.contours import Region, outline
from facewright.training.editor.crops import Crop
from facewright.training.editor.parts import grow, smooth_noise

FINE = 3  # An earring is shaded at this many times the photo's size.
Rgb = tuple[int, ...]
GOLD: Rgb = (212, 168, 84)
SILVER: Rgb = (190, 190, 195)
PEARL: Rgb = (226, 218, 208)
LIGHT = np.array([-0.25, -0.5, 0.83], np.float32)  # From the upper left, near the camera.


@dataclass
class Earring:
    """Paths (N, 2), in pixels from the piercing."""

    wires: list[Array] = field(default_factory=list)  # Middle lines.
    beads: list[Array] = field(default_factory=list)  # Outlines.
    gauge: float = 2  # The wires' width.


def ear_place(points: Array, rng: Generator) -> Array:
    """A point a little below one ear. On a turned head, it is the ear that shows."""
    sides = outline(points, "oval")[[10, 26]]
    outwards = sides[:, 0] - outline(points, "nose_tip")[0, 0]
    side = np.argmax(np.abs(outwards) + rng.normal(0, 25, 2))
    return sides[side] + (10 * np.sign(outwards[side]), 25)


def with_earring(crop: Crop, rng: Generator) -> tuple[Crop, Array, Array]:
    """`crop`, which is around an ear, wearing an earring; then its sketch (bool) and brush (RGBA).

    The result's `parts` name no other earring.
    """
    shape, earring = crop.parts.shape, _design(rng)
    ear = np.argwhere(crop.parts == Region.EAR)[:, ::-1]
    near = np.divide(shape[::-1], [2, 3]) + rng.normal(0, 8, 2)
    if len(ear) > 200 and rng.random() < 0.7:
        near = ear[ear[:, 1] >= ear[:, 1].max() - 14].mean(0)
    tilt = rng.normal(0, 0.1)
    turn = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    place = np.clip(near + rng.normal(0, 3, 2), 16, np.subtract(shape[::-1], [16, 48]))
    wires, beads = ([x @ turn + place for x in some] for some in (earring.wires, earring.beads))
    metal, stone = GOLD, PEARL
    if painted := rng.random() < 0.8:
        metal = [GOLD, SILVER, _any_color(rng)][rng.integers(3)]
        stone = _any_color(rng) if rng.random() < 0.6 else [PEARL, metal][rng.integers(2)]
    photo, covered = crop.photo, np.zeros(shape, bool)
    brush = np.zeros((*shape, 4), np.uint8)
    for paths, color, width in ((wires, metal, earring.gauge), (beads, stone, 0)):
        if not paths:
            continue
        solid = _drawn(paths, shape, width, FINE)
        photo, cover = _shaded(photo, solid, color, color == metal, rng)
        covered |= cover
        if painted and (width == 0 or not beads or rng.random() < 0.5):
            dabs = _drawn([x + rng.normal(0, 0.7, 2) for x in paths], shape, width, 1) > 0
            dabs = grow(dabs, int(rng.integers(0 if width else -2, 3)))
            brush[dabs] = (*color, 255)
    parts = np.where(crop.parts == Region.EARRING, Region.EAR, crop.parts).astype(np.uint8)
    parts[covered] = Region.EARRING
    sketch = _drawn(wires + beads, shape, 1, 1) > 0
    return crop._replace(photo=photo, parts=parts, lines=crop.lines * ~covered), sketch, brush


def _design(rng: Generator) -> Earring:
    """A hoop, a stud, or a wire with beads on it."""
    earring, style = Earring(gauge=rng.uniform(2.4, 3.6)), rng.random()
    if style < 0.42:
        height = rng.uniform(8, 34)
        earring.wires.append(_loop(height, height * rng.uniform(0.35, 1), 0, rng.random() < 0.2))
        earring.gauge += height / 25
        if rng.random() < 0.2:
            earring.beads.append(_bead(rng.uniform(4, 7), 2 * height, rng))
        return earring
    top = -5.0
    if style < 0.8:
        earring.beads.append(_bead(size := rng.uniform(4, 9), top, rng))
        top += 2 * size
    for _ in range(0 if style < 0.58 else rng.integers(1, 3)):
        gap, size = rng.uniform(2, 18), rng.uniform(5, 14)
        earring.wires.append(np.array([[0, top], [0, top + gap]]))
        earring.beads.append(_bead(size, top + gap, rng))
        top += gap + 2 * size
    return earring


def _bead(radius: float, top: float, rng: Generator) -> Array:
    """A ball, a drop, or a stone with three or four corners."""
    style = rng.random()
    bead = _loop(radius, radius * (1 if style < 0.4 else rng.uniform(0.5, 0.85)), top, style > 0.7)
    return bead[:: rng.choice([6, 8])] if 0.5 < style < 0.7 else bead


def _loop(height: float, width: float, top: float, pointed: bool) -> Array:
    """An ellipse with these radii that hangs from `top`."""
    angles = np.linspace(0, 2 * np.pi, 25)
    taper = 1.3 * np.sin(angles / 2) if pointed else 1
    return np.c_[width * np.sin(angles) * taper, top + height * (1 - np.cos(angles))]


def _any_color(rng: Generator) -> Rgb:
    rgb = colorsys.hsv_to_rgb(rng.random(), rng.uniform(0, 0.9), rng.uniform(0.05, 1) ** 0.5)
    return tuple(round(255 * x) for x in rgb)


def _drawn(paths: list[Array], shape: tuple[int, ...], width: float, scale: int) -> Array:
    """Uint8 at `scale` times `shape`: lines along the paths, or with no `width`, their insides."""
    canvas = np.zeros((shape[0] * scale, shape[1] * scale), np.uint8)
    whole = [np.rint((x + 0.5) * scale - 0.5).astype(np.int32) for x in paths]
    if width:
        return cv2.polylines(canvas, whole, False, 1, max(1, round(width * scale) - 1))
    for path in whole:
        cv2.fillPoly(canvas, [path], 1)
    return canvas


def _shaded(
    photo: Array, solid: Array, color: Rgb, metal: bool, rng: Generator
) -> tuple[Array, Array]:
    """`photo` with `solid` on it as a rounded, shiny body with a shadow, and where that is."""
    depth = cv2.distanceTransform(solid, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    count, found = cv2.connectedComponents(solid)
    bodies: Array = found
    radii = np.zeros(count, np.float32)
    np.maximum.at(radii, bodies[solid > 0], depth[solid > 0])
    height = cv2.GaussianBlur(np.sqrt(depth * (2 * radii[bodies] - depth)), (0, 0), 1.5)
    dy, dx = (step[solid > 0] for step in np.gradient(height))
    normals = np.c_[-dx, -dy, np.ones_like(dx)] / np.sqrt(dx * dx + dy * dy + 1)[:, None]
    lit = np.maximum(normals @ LIGHT, 0)[:, None]
    uneven = smooth_noise(rng, solid.shape, 4 * FINE)[solid > 0, None]
    if metal:  # It mirrors a room that is light above, dark at eye level and lit again below.
        shade = 0.35 + 0.85 * lit**3 + 0.45 * np.maximum(normals[:, 1:2], 0) + 0.14 * uneven
    else:
        shade = 0.5 + 0.55 * lit + 0.03 * uneven
    exposure = np.clip(0.6 + np.quantile(photo[::4, ::4].max(2), 0.9) / 450, 0.7, 1.05)
    body, glint = np.minimum(np.multiply(color, shade), 255), 0.9 * lit**28
    fine = np.zeros((*solid.shape, 4), np.float32)
    fine[solid > 0] = np.c_[exposure * (body + (255 - body) * glint), np.ones_like(lit)]
    seen = cv2.resize(fine, photo.shape[1::-1], interpolation=cv2.INTER_AREA)
    seen = cv2.GaussianBlur(seen, (0, 0), 0.55)
    shadow = cv2.GaussianBlur(np.roll(seen[..., 3], (3, 1), (0, 1)), (0, 0), 2)
    behind = photo * ((1 - 0.4 * shadow) * (1 - seen[..., 3]))[..., None]
    return np.clip(behind + seen[..., :3] + 0.5, 0, 255).astype(np.uint8), seen[..., 3] > 0.4
