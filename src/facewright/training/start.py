"""From a request to a run: choose the device and preset, then hand over to the loop."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from facewright.errors import FacewrightError
from facewright.training.catalog import CATALOG
from facewright.training.loop import Trainer
from facewright.training.options import PRESETS, Options


def train(
    model: str,
    data: Path,
    run: Path,
    *,
    preset: str | None,
    changes: dict[str, Any],
    steps: int | None,
    minutes: float | None,
    init: str | None,
    workers: int | None,
    cache: Path | None,
    vgg: Path | None,
    seed: int,
    report: Callable[[str], None],
) -> None:
    """Train `model` in the folder `run`. `changes` replace fields of the preset."""
    if model not in CATALOG:
        raise FacewrightError(f"unknown model {model!r}; choose from {', '.join(CATALOG)}")
    if (steps is None) == (minutes is None):
        raise FacewrightError("say how long to train, with either --steps or --minutes")
    gpu = torch.cuda.is_available()
    preset = preset or ("gpu" if gpu else "cpu")
    if preset not in PRESETS[model]:
        raise FacewrightError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS[model])}")
    if workers is None:
        workers = min(32, max(1, (os.cpu_count() or 1) - 2)) if gpu and hasattr(os, "fork") else 0
    options = Options(
        model=model,
        data=data,
        cache=cache or run / "cache",
        preset=replace(PRESETS[model][preset], **changes),
        steps=steps,
        minutes=minutes,
        init=init,
        vgg=vgg,
        seed=seed,
        workers=workers,
        device="cuda" if gpu else "cpu",
    )
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Tiny gradients otherwise slow a CPU down many times over.
    torch.backends.cudnn.benchmark = True
    try:
        trainer = Trainer(CATALOG[model].task(options), options, run)
        if trainer.done() >= 1:
            report(f"{run} has spent this budget already; raise --steps or --minutes to go on.")
        else:
            trainer.train(report)
    except (OSError, SafetensorError) as error:
        raise FacewrightError(f"training stopped: {error}") from error
