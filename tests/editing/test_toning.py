import numpy as np
import pytest

import facewright as fw
from facewright.editing.toning import tone_of
from facewright.training.editor.parts import grow

GAIN, OFFSET = np.array([0.9, 0.8, 0.6]), np.array([25, 12, 8])


@pytest.fixture
def sepia(portrait):
    return np.rint(portrait.rgb.mean(2, keepdims=True) * GAIN + OFFSET).astype(np.uint8)


def stray(pixels):
    """How far each is from the sepia of its own green."""
    return np.abs((pixels[:, 1:2] - 12.0) / 0.8 * GAIN + OFFSET - pixels).max(1)


@pytest.mark.parametrize("divisor", [1, 5])
def test_a_colour_photo_has_no_tone_however_dim(portrait, divisor):
    assert tone_of(fw.open(portrait.rgb // divisor), portrait.faces[0]) is None


def test_what_lies_under_transparency_does_not_count(portrait, sepia):
    rgba = np.dstack([sepia, np.full((512, 512), 255, np.uint8)])
    rgba[:, :100] = (0, 255, 0, 0)
    assert stray(tone_of(fw.open(rgba), portrait.faces[0])[60:200]).max() < 3


def test_a_new_mouth_in_a_grainy_sepia_print_is_sepia(portrait, sepia, rng):
    mask = grow(portrait.faces[0].mask("mouth"), 8)
    rgb = np.clip(sepia + rng.normal(0, 3, sepia.shape), 0, 255).astype(np.uint8)
    result = fw.edit(rgb, mask, fw.trace(portrait, mask)).rgb
    assert np.quantile(stray(result[mask]), 0.99) < 8


def test_a_sepia_print_still_takes_lipstick(portrait, sepia):
    lips, color = portrait.faces[0].mask("lips"), np.zeros((512, 512, 4), np.uint8)
    color[lips] = (200, 30, 40, 255)
    result = fw.edit(sepia, grow(lips, 3), color=color).rgb
    assert np.abs(np.median(result[lips], axis=0) - (200, 30, 40)).max() < 25
