import json
import shutil

import numpy as np
import pytest
from PIL import Image

import facewright as fw
from facewright.face import align
from facewright.face.contours import Region
from facewright.training.data import Faces
from facewright.training.preparing import domains


@pytest.fixture
def photos(tmp_path, sample):
    (folder := tmp_path / "photos" / "more").mkdir(parents=True)
    image = sample.to_pil()
    image.save(folder.with_name("plain.jpg"))
    image.rotate(20).save(folder / "tilted.heic")
    Image.fromarray(np.hstack([sample.rgb[:300, :400]] * 2)).save(folder / "two.png")
    image.resize((128, 128)).save(folder / "small.png")
    image.crop((0, 300, 512, 512)).save(folder / "suit.png")
    shutil.copy(folder / "two.png", folder / "twin.png")
    (folder / "broken.jpg").write_text("junk")
    return folder.parent


def test_from_a_folder_of_photos_to_an_edit_with_the_new_model(run, photos, vgg, tmp_path):
    status, summary, notes = run("prepare", "photos", "-o", "data")
    assert status == 0
    for note in (
        "small.png: face 0 is too small",
        "suit.png: no face",
        "broken.jpg: not an",
        "a copy of",
    ):
        assert note in notes
    train, val = (Faces(tmp_path / "data", split, None) for split in ("train", "val"))
    assert len(train) + len(val) == 4
    assert f"{len(train)} training and {len(val)} validation" in summary
    for index, points in enumerate(train.points):
        assert np.allclose(np.hstack(align.frame_of(points)), [255.5, 255.5, 256, 0], atol=0.1)
        assert np.abs(fw.open(train.photos[index]).faces[0].points - points).mean() < 5
        assert (train.regions[index][300, 256], train.regions[index][60, 256]) == (
            Region.SKIN,
            Region.HAIR,
        )
        assert 0.003 < train.sketches[index].mean() < 0.06
    assert Image.open("data/preview.jpg").width == 1536

    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "data/faces").rglob("*.png")}
    fw.open(fw.SAMPLE / "photo.png").save(photos / "a new one.png")
    assert "5 photos were there already" in run("prepare", "photos", "-o", "data")[1]
    assert {path: path.stat().st_mtime_ns for path in before} == before
    assert len(list((tmp_path / "data/faces").rglob("*.png"))) == len(before) + 4

    options = ["--data", "data", "--init", "shipped", "--steps", 2, "--batch-size", 2, "--vgg", vgg]
    for model in ("upscaler", "editor"):
        assert run("train", model, *options, "-o", model)[0] == 0
    assert run("export", "editor", "-o", "mine.onnx")[0] == 0
    mask = fw.SAMPLE / "mask.png"
    assert (
        run("edit", "photos/plain.jpg", "--mask", mask, "--model", "mine.onnx", "-o", "a.png")[0]
        == 0
    )


def test_given_labels_and_splits_are_used(run, data, tmp_path):
    source = shutil.copytree(data, tmp_path / "given")
    Image.open(source / "faces/val/val.png").point(lambda x: x // 2).save(
        source / "faces/val/val.png"
    )
    assert run("prepare", source, "-o", "data")[0] == 0
    for split in ("train", "val"):
        given, made = Faces(source, split, None), Faces(tmp_path / "data", split, None)
        assert [file.stem for file in made.files] == [split]
        assert np.allclose(made.points, given.points)
        assert np.mean(made.regions[0] == given.regions[0]) > 0.998


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "dataset.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(fw.FacewrightError, match="format 2"):
        Faces(tmp_path, "train", None)


def test_a_sketch_follows_an_outline_and_drops_specks():
    y, x = np.indices((256, 256))
    radius = np.hypot(x - 128, y - 128)
    photo = np.where((radius < 70)[..., None], (200, 150, 120), (40, 60, 90)).astype(np.uint8)
    photo[20, 20] = 255
    lines = domains.sketch_of(photo)
    assert np.abs(radius[lines] - 70).max() < 4
    assert 350 < lines.sum() < 550


def test_a_colour_map_is_each_parts_median(rng):
    parts = np.repeat([0, 3], 32)[None].repeat(40, 0).astype(np.uint8)
    flat = np.where(parts[..., None], (200, 90, 80), (20, 30, 140))
    found = domains.color_map((flat + rng.integers(-15, 16, flat.shape)).astype(np.uint8), parts)
    assert len(np.unique(found.reshape(-1, 3), axis=0)) == 2
    assert np.abs(found - flat).max() <= 2
