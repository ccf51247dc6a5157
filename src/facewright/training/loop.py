"""The training loop, for every model, on CPUs or GPUs."""

import copy
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from time import monotonic

import torch
from torch import Tensor, nn

from facewright import models
from facewright.errors import FacewrightError
from facewright.models.sessions import interchangeable
from facewright.training import checkpoint, feed, precision
from facewright.training.checkpoint import Checkpoint, Progress
from facewright.training.critics import read_critics
from facewright.training.journal import Journal
from facewright.training.muon import optimizers_for
from facewright.training.options import Options
from facewright.training.replay import Replayed
from facewright.training.task import Group, Task
from facewright.training.team import Team
from facewright.training.weights import read_weights

WARMUP_STEPS = 40


class Trainer:
    """One run in the folder `run`. If that holds a checkpoint, the run goes on from it."""

    def __init__(self, task: Task, options: Options, run: Path) -> None:
        self.task, self.options, self.run = task, options, run
        self.networks = task.networks.to(options.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average: nn.Module = copy.deepcopy(self.networks["model"]).eval()
        self.optimizers = {
            f"{name}.{kind}": optimizer
            for name, network in self.networks.items()
            for kind, optimizer in optimizers_for(network, options.preset).items()
        }
        self.progress = Progress(options.model, network=options.preset.network)
        self._idle: dict[str, Tensor] = {}  # Another preset's critics, kept for its next turn.
        try:
            if (run / checkpoint.FILE).exists():
                self._resume(Checkpoint.load(run))
            elif options.init:
                self._start_from(options.init)
        except RuntimeError as error:  # From load_state_dict.
            raise FacewrightError(
                "the stored weights do not fit this preset's networks; to change presets, "
                "start a new run with --init set to the old one"
            ) from error
        self.team = Team(task, options.device)
        # As tensors, these two can change under a recorded step.
        self._rate, self._average_share = torch.zeros(2, device=options.device)
        for optimizer in self.optimizers.values():
            optimizer.param_groups[0]["lr"] = self._rate
        replay = options.preset.replay and options.device != "cpu" and self.team.size == 1
        self._run_update = Replayed(self.update) if replay else self.update

    def train(self, report: Callable[[str], None]) -> None:
        """Train until the budget is spent, saving a checkpoint and a sheet now and then."""
        options, progress = self.options, self.progress
        shown = feed.Batches(self.task.sampler("val"), 0)
        preview = feed.to_device([*shown[0], *shown[1]], options.device)
        source = feed.Batches(self.task.sampler("train"), options.seed, self.team.rank)
        self.team.check_same_step(progress.step)
        with ExitStack() as stack:
            batches = feed.stream(source, progress.step, options.workers)
            if options.device != "cpu":
                pool = feed.DevicePool(batches, options.device, feed.pool_budget(options.device))
                batches = stack.enter_context(closing(pool))
            journal = None
            if self.team.rank == 0:
                journal = stack.enter_context(closing(Journal(self.run, options, progress.step)))
            history = defaultdict(list)
            began, saved = monotonic() - progress.seconds, progress.seconds
            while self.done() < 1:
                for name, value in self.step(next(batches)).items():
                    history[name].append(value)
                progress.seconds = self.team.agreed(monotonic() - began)
                if progress.seconds - saved > options.save_seconds or self.done() >= 1:
                    means = {name: torch.stack(x).mean().item() for name, x in history.items()}
                    if journal:
                        self._save()
                        with torch.no_grad():
                            journal.add(progress, means, self.task.sheet(self.average, preview))
                        figures = ", ".join(f"{name} {value:.4f}" for name, value in means.items())
                        report(f"{min(1, self.done()):4.0%} step {progress.step}: {figures}")
                    history.clear()
                    saved = progress.seconds

    def done(self) -> float:
        """The share of the budget that is spent."""
        if self.options.minutes is not None:
            return self.progress.seconds / (60 * self.options.minutes)
        return self.progress.step / (self.options.steps or 1)

    def step(self, batch: list[Group]) -> dict[str, Tensor]:
        """Update every network once, and return the terms of the losses."""
        preset, progress = self.options.preset, self.progress
        ramp = min((progress.step + 1) / WARMUP_STEPS, 1, (1 - self.done()) / preset.cooldown)
        self._rate.fill_(preset.learning_rate * ramp)
        self._average_share.fill_(1 / min(preset.average_steps, 1 + (progress.step + 1) / 10))
        terms = self._run_update(batch)
        if not terms.pop("checksum").isfinite():
            raise self._diverged()
        progress.step += 1
        progress.samples += preset.batch_size * self.team.size
        return terms

    def update(self, batch: list[Group]) -> dict[str, Tensor]:
        """The device's part of a step. `checksum` is finite if every loss and gradient is."""
        with precision.quick(self.options.device):
            terms = self.team.losses(batch)
        self.networks.zero_grad()
        total = torch.stack(list(terms.values())).sum()
        total.backward()
        norms = [nn.utils.clip_grad_norm_(x.parameters(), 5.0) for x in self.networks.values()]
        for optimizer in self.optimizers.values():
            optimizer.step()
        latest = self.networks["model"].state_dict()
        for name, value in self.average.state_dict().items():
            if value.is_floating_point():
                value.lerp_(latest[name], self._average_share)
        terms["checksum"] = total + torch.stack(norms).sum()
        return {name: value.detach() for name, value in terms.items()}

    def _diverged(self) -> FacewrightError:
        return FacewrightError(
            f"training diverged at step {self.progress.step}: a loss or weight is not finite; "
            "the last checkpoint is intact"
        )

    def _save(self) -> None:
        if not all(parameter.isfinite().all() for parameter in self.networks.parameters()):
            raise self._diverged()
        state = Checkpoint(self.progress, dict(self._idle))
        state.put("networks/", self.networks.state_dict())
        state.put("average/", self.average.state_dict())
        for name, optimizer in self.optimizers.items():
            state.put_optimizer(name, optimizer)
        state.save(self.run)

    def _resume(self, state: Checkpoint) -> None:
        self._check_model(state.progress, self.run)
        self.progress, self._idle = state.progress, state.other_networks(self.networks)
        for name, network in self.networks.items():
            if stored := state.section(f"networks/{name}."):  # A preset may have gained a critic.
                network.load_state_dict(stored)
        self.average.load_state_dict(state.section("average/"))
        for name, optimizer in self.optimizers.items():
            state.restore_optimizer(name, optimizer)

    def _start_from(self, source: str) -> None:
        """Take the weights of the shipped model, an exported one, or another run."""
        path = models.shipped(self.options.model) if source == "shipped" else Path(source)
        if path.is_dir():
            state = Checkpoint.load(path)
            start, weights = state.progress, state.section("average/")
        else:
            labels, weights = read_weights(path)
            start = Progress(
                labels.get("model", "wrong model"), samples=int(labels.get("samples", 0))
            )
            state = Checkpoint(start, read_critics(path, source == "shipped"))
        for name, network in self.networks.items():
            stored = state.section(f"networks/{name}.")
            shapes = [
                {key: x.shape for key, x in own.items()} for own in (stored, network.state_dict())
            ]
            if name != "model" and shapes[0] == shapes[1]:  # Another preset's may differ in width.
                network.load_state_dict(stored)
        self._check_model(start, source)
        self.progress.samples, self._idle = start.samples, state.other_networks(self.networks)
        self.average.load_state_dict(weights)
        self.networks["model"].load_state_dict(weights)

    def _check_model(self, progress: Progress, source: Path | str) -> None:
        if not interchangeable(self.options.model, progress.model):
            raise FacewrightError(
                f"{source} holds the {progress.model}, not the {self.options.model}"
            )
