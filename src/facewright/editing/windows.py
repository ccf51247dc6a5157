"""Dividing a mask among the faces it covers, and choosing the network's window for each piece."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing.inputs import SIZE_STEP
from facewright.face import Face, Photo, align
from facewright.face.boxes import Box, bounds, corner, is_empty, moved, overlap

REACH = 1.25  # A face takes the mask out to this many half-widths of its frame.
CONTEXT = 48  # Window pixels seen around a piece.
SMALLEST = 128
ROOMY_STEP = 128
TILE = 512  # Away from faces, pieces are at most this wide in the window,
THICKEST = 80  # and no pixel lies deeper than this in the hole, unless the piece fits one tile.


@dataclass(frozen=True)
class Window:
    """One pass of the network. It repaints the pixels `piece` of the photo's `box`."""

    box: Box
    piece: Array
    from_photo: Array  # The transform to the window,
    size: tuple[int, int]  # its width and height,
    to_frame: Array | None  # and the transform from it to a face's frame, if there is a face.
    face: Face | None = None  # As in `Framed`.


class Framed(NamedTuple):
    """The transform from the photo to a face's frame, and the face if any of it still shows."""

    to_frame: Array
    face: Face | None = None


def faces_for(photo: Photo, mask: Array, sketch: Array | None) -> list[Framed]:
    """The faces that this edit works on. `mask` may be cut to its bounds.

    With everything masked, the picture itself is the frame, unless the sketch traces faces
    that lie elsewhere in it.
    """
    if np.count_nonzero(mask) < 0.99 * np.prod(photo.size):
        return [Framed(face.to_frame, face) for face in photo.faces]
    size = np.array(photo.size)
    whole = align.similarity((size - 1) / 2, np.array([size.min() / 2, 0]), align.FRAME)
    corners = np.array([[0, 0], [align.FRAME, align.FRAME]])
    traced = [
        Framed(face.to_frame)
        for face in (photo.faces if sketch is not None else [])
        if np.abs(align.apply(face.to_frame @ np.linalg.inv(whole), corners) - corners).max() > 80
        if sketch is not None and _traces(sketch, face.to_frame, face.contours)
    ]
    return traced or [Framed(whole)]


def _traces(sketch: Array, to_frame: Array, contours: dict[str, Array]) -> bool:
    lines = align.warp(sketch.astype(np.float32), to_frame, (align.FRAME,) * 2) > 0
    distance = cv2.distanceTransform((~lines).view(np.uint8), cv2.DIST_L2, 3)
    features = np.vstack([contours[name] for name in ("left_eye", "right_eye", "outer_lips")])
    x, y = np.clip(align.apply(to_frame, features), 0, align.FRAME - 1).astype(int).T
    return bool(np.mean(distance[y, x] < 10) > 0.7)


def plan(mask: Array, whole: Box, faces: list[Framed], roomy: bool = False) -> Iterator[Window]:
    """Windows whose pieces cover `mask` exactly once: first the faces, then what is left.

    `whole` is the mask's bounds. `roomy` windows, for the paper's networks, hold a face's frame.
    """
    left, origin = mask[whole].copy(), corner(whole)
    spans = [overlap(whole, _surroundings(frame, mask.shape)) for frame, _ in faces]
    for (frame, face), box in zip(faces, spans, strict=True):
        if is_empty(box) or not (near := left[moved(box, -origin)]).any():
            continue
        tight = bounds(near)
        box, near = moved(tight, corner(box)), near[tight]
        own = _frame_distance(frame, box)
        piece = near & (own <= REACH)
        for (other, _), span in zip(faces, spans, strict=True):
            if other is not frame and not is_empty(overlap(box, span)):
                piece &= own <= _frame_distance(other, box)
        if piece.any():
            near &= ~piece
            yield replace(_window(box, piece, _snapped(frame), frame, mask.shape, roomy), face=face)
    if left.any():
        tight = bounds(left)
        yield from _faceless(left[tight], moved(tight, origin), mask.shape, roomy)


def _faceless(mask: Array, whole: Box, shape: tuple[int, ...], roomy: bool) -> Iterator[Window]:
    """Crops around each cluster of strokes. A long, thin one is tiled rather than shrunk.

    `mask` covers the box `whole` of a photo of `shape`.
    """
    near = cv2.dilate(mask.view(np.uint8), np.ones((CONTEXT + 1,) * 2, np.uint8))
    count, clusters, stats, _ = cv2.connectedComponentsWithStats(near)
    for number in range(1, count):
        x, y, width, height = stats[number, :4].tolist()
        inner = (slice(y, y + height), slice(x, x + width))
        cluster = mask[inner] & (clusters[inner] == number)
        depth = cv2.distanceTransform(np.pad(cluster, 1).view(np.uint8), cv2.DIST_L2, 3).max()
        longest = max(width, height)
        scale = min(1.0, max(TILE / longest, THICKEST / float(depth)), 4 * TILE / longest)
        step = int(np.ceil(TILE / scale))
        for top in range(0, height, step):
            for start in range(0, width, step):
                tile = (slice(top, min(height, top + step)), slice(start, min(width, start + step)))
                if cluster[tile].any():
                    box = moved(tile, corner(whole) + corner(inner))
                    yield _window(box, cluster[tile], align.zoom(scale), None, shape, roomy)


def _window(
    box: Box, piece: Array, view: Array, frame: Array | None, shape: tuple[int, ...], roomy: bool
) -> Window:
    """The window around `piece` as seen through `view`, kept inside the photo where it fits."""
    tight = bounds(piece)
    box, piece = moved(tight, corner(box)), piece[tight]
    outlines, _ = cv2.findContours(piece.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    seen = align.apply(view, np.vstack(outlines)[:, 0] + corner(box))
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * shape[1::-1] - 0.5
    edges = align.apply(view, corners) + 0.5
    first, last = np.floor(edges.min(0) + 1e-6), np.ceil(edges.max(0) - 1e-6)
    pad = CONTEXT + align.scale_of(view)
    low, high = seen.min(0) - pad, seen.max(0) + pad
    if roomy and frame is not None:
        middle = align.apply(view @ np.linalg.inv(frame), np.full(2, (align.FRAME - 1) / 2))
        low = np.minimum(seen.min(0), np.rint(middle - align.FRAME / 2))
        high = np.maximum(seen.max(0) + 1, np.rint(middle - align.FRAME / 2) + align.FRAME)
    low, high = np.maximum(low, first), np.minimum(high, last)
    smallest, step = (align.FRAME, ROOMY_STEP) if roomy else (SMALLEST, SIZE_STEP)
    size = np.ceil(np.maximum(high - low, smallest) / step) * step
    start = np.maximum(np.minimum(np.rint((low + high - size) / 2), last - size), first)
    from_photo = align.shift(*-start) @ view
    to_frame = None if frame is None else frame @ np.linalg.inv(from_photo)
    return Window(box, piece, from_photo, (int(size[0]), int(size[1])), to_frame)


def _snapped(frame: Array) -> Array:
    """No resampling at all for a face that is nearly upright and nearly the frame's size."""
    return np.eye(3) if np.abs(frame[:2, :2] - np.eye(2)).max() < 0.12 else frame


def _surroundings(frame: Array, shape: tuple[int, ...]) -> Box:
    side = int(REACH * align.FRAME) + 2
    return align.footprint(
        align.shift(*[(side - align.FRAME) / 2] * 2) @ frame, (side, side), shape
    )


def _frame_distance(frame: Array, box: Box) -> Array:
    """For each pixel of `box`, its distance from the frame's middle; the frame's edge is at 1."""
    rows, columns = (np.arange(span.start, span.stop, dtype=np.float32) for span in box)
    centred = (align.shift(*[(1 - align.FRAME) / 2] * 2) @ frame * 2 / align.FRAME).astype(
        np.float32
    )
    x, y = (np.abs(np.add.outer(b * rows + c, a * columns)) for a, b, c in centred[:2])
    return np.maximum(x, y)
