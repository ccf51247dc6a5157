"""Finding faces, their contours and regions, and the aligned frame."""

from facewright.face.face import PARTS, Face, Photo, open_photo

__all__ = ["PARTS", "Face", "Photo", "open_photo"]
