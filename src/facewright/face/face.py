"""A photo that knows its faces, and a face that knows its parts."""

from functools import cached_property
from typing import Any

import numpy as np

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import align, parse
from facewright.face.contours import CONTOURS, Region, feature_mask
from facewright.face.regions import own_regions, region_mask
from facewright.photo import Picture, Source

PARTS = ("hair", "skin", "brows", "eyes", "irises", "nose", "lips", "mouth", "glasses", "ears")
_REGIONS = {"hair": Region.HAIR, "skin": Region.SKIN, "glasses": Region.GLASSES, "ears": Region.EAR}


class Face:
    """One face of a photo.

    `points` is float (155, 2): x and y in the photo. `box` is (x, y, w, h) around the face's oval,
    cut to the photo. `score` is the confidence that this is a face, in 0..1.
    """

    def __init__(self, rgb: Array, points: Array, score: float, others: list[Array]) -> None:
        self._rgb, self._others = rgb, others
        self.points, self.score = points, score
        oval, limit = points[CONTOURS["oval"]], rgb.shape[1::-1]
        x, y = np.clip(np.rint(oval.min(0)), 0, limit).astype(int).tolist()
        right, bottom = np.clip(np.rint(oval.max(0)), 0, limit).astype(int).tolist()
        self.box: tuple[int, int, int, int] = (x, y, right - x, bottom - y)

    @property
    def contours(self) -> dict[str, Array]:
        """`points`, by the name of their contour."""
        return {name: self.points[span] for name, span in CONTOURS.items()}

    @cached_property
    def to_frame(self) -> Array:
        """The 3 x 3 transform from the photo to this face's aligned 512 x 512 frame."""
        return align.similarity(*align.frame_of(self.points), align.FRAME)

    def mask(self, part: str) -> Array:
        """Bool (H, W), the photo's size: where one of `PARTS` is.

        "skin" leaves out the brows, eyes and mouth; "mouth" is the lips and all between them.
        """
        if part not in PARTS:
            raise FacewrightError(f"unknown part {part!r}; choose from {', '.join(PARTS)}")
        if part not in _REGIONS:
            return feature_mask(self.points, self._rgb.shape, part)
        mask = region_mask(self._rgb, *self._regions, _REGIONS[part])
        if part == "skin":
            for feature in ("brows", "eyes", "mouth"):
                mask &= ~self.mask(feature)
        return mask

    def bare_area(self, from_photo: Array, size: tuple[int, int]) -> Array:
        """Bool: where the face itself shows, glasses included, in a view of the photo."""
        chances, to_map = self._regions
        chance = chances[..., Region.SKIN] + chances[..., Region.GLASSES]
        return align.warp(chance, from_photo @ np.linalg.inv(to_map), size) > 0.5

    def describe(self) -> dict[str, Any]:
        """The box, score and contours as plain data, for JSON."""
        contours = {name: points.round(1).tolist() for name, points in self.contours.items()}
        return {"box": self.box, "score": round(self.score, 3), "contours": contours}

    @cached_property
    def _regions(self) -> tuple[Array, Array]:
        chances, to_map = parse.read_regions(self._rgb, self.points)
        others = [align.apply(to_map, points) for points in self._others]
        return own_regions(chances, align.apply(to_map, self.points), others), to_map

    def __repr__(self) -> str:
        return f"<Face at {self.box}>"


class Photo(Picture):
    """An opened photo. `np.asarray(photo)` is its read-only uint8 (H, W, 3) RGB pixels."""

    def face(self, number: int = 0) -> Face:
        """`faces[number]`, or an error that says which faces there are."""
        if not self.faces:
            raise FacewrightError("found no face in the photo")
        if not 0 <= number < len(self.faces):
            raise FacewrightError(
                f"there is no face {number}; the photo has faces 0 to {len(self.faces) - 1}"
            )
        return self.faces[number]

    @cached_property
    def faces(self) -> list[Face]:
        """The faces, largest first. They are found on first use."""
        found = parse.find_points(self.rgb)
        faces = [
            Face(self.rgb, points, score, [other for other, _ in found if other is not points])
            for points, score in found
        ]
        return sorted(faces, key=lambda face: -face.box[2] * face.box[3])


def open_photo(source: Source) -> Photo:
    """Open a path, bytes, a PIL image or a uint8 RGB array, upright, with its metadata."""
    return Photo.open(source)
