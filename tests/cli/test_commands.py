import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import facewright as fw

PHOTO, MASK, SKETCH, COLOR = (fw.SAMPLE / f"{n}.png" for n in ("photo", "mask", "sketch", "color"))


def test_edit_gives_what_the_library_gives(run):
    status, *_ = run(
        "edit",
        PHOTO,
        "--mask",
        MASK,
        "--sketch",
        SKETCH,
        "--color",
        COLOR,
        "--seed",
        3,
        "-o",
        "a.png",
    )
    assert status == 0
    assert np.array_equal(fw.open("a.png"), fw.edit(PHOTO, MASK, SKETCH, COLOR, seed=3))


def test_recolor_gives_what_the_library_gives(run, sample):
    assert run("recolor", PHOTO, "--part", "hair", "--to", "#b5482a", "-o", "a.png")[0] == 0
    assert np.array_equal(
        fw.open("a.png"), fw.recolor(sample, sample.faces[0].mask("hair"), "#b5482a")
    )


def test_faces_prints_lines_or_json(run, sample):
    assert run("faces", PHOTO)[1].startswith("Face 0: ")
    (face,) = json.loads(run("faces", PHOTO, "--json")[1])
    assert tuple(face["box"]) == sample.faces[0].box
    assert sum(map(len, face["contours"].values())) == 155


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["edit", "absent.png", "--mask", MASK], "absent.png: No such file"),
        (["edit", "junk.png", "--mask", MASK], "junk.png: not an image"),
        (["edit", PHOTO, "--mask", "small.png"], "small.png is 9 x 9, but the photo is 512 x 512"),
        (["edit", PHOTO, "--mask", "black.png"], "black.png is empty"),
        (["edit", PHOTO, "--mask", MASK, "--model", "junk.png"], "not a readable ONNX model"),
        (["edit", PHOTO, "--mask", MASK, "--seed", "-1"], "seed"),
        (["edit", PHOTO, "--mask", MASK, "-o", "black.png"], "black.png exists"),
        (["edit", PHOTO, "--mask", MASK, "-o", "a.txt"], "must end in"),
        (["edit", PHOTO, "--mask", MASK, "-o", "absent/a.png"], "does not exist"),
        (["recolor", "black.png", "--part", "hair", "--to", "red"], "no face in the photo"),
        (["recolor", PHOTO, "--part", "hair", "--to", "red", "--face", "1"], "no face 1"),
        (["recolor", PHOTO, "--part", "glasses", "--to", "red"], "no glasses"),
        (
            ["train", "editor", "--data", "absent", "--steps", "1", "--preset", "start"],
            "is missing",
        ),
        (["train", "editor", "--data", "."], "--steps or --minutes"),
        (["upscale", PHOTO, "--scale", "11"], "scale must be from 1 to 10"),
        (["upscale", PHOTO, "--detail", "nan"], "detail must be from 0 to 1"),
        (["upscale", PHOTO, "--reference", "black.png"], "no face in the reference black.png"),
        (["upscale", PHOTO, MASK], "need a folder"),
        (["upscale", "black.png", "-o", "black.png"], "black.png exists"),
        (["prepare", "absent"], "not a folder"),
        (["prepare", ".", "-o", "."], "holds other files"),
        (["export", "."], "no readable checkpoint"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(run, tmp_path, arguments, cause):
    (tmp_path / "junk.png").write_text("junk")
    Image.new("L", (9, 9), 255).save("small.png")
    Image.new("L", (512, 512)).save("black.png")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, _, error = run(*arguments, *([] if "-o" in arguments else ["-o", "out.png"]))
    assert status == 1
    assert cause in error
    assert error.count("\n") == 1
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_without_torch_editing_works_and_training_says_what_to_install(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from facewright.cli import main; main()"

    def call(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert call("edit", PHOTO, "--mask", MASK, "-o", "a.png").returncode == 0
    for command in ("prepare .", "train editor --data .", "export .", "evaluate editor --data ."):
        assert "pip install '.[train]'" in call(*command.split(), "-o", "new").stderr
