"""A run's state as one safetensors file: weights, their average, optimiser state and progress."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from facewright.errors import FacewrightError
from facewright.files import replacing

FILE = "checkpoint.safetensors"
FORMAT = 1


@dataclass
class Progress:
    """How far a run has come. `samples` includes those of the run it started from."""

    model: str
    step: int = 0
    seconds: float = 0.0
    samples: int = 0
    network: str = ""  # As in the preset.


@dataclass
class Checkpoint:
    """Tensors are named `networks/...`, `average/...` and `optimizers/...`."""

    progress: Progress
    tensors: dict[str, Tensor]

    def section(self, prefix: str) -> dict[str, Tensor]:
        """The tensors whose names start with `prefix`, without it."""
        return {k.removeprefix(prefix): v for k, v in self.tensors.items() if k.startswith(prefix)}

    def other_networks(self, names: Iterable[str]) -> dict[str, Tensor]:
        """The weights of all networks but these, under their full names."""
        prefixes = tuple(f"networks/{name}." for name in names)
        stored = self.tensors.items()
        return {k: v for k, v in stored if k.startswith("networks/") and not k.startswith(prefixes)}

    def put(self, prefix: str, tensors: dict[str, Tensor]) -> None:
        self.tensors |= {prefix + name: value.contiguous() for name, value in tensors.items()}

    def put_optimizer(self, name: str, optimizer: torch.optim.Optimizer) -> None:
        for index, state in optimizer.state_dict()["state"].items():
            self.put(f"optimizers/{name}/{index}/", state)

    def restore_optimizer(self, name: str, optimizer: torch.optim.Optimizer) -> None:
        whole = optimizer.state_dict()
        for key, value in self.section(f"optimizers/{name}/").items():
            index, field = key.split("/")
            whole["state"].setdefault(int(index), {})[field] = value
        optimizer.load_state_dict(whole)

    def save(self, run: Path) -> None:
        header = {"format": str(FORMAT), "progress": json.dumps(asdict(self.progress))}
        with replacing(run / FILE) as file:
            file.write(safetensors.torch.save(self.tensors, header))

    @classmethod
    def load(cls, run: Path) -> "Checkpoint":
        path = run / FILE
        try:
            with safe_open(path, "pt") as stored:
                header = stored.metadata() or {}
                tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise FacewrightError(f"{run} holds no readable checkpoint: {error}") from error
        if header.get("format") != str(FORMAT):
            raise FacewrightError(f"{path} has format {header.get('format')}; expected {FORMAT}")
        return cls(Progress(**json.loads(header["progress"])), tensors)
