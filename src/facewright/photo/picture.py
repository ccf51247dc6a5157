"""A picture in memory: RGB pixels, with what is needed to save it as it came."""

import io
import os
import struct
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import DTypeLike
from PIL import Image, ImageCms

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.files import replacing
from facewright.photo.metadata import Metadata
from facewright.photo.reading import Readable, name_of, read_image
from facewright.photo.writing import check_output, encode


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """Immutable. `rgb` is uint8 (H, W, 3) and `alpha`, if there is transparency, uint8 (H, W)."""

    rgb: Array
    alpha: Array | None = None
    grey: bool = False
    metadata: Metadata = field(default_factory=Metadata)

    def __post_init__(self) -> None:
        self.rgb.flags.writeable = False

    @classmethod
    def open(cls, source: "Source") -> Self:
        """Open a path, bytes, a PIL image or a uint8 array. An opened photo passes through."""
        if isinstance(source, cls):
            return source
        if isinstance(source, Picture):
            return cls(source.rgb, source.alpha, source.grey, source.metadata)
        image = read_image(source, "photo")
        try:
            metadata = Metadata.of(image)
        except (TypeError, ValueError, SyntaxError, struct.error) as error:
            raise FacewrightError(
                f"cannot read {name_of(source, 'photo')}: its EXIF is damaged"
            ) from error
        if image.mode == "CMYK" and metadata.icc_profile:
            image = _cmyk_to_srgb(image, metadata.icc_profile, name_of(source, "photo"))
            metadata = replace(metadata, icc_profile=None)
        alpha = None
        grey = image.mode in ("1", "L", "LA")
        if image.has_transparency_data:
            image = image.convert("RGBA")
            alpha = np.asarray(image.getchannel("A"))
        return cls(np.asarray(image.convert("RGB")), alpha, grey, metadata)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.rgb.shape[1], self.rgb.shape[0]

    def with_pixels(self, rgb: Array, grey: bool) -> Self:
        """This picture with other pixels. A grey one that gains colour loses its grey profile."""
        metadata = self.metadata if grey == self.grey else replace(self.metadata, icc_profile=None)
        return replace(self, rgb=rgb, grey=grey, metadata=metadata)

    def to_pil(self) -> Image.Image:
        """A PIL image in mode RGB, RGBA, L or LA."""
        image = Image.fromarray(self.rgb[..., 0] if self.grey else self.rgb)
        if self.alpha is not None:
            image.putalpha(Image.fromarray(self.alpha))
        return image

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the format that the name says. A failure leaves no file, or the old one."""
        data = encode(self.to_pil(), self.metadata, check_output(Path(path), overwrite))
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


def _cmyk_to_srgb(image: Image.Image, profile: bytes, name: str) -> Image.Image:
    try:
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
    except ImageCms.PyCMSError as error:
        raise FacewrightError(f"cannot read the colour profile of {name}: {error}") from error
    assert converted is not None
    return converted
