"""The shipped networks and running them on ONNX Runtime."""

from facewright.models.sessions import MODELS, ModelFile, run, shipped

__all__ = ["MODELS", "ModelFile", "run", "shipped"]
