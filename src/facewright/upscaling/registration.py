"""Laying a sharp photo of a face over a small one: same place, expression, light and blur."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Face, Photo, align
from facewright.upscaling.generation import FACTOR, reduced
from facewright.upscaling.structure import brightness

ROUNDS = 2  # Of optical flow.
BLURS = (0.0, 0.5, 0.7, 0.95, 1.3, 1.8)  # Tried on the reference, in the small photo's pixels.
FIELD = 48  # The contours' displacements are computed at this many points a side.


@dataclass(frozen=True)
class Target:
    """A crop of the small photo around a face."""

    small: Array
    points: Array  # In the crop's pixels.
    deepen: Callable[[Array], Array]  # The first stage, from such a crop to its brightness.
    deep: Array  # `deepen(small)`.


@dataclass(frozen=True)
class Registered:
    """A reference in a target's geometry. `sharp` has the size asked for, `deep` the target's."""

    sharp: Array
    deep: Array
    covered: Array  # At the size of `deep`: 1 where the reference shows this place, else 0.


def register(target: Target, reference: Photo, face: Face, size: tuple[int, int]) -> Registered:
    """Move the reference by its contours, then by smoothed optical flow, and reduce it alike."""
    shape = target.deep.shape
    points = align.apply(align.zoom(FACTOR), target.points)
    to_reference = np.linalg.inv(face.to_frame) @ align.similarity(
        *align.frame_of(points), align.FRAME
    )
    box = align.footprint(np.linalg.inv(to_reference), shape[::-1], reference.rgb.shape)
    to_reference = align.shift(-box[1].start, -box[0].start) @ to_reference
    goals = face.points - [box[1].start, box[0].start]
    pixels, places = reference.visible(box), _by_contours(points, goals, to_reference, shape)
    span = align.scale_of(to_reference)  # Of the reference's pixels, in one of `deep`.
    reach = align.FRAME / align.scale_of(face.to_frame) / span

    def view(width: int, height: int) -> Array:
        return _sampled(pixels, cv2.resize(places, (width, height)), span * shape[1] / width)

    grid = np.dstack(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in shape[::-1])))
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0 if reach < 400 else 1)
    for turn in range(ROUNDS + 1):
        seen = view(*shape[::-1])
        gain = _light(target.small, reduced(seen), reach / FACTOR / 24)
        deep = target.deepen(_reduced_alike(_lit(seen, gain), target.small))
        if turn < ROUNDS:
            steps = flow.calc(_contrast(target.deep), _contrast(deep), None)  # type: ignore[call-overload]
            steps = cv2.GaussianBlur(steps, (0, 0), reach / 100)
            places = cv2.remap(
                places, grid + steps, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
            )
    covered = ((places > 0) & (places < np.array(pixels.shape[1::-1]) - 1)).all(2)
    return Registered(brightness(_lit(view(*size), gain)), deep, covered.astype(np.float32))


def _by_contours(points: Array, goals: Array, matrix: Array, shape: tuple[int, ...]) -> Array:
    """Float32 (H, W, 2): `matrix`, bent smoothly so that `points` land near their `goals`."""
    cells = np.dstack(np.meshgrid(np.arange(FIELD), np.arange(FIELD)))
    cells = align.apply(align.zoom(shape[1] / FIELD, shape[0] / FIELD), cells)
    spread = 0.1 * np.hypot(*align.frame_of(points)[1])
    weights = np.exp(-np.square(cells[:, :, None] - points).sum(3) / (2 * spread**2))
    bend = weights @ (goals - align.apply(matrix, points)) / (weights.sum(2, keepdims=True) + 0.05)
    grid = np.dstack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])))
    return (align.apply(matrix, grid) + cv2.resize(bend, shape[::-1])).astype(np.float32)


def _sampled(pixels: Array, places: Array, span: float) -> Array:
    """`pixels` at `places`, first reduced if one result covers `span` of them."""
    if span > 1.2:
        before = np.array(pixels.shape[1::-1], np.float32)
        after = np.maximum(1, np.rint(before * 1.2 / span))
        pixels = cv2.resize(pixels, after.astype(int).tolist(), interpolation=cv2.INTER_AREA)
        places = (places + 0.5) * (after / before) - 0.5
    return cv2.remap(pixels, places, None, cv2.INTER_LANCZOS4, None, cv2.BORDER_REPLICATE)


def _light(wanted: Array, given: Array, sigma: float) -> Array:
    """The smooth gain for each channel that makes `given` as bright as `wanted`."""
    a, b = (cv2.GaussianBlur(x.astype(np.float32), (0, 0), sigma) + 8 for x in (wanted, given))
    return np.clip(a / b, 0.25, 3)


def _lit(picture: Array, gain: Array) -> Array:
    return cv2.multiply(picture, cv2.resize(gain, picture.shape[1::-1]), dtype=cv2.CV_8U)


def _reduced_alike(sharp: Array, small: Array) -> Array:
    """`sharp`, reduced with the blur that leaves it as much contrast as `small` has."""

    def edges(picture: Array) -> Array:
        grey = cv2.GaussianBlur(brightness(picture), (0, 0), 0.8)  # Less of the noise.
        return cv2.Laplacian(grey, -1)

    plain = reduced(sharp)
    strength = np.abs(edges(plain))
    strong = strength >= np.quantile(strength, 0.7)
    # Two photos never line up exactly, which alone costs some contrast at the reference's edges.
    wanted = np.abs(edges(small)[strong]).mean() / 0.85
    for blur in BLURS:
        blurred = cv2.GaussianBlur(plain, (0, 0), blur) if blur else plain
        if np.abs(edges(blurred)[strong]).mean() <= wanted:
            break
    return blurred


def _contrast(grey: Array) -> Array:
    """Uint8: what stands out from its surroundings, enlarged so that faint marks guide the flow."""
    fine = grey - cv2.GaussianBlur(grey, (0, 0), 6)
    return (128 + 127 * fine / (np.abs(fine) + 12)).astype(np.uint8)
