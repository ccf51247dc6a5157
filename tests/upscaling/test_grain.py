import numpy as np
import pytest

from facewright.upscaling import grain


def test_grain_is_measured_apart_from_shading(rng):
    rows, columns = np.indices((64, 96))
    noise = rng.normal(0, 6, rows.shape) * ((rows < 32) & (columns >= 64))
    picture = np.rint(30 + rows + columns + noise).astype(np.uint8)
    assert grain._fine_levels(picture, 32) == pytest.approx(
        np.array([[0, 0, 6], [0, 0, 0]]), abs=0.4
    )


def test_grain_stays_on_the_side_of_the_hole_that_has_it(rng):
    flat, hole = np.full((128, 512, 3), 128, np.uint8), np.zeros((128, 512), np.uint8)
    hole[48:80] = 255
    noise = rng.normal(0, 6, hole.shape) * (np.arange(512) >= 256) * (hole == 0)
    photo = np.rint(flat + noise[..., None]).astype(np.uint8)
    bare = hole[::4, ::4] > 0
    view = grain.View(photo, hole, bare, np.zeros_like(bare), np.eye(3))
    result = grain.with_grain(flat[48:80], np.array([0, 48]), photo, view, rng)
    assert result[:, :200].std() < 0.5
    assert result[:, 312:].std() == pytest.approx(6, rel=0.25)
