"""The project file, a ZIP of the untouched photo and its steps, and the ZIP of a step's layers."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from pydantic import ValidationError

from facewright.errors import FacewrightError
from facewright.face import Photo
from facewright.models import ModelFile
from facewright.photo.reading import name_of
from facewright.projects.steps import Paint, Step, Steps, Strict
from facewright.projects.strokes import draw_layers
from facewright.projects.workspace import Workspace

FORMAT = 1
MAX_PHOTO_BYTES = 200_000_000
MAX_STEPS_BYTES = 16_000_000

ProjectSource = str | os.PathLike[str] | bytes


class Contents(Strict):
    """`project.json`."""

    format: int
    steps: Steps


@dataclass(frozen=True)
class Project:
    photo: bytes  # The file as it was opened.
    steps: list[Step]

    def to_bytes(self) -> bytes:
        contents = Contents(format=FORMAT, steps=self.steps).model_dump_json(exclude_defaults=True)
        return _zipped({"project.json": contents.encode(), "photo": self.photo})

    @classmethod
    def read(cls, source: ProjectSource) -> "Project":
        name = name_of(source, "project")
        stream: BinaryIO | str | os.PathLike[str] = (
            io.BytesIO(source) if isinstance(source, bytes) else source
        )
        try:
            with zipfile.ZipFile(stream) as archive:
                contents = json.loads(_member(archive, "project.json", MAX_STEPS_BYTES))
                if contents["format"] != FORMAT:
                    found = f"it has format {contents['format']!r}"
                    raise ValueError(f"{found}, and this release reads format {FORMAT}")
                steps = Contents.model_validate(contents).steps
                return cls(_member(archive, "photo", MAX_PHOTO_BYTES), steps)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise FacewrightError(f"cannot read {name}: {place}: {first['msg']}") from error
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise FacewrightError(f"cannot read {name}: {cause}") from error
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            KeyError,
            TypeError,
            RuntimeError,
        ) as error:
            raise FacewrightError(f"cannot read {name}: it is damaged, or not a project") from error


def render(project: ProjectSource, model: ModelFile | None = None) -> Photo:
    """The picture that a project saved from the editor shows. `project` is a path or bytes."""
    opened = Project.read(project)
    return Workspace(Photo.open(opened.photo), model).photo(opened.steps)


def zipped_layers(workspace: Workspace, steps: Sequence[Step]) -> bytes:
    """The last painted step as files for `facewright edit`, with the photo as it was before it."""
    painted = [
        (i, step) for i, step in enumerate(steps) if isinstance(step, Paint) and step.strokes
    ]
    if not painted:
        raise FacewrightError("there are no layers yet; paint a mask first")
    index, step = painted[-1]
    photo = workspace.photo(steps[:index])
    drawn = draw_layers(step.strokes, photo.size)
    layers = {
        "mask.png": drawn.hole * np.uint8(255),
        "sketch.png": ~(np.zeros_like(drawn.hole) if drawn.lines is None else drawn.lines)
        * np.uint8(255),
        "color.png": np.zeros((*drawn.hole.shape, 4), np.uint8)
        if drawn.paint is None
        else drawn.paint,
    }
    options = f"--mask mask.png --sketch sketch.png --color color.png --seed {step.seed}"
    return _zipped(
        {
            "photo.png": photo.encoded("PNG"),
            **{name: Photo.open(x).encoded("PNG") for name, x in layers.items()},
            "command.txt": f"facewright edit photo.png {options} -o result.png\n".encode(),
        }
    )


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > limit:
        raise ValueError(f"its {name} is over the limit of {limit:,} bytes")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"its {name} is packed by a method other than deflate")
    with archive.open(entry) as member:
        return member.read(limit)  # A bounded read: the size that the entry states may be false.


def _zipped(files: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(
                name, content, zipfile.ZIP_DEFLATED if name.endswith(".json") else None
            )
    return data.getvalue()
