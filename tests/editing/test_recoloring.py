import cv2
import numpy as np
import pytest

import facewright as fw


def lab(rgb):
    return cv2.cvtColor(np.float32(rgb).reshape(1, -1, 3) / 255, cv2.COLOR_RGB2Lab)[0]


@pytest.mark.parametrize("color", [(181, 72, 42), (225, 195, 130), (20, 20, 20), (40, 70, 200)])
def test_the_colour_changes_and_the_texture_stays(portrait, color):
    hair = portrait.faces[0].mask("hair")
    dark = np.where(hair[..., None], portrait.rgb // 3, portrait.rgb)
    result = fw.recolor(dark, hair, color).rgb
    core = cv2.erode(hair.astype(np.uint8), np.ones((25, 25), np.uint8)) > 0
    before, after = lab(dark[core]), lab(result[core])
    assert np.linalg.norm(np.median(lab(result[hair]), axis=0) - lab(color)[0]) < 6
    assert np.corrcoef(before[:, 0], after[:, 0])[0, 1] > 0.95
    assert after[:, 0].std() > 0.4 * before[:, 0].std()
    assert np.array_equal(result[~hair], dark[~hair])


def test_the_change_fades_in_from_the_edge():
    flat, mask = np.full((200, 200, 3), 60, np.uint8), np.zeros((200, 200), bool)
    mask[40:160, 40:160] = True
    row = fw.recolor(flat, mask, "#dcdcdc").rgb[100, :, 0].astype(int)
    assert row[100] == pytest.approx(220, abs=2)
    assert np.abs(np.diff(row)).max() < 50


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (40, 40)])
def test_a_whole_picture_of_any_size_can_be_recoloured(shape):
    result = fw.recolor(np.full((*shape, 3), 90, np.uint8), np.ones(shape, bool), "teal")
    assert np.abs(result.rgb - np.array([0, 128, 128])).max() <= 3


@pytest.mark.parametrize("color", ["#12", "reddish", (1, 2), (0, 0, 256), None])
def test_a_bad_colour_is_refused(sample, color):
    with pytest.raises(fw.FacewrightError, match="not a colour"):
        fw.recolor(sample, np.ones((512, 512), bool), color)
