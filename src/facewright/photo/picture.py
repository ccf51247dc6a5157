"""A picture in memory: RGB pixels, with what is needed to save it as it came."""

import io
import os
import struct
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import DTypeLike
from PIL import Image, ImageCms

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.files import replacing
from facewright.photo import wide
from facewright.photo.metadata import Metadata
from facewright.photo.reading import Readable, name_of, read_image
from facewright.photo.writing import WIDE_FORMATS, check_output, encode


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """Immutable. `rgb` is uint8 (H, W, 3) and `alpha`, if there is transparency, uint8 (H, W).

    `samples` are those of a 16-bit file. They are saved wherever a pixel has not been changed.
    """

    rgb: Array
    alpha: Array | None = None
    grey: bool = False
    metadata: Metadata = field(default_factory=Metadata)
    samples: Array | None = None

    def __post_init__(self) -> None:
        self.rgb.flags.writeable = False

    @classmethod
    def open(cls, source: "Source", role: str = "photo", scale: float = 1) -> Self:
        """Open a path, bytes, a PIL image or a uint8 array. An opened photo passes through.

        `role` and `scale` are those of `read_image`.
        """
        if isinstance(source, cls):
            return source
        if isinstance(source, Picture):
            return cls(source.rgb, source.alpha, source.grey, source.metadata, source.samples)
        image, samples = read_image(source, role, scale)
        try:
            metadata = Metadata.of(image)
        except (TypeError, ValueError, SyntaxError, struct.error) as error:
            raise FacewrightError(
                f"cannot read {name_of(source, role)}: its EXIF is damaged"
            ) from error
        if image.mode == "CMYK" and metadata.icc_profile:
            image = _cmyk_to_srgb(image, metadata.icc_profile, name_of(source, role))
            metadata = replace(metadata, icc_profile=None)
        alpha = None
        grey = image.mode in ("1", "L", "LA")
        if image.has_transparency_data:
            image = image.convert("RGBA")
            alpha = np.asarray(image.getchannel("A"))
        rgb = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        return cls(rgb, alpha, grey, metadata, samples)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.rgb.shape[1], self.rgb.shape[0]

    @cached_property
    def colorless(self) -> bool:
        """Whether it is grey, be it stored so or as RGB."""
        parts = (self.rgb[::64, ::64], self.rgb)  # The first settles it for most photos.
        return self.grey or all((part[..., 1:] == part[..., :1]).all() for part in parts)

    def visible(self, box: tuple[slice, slice]) -> Array:
        """The RGB of a box, with each transparent pixel in the colour of the nearest that shows.

        What a file stores under transparency is mostly black, and would bleed into a result.
        """
        rgb = self.rgb[box]
        if self.alpha is None or (hidden := self.alpha[box] < 8).all() or not hidden.any():
            return rgb
        _, nearest = cv2.distanceTransformWithLabels(
            hidden.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        return rgb[~hidden].take(
            np.asarray(nearest, np.int32) - 1, axis=0
        )  # Labels count the zeros row by row.

    def with_pixels(self, rgb: Array, grey: bool) -> Self:
        """This picture, altered. A grey one that gains colour loses its grey profile."""
        metadata = self.metadata if grey == self.grey else replace(self.metadata, icc_profile=None)
        return replace(self, rgb=rgb, grey=grey, metadata=metadata.as_altered())

    def channels(self) -> Array:
        """Uint8 (H, W, 1 to 4): grey or RGB, then any alpha."""
        colors = self.rgb[..., :1] if self.grey else self.rgb
        return colors if self.alpha is None else np.dstack([colors, self.alpha])

    def to_pil(self) -> Image.Image:
        """A PIL image in mode RGB, RGBA, L or LA."""
        pixels = self.channels()
        return Image.fromarray(pixels if pixels.shape[2] > 1 else pixels[..., 0])

    def encoded(self, file_format: str, strip_metadata: bool = False) -> bytes:
        """The bytes of a file in one of the formats of `writing.SUFFIXES`."""
        metadata = self.metadata.stripped() if strip_metadata else self.metadata
        samples = self.channels()
        if self.samples is not None and file_format in WIDE_FORMATS:
            samples = wide.widened(samples, self.samples)
        return encode(samples, metadata, file_format)

    def save(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, strip_metadata: bool = False
    ) -> None:
        """Write the format that the name says. A failure leaves no file, or the old one."""
        data = self.encoded(check_output(Path(path), overwrite), strip_metadata)
        with replacing(Path(path)) as file:
            file.write(data)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.rgb, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.size[0]} x {self.size[1]}>"

    def _repr_png_(self) -> bytes:
        preview, data = self.to_pil(), io.BytesIO()
        preview.thumbnail((1024, 1024))
        preview.save(data, "PNG", icc_profile=self.metadata.icc_profile)
        return data.getvalue()


Source = Readable | Picture


def greyed(rgb: Array) -> Array:
    """Uint8 RGB with its brightness in all three channels."""
    return cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def _cmyk_to_srgb(image: Image.Image, profile: bytes, name: str) -> Image.Image:
    try:
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
    except ImageCms.PyCMSError as error:
        raise FacewrightError(f"cannot read the colour profile of {name}: {error}") from error
    assert converted is not None
    return converted
