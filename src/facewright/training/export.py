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
from facewright.training.catalog import entry_for
from facewright.training.checkpoint import Checkpoint, Progress
from facewright.training.paper.converting import checkpoint_prefix, read_released
from facewright.training.weights import store_weights

TOLERANCE = 0.01  # Of an output's largest value. Rounding the weights to float16 costs far less.


def export(source: Path, path: Path) -> float:
    """Write a run's averaged weights, or the authors' TensorFlow checkpoint, to `path`.

    Returns the largest relative error seen.
    """
    if prefix := checkpoint_prefix(source):
        return write_model(read_released(prefix), Progress("editor", network="paper"), path)
    state = Checkpoint.load(source)
    network = entry_for(state.progress.model, state.progress.network).network()
    network.load_state_dict(state.section("average/"))
    return write_model(network, state.progress, path)


def write_model(network: nn.Module, progress: Progress, path: Path) -> float:
    entry, names = entry_for(progress.model, progress.network), sessions.MODELS[progress.model]
    example = [np.stack([x, x]) for x in entry.example(*entry.sizes[0])]
    model = to_onnx(network.eval(), example, names, (0, 1, 2) if entry.sizes[1:] else (0,))
    # The paper's normalisation magnifies rounding errors, so its networks keep their precision.
    store_weights(model, network.state_dict(), np.float32 if progress.network else np.float16)
    labels = {"model": progress.model, "format": sessions.FORMAT, "samples": progress.samples}
    labels |= {"network": progress.network} if progress.network else {}
    onnx.helper.set_model_props(model, {key: str(value) for key, value in labels.items()})
    data = model.SerializeToString()
    session, error = sessions.open_session(data), 0.0
    for size in entry.sizes:
        inputs = [x[None] for x in entry.example(*size)]
        with torch.no_grad():
            wanted = network(*map(torch.from_numpy, inputs))
        got = session.run(None, dict(zip(names.inputs, inputs, strict=True)))
        for ours, theirs in zip(
            got, wanted if isinstance(wanted, tuple) else [wanted], strict=True
        ):
            gap = np.abs(ours - theirs.double().numpy()).max() / max(1, theirs.abs().max().item())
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
                name: {axis: f"{name}_{axis}" for axis in free_axes[: value.ndim]}
                for name, value in zip(names.inputs, example, strict=True)
            },
            opset_version=18,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_model_from_string(data.getvalue())
