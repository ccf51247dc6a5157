import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing import highlights
from facewright.editing.irises import new_irises
from facewright.training.editor.parts import grow

EVERYWHERE = np.ones((48, 96), bool)
LEFT = np.indices(EVERYWHERE.shape)[1] < 48


def two_irises():
    """Two dull brown discs on grey, and their chance."""
    picture, chance = np.full((48, 96, 3), 170, np.uint8), np.zeros((48, 96), np.float32)
    for x in (24, 72):
        cv2.circle(picture, (x, 24), 12, (70, 45, 30), -1)
        cv2.circle(chance, (x, 24), 12, 1, -1)
    return picture, chance


def light(picture, chance, erased=EVERYWHERE, shown=None):
    highlights.add_highlights(picture, new_irises(chance, erased), chance * erased, lambda: shown)


def lightest(picture, x):
    """The lightest level in the iris at `x`, and its offset from the middle."""
    _, level, _, place = cv2.minMaxLoc(cv2.blur(picture[..., 2], (3, 3))[17:32, x - 7 : x + 8])
    return level, tuple(np.subtract(place, 7))


def test_two_dull_irises_get_the_same_highlight():
    picture, chance = two_irises()
    light(picture, chance)
    assert lightest(picture, 24) == lightest(picture, 72)
    assert lightest(picture, 24)[0] > 150
    assert np.count_nonzero((picture != two_irises()[0]).any(2)) < 0.2 * chance.sum()


def test_a_dull_iris_takes_the_highlight_of_the_other_new_one():
    picture, chance = two_irises()
    picture[26:29, 75:78] = 250
    before = picture.copy()
    light(picture, chance)
    assert lightest(picture, 24)[1] == (4, 3)
    assert np.array_equal(picture[~LEFT], before[~LEFT])


@pytest.mark.parametrize("case", ["not erased", "nearly shut", "the other has none"])
def test_an_iris_is_left_alone(case):
    picture, chance = two_irises()
    if case == "nearly shut":
        chance[:22], chance[28:] = 0, 0
    shown = np.zeros((highlights.SIDE,) * 2 + (4,), np.float32) if "other" in case else None
    light(picture, chance, EVERYWHERE & (case != "not erased"), shown)
    assert np.array_equal(picture, two_irises()[0])


@pytest.mark.parametrize("side", [-1, 1])
def test_a_new_eye_is_lit_from_the_same_side_as_the_real_one(portrait, monkeypatch, side):
    monkeypatch.setattr(highlights, "CLEAR", 255)  # Whatever the networks drew.
    face, rgb = portrait.faces[0], portrait.rgb.copy()
    left, right = (face.contours[f"{x}_iris"][0].round().astype(int) for x in ("left", "right"))
    cv2.circle(rgb, right.tolist(), 10, (50, 35, 25), -1)
    cv2.circle(rgb, np.add(right, (4 * side, 0)).tolist(), 2, (255, 255, 255), -1)
    mask = grow(face.mask("eyes") & (np.indices((512, 512))[1] < (left + right)[0] / 2), 10)
    result = fw.edit(rgb, mask, fw.trace(portrait, mask)).rgb
    level, (x, _) = lightest(result[left[1] - 24 :], left[0])
    assert level > 170
    assert x * side > 0
