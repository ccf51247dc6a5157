import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing import inputs, irises
from facewright.training.editor.parts import grow

EVERYWHERE = np.ones((48, 48), bool)


def flat_iris(color):
    """A disc on white, and its chance."""
    picture, chance = np.full((48, 48, 3), 220, np.uint8), np.zeros((48, 48), np.float32)
    return cv2.circle(picture, (24, 24), 12, color, -1), cv2.circle(chance, (24, 24), 12, 1, -1)


def shade(picture, chance, erased=EVERYWHERE):
    (iris,) = irises.new_irises(chance, erased)
    irises.shade(picture, iris, chance, erased)


def test_a_flat_iris_gets_a_round_pupil_and_the_lids_shadow():
    picture, chance = flat_iris((80, 110, 140))
    shade(picture, chance)
    _, _, width, height = cv2.boundingRect((picture.max(2) < 75).view(np.uint8))
    assert 7 <= width == height <= 11
    assert picture[14, 24, 2] < 0.85 * picture[32, 24, 2]
    assert np.abs(picture[32, 24] - np.array((80, 110, 140))).max() < 20
    assert (picture[chance == 0] == 220).all()


def test_shading_spares_a_highlight_and_what_was_not_erased():
    picture, chance = flat_iris((80, 110, 140))
    picture[22, 22], erased = 255, EVERYWHERE.copy()
    erased[:16] = False
    before = picture.copy()
    shade(picture, chance, erased)
    assert picture[22, 22].min() == 255
    assert np.array_equal(picture[:16], before[:16])


@pytest.mark.parametrize("level", [0, 255])
def test_a_black_or_white_iris_is_shaded_without_overflow(level):
    picture, chance = flat_iris((level,) * 3)
    shade(picture, chance)
    assert picture[31, 24].tolist() == [level] * 3


def test_an_iris_is_no_more_vivid_than_its_brush(rng):
    picture, chance = flat_iris((60, 110, 60))
    color = np.full((48, 48, 4), (70, 100, 70, 255), np.uint8)
    layers = inputs.stack_layers(picture, EVERYWHERE, ~EVERYWHERE, color, rng)
    irises.mute_paint(picture, chance, chance, layers)
    assert 15 < np.ptp(picture[24, 24]) <= 30


def test_a_painted_iris_keeps_the_brushs_hue_but_is_not_neon(portrait):
    irises, color = portrait.faces[0].mask("irises"), np.zeros((512, 512, 4), np.uint8)
    color[irises] = (0, 220, 0, 255)
    result = fw.edit(portrait, grow(irises, 3), color=color).rgb[irises].astype(int)
    greener = result[:, 1] - result[:, [0, 2]].max(1)
    assert 25 < np.median(greener) < np.quantile(greener, 0.9) < 110


def test_a_painted_iris_does_not_glow_in_a_dim_photo(portrait):
    face, color = portrait.faces[0], np.zeros((512, 512, 4), np.uint8)
    irises, dim = face.mask("irises"), portrait.rgb // 5 * 2
    color[irises] = (90, 150, 230, 255)
    result = fw.edit(dim, grow(irises, 3), color=color).rgb
    assert np.median(result[irises, 2]) < np.median(dim[face.mask("skin"), 0])
    assert np.median(result[irises, 2]) > 1.2 * np.median(result[irises, 0])
