import numpy as np
import pytest

import facewright as fw
from facewright.editing.hair import color_from_brows, color_hair
from facewright.editing.inputs import stack_layers
from facewright.training.editor.parts import grow

GREY, RED, BLUE, BROWN = (150, 150, 150), (130, 50, 20), (20, 40, 130), (60, 40, 30)


def colored(rng, erased, dab=None):
    """A band of hair that is red where it shows and grey in the hole, beside white."""
    picture, hair = np.full((320, 256, 3), 255, np.uint8), np.zeros((80, 64), np.float32)
    hole, paint = np.zeros((320, 256), bool), np.zeros((320, 256, 4), np.uint8)
    picture[:, :160], hair[:, :40], hole[erased] = RED, 1, True
    picture[:, :160][hole[:, :160]] = GREY
    if dab:
        paint[70:86, 70:86] = (*dab, 255)
    before = picture.copy()
    layers = stack_layers(picture, hole, hole & False, paint, rng)
    color_hair(picture, hair, layers, lambda: np.array(BROWN))
    assert np.array_equal(picture[~hole], before[~hole])
    assert (picture[:, 170:] == 255).all()
    return picture.astype(int)


@pytest.mark.parametrize(
    ("erased", "dab", "wanted"),
    [(np.s_[40:], None, RED), (np.s_[:], BLUE, BLUE), (np.s_[:], None, BROWN)],
)
def test_new_hair_takes_the_colour_that_shows_or_a_dabs_or_the_guess(rng, erased, dab, wanted):
    assert np.abs(colored(rng, erased, dab)[280, 80] - wanted).max() < 20


@pytest.mark.parametrize(
    ("erased", "dab"), [(np.s_[40:], BLUE), (np.s_[60:120], None), (np.s_[60:100, 60:100], None)]
)
def test_a_streak_and_a_repair_are_left_to_the_editor(rng, erased, dab):
    assert np.abs(colored(rng, erased, dab)[90, 90] - GREY).max() <= 1


def test_dark_brows_mean_dark_hair_and_masked_ones_say_nothing(portrait):
    face = portrait.faces[0]
    hair, brows = grow(face.mask("hair"), 8), grow(face.mask("brows"), 2)
    photos = [fw.recolor(portrait, brows, color) for color in ("#100c08", "#b09070")]
    dark, light = (np.median(fw.edit(x, hair).rgb[face.mask("hair")]) for x in photos)
    assert dark < light - 15
    assert color_from_brows(portrait.visible, face, brows) is None
