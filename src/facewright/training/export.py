"""From a run to an ONNX file, which is written only if it computes what PyTorch does."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.files import replacing
from facewright.models import sessions
from facewright.training.catalog import CATALOG
from facewright.training.checkpoint import Checkpoint
from facewright.training.weights import store_as_half

TOLERANCE = 0.01  # Of an output's largest value. Rounding the weights to float16 costs far less.


def export(run: Path, path: Path) -> float:
    """Write a run's averaged weights to `path`. Returns the largest relative error seen."""
    state = Checkpoint.load(run)
    name = state.progress.model
    entry, names = CATALOG[name], sessions.MODELS[name]
    network = entry.network().eval()
    network.load_state_dict(state.section("average/"))
    example = [np.stack([x, x]) for x in entry.example(128, 192)]
    model = to_onnx(network, example, names, (0, 1, 2) if entry.any_size else (0,))
    store_as_half(model, network.state_dict())
    labels = {"model": name, "format": sessions.FORMAT, "samples": state.progress.samples}
    onnx.helper.set_model_props(model, {key: str(value) for key, value in labels.items()})
    data = model.SerializeToString()
    session, error = sessions.open_session(data), 0.0
    for size in ((512, 512), (160, 288)):
        inputs = [x[None] for x in entry.example(*size)]
        with torch.no_grad():
            wanted = network(*map(torch.from_numpy, inputs))
        got = session.run(None, dict(zip(names.inputs, inputs, strict=True)))
        for ours, theirs in zip(
            got, wanted if isinstance(wanted, tuple) else [wanted], strict=True
        ):
            gap = np.abs(ours - theirs.numpy()).max() / max(1, theirs.abs().max().item())
            error = float(np.maximum(error, gap))
    if not error <= TOLERANCE:
        raise FacewrightError(
            f"the export differs from PyTorch by {error:.1%}; nothing was written"
        )
    with replacing(path) as file:
        file.write(data)
    return error


def to_onnx(
    network: nn.Module, example: Sequence[Array], names: sessions.Model, free_axes: Sequence[int]
) -> onnx.ModelProto:
    """Trace a network. Weights keep their names; ONNX Runtime does the optimising when it loads."""
    data = io.BytesIO()
    # The tracing exporter takes seconds. The newer one spends minutes on the editor's free sizes.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, example)),
            data,  # type: ignore[arg-type]
            input_names=names.inputs,
            output_names=names.outputs,
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in free_axes} for name in names.inputs
            },
            opset_version=18,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_model_from_string(data.getvalue())
