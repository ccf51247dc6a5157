import io

import numpy as np
import pytest
from PIL import Image

import facewright as fw
from facewright.photo.layers import read_color, read_mask, read_sketch

SIZE = (48, 32)
MARK = np.zeros(SIZE[::-1], bool)
MARK[8:20, 10:30] = True
WHITE = MARK * np.uint8(255)


def on_transparent(*rgba):
    return MARK[..., None] * np.array(rgba, np.uint8)


def as_jpeg(pixels):
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=70)
    return data.getvalue()


EITHER = [
    MARK,
    MARK.astype(np.uint8),
    MARK.astype(float),
    np.asarray(Image.fromarray(MARK)),
    on_transparent(0, 0, 0, 255),
    on_transparent(255, 255, 255, 255),
    on_transparent(255, 0, 0, 90),
]


@pytest.mark.parametrize(
    "source",
    [
        *EITHER,
        WHITE,
        Image.fromarray(MARK),
        as_jpeg(WHITE),
        fw.open(WHITE),
        on_transparent(255, 0, 0, 0)[..., :3],
    ],
)
def test_masks_as_people_save_them(source):
    assert np.array_equal(read_mask(source, SIZE), MARK)


@pytest.mark.parametrize("source", [*EITHER, ~WHITE, as_jpeg(~WHITE), 230 - WHITE // 4])
def test_sketches_as_people_save_them(source):
    assert np.array_equal(read_sketch(source, SIZE), MARK)


@pytest.mark.parametrize("blank", [np.full_like(WHITE, 255), np.zeros((32, 48, 4), np.uint8)])
def test_a_blank_sketch_has_no_lines(blank):
    assert not read_sketch(blank, SIZE).any()


@pytest.mark.parametrize(
    ("read", "source", "cause"),
    [
        (read_mask, np.zeros_like(MARK), "mask is empty"),
        (read_mask, np.zeros((32, 48, 4), np.uint8), "mask is empty"),
        (read_mask, MARK.T, "32 x 48, but the photo is 48 x 32"),
        (read_mask, np.dstack([WHITE] * 3 + [np.roll(WHITE, 9, axis=1)]), "ambiguous"),
        (read_sketch, WHITE, "mostly dark"),
        (read_color, np.dstack([WHITE] * 3), "no transparency"),
        (read_color, on_transparent(1, 2, 3, 4)[1:], "48 x 31"),
    ],
)
def test_a_layer_that_cannot_be_used_says_why(read, source, cause):
    with pytest.raises(fw.FacewrightError, match=cause):
        read(source, SIZE)
