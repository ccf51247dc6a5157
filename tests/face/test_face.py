import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.face import align
from facewright.face.contours import mirror_order

EYES = np.array([[203, 101], [246, 104]])  # In the sample, read off the picture.


def eyes_of(face):
    return np.array([face.contours[f"{side}_iris"][0] for side in ("left", "right")])


def test_the_sample_has_one_face(sample):
    (face,) = sample.faces
    assert np.abs(eyes_of(face) - EYES).max() < 3
    assert face.box == pytest.approx((178, 70, 94, 108), abs=10)
    assert sample.faces is sample.faces


@pytest.mark.parametrize("degrees", [35, 90, 180, 270])
def test_turned_faces_are_found(sample, degrees):
    axis = 300 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    matrix = align.similarity(np.array([230, 150]), axis, 600)
    face = fw.open(align.warp(sample.rgb, matrix, (600, 600), border=cv2.BORDER_CONSTANT)).faces[0]
    assert np.abs(eyes_of(face) - align.apply(matrix, EYES)).max() < 4


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 2.5),
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
        lambda rgb: cv2.line(rgb.copy(), (200, 146), (250, 148), (255, 255, 255), 16),
    ],
    ids=["blurred", "grey", "painted"],
)
def test_spoiled_faces_are_found(sample, spoil):
    assert np.abs(eyes_of(fw.open(spoil(sample.rgb)).faces[0]) - EYES).max() < 4


def test_a_thumbnail_is_enough(portrait):
    assert len(fw.open(cv2.resize(portrait.rgb, (72, 72), interpolation=cv2.INTER_AREA)).faces) == 1


def test_a_mirrored_face_has_mirrored_points(portrait):
    mirrored = fw.open(portrait.rgb[:, ::-1]).faces[0].points * [-1, 1] + [511, 0]
    assert np.linalg.norm(mirrored[mirror_order()] - portrait.faces[0].points, axis=1).mean() < 5


def test_each_face_of_a_group_has_its_own_hair_and_the_largest_is_first(portrait):
    rgb = np.full((320, 520, 3), 200, np.uint8)
    rgb[60:260, :200] = cv2.resize(portrait.rgb, (200, 200), interpolation=cv2.INTER_AREA)
    rgb[:, 200:] = cv2.resize(portrait.rgb, (320, 320), interpolation=cv2.INTER_AREA)
    large, small = (face.mask("hair") for face in fw.open(rgb).faces)
    assert large[:, 200:].sum() > 0.95 * large.sum() > 5000
    assert small[:, :200].sum() > 0.95 * small.sum() > 2000


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (300, 300)])
def test_no_face_in_noise(rng, shape):
    assert fw.open(rng.integers(256, size=(*shape, 3), dtype=np.uint8)).faces == []


def test_parts_lie_where_they_should(sample):
    masks = {part: sample.faces[0].mask(part) for part in fw.PARTS}
    assert {(mask.shape, mask.dtype.name) for mask in masks.values()} == {((512, 512), "bool")}
    for part, (x, y) in {
        "hair": (225, 40),
        "skin": (198, 125),
        "irises": EYES[0],
        "nose": (224, 120),
    }.items():
        assert masks[part][y, x], part
    order = [np.argwhere(masks[part])[:, 0].mean() for part in ("brows", "eyes", "nose", "lips")]
    assert order == sorted(order)
    assert masks["lips"].sum() < masks["mouth"].sum()
    assert not (masks["irises"] & ~masks["eyes"]).any()
    assert not (masks["skin"] & masks["mouth"]).any()
    assert not masks["glasses"].any()


def test_an_unknown_part_lists_the_known(sample):
    with pytest.raises(fw.FacewrightError, match=r"'beard'.*hair, skin"):
        sample.faces[0].mask("beard")
