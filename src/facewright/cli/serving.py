"""The command that opens the editor in the browser."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from facewright.cli.photos import Model


def serve(
    photo: Annotated[
        Path | None, Argument(help="A photo or project to open.", readable=False)
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 7433,
    browser: Annotated[bool, Option(help="Open the editor in the default browser.")] = True,
    model: Model = None,
) -> None:
    """Open the editor in the browser, and serve the HTTP API on 127.0.0.1."""
    from facewright import server  # Loads FastAPI and ONNX Runtime, which --help does not need.

    server.serve(photo, port, browser, model, typer.echo)
