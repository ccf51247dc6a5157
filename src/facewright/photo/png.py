"""Writing PNG. OpenCV packs pixels faster than Pillow, and in 16 bits. Pillow adds the metadata."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from facewright.arrays import Array

_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # By the number of channels.
_TO_OPENCV = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA}
_SIGNATURE, _HEADER = 8, 33  # Where each ends in a file.


def encode_png(samples: Array, options: dict[str, Any]) -> bytes:
    """Uint8 or uint16 (H, W, 1 to 4), with the chunks that Pillow writes for these `options`."""
    (height, width, channels), bits = samples.shape, 8 * samples.itemsize
    if channels == 2:  # OpenCV has no grey with alpha, but other types have rows of the same bytes.
        samples = (
            samples.astype(">u2").view(np.uint8)
            if bits == 16
            else samples.copy().view(">u2").astype(np.uint16)
        )
    if order := _TO_OPENCV.get(samples.shape[2]):
        samples = cv2.cvtColor(samples, order)
    written, pixels = cv2.imencode(".png", samples)
    if not written:
        raise ValueError("a side is over 1,000,000 pixels")
    Image.new("RGB", (1, 1)).save(small := io.BytesIO(), "PNG", **options)
    head = io.BytesIO()
    head.write(pixels[:_SIGNATURE].data)
    layout = bytes([bits, _COLOR_TYPES[channels], 0, 0, 0])
    PngImagePlugin.putchunk(head, b"IHDR", width.to_bytes(4) + height.to_bytes(4) + layout)
    small.seek(_HEADER)
    while (chunk := PngImagePlugin.ChunkStream(small).read())[0] != b"IDAT":
        PngImagePlugin.putchunk(head, chunk[0], small.read(chunk[2] + 4)[:-4])
    return head.getvalue() + pixels[_HEADER:].data
