import cv2
import numpy as np
import pytest

from facewright.editing.borders import borders, slopes


def disc(radius, middle=(100, 100)):
    return cv2.circle(np.zeros((200, 200), np.uint8), middle, radius, 1, -1).view(bool)


def radii(paths):
    return np.linalg.norm(np.vstack(paths) - 100, axis=1)


@pytest.mark.parametrize("labelled", [56, 60, 64])
def test_a_border_moves_onto_an_edge_even_between_equally_light_colours(labelled):
    photo = np.where(disc(60)[..., None], (190, 110, 110), (110, 150, 110)).astype(np.uint8)
    (path,) = borders(disc(labelled), slopes(photo))
    assert np.array_equal(path[0], path[-1])
    assert np.abs(radii([path]) - 60).max() < 1.3


def test_a_border_stays_where_no_edge_is_near():
    photo = np.repeat(disc(30)[..., None] * np.uint8(200), 3, axis=2)
    assert np.abs(radii(borders(disc(60), slopes(photo))) - 60).max() < 1.3


def test_specks_and_the_sides_of_the_picture_get_no_line():
    region = disc(3)
    region[150:] = True
    points = np.vstack(borders(region, slopes(np.zeros((200, 200, 3), np.uint8))))
    assert np.ptp(points[:, 0]) > 190
    assert np.abs(points[:, 1] - 150).max() < 2
