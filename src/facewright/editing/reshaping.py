"""Changing a face's shape by moving its own pixels along a smooth field. Nothing is repainted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Photo, align
from facewright.face.boxes import Patch, around, corner, is_empty
from facewright.face.contours import CONTOURS
from facewright.photo import Source

Point = tuple[float, float]
Move = tuple[Point, Point]

STEEPEST = 0.2  # A drag is split into steps of this share of its radius, so that it cannot fold.
GRID = 160  # The field is computed at about this many points a side, and interpolated.

# The contour points that the editor offers for dragging.
HANDLES = {
    "left brow, outer end": 36, "left brow, arch": 38, "left brow, inner end": 40,
    "right brow, outer end": 46, "right brow, arch": 48, "right brow, inner end": 50,
    "left eye, outer corner": 56, "left upper eyelid": 60, "left lower eyelid": 68,
    "right eye, outer corner": 72, "right upper eyelid": 76, "right lower eyelid": 84,
    "left nostril": 109, "nose tip": 114, "right nostril": 103,
    "left mouth corner": 115, "upper lip": 120, "right mouth corner": 125, "lower lip": 130,
    "left cheek": 26, "left jaw": 23, "chin": 18, "right jaw": 13, "right cheek": 10,
}  # fmt: skip


def reshape(
    photo: Source,
    *,
    smile: float = 0.0,
    eye_size: float = 0.0,
    nose_width: float = 0.0,
    jaw: float = 0.0,
    moves: Sequence[Move] = (),
    face: int = 0,
) -> Photo:
    """Warp the face with the number `face`.

    The four amounts run from -1 to 1; above 0 they smile, enlarge or widen. Each of `moves` is
    `((x, y), (x, y))` in the photo's pixels, and drags the first point to the second.
    """
    photo = Photo.open(photo)
    amounts = {"smile": smile, "eye_size": eye_size, "nose_width": nose_width, "jaw": jaw}
    for name, amount in amounts.items():
        if not -1 <= amount <= 1:
            raise FacewrightError(f"{name} must be between -1 and 1, not {amount}")
    patch = warp(photo, pushes_for(photo.face(face).points, amounts, moves)[0])
    return photo if patch is None else patch.on(photo)


@dataclass(frozen=True)
class Push:
    """A smooth field that takes each of `starts` (N, 2) to its end and dies out within `radius`."""

    starts: Array
    ends: Array
    radius: float

    def back(self, points: Array) -> Array:
        """Where `points` (..., 2) of the result come from."""
        steady = self._weights(self.ends) + 1e-6 * np.eye(len(self.ends))
        return points + self._weights(points) @ np.linalg.solve(steady, self.starts - self.ends)

    def forward(self, points: Array) -> Array:
        """Where `points` go: `back`, inverted by iteration."""
        moved = points
        for _ in range(25):
            moved = moved + 0.7 * (points - self.back(moved))
        return moved

    def _weights(self, points: Array) -> Array:
        apart = np.hypot(points[..., :1] - self.ends[:, 0], points[..., 1:] - self.ends[:, 1])
        near = np.square(np.maximum(0, 1 - apart / self.radius))
        return near * near * (1 + 4 * apart / self.radius)  # Wendland's C2 function.


def pushes_for(
    points: Array, amounts: Mapping[str, float], moves: Sequence[Move]
) -> tuple[list[Push], Array]:
    """The fields for a face's sliders and then its drags, and where they leave its `points`."""
    with np.errstate(invalid="ignore"):
        centre, axis = align.frame_of(points)
    if not np.hypot(*axis) > 1:
        raise FacewrightError("these contour points are not a face")
    to_frame = align.similarity(centre, axis, align.FRAME)
    back, pixel = np.linalg.inv(to_frame), 1 / align.scale_of(to_frame)
    pushes = []

    def add(push: Push) -> None:
        nonlocal points
        pushes.append(push)
        points = push.forward(points)

    for name, amount in amounts.items():
        if amount:
            starts, steps, radius = _slider(name, align.apply(to_frame, points))
            add(
                Push(
                    align.apply(back, starts),
                    align.apply(back, starts + amount * steps),
                    radius * pixel,
                )
            )
    for start, end in _checked(moves, longest=align.FRAME / 2 * pixel):
        radius = _drag_radius(int(np.linalg.norm(points - start, axis=1).argmin())) * pixel
        stops = np.linspace(start, end, 2 + int(np.linalg.norm(end - start) / (STEEPEST * radius)))
        for index in range(len(stops) - 1):
            add(Push(stops[index, None], stops[index + 1, None], radius))
    return pushes, points


def _checked(moves: Sequence[Move], longest: float) -> Array:
    try:
        pairs = np.array(moves, float).reshape(len(moves), 2, 2)
    except (ValueError, TypeError) as error:
        raise FacewrightError("each move must be a pair of points: ((x, y), (x, y))") from error
    if not np.all(np.linalg.norm(pairs[:, 1] - pairs[:, 0], axis=1) <= longest):
        raise FacewrightError(f"a move on this face can be at most {longest:.0f} pixels long")
    return pairs


def _slider(name: str, points: Array) -> tuple[Array, Array, float]:
    """In the frame: the points a slider holds, their steps at full strength, and its radius."""
    part = {contour: points[span] for contour, span in CONTOURS.items()}
    if name == "smile":
        lips = part["outer_lips"]
        steps = [[-8, -14], [8, -14], [0, -1], [0, 1], [-2, -4], [2, -4], [0, 0], [0, 0]]
        return np.vstack([lips[[0, 10, 5, 15, 17, 13]], part["nose"][[6, 10]]]), np.array(steps), 90
    if name == "eye_size":
        middles = [part[f"{side}_eye"].mean(0) for side in ("left", "right")]
        ring = np.array([[-27, 0], [27, 0], [0, -13], [0, 13]])
        return np.vstack([middle + ring for middle in middles]), 0.2 * np.vstack([ring, ring]), 58
    if name == "nose_width":
        starts = np.vstack([part["nose"][[11, 5]], part["nose_tip"]])
        return starts, 0.22 * (starts - starts[2]) * [1, 0], 65
    starts = np.vstack([part["oval"][[10, 12, 14, 18, 22, 24, 26]], part["outer_lips"][[0, 10]]])
    share = np.array([0.06, 0.12, 0.13, 0, 0.13, 0.12, 0.06, 0, 0])[:, None]
    return starts, share * (starts - starts[3]) * [1, 0], 115


def _drag_radius(nearest: int) -> float:
    """How far a drag reaches in the frame, by the contour point that it starts nearest to."""
    name = next(name for name, span in CONTOURS.items() if span.start <= nearest < span.stop)
    return {"oval": 135, "brow": 58, "eye": 42, "iris": 42, "lips": 75}.get(name.split("_")[-1], 60)


def warp(photo: Photo, pushes: list[Push]) -> Patch | None:
    """The pixels that `pushes` move, resampled once for all of them. None if they move none."""
    if not pushes:
        return None
    reach = np.vstack([push.ends + sign * push.radius for push in pushes for sign in (-1, 1)])
    box = around(reach, 2, photo.rgb.shape)
    if is_empty(box):
        return None
    size = photo.rgb[box].shape[1::-1]
    cells = np.minimum(size, GRID)
    grid = np.stack(np.meshgrid(np.arange(cells[0]), np.arange(cells[1])), axis=-1)
    source = grid = align.apply(align.zoom(*(size / cells)), grid) + corner(box)
    for push in reversed(pushes):
        source = push.back(source)
    field = cv2.resize((source - grid).astype(np.float32), size)
    read = around(np.vstack([source.reshape(-1, 2), reach]), 4, photo.rgb.shape)
    x, y = corner(box) - corner(read)
    field[..., 0] += np.arange(x, x + size[0], dtype=np.float32)
    field[..., 1] += np.arange(y, y + size[1], dtype=np.float32)[:, None]
    rgb = cv2.remap(
        photo.visible(read),
        field[..., 0],
        field[..., 1],
        cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return Patch(box, rgb, photo.grey)
