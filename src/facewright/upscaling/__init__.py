"""Enlarging photos with LCGE: component generation, structure extraction, detail transfer."""

from facewright.upscaling.enlarging import Upscaling, upscale

__all__ = ["Upscaling", "upscale"]
