"""Finding the photos in a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from facewright.photo.reading import EXTENSIONS


def photos_in(
    folder: Path, skip: Callable[[Path], bool], unreadable: Callable[[str], None]
) -> list[Path]:
    """The files under `folder` that are named as pictures, in order. Hidden ones are passed over.

    `skip` chooses subfolders to leave out, and `unreadable` hears of those that cannot be listed.
    """

    def tell(error: OSError) -> None:
        unreadable(f"cannot read the folder {error.filename}: {error.strerror}")

    found = []
    for place, folders, names in os.walk(folder, onerror=tell):
        folders[:] = [name for name in folders if name[0] != "." and not skip(Path(place, name))]
        found += [Path(place, name) for name in names if name[0] != "."]
    return sorted(path for path in found if path.suffix.lower() in EXTENSIONS)
