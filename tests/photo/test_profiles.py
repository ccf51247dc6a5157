import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

import facewright as fw
from facewright.photo import profiles


def swapped_profile():
    """sRGB with its red and blue primaries exchanged, so that a missed conversion is plain."""
    data = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = data.index(b"rXYZ"), data.index(b"bXYZ")
    struct.pack_into("4s", data, red, b"bXYZ")
    struct.pack_into("4s", data, blue, b"rXYZ")
    return bytes(data)


def test_brush_colours_are_srgb_whatever_the_photos_profile(portrait):
    file, profile = io.BytesIO(), swapped_profile()
    Image.fromarray(portrait.rgb).save(file, "PNG", icc_profile=profile)
    hair = portrait.faces[0].mask("hair")
    paint = hair[..., None] * np.array([200, 60, 40, 255], np.uint8)
    for result in (
        fw.recolor(file.getvalue(), hair, (200, 60, 40)),
        fw.edit(file.getvalue(), hair, color=paint),
    ):
        assert np.median(result.rgb[hair], axis=0).argmax() == 2
        shown = profiles.to_srgb(result.rgb, result.metadata.icc_profile)
        assert np.median(shown[hair], axis=0) == pytest.approx([200, 60, 40], abs=35)
