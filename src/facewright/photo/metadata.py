"""What a file says about its picture, less anything that would show the unedited face."""

import re
from dataclasses import dataclass, field
from typing import Any

from PIL import ExifTags, Image, PngImagePlugin

Tag = ExifTags.Base

# These describe how the old file stored its pixels, or can hold a preview of them.
_DROPPED_TAGS = (
    *range(Tag.NewSubfileType, Tag.FillOrder + 1),
    *(
        Tag.StripOffsets,
        Tag.Orientation,
        Tag.SamplesPerPixel,
        Tag.RowsPerStrip,
        Tag.StripByteCounts,
    ),
    *(Tag.PlanarConfiguration, Tag.Predictor, Tag.ExtraSamples, Tag.SampleFormat, Tag.JPEGTables),
    *range(Tag.ColorMap, Tag.SubIFDs + 1),
    *(Tag.JpegIFOffset, Tag.JpegIFByteCount, Tag.YCbCrSubSampling, Tag.XMLPacket),
    *(Tag.InterColorProfile, Tag.ImageResources, 37724),  # The last two: Photoshop's own data.
)
_XMP_PICTURES = re.compile(
    rb"<(\w+:Thumbnails|GImage:Data|GDepth:Data)\b[^>]*(?<!/)>.*?</\1>|\sG(?:Image|Depth):Data=\"[^\"]*\"",
    re.DOTALL,
)
_XMP_KEY = "XML:com.adobe.xmp"


@dataclass(frozen=True)
class Metadata:
    icc_profile: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    dpi: tuple[float, float] | None = None
    text: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, image: Image.Image) -> "Metadata":
        """Writing EXIF anew leaves out its thumbnail, which sits in a directory of its own."""
        exif = image.getexif()
        for tag in _DROPPED_TAGS:
            exif.pop(tag, None)
        if ExifTags.IFD.Exif in exif:
            exif.get_ifd(ExifTags.IFD.Exif).pop(Tag.MakerNote, None)
        xmp = image.info.get("xmp")
        text = {
            key: value
            for key, value in image.info.items()
            if isinstance(key, str) and isinstance(value, str)
            if key not in (_XMP_KEY, "compression") and not key.startswith("Raw profile")
        }
        return cls(
            icc_profile=image.info.get("icc_profile"),
            exif=exif.tobytes() if exif else None,
            xmp=_XMP_PICTURES.sub(b"", xmp) if isinstance(xmp, bytes) else None,
            dpi=image.info.get("dpi"),
            text=text,
        )

    def save_options(self, file_format: str) -> dict[str, Any]:
        """Keyword arguments for Pillow's `save`."""
        options: dict[str, Any] = {
            "icc_profile": self.icc_profile,
            "exif": self.exif,
            "xmp": self.xmp,
            "dpi": self.dpi,
        }
        if file_format == "PNG":
            options["pnginfo"] = chunks = PngImagePlugin.PngInfo()
            for key, value in self.text.items():
                chunks.add_text(key, value)
            if self.xmp:
                chunks.add_itxt(_XMP_KEY, self.xmp.decode(errors="replace"))
        return {key: value for key, value in options.items() if value}
