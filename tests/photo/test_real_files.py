"""Files as people really save them, through each thing that changes a photo."""

import errno
import io
import os
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

import facewright as fw
from facewright.photo import wide
from facewright.photo.metadata import Metadata
from facewright.photo.writing import encode

pytestmark = pytest.mark.filterwarnings("ignore:.*found no face")

Tag = ExifTags.Base
FORMATS = {
    ".jpg": "JPEG",
    ".png": "PNG",
    ".webp": "WEBP",
    ".avif": "AVIF",
    ".tif": "TIFF",
    ".heic": "HEIF",
}
LABEL = b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="r"><rdf:Description xmlns:a="a" '
    b'a:title="Harbour" a:DigitalSourceType="digitalCapture"/></rdf:RDF></x:xmpmeta>'
)
MASK = np.zeros((64, 96), bool)
MASK[20:40, 30:60] = True
CHANGES = {
    "edit": lambda photo: fw.edit(photo, MASK),
    "recolor": lambda photo: fw.recolor(photo, MASK, "grey"),
    "upscale": lambda photo: fw.upscale(photo, 2),
}


@pytest.fixture
def pixels(sample):
    return sample.rgb[80:144, 180:276]


@pytest.fixture(params=list(CHANGES))
def change(request):
    return CHANGES[request.param]


def described(pixels, path):
    exif = Image.Exif()
    exif[Tag.Artist] = "Ada"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAltitude] = 12.5
    exif.get_ifd(ExifTags.IFD.Exif).update({Tag.ExifImageWidth: 96, Tag.ExifImageHeight: 64})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(pixels).save(path, exif=exif, xmp=XMP, dpi=(300, 300), icc_profile=profile)
    return path


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_result_keeps_its_metadata_and_gains_the_iptc_label(pixels, tmp_path, change, suffix):
    result = change(described(pixels, tmp_path / "in.jpg"))
    result.save(path := tmp_path / f"out{suffix.upper()}")
    with Image.open(path) as saved:
        assert saved.format == FORMATS[suffix]
        exif, xmp = saved.getexif(), saved.info["xmp"]
        assert exif[Tag.Artist] == "Ada"
        assert exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAltitude] == 12.5
        assert exif.get_ifd(ExifTags.IFD.Exif)[Tag.ExifImageWidth] == saved.width
        assert round(exif.get(Tag.XResolution) or saved.info["dpi"][0]) == 300
    ElementTree.fromstring(xmp)
    assert (b"Harbour" in xmp, xmp.count(LABEL), b"digitalCapture" in xmp) == (True, 1, False)
    assert cv2.PSNR(fw.open(path).rgb, result.rgb) > 38
    fw.recolor(path, np.ones(result.rgb.shape[:2], bool), "red").save(tmp_path / "again.jpg")
    again = (tmp_path / "again.jpg").read_bytes()
    assert (again.count(LABEL), b"Harbour" in again, b"Ada" in again) == (1, True, True)


@pytest.mark.parametrize("suffix", FORMATS)
def test_stripping_leaves_only_the_profile_and_the_label(pixels, tmp_path, run, suffix):
    described(pixels, tmp_path / "in.jpg")
    assert run("upscale", "in.jpg", "--scale", 1, "--strip-metadata", "-o", f"out{suffix}")[0] == 0
    data = (tmp_path / f"out{suffix}").read_bytes()
    assert (b"Ada" in data, b"Harbour" in data, LABEL in data) == (False, False, True)
    assert fw.open(data).metadata.icc_profile


def test_a_photo_that_was_only_opened_is_not_labelled(pixels):
    assert LABEL not in fw.open(pixels).encoded("PNG")


@pytest.mark.parametrize("suffix", [".heic", ".avif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_newer_formats_are_turned_upright_once(pixels, tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    for name in ("in.png", f"in{suffix}"):
        Image.fromarray(pixels).save(tmp_path / name, exif=exif.tobytes(), quality=90)
    fw.open(tmp_path / f"in{suffix}").save(tmp_path / f"out{suffix}")
    assert cv2.PSNR(fw.open(tmp_path / f"out{suffix}").rgb, fw.open(tmp_path / "in.png").rgb) > 33


@pytest.mark.parametrize("file_format", ["MPO", "HEIF"])
def test_a_phones_further_pictures_are_left_behind(pixels, file_format):
    more = {"save_all": True, "append_images": [Image.fromarray(~pixels)], "thumbnails": [32]}
    Image.fromarray(pixels).save(data := io.BytesIO(), file_format, quality=90, **more)
    photo = fw.open(data.getvalue())
    assert cv2.PSNR(photo.rgb, pixels) > 33
    with Image.open(io.BytesIO(photo.encoded(file_format.replace("MPO", "JPEG")))) as saved:
        assert getattr(saved, "n_frames", 1) == 1
        assert not saved.info.get("thumbnails")


def sixteen_bit(pixels, channels, rng):
    planes = np.dstack([pixels, pixels[..., 0]])[..., :channels]
    return planes.astype(np.uint16) * 256 + rng.integers(256, size=planes.shape, dtype=np.uint16)


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize(
    ("first", "second"), [(".png", ".png"), (".tif", ".tif"), (".tif", ".png")]
)
def test_sixteen_bits_stay_exact_outside_the_mask(
    pixels, tmp_path, rng, change, channels, first, second
):
    samples = sixteen_bit(pixels, channels, rng)
    cv2.imwrite(tmp_path / f"in{first}", samples)
    change(tmp_path / f"in{first}").save(tmp_path / f"out{second}")
    saved = np.atleast_3d(cv2.imread(tmp_path / f"out{second}", cv2.IMREAD_UNCHANGED))
    assert (saved.dtype, saved.shape[2]) == (np.uint16, channels)
    assert fw.open(tmp_path / f"out{second}").metadata.xmp.count(LABEL) == 1
    if saved.shape == samples.shape:
        assert np.array_equal(saved[~MASK], samples[~MASK])
        assert np.mean(saved[MASK, 0] % 257 == 0) > 0.8  # The old low bits would show the old face.
    else:
        assert np.abs(np.atleast_3d(cv2.resize(saved, (96, 64))) / 257 - samples / 257).mean() < 4
        assert np.mean(saved % 257 != 0) > 0.9


@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_sixteen_bits_are_turned_like_eight(pixels, rng, file_format, channels, orientation):
    samples, exif = sixteen_bit(pixels, channels, rng), Image.Exif()
    exif[Tag.Orientation], exif[Tag.Artist] = orientation, "Ada"
    photo = fw.open(encode(samples, Metadata(exif=exif.tobytes()), file_format))
    Image.fromarray(wide.narrowed(samples).squeeze()).save(plain := io.BytesIO(), "PNG", exif=exif)
    assert np.array_equal(photo, fw.open(plain.getvalue()))
    again = fw.open(photo.encoded(file_format))
    assert np.array_equal(again.samples, photo.samples)
    assert b"Ada" in again.metadata.exif


def test_sixteen_bit_grey_with_alpha_survives_and_can_gain_colour(pixels, rng):
    samples, text = sixteen_bit(pixels, 2, rng), Metadata(text={"Title": "Großmutter"})
    photo = fw.open(encode(samples, text, "PNG"))
    assert np.array_equal(fw.open(photo.encoded("PNG")).samples, samples)
    dyed = fw.open(fw.recolor(photo, MASK, "red").encoded("PNG"))
    assert np.array_equal(dyed.samples[~MASK], samples[~MASK][:, [0, 0, 0, 1]])
    assert dyed.metadata.text == text.text


@pytest.mark.parametrize("palette", [False, True])
def test_what_lies_under_transparency_does_not_darken_the_result(change, palette):
    rgba = np.zeros((64, 96, 4), np.uint8)
    rgba[:, :45] = (230, 200, 180, 255)
    image = Image.fromarray(rgba).quantize(4) if palette else Image.fromarray(rgba)
    image.save(data := io.BytesIO(), "PNG")
    result = change(data.getvalue())
    alpha = cv2.resize(result.alpha, (96, 64), interpolation=cv2.INTER_NEAREST)
    assert np.array_equal(alpha > 128, rgba[..., 3] > 128)
    assert result.rgb[result.alpha > 0].min() > 110
    if result.size == (96, 64):
        assert np.array_equal(result.rgb[~MASK], rgba[~MASK, :3])


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_grey_stays_grey(pixels, change, mode):
    result = change(Image.fromarray(pixels[..., 1]).convert(mode))
    assert result.to_pil().mode == mode
    assert not np.ptp(result.rgb, axis=2).any()


def test_a_cmyk_jpeg_has_the_right_colours(pixels):
    Image.fromarray(pixels).convert("CMYK").save(data := io.BytesIO(), "JPEG", quality=95)
    assert cv2.PSNR(fw.open(fw.open(data.getvalue()).encoded("JPEG")).rgb, pixels) > 36


def test_jpeg_loses_nothing_visible_outside_the_mask(pixels):
    Image.fromarray(pixels).save(data := io.BytesIO(), "JPEG", quality=85)
    before = fw.open(data.getvalue())
    after = fw.open(fw.edit(before, MASK).encoded("JPEG"))
    assert cv2.PSNR(after.rgb[~MASK], before.rgb[~MASK]) > 44


def test_png_text_is_kept_or_stripped(pixels, change):
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "Harbour")
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG", pnginfo=text)
    result = change(data.getvalue())
    assert [b"Harbour" in result.encoded("PNG", strip) for strip in (False, True)] == [True, False]


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (700, 2), (33, 17)])
def test_odd_sizes_give_a_result(rng, size):
    photo, mask = (
        rng.integers(256, size=(*size[::-1], 3), dtype=np.uint8),
        np.ones(size[::-1], bool),
    )
    assert fw.edit(photo, mask).size == fw.recolor(photo, mask, "red").size == size
    assert fw.upscale(photo, 3).size == (3 * size[0], 3 * size[1])


def test_a_full_disk_leaves_the_old_file(pixels, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "a.png").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fw.FacewrightError, match=r"a\.png: No space"):
        fw.open(pixels).save(path, overwrite=True)
    assert [(f.name, f.read_bytes()) for f in tmp_path.iterdir()] == [("a.png", b"old")]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pillow_reads_back_every_kind_of_png(pixels, channels):
    samples = np.dstack([pixels, ~pixels])[..., :channels]
    assert np.array_equal(
        Image.open(io.BytesIO(encode(samples, Metadata(), "PNG"))), samples.squeeze()
    )
