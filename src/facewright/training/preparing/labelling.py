"""The aligned faces of one photo with their labels: those given beside it, or else our models'."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Face, Photo, align
from facewright.face.contours import POINT_COUNT
from facewright.face.parse import read_regions
from facewright.photo import profiles
from facewright.training.data import read_region_map
from facewright.training.editor.parts import label_parts

SIZE = (align.FRAME, align.FRAME)


@dataclass(frozen=True)
class Labelled:
    """A face in the 512 frame: sRGB pixels, contour points and region numbers."""

    photo: Array
    points: Array
    regions: Array

    @cached_property
    def parts(self) -> Array:
        return label_parts(self.regions, self.points)


def srgb_of(photo: Photo) -> Array:
    return profiles.to_srgb(photo.visible(np.s_[:, :]), photo.metadata.icc_profile)


def frame_width(face: Face) -> float:
    """In the photo's pixels."""
    return align.FRAME / align.scale_of(face.to_frame)


def labelled(rgb: Array, face: Face) -> Labelled:
    """A face that our models found. A photo that is aligned already is only resized."""
    resize = align.zoom(align.FRAME / len(rgb))
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * len(rgb)
    apart = np.abs(align.apply(resize, corners) - align.apply(face.to_frame, corners)).max()
    if rgb.shape[0] == rgb.shape[1] and apart < 30:
        matrix, photo = resize, _resized(rgb)
    else:
        matrix = face.to_frame
        photo = align.warp(rgb, matrix, SIZE, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT)
    chances, to_map = read_regions(rgb, face.points)
    planes = [align.warp(x, matrix @ np.linalg.inv(to_map), SIZE) for x in cv2.split(chances)]
    regions = np.argmax(planes, axis=0).astype(np.uint8)
    return Labelled(photo, align.apply(matrix, face.points), regions)


def given(path: Path, rgb: Array) -> Labelled | None:
    """The labels that a `landmarks.npz` and `regions/` hold for this file, beside it or one up."""
    for folder in list(path.absolute().parents)[:2]:
        points = _landmarks(folder / "landmarks.npz").get(path.stem)
        regions = folder / "regions" / f"{path.stem}.png"
        if points is not None and regions.is_file():
            if rgb.shape[0] != rgb.shape[1] or points.shape != (POINT_COUNT, 2):
                raise FacewrightError(
                    f"{path} has labels, but not those of an aligned, square face"
                )
            return Labelled(_resized(rgb), points, read_region_map(regions))
    return None


@lru_cache(maxsize=64)
def _landmarks(path: Path) -> dict[str, Array]:
    if not path.is_file():
        return {}
    try:
        with np.load(path) as labels:
            return dict(zip(labels["ids"], labels["points"], strict=True))
    except Exception as error:  # NumPy passes on whatever zipfile or zlib raise.
        raise FacewrightError(f"cannot read {path}: {error}") from error


def _resized(rgb: Array) -> Array:
    return np.asarray(Image.fromarray(rgb).resize(SIZE, Image.Resampling.LANCZOS))
