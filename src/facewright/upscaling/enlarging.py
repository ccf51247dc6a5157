"""Enlarging a whole photo, tile by tile."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from numbers import Real

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Photo, align
from facewright.face.boxes import Box, corner, overlap
from facewright.models import ModelFile
from facewright.photo import Picture, Source
from facewright.photo.reading import enlarged_size, name_of
from facewright.upscaling import dictionary, references
from facewright.upscaling.components import FaceMap, draw_guide
from facewright.upscaling.generation import FACTOR, SIZE_STEP, generate, resampled

MAX_SCALE = 10
TWICE = 6  # From this scale, the network runs again on its own result, which keeps edges crisp.
TILE = 400  # The longest side of a tile, in the photo's pixels,
MARGIN = 24  # and how much more of the photo the network sees around it.
NO_FACE = "found no face; enlarged it all the same"


def upscale(
    photo: Source,
    scale: float = 4,
    detail: float = 0.5,
    reference: Source | Sequence[Source] | None = None,
    model: ModelFile | None = None,
) -> Photo:
    """Enlarge `photo` by `scale`, from 1 (clean it up only) to 10.

    `detail` runs from 0, the most faithful, to 1. Added detail is a guess and identifies nobody.
    `reference` is one or more sharp photos of the same person, whose detail is used where it fits.
    `model` is an exported upscaler to run in place of the shipped one.
    """
    upscaling = Upscaling.of(scale, detail, reference, model)
    opened = upscaling.open(photo)
    if not opened.faces:
        warnings.warn(f"{name_of(photo, 'photo')}: {NO_FACE}", stacklevel=2)
    return upscaling.enlarge(opened)


@dataclass(frozen=True)
class Upscaling:
    """Checked settings, for any number of photos."""

    scale: float
    detail: float
    references: tuple[Photo, ...]
    model: ModelFile | None

    @classmethod
    def of(
        cls,
        scale: float,
        detail: float,
        reference: Source | Sequence[Source] | None,
        model: ModelFile | None,
    ) -> "Upscaling":
        for name, value, low, high in (("scale", scale, 1, MAX_SCALE), ("detail", detail, 0, 1)):
            if not isinstance(value, Real) or not low <= float(value) <= high:
                raise FacewrightError(f"{name} must be from {low} to {high}, not {value!r}")
        single = isinstance(
            reference, str | os.PathLike | bytes | Image.Image | np.ndarray | Picture
        )
        opened = []
        for source in [reference] if single else reference or ():  # type: ignore[union-attr]
            opened.append(Photo.open(source, "reference"))  # type: ignore[arg-type]
            if not opened[-1].faces:
                raise FacewrightError(f"found no face in {name_of(source, 'reference')}")
        return cls(float(scale), float(detail), tuple(opened), model)

    def open(self, source: Source) -> Photo:
        """Open a photo, unless its result would be too large."""
        photo = Photo.open(source, scale=self.scale)
        enlarged_size(photo.size, self.scale, name_of(source, "photo"))
        return photo

    def enlarge(self, photo: Photo, advance: Callable[[float], None] = lambda _: None) -> Photo:
        """`advance` is told each share of the work that is done, and may raise to end it."""
        size = enlarged_size(photo.size, self.scale, "the photo")
        faces = [FaceMap.of(face.points) for face in photo.faces]
        if self.scale >= TWICE:
            between, first = (
                (-(-size[0] // FACTOR), -(-size[1] // FACTOR)),
                1 / (1 + (self.scale / FACTOR) ** 2),
            )
            source = Photo(self._pass(photo, faces, between, lambda share: advance(share * first)))
            zoom = align.zoom(*np.divide(between, photo.size))
            faces = [FaceMap(face.channels, zoom @ face.to_photo) for face in faces]
            rgb = self._pass(source, faces, size, lambda share: advance(share * (1 - first)))
        else:
            rgb = self._pass(photo, faces, size, advance)
        references.borrow(rgb, photo, self.references, self.model)
        if photo.colorless:
            cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB, rgb)
        return _with_other_layers(photo.with_pixels(rgb, photo.grey))

    def _pass(
        self,
        photo: Photo,
        faces: list[FaceMap],
        size: tuple[int, int],
        advance: Callable[[float], None],
    ) -> Array:
        """All three stages, once over the photo, resampled to `size`."""
        rgb, tiles = np.empty((size[1], size[0], 3), np.uint8), list(_tiles(photo.size))

        def fill(tile: Box) -> None:
            self._fill(rgb, photo, faces, tile)
            advance(1 / len(tiles))

        with ThreadPoolExecutor(2) as pool:  # The network runs while the last tile is finished.
            list((pool.map if tiles[1:] else map)(fill, tiles))
        return rgb

    def _fill(self, result: Array, photo: Photo, faces: list[FaceMap], tile: Box) -> None:
        """Compute the part of `result` that one tile of the photo becomes."""
        whole = (slice(0, photo.size[1]), slice(0, photo.size[0]))
        rows, columns = (slice(span.start - MARGIN, span.stop + MARGIN) for span in tile)
        seen = overlap((rows, columns), whole)
        rgb, origin = photo.visible(seen), corner(seen)
        guide = draw_guide(faces, align.shift(*-origin), (rgb.shape[1], rgb.shape[0]))
        texture, enhancement = amounts(self.detail)
        picture, exemplars = generate(rgb, guide, texture, self.model)
        dictionary.enhance(picture, guide, exemplars, enhancement, tuple(FACTOR * origin))
        ratio = np.array(result.shape[1::-1]) / photo.size
        ends = np.array([[span.start, span.stop] for span in tile[::-1]]).T
        (left, top), (right, bottom) = ends = np.rint(ends * ratio).astype(int)
        result[top:bottom, left:right] = resampled(
            picture, FACTOR * (ends / ratio - origin), (right - left, bottom - top)
        )


def amounts(detail: float) -> tuple[float, float]:
    """How much of the network's texture and of the dictionary's detail a setting adds."""
    return min(2 * detail, 0.7 + 0.6 * detail), detail


def _tiles(size: tuple[int, int]) -> Iterator[Box]:
    """Tiles of about one size. They start on the network's grid, so that neighbours agree."""
    across, down = (
        SIZE_STEP * int(np.ceil(side / np.ceil(side / TILE) / SIZE_STEP)) for side in size
    )
    for top in range(0, size[1], down):
        for left in range(0, size[0], across):
            yield slice(top, min(size[1], top + down)), slice(left, min(size[0], left + across))


def _with_other_layers(photo: Photo) -> Photo:
    """Bring transparency, and what 16 bits add to 8, to the size of the photo's new pixels."""
    if photo.alpha is not None:
        photo = replace(
            photo, alpha=cv2.resize(photo.alpha, photo.size, interpolation=cv2.INTER_CUBIC)
        )
    if photo.samples is None:
        return photo
    fine = ((photo.samples + np.int32(128)) % 257 - 128).astype(np.int16)
    fine = np.atleast_3d(cv2.resize(fine, photo.size))
    coarse = photo.channels() * np.uint16(257)
    samples = cv2.add(coarse, fine[..., : coarse.shape[2]], dtype=cv2.CV_16U)
    return replace(photo, samples=np.atleast_3d(samples))
