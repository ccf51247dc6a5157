import cv2
import numpy as np
import pytest

import facewright as fw
from facewright.editing import inputs, refining
from facewright.training.editor.parts import grow


@pytest.fixture
def unrefined(monkeypatch):
    def edit(*layers):
        with monkeypatch.context() as patch:
            patch.setattr(refining, "ZONES", {})
            return fw.edit(*layers).rgb

    return edit


@pytest.mark.parametrize("part", ["eyes", "mouth"])
def test_a_feature_gains_crisp_edges_and_keeps_its_colour(portrait, unrefined, part):
    area = portrait.faces[0].mask(part)
    layers = portrait, grow(area, 8), fw.trace(portrait, grow(area, 8))
    soft, refined = unrefined(*layers), fw.edit(*layers).rgb

    def edges(rgb):
        return cv2.Laplacian(cv2.GaussianBlur(rgb[..., 1] / 1, (0, 0), 1), -1)[area].std()

    assert edges(refined) > 1.15 * edges(soft)
    assert np.abs(refined[area].mean(0) - soft[area].mean(0)).max() < 10


def test_edits_away_from_the_features_are_left_alone(portrait, unrefined):
    hair = portrait.faces[0].mask("hair")
    assert np.array_equal(fw.edit(portrait, hair), unrefined(portrait, hair))


def test_the_change_stays_in_the_hole_and_fades_out_before_its_box_ends(portrait, rng):
    hole = np.zeros((512, 512), bool)
    hole[:, :256] = True
    soft, nothing = cv2.blur(portrait.rgb, (7, 7)), np.zeros((512, 512, 4), np.uint8)
    layers = inputs.stack_layers(soft, hole, hole & False, nothing, rng)
    grid = inputs.position_grid(np.eye(3), hole.shape)
    refining.refine(refined := soft.copy(), layers, grid, dict, lambda: None)
    change = cv2.absdiff(refined, soft).max(2)
    assert change.max() > 15
    assert not change[~hole].any()
    x, y, _, height = cv2.boundingRect(change)
    assert max(change[:, x].max(), change[y].max(), change[y + height - 1].max()) <= 2
