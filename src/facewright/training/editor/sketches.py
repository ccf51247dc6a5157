"""Training sketches: loose, broken and sparse lines, the way people draw them."""

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing.borders import borders, slopes
from facewright.editing.lines import equalized, ranked_edges
from facewright.face.contours import Region, fill, outline
from facewright.training.editor.parts import BROWS, grow, smooth_noise

# A line map gives each line a number, so that a sample can keep or drop lines whole.
FACE, OUTLINE = 1, 2
EDGES, STRANDS = range(3, 192), range(192, 256)  # Edges are strongest first.
OUTLINED = (Region.HAIR, Region.EAR, Region.HAT, Region.NECK)


def line_map(photo: Array, parts: Array) -> Array:
    """Uint8 (H, W): region outlines, the photo's longer edges, and lines that follow the hair."""
    grey = equalized(photo)
    lines = np.zeros_like(grey)
    for number, path in zip(STRANDS, _strands(grey, parts == Region.HAIR), strict=False):
        cv2.polylines(lines, [path], False, number)
    outlines, steep = np.zeros_like(grey), slopes(photo)
    taken = np.zeros_like(grey)  # Neighbours share a border, which is drawn only once.
    regions = [(FACE, _face(parts) | (parts == Region.GLASSES))]
    for number, region in regions + [(OUTLINE, parts == label) for label in OUTLINED]:
        paths = [np.rint(path).astype(np.int32) for path in borders(region, steep)]
        drawn = cv2.polylines(np.zeros_like(grey), paths, False, number)
        np.copyto(outlines, drawn, where=taken == 0)
        cv2.polylines(taken, paths, False, 1, 6)
    np.maximum(lines, ranked_edges(grey, taken == 0, EDGES), out=lines)
    return np.where(outlines > 0, outlines, lines)


def _face(parts: Array) -> Array:
    return (parts == Region.SKIN) | (parts >= BROWS)


def _strands(grey: Array, hair: Array) -> list[Array]:
    """Paths along the direction in which the hair's brightness changes least."""
    seeds = np.argwhere(hair[::4, ::4])[:, ::-1] * 4.0
    if len(seeds) < 100:
        return []
    small = cv2.pyrDown(grey).astype(np.float32)
    dx, dy = cv2.Sobel(small, -1, 1, 0), cv2.Sobel(small, -1, 0, 1)
    cos, sin = (cv2.GaussianBlur(x, (0, 0), 4) for x in (dx * dx - dy * dy, 2 * dx * dy))
    angle = np.arctan2(sin, cos) / 2 + np.pi / 2
    rng = np.random.default_rng(0)
    at = rng.choice(seeds, min(len(STRANDS), len(seeds) // 60))
    steps = rng.integers(5, 22, len(at))
    heading, path = rng.normal(size=at.shape), [at]
    for step in range(steps.max()):
        x, y = np.clip(at, 0, len(grey) - 1).astype(int).T
        along = np.c_[np.cos(angle[y // 2, x // 2]), np.sin(angle[y // 2, x // 2])]
        heading = along * np.where((along * heading).sum(1, keepdims=True) < 0, -1, 1)
        at = at + 5 * heading * (hair[y, x] & (step < steps))[:, None]
        path.append(at)
    return list(np.stack(path, axis=1).astype(np.int32))


def draw_sketch(lines: Array, parts: Array, points: Array, rng: Generator) -> Array:
    """Bool (H, W): one person's sketch of a window, from its line map and contour points."""
    keep = np.zeros(256, np.uint8)
    edges = EDGES[: int(len(EDGES) * rng.random() ** 1.5)]
    keep[edges] = rng.random(len(edges)) < 0.85
    keep[STRANDS] = rng.random(len(STRANDS)) < rng.uniform(-0.2, 1.2)
    keep[[FACE, OUTLINE]] = rng.random() < np.array([0.95, 0.9])
    if rng.random() < 0.25:  # Edges alone, as a tracing gives.
        keep[EDGES[: rng.integers(30, len(EDGES))]] = 1
        sketch = keep[lines]
    else:
        sketch = keep[lines]
        face = _face(parts)
        if rng.random() < 0.5:
            sketch[face & (lines > OUTLINE)] = 0
        else:
            sketch[grow((parts >= BROWS) | fill(points, parts.shape, "nose"), 5)] = 0
        visible = grow(face | (parts == Region.GLASSES), 5)
        sketch |= _feature_lines(parts.shape, points, rng) & visible
    return _loosen(sketch, rng)


def _feature_lines(shape: tuple[int, ...], points: Array, rng: Generator) -> Array:
    paths = []

    def add(chance: float, path: Array, wobble: float = 0.5) -> None:
        if rng.random() < chance:
            paths.append(path + rng.normal(0, wobble, 2) + rng.normal(0, wobble / 2, path.shape))

    def closed(name: str) -> Array:
        polygon = outline(points, name)
        return np.vstack([polygon, polygon[:1]])

    irises = np.zeros(shape, np.uint8)
    for side in ("left", "right"):
        eye, brow = closed(f"{side}_eye"), closed(f"{side}_brow")
        add(0.95, eye[:9])
        add(0.8, eye[8:])
        add(0.2, eye[1:8] - [0, rng.uniform(5, 9)])
        if rng.random() < 0.7:
            add(0.95, brow[:5], 1.0)
            add(0.9, brow[5:10], 1.0)
            add(0.4, brow[4:6])
        else:
            add(0.9, (brow[:5] + brow[9:4:-1]) / 2, 1.0)
        if rng.random() < 0.65:
            cv2.polylines(irises, [np.rint(closed(f"{side}_iris")).astype(np.int32)], False, 1)
    nose, outer, inner = closed("nose"), closed("outer_lips"), closed("inner_lips")
    for path in (nose[4:8], nose[9:13]):
        add(0.8, path, 1.0)
    for path in (nose[1:5], nose[12:16]):
        add(0.25, path, 1.5)
    add(0.6, nose[7:10])
    add(0.85, outer[:11])
    add(0.85, outer[10:])
    if np.linalg.norm(inner[5] - inner[15]) > 4:
        add(0.95, inner[:11])
        add(0.9, inner[10:])
    else:
        add(0.95, (inner[:11] + inner[:9:-1]) / 2)
    canvas = irises * fill(points, shape, "left_eye", "right_eye")
    return cv2.polylines(canvas, [np.rint(path).astype(np.int32) for path in paths], False, 1)


def _loosen(sketch: Array, rng: Generator) -> Array:
    """Bend the lines a little and cut gaps in them."""
    shape, bend = sketch.shape, 1.6 * rng.random() ** 2
    x = np.arange(shape[1], dtype=np.float32) + bend * smooth_noise(rng, shape, 32)
    y = np.arange(shape[0], dtype=np.float32)[:, None] + bend * smooth_noise(rng, shape, 32)
    bent = cv2.remap(sketch, x, y, cv2.INTER_NEAREST) > 0
    return bent & (smooth_noise(rng, shape, int(rng.choice([6, 12, 24]))) > rng.uniform(-3, -0.7))
