"""Enhancing a face from sharp photos of the same person, which then are the exemplars."""

from collections.abc import Sequence

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.face import Face, Photo, align
from facewright.face.boxes import Box, corner
from facewright.models import ModelFile
from facewright.upscaling import structure
from facewright.upscaling.components import OVAL, FaceMap, draw_guide
from facewright.upscaling.generation import FACTOR, generate, resampled
from facewright.upscaling.registration import Registered, Target, register

MARGIN = 1.3  # Detail is borrowed out to this many half-widths of the face's frame.
LARGEST = 1024  # A face whose frame is wider than this in the result is enhanced at this size.
STEP, SEARCH = 3, 2  # Between patches, and how far from its place each looks for exemplars.
CHUNK = 1024  # Patches at a time.
MISMATCH = (0.35, 0.7)  # Between these, a part's share of the reference's detail falls to nothing.


def borrow(
    result: Array, photo: Photo, references: Sequence[Photo], model: ModelFile | None
) -> None:
    """Redraw the detail of `result`, the enlarged `photo`, in place, wherever a reference fits.

    Each reference gives its largest face, to the one face of the photo that it matches best.
    """
    crops = [_Crop(photo, face, result.shape, model) for face in photo.faces] if references else []
    given: dict[_Crop, list[tuple[Registered, Array]]] = {}
    for reference in references if crops else ():
        tried = {crop: crop.take(reference) for crop in crops}
        best = min(tried, key=lambda crop: np.average(tried[crop][1], weights=crop.oval))
        given.setdefault(best, []).append(tried[best])
    for crop, found in given.items():
        crop.enhance(result[crop.enlarged], found)


class _Crop:
    """The area around one face, in the photo (`box`) and in the result (`enlarged`)."""

    def __init__(
        self, photo: Photo, face: Face, shape: tuple[int, ...], model: ModelFile | None
    ) -> None:
        centre, axis = align.frame_of(face.points)
        box = align.footprint(
            align.similarity(centre, MARGIN * axis, 512), (512, 512), photo.rgb.shape
        )
        ratio = np.array(shape[1::-1]) / photo.size
        small, width = photo.visible(box), 2 * np.hypot(*axis)
        ends = np.array([corner(box), corner(box) + small.shape[1::-1]])
        (left, top), (right, bottom) = np.rint(ends * ratio).astype(int)
        self.enlarged: Box = (slice(top, bottom), slice(left, right))
        share = min(1.0, LARGEST / FACTOR / width)
        if share < 1:
            small = cv2.resize(small, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
        view = align.zoom(*(small.shape[1::-1] / (ends[1] - ends[0]))) @ align.shift(*-ends[0])
        guide = draw_guide([FaceMap.of(face.points)], view, small.shape[1::-1])

        def deepen(picture: Array) -> Array:
            return structure.brightness(generate(picture, guide, 0, model)[0])

        self.target = Target(small, align.apply(view, face.points), deepen, deepen(small))
        self.oval = cv2.resize(guide[..., OVAL], self.target.deep.shape[::-1]) + np.float32(1e-3)
        factor = np.clip(ratio.mean() / share, FACTOR, max(FACTOR, LARGEST / width / share))
        self.size = (round(factor * small.shape[1]), round(factor * small.shape[0]))
        self.reach = FACTOR * share * width

    def take(self, reference: Photo) -> tuple[Registered, Array]:
        """The reference in this crop's geometry, and how badly each place matches."""
        found = register(self.target, reference, reference.faces[0], self.size)

        def local(x: Array) -> Array:
            return cv2.GaussianBlur(x, (0, 0), max(3, self.reach / 60))

        ours, theirs = (x - local(x) for x in (self.target.deep, found.deep))
        error = local(np.square(ours - theirs)) / (local(ours * ours + theirs * theirs) / 2 + 4)
        return found, np.sqrt(np.maximum(error, 0)) + (1 - found.covered)

    def enhance(self, result: Array, found: list[tuple[Registered, Array]]) -> None:
        """LCGE's second and third stages, on the faithful picture; then a blend into `result`."""
        deep = self._grown(self.target.deep)
        pairs = [(self._grown(r.deep), r.sharp - self._grown(r.deep)) for r, _ in found]
        mismatch = np.stack([cv2.resize(error, self.size) for _, error in found])
        trust = np.clip((MISMATCH[1] - mismatch.min(0)) / (MISMATCH[1] - MISMATCH[0]), 0, 1)
        for axis, count in enumerate(trust.shape):  # Fade out, so that no box shows.
            edge = np.minimum(np.arange(count), np.arange(count)[::-1]) / (0.04 * count)
            trust *= np.expand_dims(np.minimum(1, edge), 1 - axis).astype(np.float32)
        lacking = _extract(deep, pairs, mismatch.argmin(0), trust > 0)
        sharp = deep + structure.transfer(deep, lacking, len(deep) // len(self.target.small))
        size = (result.shape[1], result.shape[0])
        change = _resized(sharp, size) - structure.brightness(result)
        structure.brighten(result, change * cv2.resize(trust, size))

    def _grown(self, deep: Array) -> Array:
        return _resized(deep, self.size)


def _resized(grey: Array, size: tuple[int, int]) -> Array:
    return resampled(grey, np.array([[0, 0], grey.shape[::-1]]), size)


def _extract(deep: Array, pairs: list[tuple[Array, Array]], best: Array, wanted: Array) -> Array:
    """What `deep` lacks, from each reference's deep picture and what that one lacks.

    A patch starts from the `best` reference's patch in the same place. The nearest patches around
    it then explain the difference, so that flat skin, which matches anything, still gets its pores.
    """
    corners = structure.lattice(deep.shape, STEP)
    corners = corners[wanted[tuple(corners.T[::-1] + structure.PATCH // 2)]]
    stacked, missing = (
        np.vstack([np.pad(x, SEARCH, "edge") for x in half]) for half in zip(*pairs, strict=True)
    )
    steps = np.arange(2 * SEARCH + 1)
    offsets = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
    lacking = np.empty((len(corners), structure.PATCH**2), np.float32)
    for start in range(0, len(corners), CHUNK):
        own = corners[start : start + CHUNK]
        patches = structure.cut(deep, own)
        own = own + np.outer(
            best[tuple(own.T[::-1] + structure.PATCH // 2)], [0, len(deep) + 2 * SEARCH]
        )
        candidates = structure.cut(stacked, own[:, None] + offsets)
        chosen = structure.nearest(patches, candidates)
        lacking[start : start + CHUNK] = structure.cut(missing, own + SEARCH) + structure.regress(
            patches - candidates[:, len(offsets) // 2],
            np.take_along_axis(candidates, chosen[..., None], 1),
            structure.cut(missing, own[:, None] + offsets[chosen]),
        )
    return structure.overlaid(lacking, corners, deep.shape)
