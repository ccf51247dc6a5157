"""Reading the TensorFlow checkpoint that SC-FEGAN's authors released."""

import importlib
import os
import re
from functools import partial
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np
import torch
from torch import nn

from facewright.errors import FacewrightError
from facewright.training.paper.networks import Released

_ENDING = re.compile(r"\.(index|meta|data-\d+-of-\d+)$")


def checkpoint_prefix(path: Path) -> str | None:
    """The checkpoint that `path` names: its prefix, one of its files, or a folder with only it."""
    indexes = list(path.glob("*.index")) if path.is_dir() else [path]
    prefix = _ENDING.sub("", str(indexes[0])) if len(indexes) == 1 else None
    return prefix if prefix and os.path.isfile(f"{prefix}.index") else None


def import_tensorflow() -> ModuleType:
    """TensorFlow 2.22 sets an attribute on `issubdtype`, which NumPy 2.6's does not allow."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        with patch.object(np, "issubdtype", partial(np.issubdtype)):
            return importlib.import_module("tensorflow")
    except ModuleNotFoundError as error:
        raise FacewrightError(
            "reading this checkpoint needs TensorFlow; run: pip install tensorflow"
        ) from error


def read_released(prefix: str) -> Released:
    """The generator, with the checkpoint's weights."""
    tf = import_tensorflow()
    try:
        reader = tf.train.load_checkpoint(prefix)

        def read(name: str) -> torch.Tensor:
            value = torch.from_numpy(reader.get_tensor(f"generator/{name}"))
            # Both frameworks swap the inputs and outputs of a transposed convolution.
            return value.permute(3, 2, 0, 1) if value.ndim == 4 else value

        network = Released(len(read("gconv1_ds/bias")))
        for layer, (weight, bias) in _variables(network).items():
            layer.load_state_dict({"weight": read(weight), "bias": read(bias)})
    except (tf.errors.OpError, RuntimeError, ValueError, IndexError) as error:
        raise FacewrightError(f"{prefix} is not SC-FEGAN's checkpoint: {error}") from error
    return network


def _variables(network: Released) -> dict[nn.Module, tuple[str, str]]:
    """The names of each layer's weight and bias."""
    gated = {
        **{f"gconv{n}_ds": layer for n, layer in enumerate(network.down, 1)},
        **{f"co_conv{n}_dlt": layer for n, layer in enumerate(network.middle, 1)},
        **{f"gconv{n}": layer for n, layer in enumerate(network.merge, 8)},
    }
    names = {layer: (f"deconv{n}/w", f"deconv{n}/biases1") for n, layer in enumerate(network.up, 1)}
    for name, layer in gated.items():
        for part, scope in (("feature", name), ("gate", f"{name}_g")):
            names[layer.get_submodule(part)] = (f"{scope}/kernel", f"{scope}/bias")
    return names
