"""The released SC-FEGAN's network, as the yardstick for speed.

Its weights are random, which changes nothing about its cost. Its normalisation is left out, which
only makes it faster.
"""

from facewright.models.sessions import MODELS, open_session
from facewright.training.catalog import VARIANTS
from facewright.training.export import to_onnx
from facewright.training.paper.networks import Released


def released_pass():
    """A function that runs one 512 x 512 pass on ONNX Runtime, and the number of weights."""
    network, names = Released(norm=False).eval(), MODELS["editor"]
    example = [x[None] for x in VARIANTS["paper"].example(512, 512)]
    session = open_session(to_onnx(network, example, names, ()).SerializeToString())
    inputs = dict(zip(names.inputs, example, strict=True))
    return lambda: session.run(None, inputs), sum(p.numel() for p in network.parameters())
