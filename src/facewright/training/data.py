"""Labelled faces and scenes on disk, decoded once into a cache that all workers share."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import SupportsIndex

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import align

SURE_FACE = 0.8  # Scene labels that score less mark areas to ignore.


def read_rgb(path: Path) -> Array:
    """Decode a picture of the data set to uint8 (H, W, 3)."""
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def _require(path: Path) -> Path:
    if not path.exists():
        raise FacewrightError(f"{path} is missing; docs/training.md describes the data folder")
    return path


class Shelf:
    """Equal-sized uint8 arrays in one mapped file, each made the first time it is asked for."""

    def __init__(
        self, path: Path, count: int, shape: tuple[int, ...], make: Callable[[int], Array]
    ) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        row = np.dtype([("value", np.uint8, shape), ("ready", np.uint8)])
        rows = np.memmap(path, row, "r+" if path.exists() else "w+", shape=count)
        self._values, self._ready = np.asarray(rows["value"]), np.asarray(rows["ready"])
        self._make = make

    def __getitem__(self, index: SupportsIndex) -> Array:
        index = index.__index__()
        if not self._ready[index]:
            self._values[index] = self._make(index)
            self._ready[index] = 1
        return self._values[index]


class Faces:
    """One split of aligned faces with their contour points and region maps."""

    def __init__(self, data: Path, split: str, cache: Path) -> None:
        self._root = data / "faces"
        with np.load(_require(self._root / "landmarks.npz")) as labels:
            points = dict(zip(labels["ids"], labels["points"], strict=True))
        self.files = sorted(f for f in _require(self._root / split).iterdir() if f.stem in points)
        if not self.files:
            raise FacewrightError(f"{self._root / split} holds no face listed in landmarks.npz")
        self.points = np.stack([points[file.stem] for file in self.files])
        sources = [*self.files, *map(self._region_file, range(len(self)))]
        stamps = repr([(f.name, _require(f).stat().st_mtime_ns) for f in sources]).encode()
        self._cache = cache / hashlib.sha256(stamps + self.points.tobytes()).hexdigest()[:16]
        self.photos = self.shelf("photos", self._read_photo, channels=(3,))
        self.regions = self.shelf("regions", self._read_regions)

    def __len__(self) -> int:
        return len(self.files)

    def shelf(
        self, name: str, make: Callable[[int], Array], channels: tuple[int, ...] = ()
    ) -> Shelf:
        """A cached 512 x 512 map for each face."""
        return Shelf(self._cache / name, len(self), (align.FRAME, align.FRAME, *channels), make)

    def _region_file(self, index: int) -> Path:
        return self._root / "regions" / f"{self.files[index].stem}.png"

    def _read_photo(self, index: int) -> Array:
        photo = read_rgb(self.files[index])
        if photo.shape[:2] != (align.FRAME, align.FRAME):
            size = f"{photo.shape[1]} x {photo.shape[0]}"
            raise FacewrightError(f"{self.files[index]} is {size}; an aligned face is 512 x 512")
        return photo

    def _read_regions(self, index: int) -> Array:
        with Image.open(self._region_file(index)) as image:
            labels = np.asarray(image.resize((align.FRAME, align.FRAME), Image.Resampling.NEAREST))
        return cv2.medianBlur(labels, 5)


class Scenes:
    """One split of everyday photos. `frames[i]` has a row per face: centre, half-width, score."""

    def __init__(self, data: Path, split: str) -> None:
        root = data / "scenes"
        labels = json.loads(_require(root / "faces.json").read_text(encoding="utf-8"))
        names = sorted(name for name in labels if name.startswith(f"{split}/"))
        self.files = [_require(root / name) for name in names]
        self.frames = [
            np.array([self._frame(face) for face in labels[name]]).reshape(-1, 5) for name in names
        ]

    def __len__(self) -> int:
        return len(self.files)

    @cached_property
    def photos(self) -> list[Array]:
        return [read_rgb(file) for file in self.files]

    @staticmethod
    def _frame(face: dict[str, Array]) -> list[float]:
        points = np.array(face["points"])
        centre, axis = align.frame_from_features(points[0], points[1], points[3:].mean(0))
        return [*centre, *axis, float(face["score"])]
