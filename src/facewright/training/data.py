"""Labelled faces, scenes and boundaries on disk. Nothing needs to fit in memory."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol, SupportsIndex

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import align
from facewright.training.editor.parts import label_parts
from facewright.training.preparing import domains

MANIFEST, FORMAT = "dataset.json", 1
SURE_FACE = 0.8  # Scene labels that score less mark areas to ignore.
KEPT = 1500  # Decoded scenes, in each process.


def read_rgb(path: Path, mode: str = "RGB") -> Array:
    """Decode a picture of the data set to uint8 (H, W, 3), or to another `mode`."""
    with Image.open(path) as image:
        return np.asarray(image.convert(mode))


def read_region_map(path: Path) -> Array:
    """Region numbers at the frame's size."""
    with Image.open(path) as image:
        labels = np.asarray(image.resize((align.FRAME, align.FRAME), Image.Resampling.NEAREST))
    return cv2.medianBlur(labels, 5)


def check_format(data: Path) -> None:
    """A folder made by hand has no manifest."""
    try:
        found = json.loads((data / MANIFEST).read_bytes())["format"]
    except FileNotFoundError:
        return
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FacewrightError(f"cannot read {data / MANIFEST}: {error}") from error
    if found != FORMAT:
        raise FacewrightError(
            f"{data} has format {found!r}, and this release reads format {FORMAT}"
        )


def _require(path: Path) -> Path:
    if not path.exists():
        raise FacewrightError(f"{path} is missing; make a data set with `facewright prepare`")
    return path


class Pictures(Protocol):
    def __getitem__(self, index: SupportsIndex) -> Array: ...


class Shelf:
    """Equal-sized uint8 arrays in one mapped file, each made the first time it is asked for."""

    def __init__(
        self, path: Path, count: int, shape: tuple[int, ...], make: Callable[[int], Array]
    ) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        row = np.dtype([("value", np.uint8, shape), ("ready", np.uint8)])
        with path.open("ab") as file:  # Safe even while another process does the same.
            file.truncate(count * row.itemsize)
        rows = np.memmap(path, row, "r+", shape=count)
        self._values, self._ready = np.asarray(rows["value"]), np.asarray(rows["ready"])
        self._make = make

    def __getitem__(self, index: SupportsIndex) -> Array:
        index = index.__index__()
        if not self._ready[index]:
            self._values[index] = self._make(index)
            self._ready[index] = 1
        return self._values[index]


class Lately:
    """Arrays that are made when asked for, of which the latest `count` are kept in memory."""

    def __init__(self, make: Callable[[int], Array], count: int) -> None:
        self._make = lru_cache(count)(make)

    def __getitem__(self, index: SupportsIndex) -> Array:
        return self._make(index.__index__())


def _split(files: dict[str, list[Path]], split: str) -> list[Path]:
    """A set so small that one split is empty lends it the other."""
    return sorted(files[split] or [*files["train"], *files["val"]])


class Faces:
    """One split of aligned faces with their labels. With a `cache`, each is decoded only once."""

    def __init__(self, data: Path, split: str, cache: Path | None) -> None:
        check_format(data)
        self._root = data / "faces"
        with np.load(_require(self._root / "landmarks.npz")) as labels:
            points = dict(zip(labels["ids"], labels["points"], strict=True))
        listed = {
            name: [f for f in (self._root / name).glob("*") if f.stem in points]
            for name in ("train", "val")
        }
        self.files = _split(listed, split)
        if not self.files:
            raise FacewrightError(f"{self._root / split} holds no face listed in landmarks.npz")
        self.points = np.stack([points[file.stem] for file in self.files])
        sources = [*self.files, *(self._label("regions", i) for i in range(len(self)))]
        stamps = repr([(f.name, _require(f).stat().st_mtime_ns) for f in sources]).encode()
        self._cache = (
            cache and cache / hashlib.sha256(stamps + self.points.tobytes()).hexdigest()[:16]
        )
        self.photos = self.shelf("photos", self._read_photo, channels=(3,))
        self.regions = self.shelf("regions", lambda i: read_region_map(self._label("regions", i)))
        self.parts = self.shelf("parts", lambda i: label_parts(self.regions[i], self.points[i]))
        self.sketches = self.shelf("sketches", self._read_sketch)
        self.colors = self.shelf("colors", self._read_colors, channels=(3,))

    def __len__(self) -> int:
        return len(self.files)

    def shelf(
        self, name: str, make: Callable[[int], Array], channels: tuple[int, ...] = ()
    ) -> Pictures:
        """A 512 x 512 map for each face."""
        if self._cache is None:
            return Lately(make, 2)
        return Shelf(self._cache / name, len(self), (align.FRAME, align.FRAME, *channels), make)

    def _label(self, kind: str, index: int) -> Path:
        return self._root / kind / f"{self.files[index].stem}.png"

    def _read_photo(self, index: int) -> Array:
        photo = read_rgb(self.files[index])
        if photo.shape[:2] != (align.FRAME, align.FRAME):
            size = f"{photo.shape[1]} x {photo.shape[0]}"
            raise FacewrightError(f"{self.files[index]} is {size}; an aligned face is 512 x 512")
        return photo

    def _read_sketch(self, index: int) -> Array:
        path = self._label("sketches", index)
        lines = (
            read_rgb(path, "L") < 128 if path.exists() else domains.sketch_of(self.photos[index])
        )
        return lines.view(np.uint8)

    def _read_colors(self, index: int) -> Array:
        path = self._label("colors", index)
        return (
            read_rgb(path)
            if path.exists()
            else domains.color_map(self.photos[index], self.parts[index])
        )


class Scenes:
    """One split of everyday photos. `frames[i]` has a row per face: centre, half-width, score."""

    def __init__(self, data: Path, split: str) -> None:
        root = data / "scenes"
        labels = json.loads(_require(root / "faces.json").read_text(encoding="utf-8"))
        listed = {
            part: [root / name for name in labels if name.startswith(f"{part}/")]
            for part in ("train", "val")
        }
        self.files = list(map(_require, _split(listed, split)))
        faces = [labels[file.relative_to(root).as_posix()] for file in self.files]
        self.frames = [np.array(list(map(self._frame, some))).reshape(-1, 5) for some in faces]
        self.photos = _decoded(self.files)

    def __len__(self) -> int:
        return len(self.files)

    @staticmethod
    def _frame(face: dict[str, Array]) -> list[float]:
        points = np.array(face["points"])
        centre, axis = align.frame_from_features(points[0], points[1], points[3:].mean(0))
        return [*centre, *axis, float(face["score"])]


class Boundaries:
    """One split of photos, each with the share of people who drew an edge there, times 255."""

    def __init__(self, data: Path, split: str) -> None:
        folder = data / "edges" / split
        self.files = sorted(f for f in folder.glob("[!.]*") if f.suffix != ".png")
        if not self.files:
            raise FacewrightError(f"{folder} holds no photos; docs/training.md describes it")
        self.photos = _decoded(self.files)
        self.edges = _decoded([_require(file.with_suffix(".png")) for file in self.files], "L")

    def __len__(self) -> int:
        return len(self.files)


def _decoded(files: Sequence[Path], mode: str = "RGB") -> Pictures:
    return Lately(lambda index: read_rgb(files[index], mode), KEPT)
