"""The commands that need the `train` extra, which is imported only when they run."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from facewright.cli.photos import Overwrite
from facewright.cli.progress import progress_bar, tell
from facewright.errors import FacewrightError
from facewright.files import check_target

EXTRA = ("torch", "onnx", "safetensors", "huggingface_hub", "tensorboardX", "torchmetrics")

Vgg = Annotated[Path | None, Option(help="VGG-16 as safetensors, in place of a download.")]


def _require_extra() -> None:
    for name in EXTRA:
        if find_spec(name) is None:
            raise FacewrightError(
                f"this command needs the training extra ({name} is missing); "
                "in a clone of Facewright, run: pip install '.[train]'"
            )


def _skipped(reason: str) -> None:
    tell(f"skipped: {reason}")


def prepare(
    photos: Annotated[Path, Argument(help="A folder of photos.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The data set's folder. One begun there is added to.")
    ],
) -> None:
    """Turn a folder of photos into a data set for training."""
    _require_extra()
    from facewright.training.preparing import dataset

    files = dataset.list_photos(photos, output, _skipped)
    dataset.create(output)
    with progress_bar("Preparing", len(files)) as advance:
        summary = dataset.prepare(files, output, advance, _skipped)
    typer.echo(summary)


def train(
    model: Annotated[
        str, Argument(help="editor, refiner, upscaler, faithful, detector, parser, edges or srcnn.")
    ],
    data: Annotated[Path, Option(help="The data set.")],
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
    batch_size: Annotated[int | None, Option(min=1, help="Samples per step and process.")] = None,
    preset: Annotated[
        str | None, Option(help="cpu or gpu, by default as the device; the docs list the others.")
    ] = None,
    learning_rate: Annotated[float | None, Option(min=0, help="The peak learning rate.")] = None,
    workers: Annotated[int | None, Option(min=0, help="Processes that draw samples.")] = None,
    cache: Annotated[
        Path | None, Option(help="Where decoded data is kept. By default in the run.")
    ] = None,
    vgg: Vgg = None,
    seed: Annotated[int, Option(min=0, help="Seeds the samples and new weights.")] = 0,
    save_seconds: Annotated[float, Option(min=0, help="The time between checkpoints.")] = 120,
    fuse: Annotated[
        bool, Option("--compile", help="Compile the editor's step. It takes minutes to start.")
    ] = False,
) -> None:
    """Train a model, on a GPU if there is one."""
    _require_extra()
    from facewright.training import start
    from facewright.training.options import Options

    options = Options(
        model=model,
        data=data,
        cache=cache or output / "cache",
        preset=start.choose_preset(model, preset, batch_size, learning_rate),
        steps=steps,
        minutes=minutes,
        init=init,
        vgg=vgg,
        seed=seed,
        workers=start.default_workers() if workers is None else workers,
        save_seconds=save_seconds,
        compile=fuse,
    )
    start.train(options, output, typer.echo)


def export(
    run: Annotated[Path, Argument(help="A run's folder, or SC-FEGAN's TensorFlow checkpoint.")],
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file to write.")],
    critics: Annotated[
        bool, Option("--critics", help="Also write the run's discriminators, for --init.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a run's averaged weights as an ONNX model, checked against PyTorch."""
    check_target(output, overwrite)
    _require_extra()
    from facewright.training.critics import file_for, write_critics
    from facewright.training.export import export as write

    if critics:
        check_target(file_for(output), overwrite)
    error = write(run, output)
    if critics:
        write_critics(run, output)
    typer.echo(f"Wrote {output}; it differs from PyTorch by at most {error:.2%}.")


def evaluate(
    kind: Annotated[str, Argument(metavar="MODEL", help="editor, upscaler or edges.")],
    data: Annotated[Path, Option(help="A folder of faces, or a data set for its validation part.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder for report.json and sheet.jpg.")
    ] = None,
    model: Annotated[
        Path | None, Option(help="An exported model, in place of the shipped one.")
    ] = None,
    count: Annotated[int | None, Option(min=1, help="Use only the first photos.")] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the masks, strokes and noise.")] = 0,
    size: Annotated[int, Option(min=64, help="Upscaler: the sharp photos' longest side.")] = 320,
    spoil: Annotated[bool, Option("--spoil", help="Upscaler: add blur, noise and JPEG.")] = False,
    vgg: Vgg = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a model on photos that it was not trained on."""
    _require_extra()
    from facewright.training.evaluation import edges, editor, reports, upscaler
    from facewright.training.evaluation.subjects import Trial

    methods = {
        "editor": editor.evaluate_editor,
        "upscaler": lambda trial: upscaler.evaluate_upscaler(trial, size, spoil),
        "edges": edges.evaluate_edges,
    }
    if kind not in methods:
        raise FacewrightError(f"cannot evaluate {kind!r}; choose from {', '.join(methods)}")
    if not data.is_dir():
        raise FacewrightError(f"{data} is not a folder")
    if output:
        reports.make_room(output, overwrite)
    with progress_bar("Measuring", 1, lasting=False) as advance:
        report = methods[kind](Trial(data, model, count, seed, vgg, _skipped, advance))
    typer.echo(report.table())
    if output:
        report.save(output)
