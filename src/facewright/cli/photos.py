"""The commands that work on a photo."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import facewright as fw

PhotoPath = Annotated[Path, Argument(metavar="PHOTO", help="The photo.", readable=False)]
Output = Annotated[
    Path, Option("--output", "-o", help="The result: .png, .jpg, .webp, .avif, .heic or .tif.")
]
Model = Annotated[
    Path | None, Option(help="An editor made by `facewright export`.", readable=False)
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
StripMetadata = Annotated[
    bool, Option("--strip-metadata", help="Leave out EXIF, XMP, DPI and text.")
]


def edit(
    photo: PhotoPath,
    mask: Annotated[Path, Option(help="White where the photo is repainted.", readable=False)],
    output: Output,
    sketch: Annotated[
        Path | None, Option(help="Dark lines on white, or any on transparent.", readable=False)
    ] = None,
    color: Annotated[
        Path | None, Option(help="Colour strokes on transparent.", readable=False)
    ] = None,
    seed: Annotated[int, Option(help="The same seed gives the same result.")] = 0,
    model: Model = None,
    overwrite: Overwrite = False,
    strip_metadata: StripMetadata = False,
) -> None:
    """Repaint the masked part of a photo, following a sketch and colour strokes."""
    check_output(output, overwrite)
    fw.edit(photo, mask, sketch, color, seed, model).save(
        output, overwrite=overwrite, strip_metadata=strip_metadata
    )


def recolor(
    photo: PhotoPath,
    part: Annotated[
        str, Option(help="hair, skin, brows, eyes, irises, nose, lips, mouth, glasses or ears.")
    ],
    to: Annotated[str, Option(help="The new colour, such as '#b5482a' or navy.")],
    output: Output,
    face: Annotated[int, Option(help="Its number in `facewright faces`; 0 is the largest.")] = 0,
    overwrite: Overwrite = False,
    strip_metadata: StripMetadata = False,
) -> None:
    """Change the colour of one part of a face and keep its texture."""
    check_output(output, overwrite)
    from facewright.editing.recoloring import recolor_part

    recolor_part(fw.open(photo), face, part, to).save(
        output, overwrite=overwrite, strip_metadata=strip_metadata
    )


def render(
    project: Annotated[Path, Argument(help="A project saved from the editor.", readable=False)],
    output: Output,
    model: Model = None,
    overwrite: Overwrite = False,
    strip_metadata: StripMetadata = False,
) -> None:
    """Turn a project into the picture that the editor showed."""
    check_output(output, overwrite)
    fw.render(project, model).save(output, overwrite=overwrite, strip_metadata=strip_metadata)


def faces(
    photo: PhotoPath,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the contours.")] = False,
) -> None:
    """List the faces in a photo, largest first."""
    found = fw.open(photo).faces
    if as_json:
        typer.echo(json.dumps([face.describe() for face in found]))
    elif not found:
        typer.echo("No faces.")
    else:
        for number, face in enumerate(found):
            x, y, width, height = face.box
            typer.echo(f"Face {number}: {width} x {height} at ({x}, {y}), score {face.score:.2f}")


def check_output(path: Path, overwrite: bool) -> None:
    """Refuse an output that cannot be written, before any work is done."""
    from facewright.photo import writing  # Loads Pillow, which --help does not need.

    writing.check_output(path, overwrite)
