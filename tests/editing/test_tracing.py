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
