"""From a request to a run: choose the device and preset, then hand over to the loop."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from safetensors import SafetensorError

from facewright import models
from facewright.errors import FacewrightError
from facewright.models.sessions import use_one_thread
from facewright.training import team
from facewright.training.catalog import entry_for
from facewright.training.loop import Trainer
from facewright.training.options import PRESETS, Options, Preset


def choose_preset(
    model: str, name: str | None, batch_size: int | None, learning_rate: float | None
) -> Preset:
    """A preset by name, or else the one for this machine, with any values that replace its own."""
    if model not in PRESETS:
        raise FacewrightError(f"unknown model {model!r}; choose from {', '.join(PRESETS)}")
    name = name or ("gpu" if torch.cuda.is_available() else "cpu")
    if name not in PRESETS[model]:
        raise FacewrightError(f"unknown preset {name!r}; choose from {', '.join(PRESETS[model])}")
    preset = PRESETS[model][name]
    rate = preset.learning_rate if learning_rate is None else learning_rate
    return replace(preset, batch_size=batch_size or preset.batch_size, learning_rate=rate)


def default_workers() -> int:
    """None on a CPU. Beside GPUs, each process's share of the cores, less two."""
    if not torch.cuda.is_available() or not hasattr(os, "fork"):
        return 0
    return min(32, max(1, models.cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 2))


def train(options: Options, run: Path, report: Callable[[str], None]) -> None:
    """Train in the folder `run`, on the best device."""
    if (options.steps is None) == (options.minutes is None):
        raise FacewrightError("say how long to train, with either --steps or --minutes")
    torch.manual_seed(options.seed)
    torch.set_flush_denormal(True)  # Tiny gradients otherwise slow a CPU down many times over.
    torch.backends.cudnn.benchmark = True
    if options.workers:  # They run shipped models, and a forked process has no threads but its own.
        use_one_thread()
    try:
        with team.joined() as device:
            options = replace(options, device=device)
            task = entry_for(options.model, options.preset.network).task(options)
            trainer = Trainer(task, options, run)
            if trainer.done() >= 1:
                report(f"{run} has spent this budget already; raise --steps or --minutes to go on.")
            else:
                trainer.train(report)
    except (OSError, SafetensorError) as error:
        raise FacewrightError(f"training stopped: {error}") from error
