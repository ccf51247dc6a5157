import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing import focus
from facewright.training.editor.parts import grow

NOWHERE = np.zeros((512, 512), bool)


def softness(rgb, hole=None):
    photo = fw.open(rgb)
    hole = np.zeros(rgb.shape[:2], bool) if hole is None else hole
    return focus.softness(photo, photo.faces[0], hole)


def test_a_sharp_face_is_not_soft(sample):
    assert softness(sample.rgb) == 0


@pytest.mark.parametrize(("zoom", "sigma"), [(1, 2), (1, 3.5), (2, 6)])
def test_the_blur_is_measured_in_the_photos_pixels_despite_grain(portrait, rng, zoom, sigma):
    own = softness(portrait.rgb)  # It is a small face, enlarged.
    rgb = cv2.GaussianBlur(cv2.resize(portrait.rgb, None, fx=zoom, fy=zoom), (0, 0), sigma)
    rgb = cv2.add(rgb, rng.normal(0, 2, rgb.shape), dtype=cv2.CV_8U)
    assert softness(rgb) == pytest.approx(np.hypot(sigma, zoom * own), rel=0.3)


def test_a_masked_scratch_does_not_count(portrait):
    rgb = cv2.GaussianBlur(portrait.rgb, (0, 0), 3)
    scratch = cv2.line(np.zeros((512, 512), np.uint8), (150, 290), (360, 310), 1, 3).view(bool)
    rgb[scratch] = 0
    assert softness(rgb) < 1
    assert softness(rgb, grow(scratch, 2)) > 2


def test_a_slightly_soft_face_with_crisp_features_under_the_mask_is_sharp(portrait):
    rgb, mouth = cv2.GaussianBlur(portrait.rgb, (0, 0), 0.5), portrait.faces[0].mask("mouth")
    mask = grow(mouth, 8)
    assert softness(rgb, mask) > 1
    rgb[mouth] = 0
    assert softness(rgb, mask) == 0


def test_a_face_that_hardly_shows_is_taken_as_sharp(portrait):
    assert softness(cv2.GaussianBlur(portrait.rgb, (0, 0), 3), ~NOWHERE) == 0


def test_softening_leaves_no_step_at_the_holes_edge():
    wave = 128 + 80 * np.cos(np.arange(64) / 5)[:, None, None] * np.ones((64, 3))
    picture, hole = wave.astype(np.uint8), np.zeros((64, 64), np.uint8)
    hole[:, 32:] = 255
    focus.soften(picture, hole, 4)
    change = np.abs(picture - wave.astype(int))[31, :, 0]
    assert not change[:32].any()
    assert change[32] < 0.35 * change[60]


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_new_mouth_in_a_soft_photo_is_as_soft_as_the_old_one(portrait, zoom):
    sharp = fw.open(cv2.resize(portrait.rgb, None, fx=zoom, fy=zoom))
    rgb = cv2.GaussianBlur(sharp.rgb, (0, 0), 2 * zoom)
    mask = grow(sharp.faces[0].mask("mouth"), 8 * zoom)
    result = fw.edit(rgb, mask, fw.trace(sharp, mask)).rgb
    new, old = (cv2.Laplacian(x[..., 1], cv2.CV_32F, ksize=5)[mask].std() for x in (result, rgb))
    assert 0.6 * old < new < 1.5 * old
