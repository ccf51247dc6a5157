import numpy as np
import pytest

import facewright as fw
from facewright.editing import inputs
from facewright.editing.levels import levels_for
from facewright.training.editor.parts import grow


@pytest.fixture
def mouth(portrait):
    return grow(portrait.faces[0].mask("mouth"), 8)


def levels(rgb, mask, rng, brush=(0, 0, 0, 0)):
    photo, color = fw.open(rgb), np.full((512, 512, 4), brush, np.uint8)
    layers = inputs.stack_layers(rgb, mask, mask & False, color, rng)
    return levels_for(photo, photo.faces[0], layers), layers


def test_an_ordinary_face_is_left_as_it_is(portrait, mouth, rng):
    assert levels(portrait.rgb, mouth, rng)[0] is None


def test_stretching_keeps_the_hole_empty_and_can_be_undone(portrait, mouth, rng):
    rgb = portrait.rgb // 3 + 100
    found, layers = levels(rgb, mouth, rng)
    stretched = found.stretch_layers(layers)
    assert np.ptp(stretched[~mouth, :3]) > 1.8 * np.ptp(rgb)
    assert np.array_equal(stretched[mouth], layers[mouth])
    assert np.array_equal(found.restore(stretched[..., :3])[~mouth], rgb[~mouth])


def test_a_dim_face_before_a_bright_window_is_not_stretched(portrait, mouth, rng):
    rgb = portrait.rgb // 3
    assert levels(rgb, mouth, rng)[0] is not None
    rgb[:, :60] = 255
    assert levels(rgb, mouth, rng)[0] is None


def test_a_new_mouth_in_a_hazy_photo_is_no_darker_than_the_rest(portrait, mouth):
    rgb = portrait.rgb // 5 * 2 + 130
    result = fw.edit(rgb, mouth, fw.trace(portrait, mouth)).rgb
    assert result[mouth].min() > 105
    assert np.ptp(result[mouth, 1]) > 0.6 * np.ptp(rgb[mouth, 1])


@pytest.mark.parametrize("brush", [(15, 15, 15), (200, 30, 40)])
def test_paint_outside_a_hazy_photos_range_keeps_its_colour(portrait, mouth, brush):
    lips, color = portrait.faces[0].mask("lips"), np.zeros((512, 512, 4), np.uint8)
    color[lips] = (*brush, 255)
    result = fw.edit(portrait.rgb // 5 * 2 + 130, mouth, color=color).rgb
    assert np.abs(np.median(result[lips], axis=0) - brush).max() < 30
