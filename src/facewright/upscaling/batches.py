"""Enlarging many files into a folder."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facewright import models
from facewright.errors import FacewrightError
from facewright.photo.folders import photos_in
from facewright.photo.writing import SUFFIXES
from facewright.upscaling.enlarging import NO_FACE, Upscaling

MOST_AT_ONCE = 4  # The network uses every core. More files than one fill the gaps between its runs.


@dataclass(frozen=True)
class Outcome:
    state: Literal["enlarged", "skipped", "failed"]
    message: str = ""


def plan(
    inputs: Sequence[Path], output: Path, unreadable: Callable[[str], None]
) -> dict[Path, Path]:
    """Each result's source. Results keep their paths below the folder that holds all inputs."""
    homes = [Path(os.path.abspath(path if path.is_dir() else path.parent)) for path in inputs]
    try:
        root = Path(os.path.commonpath(homes))
    except ValueError as error:
        raise FacewrightError("the inputs are on different drives; enlarge each in turn") from error
    sources = []
    for path in inputs:
        inside = path.is_dir()
        sources += (
            photos_in(path, lambda x: x.resolve() == output.resolve(), unreadable)
            if inside
            else [path]
        )
    names = {Path(os.path.abspath(path)).relative_to(root): path for path in sources}
    jobs = {}
    for name, source in names.items():
        while name.suffix.lower() not in SUFFIXES or names.get(name, source) != source:
            name = name.with_name(name.name + ".png")  # A GIF's 256 colours would spoil the result.
        jobs[output / name] = source
    return jobs


def enlarge_all(
    upscaling: Upscaling, jobs: dict[Path, Path], overwrite: bool, strip_metadata: bool
) -> Generator[Outcome, None, None]:
    """Yield an outcome as each job ends. Closing this stops those under way, leaving no files."""
    stopped = threading.Event()

    def check(_share: float) -> None:
        if stopped.is_set():
            raise CancelledError

    def enlarge(target: Path, source: Path) -> Outcome:
        if os.path.exists(target) and not overwrite:
            return Outcome("skipped")
        try:
            photo = upscaling.open(source)
            result = upscaling.enlarge(photo, check)
            target.parent.mkdir(parents=True, exist_ok=True)
            result.save(target, overwrite=overwrite, strip_metadata=strip_metadata)
        except (FacewrightError, OSError) as error:
            return Outcome(
                "failed", str(error) if str(source) in str(error) else f"{source}: {error}"
            )
        return Outcome("enlarged", "" if photo.faces else f"{source}: {NO_FACE}")

    pool = ThreadPoolExecutor(min(MOST_AT_ONCE, models.cores()))
    try:
        for done in as_completed([pool.submit(enlarge, *job) for job in jobs.items()]):
            yield done.result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
