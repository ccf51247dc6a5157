"""What a file says about its picture, less anything that would show the unedited face."""

import re
from dataclasses import dataclass, field, replace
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
_SOURCE_TYPES = re.compile(
    rb"<(\w+:DigitalSourceType)\b(?:[^>]*/>|.*?</\1>)|\s\w+:DigitalSourceType=([\"']).*?\2",
    re.DOTALL,
)
_ALTERED = (
    b'<rdf:Description rdf:about="" '
    b'xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
    b'Iptc4xmpExt:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/'
    b'compositeWithTrainedAlgorithmicMedia"/></rdf:RDF>'
)
_EMPTY_XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta>'
)


@dataclass(frozen=True)
class Metadata:
    """`altered` marks a result, which is saved with IPTC's label for a trained model's work."""

    icc_profile: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    dpi: tuple[float, float] | None = None
    text: dict[str, str] = field(default_factory=dict)
    comment: bytes | None = None
    altered: bool = False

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
            if key not in (_XMP_KEY, "compression", "chroma") and not key.startswith("Raw profile")
        }
        comment = image.info.get("comment")
        return cls(
            icc_profile=image.info.get("icc_profile"),
            exif=exif.tobytes() if exif else None,
            xmp=_XMP_PICTURES.sub(b"", xmp) if isinstance(xmp, bytes) else None,
            dpi=_dpi(image),
            text=text,
            comment=comment if isinstance(comment, bytes) else None,
        )

    def stripped(self) -> "Metadata":
        """Only the profile, without which the colours would change, and the mark of alteration."""
        return Metadata(icc_profile=self.icc_profile, altered=self.altered)

    def as_altered(self) -> "Metadata":
        return replace(self, altered=True)

    def tags(self, file_format: str, size: tuple[int, int]) -> Image.Exif:
        """The EXIF for a file of this size. A TIFF keeps everything else there too."""
        tags = Image.Exif()
        tags.load(self.exif or b"")
        if ExifTags.IFD.Exif in tags and Tag.ExifImageWidth in tags.get_ifd(ExifTags.IFD.Exif):
            sizes = zip((Tag.ExifImageWidth, Tag.ExifImageHeight), size, strict=True)
            tags.get_ifd(ExifTags.IFD.Exif).update(sizes)
        if self.dpi and file_format not in ("JPEG", "PNG"):  # Those two have a field of their own.
            across, down = self.dpi
            tags.update({Tag.XResolution: across, Tag.YResolution: down, Tag.ResolutionUnit: 2})
        if file_format == "TIFF":
            extras = {Tag.InterColorProfile: self.icc_profile, Tag.XMLPacket: self._packet()}
            tags.update({tag: value for tag, value in extras.items() if value})
        return tags

    def save_options(self, file_format: str, size: tuple[int, int]) -> dict[str, Any]:
        """Keyword arguments for Pillow's `save`."""
        tags, xmp = self.tags(file_format, size), self._packet()
        options: dict[str, Any] = {
            "icc_profile": self.icc_profile,
            "exif": tags.tobytes() if tags else None,
            "xmp": xmp,
            "dpi": self.dpi,
            "comment": self.comment if file_format == "JPEG" else None,
        }
        if file_format == "PNG":
            options["pnginfo"] = chunks = PngImagePlugin.PngInfo()
            for key, value in self.text.items():
                chunks.add_text(key, value)
            if xmp:
                chunks.add_itxt(_XMP_KEY, xmp.decode(errors="replace"))
        return {key: value for key, value in options.items() if value}

    def _packet(self) -> bytes | None:
        if not self.altered:
            return self.xmp
        xmp = _SOURCE_TYPES.sub(b"", self.xmp or b"")
        xmp += b"" if b"</rdf:RDF>" in xmp else _EMPTY_XMP
        return xmp.replace(b"</rdf:RDF>", _ALTERED, 1)


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    """Pillow reports 1 x 1 for a TIFF that states none, and a file may state 0 / 0."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    return (across, down) if across > 1 and down > 1 else None
