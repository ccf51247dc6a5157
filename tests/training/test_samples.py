import cv2
import numpy as np
import pytest

from facewright.editing import inputs
from facewright.editing.refining import zone_distances
from facewright.face.contours import Region
from facewright.training.data import Faces
from facewright.training.editor.colors import dye, dye_and_paint
from facewright.training.editor.crops import Crop, with_mouth_of
from facewright.training.editor.earrings import with_earring
from facewright.training.editor.parts import LIPS, grow
from facewright.training.editor.samples import EditorSampler, EditorSamples
from facewright.training.editor.sketches import FACE, OUTLINE, line_map


@pytest.fixture(scope="module")
def samples(data, tmp_path_factory):
    return EditorSamples(Faces(data, "train", tmp_path_factory.mktemp("cache")))


def test_a_sample_hides_the_hole_and_keeps_hints_inside_it(samples, rng):
    for size in (128, 256, 512) * 5:
        sample = samples.draw(size, rng)
        layers, hole = sample["layers"], sample["layers"][..., inputs.MASK.start] > 0
        assert not layers[hole][:, inputs.PHOTO].any()
        assert np.array_equal(layers[~hole][:, inputs.PHOTO], sample["target"][~hole])
        assert not layers[~hole][:, inputs.MASK.start :].any()
        assert hole[*sample["focus"].T].all()


def test_the_mix_has_every_kind_of_hint_and_hole(samples, rng):
    drawn = np.array([samples.draw(256, rng)["layers"].mean((0, 1)) / 255 for _ in range(120)])
    hints = {(row[inputs.SKETCH.start] > 0, row[inputs.PAINTED.start] > 0) for row in drawn}
    assert len(hints) == 4
    assert drawn[:, inputs.MASK].min() < 0.1
    assert drawn[:, inputs.MASK].max() == 1
    assert drawn[:, inputs.SKETCH].max() < 0.15


def test_the_brush_holds_the_median_of_the_part_even_in_rare_colours(samples, rng):
    photo, parts, points = samples.faces.photos[0], samples.faces.parts[0], samples.faces.points[0]
    lips, rare = parts == LIPS, 0
    for _ in range(30):
        target, color = dye_and_paint(photo, parts, points, lips, rng)
        assert np.array_equal(target[~lips], photo[~lips])
        if not np.array_equal(target, photo) and color.any():
            (brush,) = np.unique(color[color[..., 3] > 0][:, :3], axis=0)
            assert np.abs(brush - np.median(target[lips], axis=0)).max() < 8
            rare += brush.argmax() != 0
    assert rare >= 2


@pytest.mark.parametrize(("rows", "streaks"), [(160, False), (80, True)])
def test_hair_is_dyed_in_streaks_only_beside_hair_that_shows(rng, rows, streaks):
    photo, hair = np.full((160, 160, 3), 90, np.uint8), np.full((160, 160), Region.HAIR, np.uint8)
    mask = np.indices(hair.shape)[0] < rows
    targets = [dye_and_paint(photo, hair, None, mask, rng, dyeing=9)[0] for _ in range(40)]
    dyed = [(target != photo).any(2)[mask].mean() for target in targets]
    assert max(dyed) == 1
    assert (min(dyed) < 0.9) == streaks


def test_lipstick_has_a_pale_sheen_and_no_glowing_rim():
    photo, lips = np.full((64, 96, 3), 200, np.uint8), np.zeros((64, 96), np.float32)
    photo[18:46, 18:78], photo[31:34, 44:52], lips[16:48, 16:80] = 100, 140, 1
    for seed in range(8):
        dyed = dye(photo, lips, np.random.default_rng(seed), lipstick=True).astype(int)
        body, sheen, rim = dyed[24, 30], dyed[32, 48], dyed[16, 48]
        assert sheen.min() > body.min() + 0.3 * (230 - body.min())
        assert rim.max() < body.max() + 0.25 * (255 - body.max()) + 15


def test_a_batch_has_its_size_whatever_the_shares(samples, rng):
    sampler = EditorSampler(samples, ((128, 5), (160, 2), (192, 1)), batch_size=3)
    batches = [sampler(rng) for _ in range(12)]
    assert {sum(map(len, batch)) for batch in batches} == {3}
    assert {len(group[0]["target"]) for batch in batches for group in batch} == {128, 160, 192}


def test_a_borrowed_mouth_lands_on_the_old_one_in_the_hosts_light(samples):
    photo, parts, points = samples.faces.photos[0], samples.faces.parts[0], samples.faces.points[0]
    host = Crop(photo, parts, samples.lines[0], points, np.eye(3))
    darker = Crop(photo[9:, 5:] // 2, parts[9:, 5:], host.lines[9:, 5:], points - [5, 9], np.eye(3))
    result, changed = with_mouth_of(host, darker)
    assert changed[parts == LIPS].all()
    assert np.array_equal(result.photo[~changed], photo[~changed])
    assert np.array_equal(result.parts, parts)
    assert np.allclose(result.points, points)
    assert 0 < np.abs(result.photo.astype(int) - photo)[parts == LIPS].mean() < 6


def test_a_border_between_two_regions_is_one_line_on_the_photos_edge():
    parts, photo = np.zeros((256, 256), np.uint8), np.full((256, 256, 3), 230, np.uint8)
    parts[40:100, 40:216], parts[100:216, 40:216] = Region.HAIR, Region.SKIN
    photo[40:103, 40:216], photo[103:216, 40:216] = 30, (200, 150, 120)
    column = line_map(photo, parts)[:, 128]
    rows = np.flatnonzero((column == FACE) | (column == OUTLINE))
    assert list(column[rows]) == [OUTLINE, FACE, FACE]
    assert np.abs(rows - [39.5, 102.5, 215.5]).max() < 1


def test_an_earring_lies_under_its_strokes_in_the_colour_painted(rng):
    nothing = np.zeros((128, 128), np.uint8)
    bare, errors = Crop(np.full((128, 128, 3), 200, np.uint8), nothing, nothing, None, None), []
    for _ in range(30):
        worn, sketch, brush = with_earring(bare, rng)
        earring = worn.parts == Region.EARRING
        assert grow(earring, 2)[sketch].all()
        assert (worn.photo[~grow(earring, 12)] == 200).all()
        if (painted := (brush[..., 3] > 0) & grow(earring, -1)).any():
            errors.append(np.abs(np.median(worn.photo[painted] - 1.0 * brush[painted, :3], 0)))
    assert len(errors) > 15
    assert np.median(errors) < 25


def test_an_earring_is_all_in_the_hole_and_always_asked_for(samples, rng):
    for _ in range(30):
        sample = samples.draw(128, rng, {"earring": 1})
        earring = sample["layers"][sample["parts"] == Region.EARRING]
        assert earring[:, inputs.MASK].all()
        assert earring[:, [inputs.SKETCH.start, inputs.PAINTED.start]].any()


def test_a_mask_over_glasses_asks_for_none_unless_they_are_sketched(data, rng):
    faces = Faces(data, "train", None)
    bare = faces.parts[0]
    worn = cv2.rectangle(bare.copy(), (150, 215), (360, 275), Region.GLASSES, -1)
    faces.files, faces.points, faces.parts = faces.files * 2, faces.points[[0, 0]], [bare, worn]
    faces.photos, faces.sketches = [faces.photos[0]] * 2, [faces.sketches[0]] * 2
    samples = EditorSamples(faces)
    for _ in range(10):
        without = samples.draw(256, rng, {"no glasses": 1})
        assert not (without["parts"] == Region.GLASSES).any()
        assert without["layers"][..., inputs.MASK].any(0).sum() > 200
        assert samples.draw(256, rng, {"glasses": 1})["layers"][..., inputs.SKETCH].any()


def test_the_refiners_crops_are_redrawn_inside_the_hole_and_true_around_it(trainer, rng):
    sampler, errors = trainer("refiner", steps=1).task.sampler("train"), []
    for sample in (sample for _ in range(12) for sample in sampler(rng)[0]):
        given, target = sample["layers"][..., inputs.PHOTO], sample["target"]
        hole = sample["layers"][..., inputs.MASK.start] > 0
        assert np.array_equal(given[~hole], target[~hole])
        assert np.minimum(*zone_distances(sample["grid"]).values()).min() < 1
        errors.append(cv2.absdiff(given, target)[hole].mean())
    assert 0 < min(errors) < np.median(errors) < 25
