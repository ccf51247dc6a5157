import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

import facewright as fw
from facewright.files import replacing

Tag = ExifTags.Base


@pytest.fixture
def pixels(rng):
    return rng.integers(256, size=(30, 40, 3), dtype=np.uint8)


def test_every_kind_of_source_gives_the_same_pixels(pixels, tmp_path):
    path = tmp_path / "снимок 1.JPG"  # A PNG under the wrong name.
    Image.fromarray(pixels).save(path, "PNG")
    for source in (path, str(path), path.read_bytes(), Image.fromarray(pixels), pixels):
        assert np.array_equal(fw.open(source), pixels)


def test_a_photo_does_not_follow_changes_to_its_source(pixels):
    photo, before = fw.open(pixels), pixels.copy()
    pixels[:] = 0
    assert np.array_equal(photo, before)
    assert fw.open(photo) is photo


@pytest.mark.parametrize("suffix", [".png", ".webp", ".TIF"])
def test_lossless_formats_keep_pixels_and_transparency(pixels, tmp_path, suffix):
    rgba = np.dstack([pixels, pixels[..., 0]])
    fw.open(rgba).save(tmp_path / f"a{suffix}")
    assert np.array_equal(fw.open(tmp_path / f"a{suffix}").to_pil(), rgba)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright_once(pixels, tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    Image.fromarray(pixels).save(tmp_path / f"in{suffix}", exif=exif)
    fw.open(tmp_path / f"in{suffix}").save(tmp_path / "out.png")
    with (
        Image.open(tmp_path / f"in{suffix}") as original,
        Image.open(tmp_path / "out.png") as saved,
    ):
        assert np.array_equal(ImageOps.exif_transpose(saved), ImageOps.exif_transpose(original))


@pytest.mark.parametrize("first", [".jpg", ".tif"])
@pytest.mark.parametrize("second", [".jpg", ".png", ".webp", ".avif", ".tif", ".heic"])
def test_profile_and_exif_survive(pixels, tmp_path, first, second):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[Tag.Artist] = "Ada"
    Image.fromarray(pixels).save(tmp_path / f"in{first}", exif=exif, icc_profile=profile)
    fw.open(tmp_path / f"in{first}").save(tmp_path / f"out{second}")
    with Image.open(tmp_path / f"out{second}") as saved:
        assert saved.info["icc_profile"] == profile
        assert saved.getexif()[Tag.Artist] == "Ada"


def test_previews_of_the_unedited_photo_are_dropped(pixels, tmp_path):
    secret = b"UNEDITED-FACE"
    first = struct.pack("<HHHI4sI", 1, Tag.Artist, 2, 4, b"Ada\0", 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(secret), 0)
    exif = b"Exif\0\0II*\0\x08\0\0\0" + first + second + secret
    xmp = b"<x><dc:title>kept</dc:title><xmp:Thumbnails>" + secret + b"</xmp:Thumbnails></x>"
    Image.fromarray(pixels).save(tmp_path / "in.jpg", exif=exif, xmp=xmp)
    assert (tmp_path / "in.jpg").read_bytes().count(secret) == 2
    fw.open(tmp_path / "in.jpg").save(tmp_path / "out.jpg")
    saved = (tmp_path / "out.jpg").read_bytes()
    assert secret not in saved
    assert b"Ada" in saved
    assert b"kept" in saved


def test_png_text_and_grey_survive(pixels, tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "Großmutter")
    Image.fromarray(pixels[..., 0]).save(tmp_path / "in.png", pnginfo=text)
    fw.open(tmp_path / "in.png").save(tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as saved:
        assert (saved.mode, saved.info["Title"]) == ("L", "Großmutter")


def encoded(pixels, file_format, **options):
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, file_format, **options)
    return data.getvalue()


def claiming(width, height):
    """A small PNG whose header says that it is huge."""
    data = encoded(np.zeros((1, 1), np.uint8), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_bad_files_are_named_with_their_cause(pixels, tmp_path):
    frames = {"save_all": True, "append_images": [Image.fromarray(~pixels)]}
    cases = [
        (b"", "empty"),
        (b"hello", "not an image"),
        (encoded(pixels, "JPEG")[:-300], "truncated"),
        (encoded(pixels, "GIF", **frames), "animated"),
        (cv2.imencode(".tif", pixels[..., 0] / np.float32(255))[1].tobytes(), "32-bit"),
        (encoded(pixels, "HEIF")[:-300], ""),
        (cv2.imencode(".png", pixels.astype(np.uint16) * 257)[1].tobytes()[:-300], "truncated"),
        (claiming(13_000, 13_000), "150,000,000 pixels"),
        (claiming(90_000, 90_000), "150,000,000 pixels"),
    ]
    for data, cause in cases:
        (tmp_path / "bad.png").write_bytes(data)
        with pytest.raises(fw.FacewrightError, match=f"bad.png.*{cause}"):
            fw.open(tmp_path / "bad.png")


def test_an_array_of_floats_is_refused(pixels):
    with pytest.raises(fw.FacewrightError, match=r"uint8.*float64"):
        fw.open(pixels / 255)


def test_saving_replaces_a_file_only_when_told_to(pixels, tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"precious")
    with pytest.raises(fw.FacewrightError, match="exists"):
        fw.open(pixels).save(path)
    assert path.read_bytes() == b"precious"
    fw.open(pixels).save(path, overwrite=True)
    assert np.array_equal(fw.open(path), pixels)


def test_transparency_is_not_lost_to_jpeg(pixels, tmp_path):
    with pytest.raises(fw.FacewrightError, match="transparency"):
        fw.open(np.dstack([pixels, pixels[..., 0]])).save(tmp_path / "a.jpg")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(f.name, f.read_bytes()) for f in tmp_path.iterdir()] == [("a.png", b"old")]


def test_a_photo_shows_itself_in_notebooks(pixels):
    assert np.array_equal(fw.open(fw.open(pixels)._repr_png_()), pixels)


def test_a_result_past_the_limit_is_refused_from_the_header():
    with pytest.raises(fw.FacewrightError, match=r"4 times would be over .* 150,000,000 pixels"):
        fw.upscale(claiming(4000, 3000))
