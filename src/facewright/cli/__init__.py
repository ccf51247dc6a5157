"""The `facewright` command. Each subcommand is a thin layer over one library call."""

import sys

import typer

from facewright.cli import photos, serving, training, upscaling
from facewright.cli.progress import tell
from facewright.errors import FacewrightError

app = typer.Typer(
    help="Edit faces with a mask, a sketch and dabs of colour, on your own CPU.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    serving.serve,
    photos.edit,
    photos.recolor,
    upscaling.upscale,
    photos.faces,
    photos.render,
    training.prepare,
    training.train,
    training.export,
    training.evaluate,
):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. A mistake in the input ends in one line and exit status 1."""
    try:
        app(arguments, prog_name="facewright")
    except FacewrightError as error:
        tell(str(error))
        sys.exit(1)
