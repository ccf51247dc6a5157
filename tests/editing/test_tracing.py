import cv2
import numpy as np
import pytest

import facewright as fw


@pytest.mark.parametrize("size", [256, 1500])
def test_the_lips_are_traced_inside_the_mask_only(portrait, size):
    photo, mask = fw.open(cv2.resize(portrait.rgb, (size, size))), np.zeros((size, size), bool)
    mask[size * 5 // 8 :] = True
    sketch = fw.trace(photo, mask)
    x, y = photo.faces[0].contours["outer_lips"].astype(int).T
    assert cv2.distanceTransform((~sketch).view(np.uint8), cv2.DIST_L2, 3)[y, x].mean() < size / 200
    assert not sketch[~mask].any()
    assert sketch[mask].mean() < 0.08


def test_edges_are_traced_where_there_is_no_face():
    photo = cv2.circle(np.full((200, 200, 3), 200, np.uint8), (100, 100), 50, (40, 40, 40), -1)
    radii = np.linalg.norm(np.argwhere(fw.trace(photo, np.ones((200, 200), bool))) - 100, axis=1)
    assert len(radii) > 250
    assert np.abs(radii - 50).max() < 2.5


def test_the_jaw_is_traced_on_its_real_edge_where_the_contour_points_miss_it(portrait):
    photo = fw.open(portrait.rgb.copy())
    face = photo.faces[0]
    skin, oval = face.mask("skin"), face.contours["oval"]
    oval += 0.12 * (oval.mean(0) - oval)
    wrong = np.rint(oval[12:25]).astype(np.int32)
    mask = cv2.polylines(np.zeros(skin.shape, np.uint8), [wrong], False, 1, 56).view(bool)
    away = cv2.distanceTransform((~fw.trace(photo, mask)).view(np.uint8), cv2.DIST_L2, 3)
    rim = (cv2.Canny(skin * np.uint8(255), 50, 100) > 0) & mask
    assert np.median(away[rim]) < 4
    assert np.median(away[wrong[:, 1], wrong[:, 0]]) > 6
