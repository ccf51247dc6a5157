"""Weights inside an ONNX file: stored under their PyTorch names, so they load back."""

from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from facewright.errors import FacewrightError

SUFFIX = ".stored"


def store_weights(model: onnx.ModelProto, weights: Collection[str], kind: type[np.generic]) -> None:
    """Convert the named weights in place. ONNX Runtime widens them once, when it opens the file."""
    for tensor in model.graph.initializer:
        if tensor.name in weights and tensor.data_type == TensorProto.FLOAT:
            name, values = tensor.name, numpy_helper.to_array(tensor)
            tensor.CopyFrom(numpy_helper.from_array(values.astype(kind), name + SUFFIX))
            widen = helper.make_node("Cast", [name + SUFFIX], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, widen)


def read_weights(path: Path) -> tuple[dict[str, str], dict[str, Tensor]]:
    """An exported model's labels and its weights."""
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except (OSError, DecodeError) as error:
        raise FacewrightError(f"cannot read the model {path}: {error}") from error
    weights = {
        tensor.name.removesuffix(SUFFIX): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in model.graph.initializer
        if tensor.name.endswith(SUFFIX)
    }
    return {label.key: label.value for label in model.metadata_props}, weights


def completing(*layers: str) -> Callable[..., None]:
    """A hook for `load_state_dict` that gives earlier releases' weights the `layers` they lack.

    These must start with no effect, and come last, as optimisers' states are stored by position.
    """

    def complete(network: nn.Module, stored: dict[str, Tensor], prefix: str, *_: object) -> None:
        for layer in layers:
            if not any(name.startswith(f"{prefix}{layer}.") for name in stored):
                stored |= network.get_submodule(layer).state_dict(prefix=f"{prefix}{layer}.")

    return complete
