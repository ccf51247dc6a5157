import cv2
import numpy as np
import pytest
from PIL import Image

import facewright as fw
from facewright import models
from facewright.training.upscaler.degrading import spoiled
from facewright.upscaling import passes
from facewright.upscaling.blur import without_empty_pixels
from facewright.upscaling.components import FaceMap, component_of, draw_guide
from facewright.upscaling.generation import generate, reduced


@pytest.fixture(scope="module")
def head(sample):
    return sample.rgb[:256, 96:352]


@pytest.fixture(scope="module")
def small(head):
    return fw.open(reduced(head))


def bicubic(photo, times=4):
    image = Image.fromarray(np.asarray(photo))
    return np.asarray(image.resize([times * n for n in image.size], Image.Resampling.BICUBIC))


def test_a_clean_face_comes_closer_to_the_truth_than_bicubic(head, small):
    assert cv2.PSNR(fw.upscale(small, detail=0).rgb, head) > cv2.PSNR(bicubic(small), head) + 2


@pytest.mark.parametrize(("detail", "gain"), [(0, 0.7), (0.5, 0.3)])
def test_a_spoiled_face_does_too(head, rng, detail, gain):
    small = spoiled(head, (2, 2), 6, 60, rng)
    assert cv2.PSNR(fw.upscale(small, 4, detail).rgb, head) > cv2.PSNR(bicubic(small), head) + gain


def test_the_faithful_weights_run_at_no_detail_and_a_given_model_at_any(small):
    faithful, textured = (models.shipped(name) for name in ("faithful", "upscaler"))
    for detail, own, other in ((0, faithful, textured), (0.5, textured, faithful)):
        result = fw.upscale(small, 2, detail).rgb
        assert np.array_equal(result, fw.upscale(small, 2, detail, model=own).rgb)
        assert not np.array_equal(result, fw.upscale(small, 2, detail, model=other).rgb)


def test_detail_adds_fine_contrast_and_changes_no_colour(small):
    results = [fw.upscale(small, detail=detail).rgb.astype(np.float32) for detail in (0.01, 0.5, 1)]
    fine = [np.abs(cv2.Laplacian(result[60:180, 80:180], -1)).mean() for result in results]
    assert fine[0] < fine[1] < fine[2]
    unclipped = np.all([(x > 12) & (x < 243) for x in results], axis=(0, 3))
    assert np.ptp(results[2] - results[0], axis=2)[unclipped].max() <= 2


@pytest.mark.parametrize(("scale", "size"), [(1, (61, 64)), (2.5, (153, 160)), (10, (610, 640))])
def test_any_scale_keeps_the_picture_in_place(small, scale, size):
    result = fw.upscale(small.rgb[:, :61], scale, 0)
    assert result.size == size
    back = np.asarray(result.to_pil().resize((61, 64), Image.Resampling.BICUBIC))
    assert cv2.PSNR(back, small.rgb[:, :61]) > 31


@pytest.mark.parametrize("scale", [1.5, 4])
def test_tiles_leave_no_seams(sample, monkeypatch, scale):
    photo = fw.open(sample.rgb[20:190, 140:310])
    whole = fw.upscale(photo, scale).rgb
    monkeypatch.setattr(passes, "TILE", 90)
    monkeypatch.setattr(passes, "WHOLE", 90)
    gap = cv2.absdiff(fw.upscale(photo, scale).rgb, whole)
    assert max(gap.mean((0, 2)).max(), gap.mean((1, 2)).max()) < 0.5


def test_each_component_has_its_own_mapping_and_every_face_its_guide(small):
    both = fw.open(np.hstack([small.rgb] * 2))
    guide = draw_guide([FaceMap.of(face.points) for face in both.faces], np.eye(3), both.size)
    assert len(both.faces) == 2
    for face in both.faces:
        for index, name in enumerate(("left_eye", "left_brow", "nose", "outer_lips")):
            x, y = np.rint(face.contours[name].mean(0)).astype(int)
            assert index in component_of(guide[y - 1 : y + 2, x])
    pictures = [generate(both.rgb, np.roll(guide, n, axis=2), 0, None)[0] for n in (0, 1)]
    assert not np.array_equal(*pictures)


def test_a_photo_without_a_face_says_so_and_is_enlarged(sample):
    with pytest.warns(UserWarning, match="no face"):
        assert fw.upscale(sample.rgb[400:440, :60], 2).size == (120, 80)


def test_a_reference_of_another_size_light_and_expression_helps(sample, head, small):
    other = fw.reshape(sample, smile=-0.8).rgb[:300, 60:400]
    other = cv2.resize(
        cv2.convertScaleAbs(other, None, 0.7), None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC
    )
    plain, helped = (fw.upscale(small, reference=x).rgb for x in (None, [other]))
    face = np.s_[70:170, 85:175]
    assert cv2.PSNR(helped[face], head[face]) > cv2.PSNR(plain[face], head[face]) + 1.5


def test_what_only_the_reference_has_is_not_borrowed(sample, small):
    marked, (x, y) = np.array(sample), np.rint(sample.faces[0].contours["oval"][0]).astype(int)
    marked[y + 4 : y + 16, x - 15 : x + 15] = np.arange(30)[:, None] // 2 % 2 * 120
    plain, helped = (fw.upscale(small, reference=x).rgb for x in (None, marked))
    brow = np.s_[y + 6 : y + 14, x - 108 : x - 84]
    assert cv2.absdiff(helped[brow], plain[brow]).mean() < 3


def test_only_a_photo_that_is_blurry_all_over_is_worked_on_smaller(sample):
    blurry = cv2.GaussianBlur(sample.rgb, (0, 0), 3)
    dated = cv2.putText(
        blurry.copy(), "1998", (400, 480), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255)
    )
    widths = [without_empty_pixels(fw.open(x), 10).size[0] for x in (sample, blurry, dated)]
    assert widths == [512, 256, 512]
    assert cv2.PSNR(fw.upscale(blurry, 1).rgb, sample.rgb) > cv2.PSNR(blurry, sample.rgb) + 1.5


@pytest.mark.parametrize(("side", "enhanced"), [(128, True), (384, False)])
def test_the_dictionary_serves_only_faces_of_the_sizes_it_knows(
    portrait, monkeypatch, side, enhanced
):
    photo = fw.open(cv2.resize(portrait.rgb, (side, side), interpolation=cv2.INTER_AREA))
    result = fw.upscale(photo).rgb
    monkeypatch.setattr("facewright.upscaling.dictionary.enhance", lambda *_: None)
    assert (result != fw.upscale(photo).rgb).any() == enhanced
