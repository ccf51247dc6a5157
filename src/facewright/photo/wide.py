"""Pictures with 16 bits a channel, which Pillow reads and writes only in grey.

Samples are uint16 (H, W, channels): grey, grey and alpha, RGB, or RGBA.
"""

import cv2
import numpy as np
from PIL import ExifTags, Image

from facewright.arrays import Array

Tag = ExifTags.Base
_FROM_OPENCV = {"LA": [0, 3], "RGB": [2, 1, 0], "RGBX": [2, 1, 0], "RGBA": [2, 1, 0, 3]}


def layout_of(image: Image.Image) -> str | None:
    """The channels of a PNG or TIFF that is not yet decoded, if it has 16 bits."""
    if image.format == "PNG":
        layout, _, bits = str(image.tile[0].args).partition(";")  # type: ignore[attr-defined]
        return layout if bits.startswith("16") else None
    depths = image.getexif().get(Tag.BitsPerSample, 8) if image.format == "TIFF" else 8
    return image.mode if np.max(depths) == 16 else None


def decode(data: bytes, layout: str, orientation: int) -> Array:
    """A file's samples, turned by an EXIF `orientation`. OpenCV turns a TIFF itself."""
    if layout not in _FROM_OPENCV:
        raise ValueError(f"16-bit {layout} is not supported; save it as RGB")
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise ValueError("its 16-bit pixels cannot be decoded")
    samples = samples.transpose(1, 0, 2) if orientation in (5, 6, 7, 8) else samples
    samples = samples[::-1] if orientation in (3, 4, 7, 8) else samples
    samples = samples[:, ::-1] if orientation in (2, 3, 6, 7) else samples
    return np.ascontiguousarray(samples[..., _FROM_OPENCV[layout]])


def with_keyed_alpha(samples: Array, key: int | tuple[int, ...] | None) -> Array:
    """A PNG may name one colour as transparent."""
    if key is None:
        return samples
    return np.dstack([samples, (samples != key).any(2) * np.uint16(65535)])


def narrowed(samples: Array) -> Array:
    """The nearest 8-bit values."""
    return cv2.convertScaleAbs(samples.reshape(len(samples), -1), None, 1 / 257).reshape(
        samples.shape
    )


def widened(pixels: Array, source: Array) -> Array:
    """16-bit samples for uint8 `pixels` (H, W, C): those of `source` where nothing changed."""
    if source.shape[2] < 3 <= pixels.shape[2]:  # A grey photo has gained colour.
        source = source[..., [0, 0, *range(source.shape[2])]]
    same = (narrowed(source) == pixels).all(2, keepdims=True)
    samples = np.where(same, source, pixels * np.uint16(257))
    if pixels.shape[2] in (2, 4):
        samples[..., -1] = source[..., -1]
    return samples


def encode_tiff(samples: Array, tags: Image.Exif) -> bytes:
    """One uncompressed strip, after a directory that Pillow writes."""
    height, width, channels = samples.shape
    tags.endian = "<"
    tags.update(
        {
            Tag.ImageWidth: width,
            Tag.ImageLength: height,
            Tag.BitsPerSample: (16,) * channels,
            Tag.Compression: 1,
            Tag.PhotometricInterpretation: 2 if channels > 2 else 1,
            Tag.StripOffsets: (0,),  # Pillow adds the directory's length.
            Tag.SamplesPerPixel: channels,
            Tag.RowsPerStrip: height,
            Tag.StripByteCounts: (samples.nbytes,),
        }
    )
    if channels in (2, 4):
        tags[Tag.ExtraSamples] = 2  # Alpha, not premultiplied.
    return tags.tobytes().removeprefix(b"Exif\0\0") + samples.astype("<u2").tobytes()
