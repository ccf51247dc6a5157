"""The shipped networks and running them on ONNX Runtime."""

from facewright.models.sessions import MODELS, ModelFile, cores, labels, run, shipped

__all__ = ["MODELS", "ModelFile", "cores", "labels", "run", "shipped"]
