"""A run's discriminators, kept beside its exported model so that training can go on from both."""

from pathlib import Path

import safetensors.torch
from torch import Tensor

from facewright.files import replacing
from facewright.training.checkpoint import Checkpoint

# In a clone. The shipped models' discriminators are of no use for editing, so no wheel holds them.
SHIPPED = Path(__file__).parents[3] / "critics"


def file_for(model: Path) -> Path:
    return model.with_suffix(".critics.safetensors")


def write_critics(run: Path, model: Path) -> None:
    """Write the run's networks other than the model, if it has any, beside the file `model`."""
    tensors = Checkpoint.load(run).section("networks/")
    others = {f"networks/{k}": v.half() for k, v in tensors.items() if not k.startswith("model.")}
    if others:
        with replacing(file_for(model)) as file:
            file.write(safetensors.torch.save(others))


def read_critics(model: Path, shipped: bool) -> dict[str, Tensor]:
    """The tensors kept for an exported model, or none."""
    path = SHIPPED / file_for(model).name if shipped else file_for(model)
    return safetensors.torch.load_file(path) if path.is_file() else {}
