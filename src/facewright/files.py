"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from facewright.errors import FacewrightError


def check_target(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a result that has nowhere to go or would replace a file."""
    if not os.path.isdir(path.parent):
        raise FacewrightError(f"cannot write {path}: the folder {path.parent} does not exist")
    if os.path.exists(path) and not overwrite:
        raise FacewrightError(
            f"{path} exists; to replace it, pass --overwrite (overwrite=True in Python)"
        )


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and put the result in its place only if the block succeeds."""
    draft = path.parent / f".facewright-{secrets.token_hex(6)}.part"
    try:
        with draft.open("x+b") as file:
            if path.is_file():
                draft.chmod(path.stat().st_mode & 0o777)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise FacewrightError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()
