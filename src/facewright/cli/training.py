"""The commands that need the `train` extra, which is imported only when they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from facewright.cli.photos import Overwrite
from facewright.errors import FacewrightError
from facewright.files import check_target


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise FacewrightError(
            f"this command needs the training extra ({error.name} is missing); "
            "in a clone of Facewright, run: pip install '.[train]'"
        ) from error


def train(
    model: Annotated[str, Argument(help="editor, detector or parser.")],
    data: Annotated[Path, Option(help="The data folder.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The run's folder. An earlier run there is resumed.")
    ],
    init: Annotated[
        str | None, Option(help="Start from 'shipped', an exported model, or another run's folder.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Stop after this many steps in all.")] = None,
    minutes: Annotated[
        float | None, Option(min=0.01, help="Stop after this much training in all.")
    ] = None,
    batch_size: Annotated[int | None, Option(min=1, help="Samples per step.")] = None,
    preset: Annotated[
        str | None, Option(help="cpu or gpu, by default as the device; for the editor also start.")
    ] = None,
    learning_rate: Annotated[float | None, Option(min=0, help="The peak learning rate.")] = None,
    workers: Annotated[int | None, Option(min=0, help="Processes that draw samples.")] = None,
    cache: Annotated[
        Path | None, Option(help="Where decoded data is kept. By default in the run.")
    ] = None,
    vgg: Annotated[
        Path | None, Option(help="VGG-16 as safetensors, in place of a download.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the samples and new weights.")] = 0,
) -> None:
    """Train a model, on a GPU if there is one."""
    with _train_extra():
        from facewright.training.start import train as start

    changes = {"batch_size": batch_size, "learning_rate": learning_rate}
    start(
        model,
        data,
        output,
        preset=preset,
        changes={name: value for name, value in changes.items() if value is not None},
        steps=steps,
        minutes=minutes,
        init=init,
        workers=workers,
        cache=cache,
        vgg=vgg,
        seed=seed,
        report=typer.echo,
    )


def export(
    run: Annotated[Path, Argument(help="A run's folder.")],
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Write a run's averaged weights as an ONNX model, checked against PyTorch."""
    check_target(output, overwrite)
    with _train_extra():
        from facewright.training.export import export as write

    error = write(run, output)
    typer.echo(f"Wrote {output}; it differs from PyTorch by at most {error:.2%}.")
