"""Repainting the masked part of a photo with the editor network."""

from dataclasses import dataclass
from numbers import Integral

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.editing import inputs, windows
from facewright.editing.lines import thin
from facewright.errors import FacewrightError
from facewright.face import Photo, align
from facewright.photo import Source, layers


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
    canvas = Canvas(photo.rgb.copy(), hole.copy(), lines, paint)
    grey = photo.grey and (
        paint is None or not np.ptp(paint[hole & (paint[..., 3] > 0), :3], axis=1).any()
    )
    rng = np.random.default_rng(seed)
    for window in windows.plan(hole, windows.face_frames(photo, hole, lines)):
        stacked = canvas.layers(window, rng)
        grid = inputs.position_grid(window.to_frame, stacked.shape)
        (output,) = models.run("editor", model, layers=stacked[None], grid=grid[None])
        canvas.paste(window, _composite(output[0], stacked), grey)
    return photo.with_pixels(canvas.rgb, grey)


@dataclass
class Canvas:
    """An edit in progress. A finished piece leaves `hole`, so later windows continue from it."""

    rgb: Array
    hole: Array
    lines: Array | None
    paint: Array | None

    def layers(self, window: windows.Window, rng: np.random.Generator) -> Array:
        """The network's `layers` input for a window."""
        box = align.footprint(window.from_photo, window.size, self.rgb.shape)
        matrix = window.from_photo @ align.shift(box[1].start, box[0].start)
        hole, shape = self.hole[box], window.size[::-1]

        def view(image: Array) -> Array:
            return align.warp(image, matrix, window.size)

        sketch, color = np.zeros(shape, bool), np.zeros((*shape, 4), np.uint8)
        if self.lines is not None:
            faintest = 0.3 * min(1, align.scale_of(matrix))
            sketch = thin(view((self.lines[box] & hole).astype(np.float32)) > faintest)
        if self.paint is not None:
            color = _view_paint(self.paint[box], hole, matrix, window.size)
        # Any window pixel that a masked one contributes to is erased, so nothing of it leaks in.
        mask = view(hole.astype(np.float32)) > 0
        return inputs.stack_layers(view(self.rgb[box]), mask, sketch, color, rng)

    def paste(self, window: windows.Window, picture: Array, grey: bool) -> None:
        """Copy the window's piece from its finished `picture` into the photo."""
        rows, columns = window.box
        back = align.shift(-columns.start, -rows.start) @ np.linalg.inv(window.from_photo)
        pixels = align.warp(picture, back, window.piece.shape[::-1], cv2.INTER_CUBIC)
        if grey:
            pixels = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        self.rgb[window.box] = cv2.copyTo(
            pixels, window.piece.view(np.uint8), self.rgb[window.box].copy()
        )
        self.hole[window.box] &= ~window.piece


def _view_paint(paint: Array, hole: Array, matrix: Array, size: tuple[int, int]) -> Array:
    """Resample the strokes inside `hole`, with no colour bleeding in from unpainted pixels."""
    painted = ((paint[..., 3] > 0) & hole).view(np.uint8)
    strokes = cv2.copyTo(np.ascontiguousarray(paint), painted)
    strokes[..., 3] = painted * 255
    seen = cv2.cvtColor(align.warp(strokes, matrix, size), cv2.COLOR_mRGBA2RGBA)
    seen[..., 3] = seen[..., 3] > 110 * min(1, max(0.3, align.scale_of(matrix)))
    return seen


def _composite(output: Array, stacked: Array) -> Array:
    """The network's (3, H, W) output in the hole and the photo around it, as uint8 RGB."""
    channels = cv2.split(stacked)
    made = cv2.merge([np.clip(plane * 127.5 + 128, 0, 255).astype(np.uint8) for plane in output])
    return cv2.copyTo(made, channels[inputs.MASK.start], cv2.merge(channels[inputs.PHOTO]))
