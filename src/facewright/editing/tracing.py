"""Sketching what is already in the photo, so that people change a few lines and keep the rest."""

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing import windows
from facewright.editing.borders import borders, slopes
from facewright.editing.lines import equalized, follow, ranked_edges, thin
from facewright.face import Face, Photo, align
from facewright.face.boxes import bounds, corner
from facewright.face.contours import fill, outline
from facewright.photo import Source, layers

PIXELS_PER_EDGE = 3500  # Of a hole, in the window. More lines than this are hard to work with.
JAW_BAND = 64  # The width of the band along the contour points in which the real jaw lies.


def trace(photo: Source, mask: Source) -> Array:
    """The lines under `mask`, as a bool (H, W) sketch for `edit`.

    They are the contours of eyes, brows, noses, lips and jaws, and the strongest other edges.
    """
    photo = Photo.open(photo)
    hole = layers.read_mask(mask, photo.size)
    paths = [np.rint(path).astype(np.int32) for path in trace_paths(photo, hole)]
    return cv2.polylines(np.zeros(hole.shape, np.uint8), paths, False, 1).view(bool) & hole


def trace_paths(photo: Photo, hole: Array) -> list[Array]:
    """`trace` as smooth paths (N, 2) in the photo's pixels."""
    paths = []
    faces = [windows.Framed(face.to_frame) for face in photo.faces]
    for window in windows.plan(hole, bounds(hole), faces):
        from_piece = window.from_photo @ align.shift(*corner(window.box))
        piece = window.piece.astype(np.float32)
        inside = align.warp(piece, from_piece, window.size, border=cv2.BORDER_CONSTANT) > 0.5
        lines, taken = np.zeros((2, *inside.shape), np.uint8)
        seen = align.warp(photo.rgb, window.from_photo, window.size)
        for face in photo.faces:
            _draw_features(align.apply(window.from_photo, face.points), lines, taken)
            jaw = _jaw(face, window.from_photo, seen, inside)
            lines |= jaw
            taken |= cv2.dilate(jaw, np.ones((11, 11), np.uint8))
        count = min(200, 1 + int(inside.sum()) // PIXELS_PER_EDGE)
        edges = ranked_edges(equalized(seen), inside & (taken == 0), range(1, count + 1))
        back = np.linalg.inv(window.from_photo)
        paths += [align.apply(back, path) for path in follow(thin(((lines | edges) > 0) & inside))]
    return paths


def _jaw(face: Face, from_photo: Array, seen: Array, inside: Array) -> Array:
    """Uint8: the line of a face's jaw, where it is `inside` the window `seen`."""
    line = np.zeros(inside.shape, np.uint8)
    rough = np.rint(align.apply(from_photo, face.contours["oval"][9:28])).astype(np.int32)
    width = JAW_BAND * align.scale_of(from_photo) / align.scale_of(face.to_frame)
    near = cv2.polylines(line.copy(), [rough], False, 1, int(np.clip(width, 1, 1024))) & inside
    if near.any():
        paths = borders(face.bare_area(from_photo, inside.shape[::-1]), slopes(seen))
        cv2.polylines(line, [np.rint(path).astype(np.int32) for path in paths], False, 1)
    return line & near


def _draw_features(points: Array, lines: Array, taken: Array) -> None:
    """Draw a face's features on `lines`, and mark on `taken` where edges would only repeat them."""

    def whole(name: str) -> Array:
        return np.rint(outline(points, name)).astype(np.int32)

    features = ["left_eye", "right_eye", "left_brow", "right_brow", "outer_lips"]
    inner, nose = whole("inner_lips"), whole("nose")
    closed = np.linalg.norm(inner[5] - inner[15]) < 0.04 * np.linalg.norm(inner[0] - inner[10])
    mouth = (
        (inner[:11] + np.roll(inner, -1, 0)[:8:-1]) // 2 if closed else np.vstack([inner, inner[0]])
    )
    strokes = [mouth, nose[4:13]]
    cv2.polylines(lines, [whole("left_iris"), whole("right_iris")], True, 2)
    lines[(lines == 2) & ~fill(points, lines.shape, "left_eye", "right_eye")] = 0
    lines[lines == 2] = 1
    for canvas, width in ((lines, 1), (taken, 15)):
        cv2.polylines(canvas, [whole(name) for name in features], True, 1, width)
        cv2.polylines(canvas, strokes, False, 1, width)
    taken |= fill(points, lines.shape, *features)
