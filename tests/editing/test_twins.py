import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing.twins import match
from facewright.training.editor.parts import grow

EVERYWHERE = np.ones((32, 64), bool)
LEFT = np.indices(EVERYWHERE.shape)[1] < 16


@pytest.mark.parametrize("color", [(40, 70, 130), (45, 20, 10)])
@pytest.mark.parametrize("part", ["irises", "brows"])
def test_a_repainted_twin_takes_the_colour_of_the_other(portrait, part, color):
    face = portrait.faces[0]
    left = np.indices((512, 512))[1] < face.contours["nose_tip"][0, 0]
    both, mask = face.mask(part), grow(face.mask(part.replace("irises", "eyes")) & left, 10)
    photo = fw.recolor(portrait, grow(both, 1) & ~left, color)
    result = fw.edit(photo, mask, fw.trace(photo, mask)).rgb
    new, other = (np.median(result[both & side], axis=0) for side in (left, ~left))
    assert np.abs(new - other).max() < 25


def two_irises():
    """A brown and a blue disc on white, and their chance."""
    picture, chance = np.full((32, 64, 3), 230, np.uint8), np.zeros((32, 64), np.float32)
    for x, color in ((16, (80, 50, 30)), (48, (40, 70, 110))):
        cv2.circle(picture, (x, 16), 8, color, -1)
        cv2.circle(chance, (x, 16), 10, 0.11, -1)
        cv2.circle(chance, (x, 16), 8, 1, -1)
    picture[16, 16], picture[14, 16] = 0, 255
    return picture, chance


def test_two_new_irises_meet_halfway_and_keep_pupil_and_highlight():
    picture, chance = two_irises()
    match(picture, chance, EVERYWHERE, ~EVERYWHERE, None)
    assert np.abs(picture[18, [18, 48]].astype(int) - (60, 60, 70)).max() <= 1
    assert picture[[16, 14, 0], 16].tolist() == [[0] * 3, [255] * 3, [230] * 3]


@pytest.mark.parametrize(("erased", "painted"), [(EVERYWHERE, LEFT), (~LEFT, ~EVERYWHERE)])
def test_one_that_is_painted_or_half_shown_keeps_its_colour(erased, painted):
    picture, chance = two_irises()
    match(picture, chance, erased, painted, np.array([60, 90, 60]))
    assert np.abs(picture[18, [18, 48]].astype(int) - [(80, 50, 30), (60, 90, 60)]).max() <= 1
