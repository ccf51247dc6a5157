"""Preparing a folder of photos on all cores, and the files that index the result."""

import json
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import numpy as np

from facewright import models
from facewright.errors import FacewrightError
from facewright.files import replacing
from facewright.photo.folders import photos_in
from facewright.training.data import FORMAT, MANIFEST, Faces, check_format
from facewright.training.preparing import sources
from facewright.training.preparing.preview import save_preview
from facewright.training.preparing.sources import Record

_FOLDERS = (
    *(f"faces/{name}" for name in ("train", "val", "regions", "sketches", "colors")),
    *("scenes/train", "scenes/val", "records"),
)


def list_photos(photos: Path, data: Path, skipped: Callable[[str], None]) -> list[Path]:
    """The photos to prepare. Of a data set, that is its faces without their labels."""
    if not photos.is_dir():
        raise FacewrightError(f"{photos} is not a folder")
    if (photos / "faces" / "landmarks.npz").is_file():
        photos /= "faces"

    def is_output(folder: Path) -> bool:
        labels = (
            folder.name in ("regions", "sketches", "colors")
            and folder.with_name("landmarks.npz").exists()
        )
        return labels or folder.name.endswith("mask-anno") or folder.resolve() == data.resolve()

    if not (found := photos_in(photos, is_output, skipped)):
        raise FacewrightError(f"found no photos in {photos}")
    return found


def prepare(
    files: list[Path], data: Path, advance: Callable[[float], None], skipped: Callable[[str], None]
) -> str:
    """Add `files` to the data set `data`, passing over those that it has. Returns a summary."""
    todo: dict[str, Path] = {}
    seen: dict[str, Path] = {}
    for path in files:
        try:
            key = sources.key_of(path)
        except FacewrightError as error:
            skipped(str(error))
            continue
        if seen.setdefault(key, path) != path:
            skipped(f"{path}: a copy of {seen[key]}")
        elif not (data / "records" / f"{key}.json").exists():
            todo[key] = path
    advance(len(files) - len(todo))
    for path, result in _prepared(todo, data):
        for note in [result] if isinstance(result, str) else [f"{path}: {x}" for x in result.notes]:
            skipped(note)
        advance(1)
    records = [Record.read(path) for path in sorted((data / "records").glob("*.json"))]
    if not any(record.faces for record in records):
        raise FacewrightError("found no usable face in these photos")
    _fill_splits(records, data)
    _write_indexes(records, data)
    save_preview(Faces(data, "train", None), data / "preview.jpg")
    counts = {
        name: sum(len(r.faces) for r in records if r.split == name) for name in ("train", "val")
    }
    return (
        f"{data} holds {counts['train']} training and {counts['val']} validation faces; "
        f"{len(seen) - len(todo)} photos were there already. See {data / 'preview.jpg'}."
    )


def create(data: Path) -> None:
    """Make the folders of a data set, or check that `data` is one."""
    try:
        if data.exists() and not (data / MANIFEST).exists() and any(data.iterdir()):
            raise FacewrightError(f"{data} holds other files; choose a new folder")
        check_format(data)
        data.mkdir(parents=True, exist_ok=True)
        with replacing(data / MANIFEST) as file:
            file.write(json.dumps({"format": FORMAT}).encode())
        for folder in _FOLDERS:
            (data / folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FacewrightError(f"cannot write {data}: {error.strerror}") from error


def _prepared(todo: dict[str, Path], data: Path) -> Iterator[tuple[Path, Record | str]]:
    workers = max(1, min(models.cores(), len(todo), 61))  # Windows allows no more.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), sources.start_worker)
    try:
        jobs = {
            pool.submit(sources.prepare_photo, path, key, data): path for key, path in todo.items()
        }
        for job in as_completed(jobs):
            yield jobs.pop(job), job.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _fill_splits(records: list[Record], data: Path) -> None:
    """A small set may have drawn no validation photo. It then gets the one with the lowest key."""
    usable = [record for record in records if record.faces]
    if len(usable) < 2 or any(record.split == "val" for record in usable):
        return
    first = usable[0]
    names = [*(("faces", name) for name in first.faces), ("scenes", first.key)]
    for kind, name in names:
        if (path := data / kind / "train" / f"{name}.png").exists():
            path.replace(data / kind / "val" / path.name)
    first.split = "val"
    sources.write_record(first, data)


def _write_indexes(records: list[Record], data: Path) -> None:
    faces = {name: points for record in records for name, points in record.faces.items()}
    with replacing(data / "faces" / "landmarks.npz") as file:
        np.savez(file, ids=list(faces), points=np.array(list(faces.values()), np.float32))
    scenes = {f"{r.split}/{r.key}.png": r.scene for r in records if r.scene is not None}
    with replacing(data / "scenes" / "faces.json") as file:
        file.write(json.dumps(scenes).encode())
