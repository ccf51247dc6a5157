import cv2
import numpy as np
import pytest

from facewright.face.guided import guided_filter
from facewright.upscaling import structure


@pytest.fixture
def grey(portrait):
    return structure.brightness(portrait.rgb[200:290, 150:240])


def test_the_distance_is_the_papers(rng):
    a, b = (x - x.mean() for x in rng.uniform(0, 255, (2, 81)))
    wanted = 0.2 * (1 - np.corrcoef(a, b)[0, 1]) + 0.8 * np.abs(a / 255 - b / 255).mean()
    assert structure.distances(a[None], b[None, None])[0, 0] == pytest.approx(wanted)


def test_the_five_nearest_come_closest_first(rng):
    patch, noise = rng.normal(0, 30, (2, 81))
    candidates = patch + np.array([7, 1, 5, 0, 3, 9, 2])[:, None] * noise / 10
    assert structure.nearest(patch[None], candidates[None]).tolist() == [[3, 1, 6, 4, 2]]


def test_regression_is_ridge_with_lambda_81(rng):
    patch, deep, missing = rng.normal(0, 2, 81), *rng.normal(0, 2, (2, 5, 81))
    weights = np.linalg.lstsq(np.vstack([deep.T, 9 * np.eye(5)]), np.r_[patch, np.zeros(5)])[0]
    assert np.allclose(structure.regress(patch[None], deep[None], missing[None]), weights @ missing)


def test_overlapping_patches_are_averaged(grey):
    corners = structure.lattice(grey.shape, 3)
    patches = np.stack([grey[y : y + 9, x : x + 9].ravel() for x, y in corners])
    assert np.allclose(structure.overlaid(patches, corners, grey.shape), grey, atol=0.01)
    assert np.allclose(
        structure.cut(grey, corners), patches - patches.mean(1, keepdims=True), atol=0.01
    )


def test_transfer_is_the_papers_two_guided_filters(grey):
    deep, settings = cv2.GaussianBlur(grey, (0, 0), 2), (structure.RADIUS, structure.EPSILON)
    wanted = guided_filter(deep, grey, *settings) + grey - guided_filter(grey, grey, *settings)
    assert np.allclose(deep + structure.transfer(deep, grey - deep), wanted, atol=0.05)
