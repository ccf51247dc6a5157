import cv2
import numpy as np
import pytest

from facewright.face import align
from facewright.face.contours import POINT_COUNT, mirror_order


def test_the_frame_follows_the_ffhq_rule():
    centre, axis = align.frame_from_features(np.array([0, 0]), np.array([10, 0]), np.array([5, 20]))
    assert centre == pytest.approx([5, 2])
    assert axis == pytest.approx([36, 0])


def test_a_similarity_puts_the_axis_on_the_right_edge():
    matrix = align.similarity(np.array([50, 60]), np.array([0, 20]), 100)
    moved = align.apply(matrix, np.array([[50, 60], [50, 80]]))
    assert moved == pytest.approx(np.array([[49.5, 49.5], [99.5, 49.5]]))


@pytest.mark.parametrize("reach", [20, 64, 300])
def test_pixels_go_where_points_go(reach):
    image = np.zeros((901, 803), np.float32)
    image[410, 395] = 1
    image = cv2.GaussianBlur(image, (0, 0), reach / 25)
    matrix = align.similarity(np.array([400, 400]), reach * np.array([0.8, 0.6]), 128)
    moments = cv2.moments(align.warp(image, matrix, (128, 128)))
    found = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert found == pytest.approx(align.apply(matrix, np.array([395, 410])), abs=0.1)


def test_shrinking_averages_instead_of_aliasing():
    stripes = np.indices((400, 400))[1] % 2 * np.float32(200)
    assert np.allclose(align.warp(stripes.astype(np.float32), align.zoom(1 / 5), (70, 70)), 100)


def test_mirroring_twice_restores_the_order():
    assert np.array_equal(mirror_order()[mirror_order()], np.arange(POINT_COUNT))
