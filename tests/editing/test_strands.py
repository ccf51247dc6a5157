import numpy as np
import pytest

from facewright.editing.strands import add_strands

FLAT, HAIR = np.full((128, 128, 3), 100, np.uint8), np.ones((32, 32), np.float32)
ALL = np.full((128, 128), 255, np.uint8)


@pytest.mark.parametrize("along", [(0, 1), (1, 0), (1, 1), (1, -1)])
@pytest.mark.parametrize("guide", ["sketch", "locks"])
def test_strands_follow_their_guide_and_keep_the_colour(rng, along, guide):
    rows, columns = np.indices(ALL.shape)
    place = (rows * along[1] - columns * along[0]) % 24
    sketch = ALL * (place == 0) * (guide == "sketch")
    picture = FLAT + ALL[..., None] // 50 * (place[..., None] < 12) * (guide == "locks")
    result = add_strands(picture, HAIR, ALL, sketch, rng)[..., 0] - picture[..., 0].astype(float)
    lengthwise, across = (
        np.abs(result - np.roll(result, step, (0, 1)))[8:-8, 8:-8].mean()
        for step in (along, (along[1], -along[0]))
    )
    assert lengthwise < 0.4 * across
    assert result.mean() == pytest.approx(0, abs=1.5)


def test_no_strands_off_the_hair_or_beside_hair_that_has_none(rng):
    assert np.array_equal(add_strands(FLAT, 0 * HAIR, ALL, 0 * ALL, rng), FLAT)
    assert np.array_equal(add_strands(FLAT, HAIR, np.pad(ALL[:64, :64], 32), 0 * ALL, rng), FLAT)
