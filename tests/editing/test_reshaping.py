import numpy as np
import pytest

import facewright as fw
from facewright.editing.reshaping import HANDLES, pushes_for
from facewright.face.contours import CONTOURS

MEASURES = {
    "smile": lambda c: c["outer_lips"][[5, 15], 1].mean() - c["outer_lips"][[0, 10], 1].mean(),
    "eye_size": lambda c: (
        np.ptp(c["left_eye"], axis=0).sum() + np.ptp(c["right_eye"], axis=0).sum()
    ),
    "nose_width": lambda c: np.ptp(c["nose"][:, 0]),
    "jaw": lambda c: c["oval"][13, 0] - c["oval"][23, 0],
}


def measure(slider, points):
    return MEASURES[slider]({name: points[span] for name, span in CONTOURS.items()})


@pytest.mark.parametrize("slider", MEASURES)
def test_a_slider_changes_what_it_names(portrait, slider):
    points = portrait.faces[0].points
    less, more = (pushes_for(points, {slider: amount}, [])[1] for amount in (-1, 1))
    assert measure(slider, more) > measure(slider, points) + 5 > measure(slider, less) + 10
    result = fw.reshape(portrait, **{slider: 1}).rgb
    (x, y), (to_x, to_y) = np.rint([points, more]).astype(int).transpose(0, 2, 1)
    carried = np.abs(result[to_y, to_x].astype(int) - portrait.rgb[y, x]).mean()
    assert carried < np.abs(result[y, x].astype(int) - portrait.rgb[y, x]).mean()
    assert np.array_equal(result[:150], portrait.rgb[:150])


def test_a_smile_turns_with_the_face(portrait):
    sideways = np.rot90(fw.reshape(np.rot90(portrait.rgb), smile=1).rgb, -1).astype(int)
    upright = fw.reshape(portrait, smile=1).rgb
    assert (
        np.abs(sideways - upright).mean() < 0.25 * np.abs(portrait.rgb.astype(int) - upright).mean()
    )


@pytest.mark.parametrize("handle", ["left upper eyelid", "chin", "right mouth corner"])
def test_a_long_drag_arrives_and_never_folds(portrait, handle):
    points = portrait.faces[0].points
    start = points[HANDLES[handle]]
    pushes, moved = pushes_for(points, {}, [(start, start + np.array([30, -25]))])
    assert moved[HANDLES[handle]] - start == pytest.approx([30, -25], abs=0.1)
    source = np.stack(np.meshgrid(np.arange(0.0, 512, 2), np.arange(0.0, 512, 2)), axis=-1)
    for push in reversed(pushes):
        source = push.back(source)
    assert np.linalg.det(np.stack(np.gradient(source, axis=(1, 0)), axis=-1)).min() > 0


def test_no_change_returns_the_photo(portrait):
    assert np.array_equal(fw.reshape(portrait), portrait)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"jaw": 2}, "between"),
        ({"moves": [(1, 2)]}, "pair"),
        ({"moves": [((0, 0), (900, 0))]}, "at most"),
        ({"face": 3}, "no face 3"),
    ],
)
def test_bad_requests_are_refused(portrait, options, cause):
    with pytest.raises(fw.FacewrightError, match=cause):
        fw.reshape(portrait, **options)
