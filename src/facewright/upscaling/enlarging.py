"""Enlarging a whole photo, with everything that it carries."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Photo, align
from facewright.face.contours import mirrored
from facewright.models import ModelFile
from facewright.photo import Picture, Source
from facewright.photo.picture import greyed
from facewright.photo.reading import enlarged_size, name_of
from facewright.upscaling import references
from facewright.upscaling.blur import without_empty_pixels
from facewright.upscaling.passes import Pass

MAX_SCALE = 10
TWICE = 6  # From this scale, the network runs again on its own result, which keeps edges crisp.
CAREFUL_PIXELS = 256 * 256  # At detail 0 it does so on a photo this small, and on its mirror image.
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
        source = without_empty_pixels(photo, MAX_SCALE / self.scale)
        zoom = align.zoom(*np.divide(source.size, photo.size))
        faces = [align.apply(zoom, face.points) for face in photo.faces]
        rgb = self._redrawn(source, faces, size, Pass(self.detail, self.model, advance))
        references.borrow(rgb, source, self.references, self.model)
        if photo.colorless:
            rgb = greyed(rgb)
        return _with_other_layers(photo.with_pixels(rgb, photo.grey))

    def _redrawn(
        self, source: Photo, faces: list[Array], size: tuple[int, int], step: Pass
    ) -> Array:
        """RGB of this size, from a photo and the contour points of its faces."""
        scale = size[0] / source.size[0]
        if self.detail or scale < 3 or source.rgb[..., 0].size > CAREFUL_PIXELS:
            return (
                step.twice(source, faces, size)
                if scale >= TWICE
                else step.once(source, faces, size)
            )
        step, mirror = replace(step, share=0.5), Photo(source.visible(np.s_[:, :])[:, ::-1].copy())
        others = [mirrored(points, source.size[0]) for points in faces]
        both = step.twice(source, faces, size), step.twice(mirror, others, size)[:, ::-1]
        return cv2.addWeighted(both[0], 0.5, both[1], 0.5, 0)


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
