"""From the user's layers to a finished photo."""

from facewright.editing.recoloring import recolor
from facewright.editing.repainting import edit

__all__ = ["edit", "recolor"]
