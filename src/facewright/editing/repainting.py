"""Repainting the masked part of a photo with the editor network."""

import math
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.editing import focus, inputs, toning, twins, windows
from facewright.editing.hair import color_from_brows, color_hair
from facewright.editing.highlights import shown_highlight
from facewright.editing.levels import levels_for
from facewright.editing.lines import fine
from facewright.editing.refining import refine
from facewright.editing.strands import add_strands
from facewright.errors import FacewrightError
from facewright.face import Photo, align
from facewright.face.boxes import Box, Patch, bounds, corner, moved, overlap, padded, union
from facewright.photo import Source, layers, profiles
from facewright.photo.picture import greyed
from facewright.upscaling import grain
from facewright.upscaling.components import CHANNELS
from facewright.upscaling.generation import generate, reduced

SHARPEN_FROM = 1.5  # The photo's pixels in one of the window's.
SHARPNESS = 0.7  # Of the upscaler's texture.


def edit(
    photo: Source,
    mask: Source,
    sketch: Source | None = None,
    color: Source | None = None,
    seed: int = 0,
    model: models.ModelFile | None = None,
) -> Photo:
    """Repaint `photo` under `mask`, following the `sketch` lines and `color` strokes inside it.

    Layers have the upright photo's size. `mask` is True or white where to repaint. `sketch` is
    True, dark lines on white, or anything on transparent. `color` is RGBA, painted where alpha > 0.
    Pixels outside the mask come back unchanged, and the same input and `seed` give the same result.
    `model` is an exported editor to run in place of the shipped one.
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise FacewrightError(f"the seed must be a whole number from 0 up, not {seed!r}")
    photo = Photo.open(photo)
    hole = layers.read_mask(mask, photo.size)
    lines = None if sketch is None else layers.read_sketch(sketch, photo.size)
    paint = None if color is None else layers.read_color(color, photo.size)
    return (
        Repainting(photo, Layers(hole, lines, paint, bounds(hole)), seed, model).finish().on(photo)
    )


@dataclass(frozen=True)
class Layers:
    """At the photo's size: a bool `hole` that is not empty, bool `lines` and uint8 RGBA `paint`."""

    hole: Array
    lines: Array | None
    paint: Array | None
    box: Box  # The hole's bounds. Keeping to them spares passes over a large photo.


@dataclass(frozen=True)
class Repainted:
    """A window as the networks drew it."""

    picture: Array  # Uint8 RGB.
    hole: Array  # Uint8, 255 where it was erased.
    hair: Array  # At a quarter of the size: the chance of hair,
    glossy: Array  # and whether an eye or the mouth is there.
    soft: bool = False  # Blurred to match the photo, which the upscaler would undo.


@dataclass(frozen=True)
class Draft:
    """An edit at the networks' resolution, to look at until the photo's own is ready."""

    rgb: Array
    hole: Array  # Uint8, 255 where it counts.
    to_photo: Array


class Repainting:
    """What `edit` changes, with the last paste still to do. Its cost follows the hole's size."""

    def __init__(
        self, photo: Photo, drawn: Layers, seed: int, model: models.ModelFile | None
    ) -> None:
        self._model, self._rng = model, np.random.default_rng(seed)
        self._paper = "network" in models.labels("editor", model)
        faces = windows.faces_for(photo, drawn.hole[drawn.box], drawn.lines)
        self._windows = list(windows.plan(drawn.hole, drawn.box, faces, roomy=self._paper))
        self._box = box = union(*(window.box for window in self._windows))
        grey = photo.colorless
        if grey and drawn.paint is not None:
            paint = drawn.paint[box]
            grey = not np.ptp(paint[drawn.hole[box] & (paint[..., 3] > 0), :3], axis=1).any()
        self._canvas = Canvas(photo, drawn, self._windows, grey)
        for window in self._windows[:-1]:
            self._canvas.paste(window, self._draw(window), self._rng)
        self._last = self._draw(self._windows[-1])

    def draft(self) -> Draft | None:
        """Only if it shows the whole edit, and the photo is so much finer that `finish` is slow."""
        to_photo, made = np.linalg.inv(self._windows[-1].from_photo), self._last
        if len(self._windows) > 1 or align.scale_of(to_photo) < SHARPEN_FROM:
            return None
        rgb = greyed(made.picture) if self._canvas.grey else made.picture
        return Draft(rgb, made.hole, to_photo)

    def finish(self) -> Patch:
        """Call it once."""
        canvas, box, photo = self._canvas, self._box, self._canvas.photo
        canvas.paste(self._windows[-1], self._last, self._rng)
        made = canvas.rgb[moved(box, -canvas.origin)]
        rgb = cv2.copyTo(made, canvas.drawn.hole[box].view(np.uint8), photo.rgb[box].copy())
        return Patch(box, rgb, canvas.grey and photo.grey)

    def _draw(self, window: windows.Window) -> Repainted:
        """The networks' work, brought to the photo's contrast, tone and focus."""
        photo, face = self._canvas.photo, window.face
        stacked = self._canvas.layers(window, self._rng)
        if face is None:
            return self._generate(window, stacked, photo.visible)
        if (levels := levels_for(photo, face, stacked)) is None:
            made = self._generate(window, stacked, photo.visible)
        else:
            stretched = levels.stretch_layers(stacked)
            made = self._generate(window, stretched, lambda box: levels.stretch(photo.visible(box)))
            made.picture[:] = levels.restore(made.picture)
        if not self._canvas.grey and (tone := toning.tone_of(photo, face)) is not None:
            toning.apply_tone(made.picture, tone, stacked)
        blur = focus.softness(photo, face, self._canvas.drawn.hole)
        if blur := blur * align.scale_of(window.from_photo):
            focus.soften(made.picture, made.hole, blur)
        return replace(made, soft=blur >= 1)

    def _generate(self, window: windows.Window, stacked: Array, see: twins.Seeing) -> Repainted:
        grid = inputs.position_grid(window.to_frame, stacked.shape)
        picture, hair = run_editor(stacked, grid, self._model)
        glossy = np.zeros(hair.shape, bool)
        if not self._paper:  # The refiner knows the faults of our editor only.
            around = see, window.face, self._canvas.drawn.hole
            colors = partial(twins.shown_colors, *around)
            glossy = refine(picture, stacked, grid, colors, partial(shown_highlight, *around))
            color_hair(picture, hair, stacked, partial(color_from_brows, *around))
        hole, sketch = (cv2.extractChannel(stacked, x.start) for x in (inputs.MASK, inputs.SKETCH))
        return Repainted(add_strands(picture, hair, hole, sketch, self._rng), hole, hair, glossy)


class Canvas:
    """A copy of the area that the windows see. A finished piece is context for the next window."""

    def __init__(
        self, photo: Photo, drawn: Layers, planned: list[windows.Window], grey: bool
    ) -> None:
        self.photo, self.drawn, self.grey = photo, drawn, grey
        area = union(*(self._seen_by(window) for window in planned))
        self.origin = corner(area)
        self.rgb, self.hole = photo.visible(area).copy(), drawn.hole[area].copy()

    def _seen_by(self, window: windows.Window) -> Box:
        return union(
            window.box, align.footprint(window.from_photo, window.size, self.photo.rgb.shape)
        )

    def layers(self, window: windows.Window, rng: np.random.Generator) -> Array:
        """The network's `layers` input for a window."""
        seen = self._seen_by(window)
        matrix, local = window.from_photo @ align.shift(*corner(seen)), moved(seen, -self.origin)
        # Any window pixel that a masked one contributes to is erased, so nothing of it leaks in.
        rgb, hole = (
            align.warp(image, matrix, window.size)
            for image in (self.rgb[local], self.hole[local].astype(np.float32))
        )
        return inputs.stack_layers(rgb, hole > 0, *self._hints(window, seen), rng)

    def _hints(self, window: windows.Window, seen: Box) -> tuple[Array, Array]:
        """The sketch and the colours as a window sees them."""
        margin = 4 * math.ceil(1 / align.scale_of(window.from_photo))
        box, shape = overlap(seen, padded(self.drawn.box, margin)), window.size[::-1]
        matrix = window.from_photo @ align.shift(*corner(box))
        hole = self.hole[moved(box, -self.origin)]
        sketch, color = np.zeros(shape, bool), np.zeros((*shape, 4), np.uint8)
        if self.drawn.lines is not None:
            faintest = 0.3 * min(1, align.scale_of(matrix))
            lines = (self.drawn.lines[box] & hole).astype(np.float32)
            sketch = fine(
                align.warp(lines, matrix, window.size, border=cv2.BORDER_CONSTANT) > faintest
            )
        if self.drawn.paint is not None:
            color = _view_paint(self.drawn.paint[box], hole, matrix, window.size)
            if profile := self.photo.metadata.icc_profile:
                color[..., :3] = profiles.from_srgb(color[..., :3], profile)
        return sketch, color

    def paste(self, window: windows.Window, made: Repainted, rng: np.random.Generator) -> None:
        """Copy the window's piece from its finished picture into the canvas."""
        back = align.shift(*-corner(window.box)) @ np.linalg.inv(window.from_photo)
        pixels = _enlarged(made, back, window.piece.shape[::-1])
        local = moved(window.box, -self.origin)
        # Hair has its strands, which are grain enough unless the photo is finer than the window.
        finer = align.scale_of(back) >= SHARPEN_FROM
        bare = (made.hole[::4, ::4] > 0) & ((made.hair < 0.5) | finer)
        from_canvas = window.from_photo @ align.shift(*self.origin)
        view = grain.View(made.picture, made.hole, bare, made.glossy, from_canvas)
        pixels = grain.with_grain(pixels, corner(local), self.rgb, view, rng)
        if self.grey:
            pixels = greyed(pixels)
        self.rgb[local] = cv2.copyTo(pixels, window.piece.view(np.uint8), self.rgb[local].copy())
        self.hole[local] &= ~window.piece


def _enlarged(made: Repainted, back: Array, size: tuple[int, int]) -> Array:
    """A window's picture at the photo's resolution. If that is far finer, the upscaler helps.

    It starts from half the window's size: that is quicker, and sheds the networks' finest noise.
    """
    picture, scale = made.picture, align.scale_of(back)
    pad = round(6 * scale)
    box = align.footprint(
        align.shift(pad, pad) @ back, (size[0] + 2 * pad, size[1] + 2 * pad), picture.shape
    )
    if made.soft or scale < SHARPEN_FROM or min(picture[box].shape[:2]) < 8:
        return align.warp(picture, back, size, cv2.INTER_CUBIC)
    half = reduced(picture[box], 2)
    sharp, _ = generate(half, np.zeros((*half.shape[:2], CHANNELS), np.uint8), SHARPNESS, None)
    shrink = align.zoom(*np.divide(picture[box].shape[1::-1], sharp.shape[1::-1]))
    return align.warp(sharp, back @ align.shift(*corner(box)) @ shrink, size)


def _view_paint(paint: Array, hole: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Resample the strokes inside `hole`, with no colour bleeding in from unpainted pixels."""
    painted = ((cv2.extractChannel(paint, 3) > 0) & hole).view(np.uint8)
    strokes = cv2.insertChannel(painted * 255, cv2.copyTo(paint, painted), 3)
    seen = cv2.cvtColor(align.warp(strokes, matrix, size), cv2.COLOR_mRGBA2RGBA)
    seen[..., 3] = seen[..., 3] > 110 * min(1, max(0.3, align.scale_of(matrix)))
    return _without_fringe(seen)


def _without_fringe(strokes: Array) -> Array:
    """Give each stroke's rim the colour of its middle. Strokes cut out of a picture have a halo."""
    alpha = cv2.extractChannel(strokes, 3)
    box = bounds(alpha > 0, margin=1)
    painted = alpha[box]
    if (
        cv2.norm(cv2.dilate(strokes[box], np.ones((3, 3))), strokes[box], cv2.NORM_INF, painted)
        <= 2
    ):
        return strokes  # They are flat already.
    colors = cv2.split(strokes[box])[:3]
    weight = cv2.pow(np.minimum(cv2.distanceTransform(painted, cv2.DIST_C, 3), 3), 6)
    share = 1 / np.maximum(cv2.blur(weight, (5, 5)), 1e-3)
    means = [cv2.convertScaleAbs(cv2.blur(x * weight, (5, 5)) * share) for x in colors]
    strokes[box] = cv2.merge([*means, painted])
    return strokes


def run_editor(layers: Array, grid: Array, model: models.ModelFile | None) -> tuple[Array, Array]:
    """The editor's output in the hole with the photo around it, as uint8 RGB, and its `hair`."""
    output, hair = models.run("editor", model, layers=layers[None], grid=grid[None])
    made = cv2.merge(
        [cv2.convertScaleAbs(np.maximum(plane, -1), None, 127.5, 127.5) for plane in output[0]]
    )
    around, hole = np.empty_like(made), np.empty(made.shape[:2], np.uint8)
    cv2.mixChannels([layers], [around, hole], [0, 0, 1, 1, 2, 2, inputs.MASK.start, 3])
    return cv2.copyTo(made, hole, around), hair[0]
