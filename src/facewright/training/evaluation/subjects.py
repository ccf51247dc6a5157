"""What to measure on: a data set's validation faces, or any folder of photos."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from facewright.errors import FacewrightError
from facewright.face import Photo
from facewright.photo.folders import photos_in
from facewright.training.preparing import labelling


@dataclass(frozen=True)
class Trial:
    """The options that every evaluation has."""

    data: Path
    model: Path | None
    count: int | None
    seed: int
    vgg: Path | None
    skipped: Callable[[str], None]
    advance: Callable[[float], None]  # By a share of the whole.

    def photos(self) -> Iterator[tuple[Path, Photo]]:
        """The first `count` photos that have a face."""
        held_out = self.data / "faces" / "val"
        files = photos_in(
            held_out if held_out.is_dir() else self.data, lambda _: False, self.skipped
        )
        total, used = min(len(files), self.count or len(files)), 0
        for path in files:
            try:
                photo = Photo.open(labelling.srgb_of(Photo.open(path)))
            except FacewrightError as error:
                self.skipped(str(error))
                continue
            if not photo.faces:
                self.skipped(f"{path}: no face found")
                continue
            yield path, photo
            self.advance(1 / total)
            if (used := used + 1) == total:
                return
        if not used:
            raise FacewrightError(f"found no photo with a face in {self.data}")
