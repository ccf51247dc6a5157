import numpy as np
import pytest

from facewright.upscaling import grain


def test_grain_is_measured_apart_from_shading(rng):
    rows, columns = np.indices((64, 96))
    noise = rng.normal(0, 6, rows.shape) * ((rows < 32) & (columns >= 64))
    picture = np.rint(30 + rows + columns + noise).astype(np.uint8)
    assert grain._fine_levels(picture, 32) == pytest.approx(
        np.array([[0, 0, 6], [0, 0, 0]]), abs=0.4
    )
