from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facewright as fw
from facewright.upscaling import Upscaling, batches
from facewright.upscaling.generation import reduced


@pytest.fixture
def folder(tmp_path, sample):
    face = Image.fromarray(reduced(sample.rgb[:256, 96:352]))
    for name in ("a.jpg", "a.png", "a.gif", "家族 [1]/b.WEBP", ".hidden.png", ".cache/c.png"):
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        face.save(tmp_path / "in" / name)
    (tmp_path / "in/notes.txt").write_text("not a picture")
    return tmp_path / "in"


def listing(folder):
    return {
        path.relative_to(folder).as_posix(): path.stat().st_mtime_ns
        for path in Path(folder).rglob("*.*")
    }


def test_a_folder_keeps_its_shape_and_a_second_run_skips_what_is_done(run, folder):
    assert run("upscale", folder, "--scale", 2, "-o", "in/out")[0] == 0
    done = listing("in/out")
    assert set(done) == {"a.jpg", "a.png", "a.gif.png", "家族 [1]/b.WEBP"}
    assert Image.open("in/out/a.jpg").format == "JPEG"
    assert np.array_equal(fw.open("in/out/a.png"), fw.upscale(folder / "a.png", 2))
    assert "Enlarged 0, skipped 4" in run("upscale", folder, "-o", "in/out")[1]
    assert listing("in/out") == done


def test_a_bad_file_is_named_and_the_rest_go_on(run, folder):
    (folder / "[bad].png").write_text("junk")
    Image.new("RGB", (9, 9)).save(folder / "blank.png")
    status, summary, errors = run("upscale", "in", "absent.png", "-o", "out")
    assert (status, summary) == (1, "Enlarged 5, skipped 0 done before, failed 2.\n")
    assert all(
        x in errors
        for x in ("[bad].png: not an", "absent.png: No such", "blank.png: found no face")
    )


def test_no_two_inputs_share_an_output(folder, tmp_path):
    inputs = [folder / "a.gif", folder / "a.gif.png", folder / "x/a.gif.png", folder / "a.gif"]
    assert sorted(batches.plan(inputs, tmp_path, print).values()) == sorted(set(inputs))


def test_stopping_leaves_only_whole_files(folder, tmp_path):
    jobs = {tmp_path / "out" / f"{n}.png": folder / "a.png" for n in range(200)}
    outcomes = batches.enlarge_all(Upscaling.of(2, 0, None, None), jobs, False, False)
    next(outcomes)
    outcomes.close()
    sizes = [fw.open(path).size for path in (tmp_path / "out").iterdir()]
    assert 0 < len(sizes) < 200
    assert set(sizes) == {(128, 128)}
