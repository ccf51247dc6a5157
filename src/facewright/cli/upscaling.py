"""The command that enlarges photos and folders."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from facewright.cli.photos import Overwrite, StripMetadata, check_output
from facewright.cli.progress import progress_bar, tell
from facewright.errors import FacewrightError

if TYPE_CHECKING:
    from facewright.upscaling import Upscaling


def upscale(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Photos or folders.", readable=False)
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="A file for one photo, or else a folder.")
    ],
    scale: Annotated[float, Option(help="From 1, which only cleans up, to 10.")] = 4,
    detail: Annotated[float, Option(help="From 0, the most faithful, to 1.")] = 0.5,
    reference: Annotated[
        list[Path] | None,
        Option(help="A sharp photo of the same person. May be repeated.", readable=False),
    ] = None,
    model: Annotated[
        Path | None, Option(help="An upscaler made by `facewright export`.", readable=False)
    ] = None,
    overwrite: Overwrite = False,
    strip_metadata: StripMetadata = False,
) -> None:
    """Enlarge small or blurry photos. Added detail is a guess, and cannot identify anyone."""
    from facewright.upscaling.enlarging import NO_FACE, Upscaling

    if len(inputs) > 1 or inputs[0].is_dir() or output.is_dir() or not output.suffix:
        _into_folder(
            Upscaling.of(scale, detail, reference, model), inputs, output, overwrite, strip_metadata
        )
        return
    check_output(output, overwrite)
    upscaling = Upscaling.of(scale, detail, reference, model)
    photo = upscaling.open(inputs[0])
    with progress_bar("Enlarging", 1, lasting=False) as advance:
        upscaling.enlarge(photo, advance).save(
            output, overwrite=overwrite, strip_metadata=strip_metadata
        )
    if not photo.faces:
        tell(f"{inputs[0]}: {NO_FACE}")


def _into_folder(
    upscaling: "Upscaling", inputs: list[Path], output: Path, overwrite: bool, strip_metadata: bool
) -> None:
    from facewright.photo.reading import EXTENSIONS
    from facewright.upscaling import batches

    counts = Counter[str]()

    def unreadable(message: str) -> None:
        counts["failed"] += 1
        tell(message)

    if not output.is_dir() and (output.exists() or output.suffix.lower() in EXTENSIONS):
        raise FacewrightError(f"{output} names a file, but these inputs need a folder")
    if not (jobs := batches.plan(inputs, output, unreadable)):
        raise FacewrightError(f"found no photos in {', '.join(map(str, inputs))}")
    outcomes = batches.enlarge_all(upscaling, jobs, overwrite, strip_metadata)
    with progress_bar("Enlarging", len(jobs)) as advance, closing(outcomes):
        for outcome in outcomes:
            counts[outcome.state] += 1
            if outcome.message:
                tell(outcome.message)
            advance(1)
    typer.echo(
        f"Enlarged {counts['enlarged']}, skipped {counts['skipped']} done before, "
        f"failed {counts['failed']}."
    )
    if counts["failed"]:
        raise typer.Exit(1)
