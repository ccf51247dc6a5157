import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing import windows
from facewright.editing.lines import fine, thin
from facewright.face import align
from facewright.face.boxes import bounds


def grown(mask, radius):
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)) > 0


def paint(where, rgb):
    return where[..., None] * np.array([*rgb, 255], np.uint8)


def distance(pixels, rgb):
    """CIE76 from the median of `pixels` to a colour."""
    lab = cv2.cvtColor(np.float32([[np.median(pixels, axis=0), rgb]]) / 255, cv2.COLOR_RGB2Lab)[0]
    return np.linalg.norm(lab[0] - lab[1])


@pytest.mark.parametrize("size", [(1, 1), (700, 3), (97, 131), (512, 512), (1500, 1100)])
def test_the_mask_is_repainted_in_full_and_nothing_else(sample, rng, size):
    rgb = cv2.resize(sample.rgb, size)
    mask = cv2.resize(rng.random((9, 9)), size) > 0.75
    mask[0, 0] = True
    rgb[mask] = (0, 255, 0)
    result = np.asarray(fw.edit(rgb, mask))
    assert np.array_equal(result[~mask], rgb[~mask])
    assert not np.all(result[mask] == (0, 255, 0), axis=1).any()


@pytest.mark.parametrize("side", [200, 3000])
def test_what_was_under_the_mask_does_not_leak(side):
    rgb = np.full((side, side, 3), (90, 120, 150), np.uint8)
    mask = cv2.circle(np.zeros((side, side), np.uint8), (side // 2,) * 2, side // 5, 1, -1) > 0
    stained = np.where(mask[..., None], np.uint8(255), rgb)
    assert np.array_equal(fw.edit(rgb, mask), fw.edit(stained, mask))


@pytest.mark.parametrize("scale", [0.4, 1, 2.5])
def test_a_mask_alone_removes_a_blemish_without_a_step(portrait, scale):
    clean = cv2.resize(portrait.rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    spot = (
        cv2.circle(
            np.zeros(clean.shape[:2], np.uint8),
            (int(335 * scale), int(300 * scale)),
            int(9 * scale),
            1,
            -1,
        )
        > 0
    )
    result = fw.edit(np.where(spot[..., None], np.uint8(20), clean), grown(spot, 2)).rgb
    assert np.abs(result[spot].mean(0) - clean[spot].mean(0)).max() < 10


@pytest.mark.parametrize("part", ["lips", "hair"])
@pytest.mark.parametrize("brush", [(200, 30, 40), (40, 70, 200), (15, 15, 15)])
def test_a_painted_part_takes_the_brush_colour(portrait, part, brush):
    area = portrait.faces[0].mask(part)
    result = fw.edit(portrait, grown(area, 2), color=paint(area, brush))
    assert distance(result.rgb[area], brush) < 12


def test_a_brow_appears_where_it_is_sketched(portrait):
    brow = portrait.faces[0].contours["left_brow"]

    def drawn(rise):
        blank, outline = np.zeros((512, 512), np.uint8), [(brow - [0, rise]).astype(np.int32)]
        return cv2.polylines(blank.copy(), outline, True, 1) > 0, cv2.fillPoly(
            blank, outline, 1
        ) > 0

    (low_lines, low), (high_lines, high) = drawn(0), drawn(16)
    lowered, raised = (
        fw.edit(portrait, grown(low | high, 7), lines).rgb for lines in (low_lines, high_lines)
    )
    assert raised[high & ~low].mean() < lowered[high & ~low].mean() - 8
    assert lowered[low & ~high].mean() < raised[low & ~high].mean() - 8


@pytest.mark.filterwarnings("error")
def test_a_mask_of_one_pixel_is_repainted_quietly(portrait):
    for x in range(200, 204):
        rgb, mask = portrait.rgb.copy(), np.zeros((512, 512), bool)
        rgb[320, x], mask[320, x] = (0, 0, 255), True
        assert np.abs(fw.edit(rgb, mask).rgb.astype(int) - portrait.rgb)[mask].max() < 30


def test_hints_outside_the_mask_are_ignored(sample):
    mask = sample.faces[0].mask("mouth")
    assert np.array_equal(
        fw.edit(sample, mask, ~mask, paint(~mask, (0, 0, 255))), fw.edit(sample, mask)
    )


def test_the_seed_decides_the_result(portrait):
    mask = portrait.faces[0].mask("hair")
    first, again, other = (fw.edit(portrait, mask, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_every_face_under_the_mask_is_edited_in_its_own_frame(portrait):
    small = cv2.resize(portrait.rgb, (300, 300), interpolation=cv2.INTER_AREA)
    photo = fw.open(np.hstack([small, np.rot90(small)]))
    lips = [face.mask("lips") for face in photo.faces]
    assert len(lips) == 2
    both = lips[0] | lips[1]
    result = fw.edit(photo, grown(both, 1), color=paint(both, (120, 40, 160)))
    assert all(distance(result.rgb[area], (120, 40, 160)) < 15 for area in lips)


def test_with_everything_masked_a_face_comes_from_the_hints_alone(portrait):
    face, sketch = portrait.faces[0], np.zeros((512, 512), np.uint8)
    outlines = [
        points.astype(np.int32) for name, points in face.contours.items() if "iris" not in name
    ]
    cv2.polylines(sketch, outlines, True, 1)
    color = paint(face.mask("skin"), (220, 175, 150)) | paint(
        face.mask("hair") & ~face.mask("skin"), (80, 50, 30)
    )
    blank, everything = np.full_like(portrait.rgb, 255), np.ones((512, 512), bool)
    drawn = fw.edit(blank, everything, sketch, color)
    assert np.array_equal(drawn, fw.edit(portrait, everything, sketch, color))
    assert np.linalg.norm(drawn.faces[0].points - face.points, axis=1).mean() < 8


def test_grey_stays_grey_unless_colour_is_painted(sample):
    grey, mask = cv2.cvtColor(sample.rgb, cv2.COLOR_RGB2GRAY), sample.faces[0].mask("lips")
    assert fw.edit(grey, mask).to_pil().mode == "L"
    assert fw.edit(grey, mask, color=paint(mask, (200, 0, 0))).to_pil().mode == "RGB"


def test_windows_cover_a_mask_exactly_once(rng):
    mask = cv2.resize(rng.random((12, 12)), (1400, 900)) > 0.6
    places = [([300, 300], [150, 40]), ([520, 330], [0, 120]), ([1390, 20], [250, 0])]
    frames = [align.similarity(np.array(centre), np.array(axis), 512) for centre, axis in places]
    covered = np.zeros(mask.shape, int)
    for window in windows.plan(mask, bounds(mask), [windows.Framed(frame) for frame in frames]):
        covered[window.box] += window.piece
        pixels = np.argwhere(window.piece)[:, ::-1] + [window.box[1].start, window.box[0].start]
        seen = align.apply(window.from_photo, pixels)
        assert np.all((seen > -1) & (seen < window.size))
    assert np.array_equal(covered, mask)


@pytest.mark.parametrize("width", [1, 2, 5, 12])
def test_lines_of_any_width_thin_to_one_pixel(width):
    thick = np.zeros((60, 100), bool)
    thick[20 : 20 + width, 5:95] = True
    assert np.all(thin(thick)[:, 15:85].sum(0) == 1)
    assert not (thin(thick) & ~thick).any()
    assert np.array_equal(fine(thick), thin(thick))


def test_a_line_that_is_thin_already_keeps_its_corners():
    canvas = np.zeros((60, 100), np.uint8)
    line = cv2.line(canvas, (5, 20), (95, 35), 1, 1, cv2.LINE_4).view(bool)
    assert thin(line).sum() < line.sum() == fine(line).sum()


@pytest.mark.parametrize("times", [1, 4])
@pytest.mark.parametrize("noise", [0, 6])
def test_an_edit_has_the_grain_of_its_surroundings(portrait, rng, times, noise):
    smooth = cv2.resize(portrait.rgb, None, fx=times, fy=times, interpolation=cv2.INTER_CUBIC)
    photo = cv2.add(
        smooth, cv2.merge([rng.normal(0, noise, smooth.shape[:2])] * 3), dtype=cv2.CV_8U
    )
    cheek = (
        cv2.circle(
            np.zeros(photo.shape[:2], np.uint8), (180 * times, 320 * times), 25 * times, 1, -1
        )
        > 0
    )

    def grain(rgb):
        return (rgb[..., 1] - cv2.blur(rgb[..., 1].astype(float), (3, 3)))[cheek].std()

    assert grain(fw.edit(photo, cheek).rgb) == pytest.approx(grain(photo), rel=0.3, abs=0.5)
