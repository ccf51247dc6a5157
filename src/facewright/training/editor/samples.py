"""One training sample: a window on a face, a mask, and the hints that a person might give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from facewright.arrays import Array
from facewright.editing.inputs import position_grid, stack_layers
from facewright.face import align
from facewright.face.contours import CONTOURS, Region, mirrored, outline
from facewright.training.data import Faces
from facewright.training.editor import masks
from facewright.training.editor.colors import dye_and_paint, part_colors, picked_colors
from facewright.training.editor.crops import Crop, with_mouth_of
from facewright.training.editor.earrings import ear_place, with_earring
from facewright.training.editor.parts import (
    BROWS,
    EYES,
    IRISES,
    PART_COUNT,
    PUPILS,
    with_details,
)
from facewright.training.editor.sketches import draw_sketch, line_map

# How often each kind of mask is drawn, by the size of the window.
SMALL = {"eye": 15, "iris": 6, "brow": 8, "lips": 12, "new lips": 14, "nose": 10, "jaw": 18}
SMALL |= {"free": 36, "blemish": 3, "earring": 20}
MEDIUM = {"features": 14, "free": 44, "hair": 20, "large": 20, "all": 5, "glasses": 3, "jaw": 9}
MEDIUM |= {"no glasses": 8}
WHOLE = {"hair": 21, "free": 6, "large": 67, "all": 11}
HED_SHARE = 0.1  # Of the sketches.
SEARCH = 20  # How many faces are tried for a pair of glasses.
# The chance of each hint, for the kinds of mask where it is not the usual one.
_SKETCHED = {"blemish": 0, "all": 1, "new lips": 1, "large": 0.3, "free": 0.9}
_SKETCHED |= {"glasses": 1, "no glasses": 0.3}
_COLORED = {"blemish": 0, "all": 0.9, "iris": 0.9, "lips": 0.75, "new lips": 0.35}
_COLORED |= {"large": 0.25, "no glasses": 0.2}

_CONTOURS = {"eye": "{}_eye", "iris": "{}_iris", "brow": "{}_brow", "lips": "outer_lips"}
_CONTOURS |= {"new lips": "outer_lips", "nose": "nose", "jaw": "oval"}

# The eye goes to the features first, so errors there cost more.
_IMPORTANCE = np.ones(PART_COUNT, np.float32)
_IMPORTANCE[BROWS:], _IMPORTANCE[[Region.BACKGROUND, Region.CLOTHES]] = 2.5, 0.7
_IMPORTANCE[[EYES, IRISES, PUPILS, Region.EARRING]] = 4


class Edit(NamedTuple):
    """The result that is wanted, and the layers that ask for it."""

    crop: Crop
    mask: Array
    sketch: Array
    color: Array


class EditorSamples:
    """Draws samples from a set of faces. Windows smaller than the frame cost less to train on."""

    def __init__(self, faces: Faces, dyeing: float = 1) -> None:
        """`dyeing` scales the chance that a part is given a made-up colour."""
        self.faces, self.dyeing = faces, dyeing
        self.lines = faces.shelf("strokes", lambda i: line_map(faces.photos[i], faces.parts[i]))

    def draw(
        self, size: int, rng: Generator, odds: Mapping[str, int] | None = None
    ) -> dict[str, Array]:
        """`layers` and `grid` for the network, and what the losses need.

        These are the `target` photo, each pixel's `parts` label and `importance` (0 far from the
        hole), and `focus`: the row and column of four random pixels of the hole.
        `odds` says how often each kind of mask is drawn; by default it goes by the size.
        """
        while True:
            kind = _choose(odds or (SMALL if size < 224 else MEDIUM if size < 416 else WHOLE), rng)
            edit = self._earring(size, rng) if kind == "earring" else self._edit(size, kind, rng)
            if edit:
                break
        (photo, labels, _, points, to_frame), mask, sketch, color = edit
        placed = kind not in ("free", "blemish") or rng.random() < 0.75
        near = cv2.dilate(mask.view(np.uint8), np.ones((13, 13), np.uint8))
        holes = np.flatnonzero(mask)
        return {
            "layers": stack_layers(photo, mask, sketch, color, rng),
            "grid": position_grid(to_frame if placed else None, mask.shape),
            "target": photo,
            "parts": labels,
            "importance": _importance(labels, points) * near,
            "focus": np.stack(np.divmod(rng.choice(holes, 4), size), axis=1),
        }

    def photo(self, rng: Generator) -> Array:
        """The target of any sample."""
        return self.draw(int(rng.choice([128, 256])), rng)["target"]

    def _edit(self, size: int, kind: str, rng: Generator) -> Edit | None:
        """None if the mask missed the window."""
        contour = _CONTOURS.get(kind, "").format(rng.choice(["left", "right"]))
        by_hed = rng.random() < HED_SHARE
        crop = self._crop(size, kind, contour, by_hed, rng)
        mask = np.zeros((size, size), bool)
        if kind == "new lips":
            crop, mask = with_mouth_of(crop, self._crop(size + 64, kind, contour, by_hed, rng))
        photo, parts, lines, points, _ = crop
        if kind == "no glasses":
            mask = self._borrowed_glasses(crop, rng)
        else:
            mask |= _draw_mask(kind, contour, parts, points, rng)
        if np.count_nonzero(mask) <= 60:
            return None
        sketch = np.zeros_like(mask)
        if rng.random() < _SKETCHED.get(kind, 0.85):
            sketch = lines > 0 if by_hed else draw_sketch(lines, parts, points, rng)
        color = np.zeros((size, size, 4), np.uint8)
        labels = with_details(parts, photo, points)
        if rng.random() < _COLORED.get(kind, 0.58):
            style = rng.random() if kind in ("free", "large") else 14 * rng.random()
            if style < 0.3:
                color = picked_colors(photo, mask, rng)
            elif style < 0.75:
                color = part_colors(photo, parts, mask, rng)
            else:
                photo, color = dye_and_paint(photo, parts, points, mask, rng, self.dyeing)
        return Edit(crop._replace(photo=photo, parts=labels), mask, sketch, color)

    def _borrowed_glasses(self, bare: Crop, rng: Generator) -> Array:
        """A mask over another person's glasses, so that such a shape alone asks for none."""
        nothing = np.zeros(bare.parts.shape, bool)
        if (bare.parts == Region.GLASSES).any():
            return nothing
        for _ in range(SEARCH):
            index = rng.integers(len(self.faces))
            if np.count_nonzero(self.faces.parts[index][::8, ::8] == Region.GLASSES) > 100:
                offset = (bare.points - self.faces.points[index])[CONTOURS["nose"]].mean(0)
                size, matrix = bare.parts.shape, align.shift(*offset)
                parts = align.warp(self.faces.parts[index], matrix, size, cv2.INTER_NEAREST)
                return masks.over_glasses(parts, rng)
        return nothing

    def _earring(self, size: int, rng: Generator) -> Edit:
        bare = self._crop(size, "earring", "oval", False, rng)
        crop, sketch, color = with_earring(bare, rng)
        mask = masks.around_drawing(crop.parts == Region.EARRING, rng)
        if rng.random() < 0.3:
            sketch |= draw_sketch(crop.lines, crop.parts, crop.points, rng)
        elif color.any() and rng.random() < 0.15:
            sketch[:] = False
        return Edit(crop, mask, sketch, color)

    def _crop(self, size: int, kind: str, contour: str, by_hed: bool, rng: Generator) -> Crop:
        """A square of any face, placed for this kind of mask."""
        index = int(rng.integers(len(self.faces)))
        lines = (self.faces.sketches if by_hed else self.lines)[index]
        maps = [self.faces.photos[index], self.faces.parts[index], lines]
        points = self.faces.points[index]
        if rng.random() < 0.5:
            maps = [image[:, ::-1] for image in maps]
            points = mirrored(points, align.FRAME)
        if contour:
            polygon = outline(points, contour)
            centre = polygon[rng.integers(9, 28)] if kind == "jaw" else polygon.mean(0)
            if kind == "earring":
                centre = ear_place(points, rng)
            centre = centre + rng.normal(0, size / 16, 2)
        elif kind in ("features", "glasses", "no glasses", "all"):
            centre = rng.normal([256, 295], 16)
        else:
            reach = min(align.FRAME / 2 - size / 3, 0.7 * (align.FRAME - size))
            centre = align.FRAME / 2 + rng.uniform(-reach, reach, 2)
        left, top = np.clip(centre - size / 2, 0, align.FRAME - size).astype(int)
        photo, parts, lines = (
            np.ascontiguousarray(image[top : top + size, left : left + size]) for image in maps
        )
        # The frame found in a real photo is never quite the labelled one.
        middle, axis = rng.normal(align.FRAME / 2, 4, 2), rng.normal([align.FRAME / 2, 0], 7)
        to_frame = align.similarity(middle, axis, align.FRAME) @ align.shift(left, top)
        return Crop(relight(photo, rng), parts, lines, points - [left, top], to_frame)


@dataclass(frozen=True)
class EditorSampler:
    """Batches in which each window size has its share of `batch_size`."""

    samples: EditorSamples
    windows: tuple[tuple[int, int], ...]
    batch_size: int

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        sizes, shares = np.array(self.windows).T
        # One random offset rounds all the shares, so a small batch still meets every size in time.
        ends = (shares.cumsum() * self.batch_size / shares.sum() + rng.random()).astype(int)
        return [
            [self.samples.draw(int(size), rng) for _ in range(count)]
            for size, count in zip(sizes, np.diff(ends, prepend=0), strict=True)
            if count
        ]


def _importance(labels: Array, points: Array) -> Array:
    """Nostrils count as a feature, though their label is the skin's."""
    base = cv2.convexHull(np.rint(outline(points, "nose")[4:13]).astype(np.int32))
    return cv2.blur(cv2.fillPoly(_IMPORTANCE[labels], [base], 3), (9, 9))


def _choose(odds: Mapping[str, int], rng: Generator) -> str:
    return str(rng.choice(list(odds), p=np.array(list(odds.values())) / sum(odds.values())))


def relight(photo: Array, rng: Generator) -> Array:
    """Slightly other light and tint, and now and then no colour."""
    if rng.random() < 0.04:
        photo = cv2.merge([cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)] * 3)
    curve = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.03, 3))
    curve = np.clip(255 * curve * rng.uniform(0.9, 1.1), 0, 255)
    return cv2.LUT(photo, np.rint(curve).astype(np.uint8)[None])


def _draw_mask(kind: str, contour: str, parts: Array, points: Array, rng: Generator) -> Array:
    if contour:
        mask = masks.over_feature(contour, parts, points, rng)
        if kind in ("eye", "brow") and rng.random() < 0.25:
            other = contour.replace(kind, "brow" if kind == "eye" else "eye")
            mask = mask | masks.over_feature(other, parts, points, rng)
        return mask
    if kind == "features":
        names = sorted({name.format(s) for name in _CONTOURS.values() for s in ("left", "right")})
        chosen = rng.choice(names, rng.integers(3, 8), replace=False)
        return np.any([masks.over_feature(name, parts, points, rng) for name in chosen], axis=0)
    if kind == "hair":
        return masks.over_region(Region.HAIR, parts, rng)
    if kind == "glasses":
        return masks.over_glasses(parts, rng)
    if kind == "free":
        return masks.free_form(parts, points, rng)
    if kind == "all":
        return np.ones(parts.shape, bool)
    return (masks.blemishes if kind == "blemish" else masks.large_hole)(parts.shape, rng)
