"""From the user's layers to a finished photo."""

from facewright.editing.recoloring import recolor
from facewright.editing.repainting import edit
from facewright.editing.reshaping import reshape
from facewright.editing.tracing import trace

__all__ = ["edit", "recolor", "reshape", "trace"]
