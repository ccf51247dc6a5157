"""Preparing one photo. This runs in a worker process."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.face import Photo
from facewright.files import replacing
from facewright.models.sessions import use_one_thread
from facewright.training.preparing import domains, labelling

SMALLEST = 128  # The width of a face's frame, below which it is too blurred to learn from.
SCENE_SIDE = 384
VALIDATION = 0.05


@dataclass
class Record:
    """What became of one photo. It is written last, so a photo that has one is finished."""

    key: str  # From the file's bytes, so that a name or an order changes nothing.
    split: str
    faces: dict[str, list[list[float]]] = field(default_factory=dict)  # Contour points, by ID.
    scene: list[dict[str, Any]] | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Record":
        return cls(**json.loads(path.read_bytes()))


def key_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise FacewrightError(f"cannot read {path}: {error.strerror}") from error


def split_of(path: Path, key: str) -> str:
    """A photo in a folder named "train" or "val" stays there. Otherwise its bytes decide."""
    if path.parent.name in ("train", "val"):
        return path.parent.name
    return "val" if int(key, 16) < VALIDATION * 16 ** len(key) else "train"


def start_worker() -> None:
    use_one_thread()
    cv2.setNumThreads(0)


def prepare_photo(path: Path, key: str, data: Path) -> Record | str:
    """Write a photo's faces and its record. Returns that, or why the photo cannot be used."""
    record = Record(key, split_of(path, key))
    try:
        photo = Photo.open(path)
        rgb = labelling.srgb_of(photo)
        face = labelling.given(path, rgb)
    except FacewrightError as error:
        return str(error)
    faces = {path.stem: face} if face else _found(photo, rgb, record, data)
    for name, face in faces.items():
        for folder, pixels in {
            record.split: face.photo,
            "regions": face.regions,
            "sketches": ~domains.sketch_of(face.photo),
            "colors": domains.color_map(face.photo, face.parts),
        }.items():
            _save(pixels, data / "faces" / folder / f"{name}.png")
        record.faces[name] = face.points.tolist()
    write_record(record, data)
    return record


def write_record(record: Record, data: Path) -> None:
    with replacing(data / "records" / f"{record.key}.json") as file:
        file.write(json.dumps(asdict(record)).encode())


def _found(photo: Photo, rgb: Array, record: Record, data: Path) -> dict[str, labelling.Labelled]:
    """The faces that are large enough. The whole photo is kept too, small, as a scene."""
    share = min(1, SCENE_SIDE / max(photo.size))
    size = [max(1, round(share * side)) for side in photo.size]
    _save(
        cv2.resize(rgb, size, interpolation=cv2.INTER_AREA),
        data / "scenes" / record.split / f"{record.key}.png",
    )
    faces, record.scene = {}, []
    for number, face in enumerate(photo.faces):
        part = face.contours
        five = [part[name].mean(0) for name in ("left_eye", "right_eye", "nose_tip")]
        five += [part["outer_lips"][0], part["outer_lips"][10]]
        record.scene.append({"points": (share * np.array(five)).tolist(), "score": face.score})
        if (width := labelling.frame_width(face)) >= SMALLEST:
            faces[f"{record.key}-{number}"] = labelling.labelled(rgb, face)
        else:
            record.notes.append(
                f"face {number} is too small ({width:.0f} pixels with its hair; {SMALLEST} needed)"
            )
    if not photo.faces:
        record.notes.append("no face found")
    return faces


def _save(pixels: Array, path: Path) -> None:
    with replacing(path) as file:
        Image.fromarray(pixels).save(file, "PNG", compress_level=1)
