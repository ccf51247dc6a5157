"""Reading and writing pictures and layers, with their metadata and limits."""

from facewright.photo.picture import Picture, Source

__all__ = ["Picture", "Source"]
