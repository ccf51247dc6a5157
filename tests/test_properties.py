"""Things that hold for any input, tried on seeded random ones."""

import contextlib

import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.face import align
from facewright.projects.archive import Project
from facewright.projects.steps import Recolor


@pytest.mark.parametrize("seed", range(16))
def test_nothing_changes_outside_the_mask(sample, seed):
    rng = np.random.default_rng(seed)
    left, top = rng.integers(220, size=2)  # Often through the face.
    size = np.exp(rng.uniform(np.log(3 if seed % 2 else 200), np.log(900), 2)).astype(int)
    photo = cv2.resize(np.rot90(sample.rgb[top // 2 :, left:], seed % 4), size)
    field = cv2.resize(rng.random(rng.integers(2, 30, 2)), size)
    mask = field >= np.quantile(field, rng.uniform(0.5, 1))
    color = rng.integers(256, size=(*mask.shape, 4), dtype=np.uint8)
    for result in (fw.edit(photo, mask, field < 0.5, color), fw.recolor(photo, mask, "teal")):
        assert np.array_equal(result.rgb[~mask], photo[~mask])
        assert not np.array_equal(result.rgb[mask], photo[mask])


@pytest.mark.parametrize("seed", range(16))
def test_aligning_and_pasting_back_agree(seed):
    rng = np.random.default_rng(seed)
    turn, reach = rng.uniform(0, 2 * np.pi), np.exp(rng.uniform(np.log(30), np.log(600)))
    centre = rng.uniform(300, 600, 2)
    matrix = align.similarity(centre, reach * np.array([np.cos(turn), np.sin(turn)]), 512)
    places = np.dstack(np.meshgrid(*[np.arange(900, dtype=np.float32)] * 2))
    back = align.warp(align.warp(places, matrix, (512, 512)), np.linalg.inv(matrix), (900, 900))
    inside = np.linalg.norm(places - centre, axis=2) < min(0.9 * reach, 280)
    assert np.abs(back - places)[inside].max() < 0.1


def test_a_damaged_project_renders_or_is_refused(sample, rng):
    step = Recolor(kind="recolor", outlines=[[(1, 1), (20, 2), (9, 20)]], color="#aa2233")
    whole = Project(fw.open(sample.rgb[:24, :24]).encoded("PNG"), [step]).to_bytes()
    wanted, survivors = fw.render(whole), 0
    for turn in range(600):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(-200, 200, 1 + turn % 3)] = rng.integers(256)
        with contextlib.suppress(fw.FacewrightError):
            result = fw.render(damaged[: None if turn % 5 else rng.integers(len(whole))].tobytes())
            assert np.array_equal(result, wanted)
            survivors += 1
    assert survivors < 300
