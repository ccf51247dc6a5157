"""A photo with the steps taken on it: their format, their pixels, and the file that holds them."""

from facewright.projects.archive import render

__all__ = ["render"]
