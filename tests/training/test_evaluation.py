import json

import cv2
import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torchmetrics.functional.image import structural_similarity_index_measure

from facewright.errors import FacewrightError
from facewright.training.edges.network import balanced_loss
from facewright.training.editor.masks import strokes_over
from facewright.training.evaluation import edges, editor, measures, upscaler
from facewright.training.lpips import Lpips, channel_weights
from facewright.training.vgg import Vgg


def test_psnr_and_ssim(sample):
    sharp = measures.luma(sample.rgb)
    soft = cv2.GaussianBlur(sharp, (0, 0), 2)
    assert measures.psnr(sharp + 25.5, sharp) == pytest.approx(20)
    pair = [torch.from_numpy(x)[None, None] for x in (soft, sharp)]
    _, each = structural_similarity_index_measure(*pair, data_range=255, return_full_image=True)
    assert measures.ssim(soft, sharp) == pytest.approx(
        each[..., 5:-5, 5:-5].mean().item(), abs=1e-4
    )


def test_the_frechet_distance_is_the_usual_formula(rng):
    a, b = rng.normal(0, 1, (50, 4)), rng.normal(1, 1, (60, 4)) @ rng.normal(size=(4, 4))
    first, second = np.cov(a.T), np.cov(b.T)
    root = np.sqrt(np.linalg.eigvals(first @ second).real).sum()
    wanted = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(first + second) - 2 * root
    assert measures.frechet(a, b) == pytest.approx(wanted)


def test_lpips_weighs_the_differences_of_unit_features(vgg):
    network, (a, b) = Vgg.load(vgg), torch.rand(2, 1, 3, 32, 32) * 2 - 1
    blocks = zip(network(a), network(b), channel_weights(), strict=True)
    wanted = sum(
        F.conv2d((F.normalize(x) - F.normalize(y)) ** 2, w.view(1, -1, 1, 1)).mean()
        for x, y, w in blocks
    )
    assert Lpips(network)(a, b).item() == pytest.approx(wanted.item(), rel=1e-3)


def test_only_the_known_file_is_unpickled_as_lpips(monkeypatch):
    monkeypatch.setattr("facewright.training.lpips._WEIGHTS", "torchmetrics/__init__.py")
    with pytest.raises(FacewrightError, match="is not LPIPS's file"):
        channel_weights()


def test_heds_loss_weighs_one_edge_as_much_as_three_other_pixels():
    logits, agreement = torch.tensor([[[[0.0, 2, 2, 2, 9]]]]), torch.tensor([[[[1, 0, 0, 0, 0.2]]]])
    assert balanced_loss(logits, agreement).item() == pytest.approx(
        (np.log(2) + np.log1p(np.exp(2))) / 2, rel=1e-4
    )


def test_an_edge_counts_within_the_tolerance():
    drawn, lines = np.zeros((300, 400), np.uint8), np.zeros((300, 400), bool)
    drawn[100], drawn[200], lines[104], lines[205] = 255, 51, True, True
    assert edges.tally(lines, drawn) == [400, 800, 400 * 255, 400 * 306]


@pytest.mark.parametrize("share", editor.HOLES)
def test_a_hole_has_about_its_size(rng, share):
    assert strokes_over(share, (512, 512), rng).mean() == pytest.approx(share, abs=0.06)


@pytest.fixture
def evaluate(run, data, vgg, tmp_path):
    def rows(kind, *options):
        status, table, _ = run(
            "evaluate", kind, "--data", data, "--vgg", vgg, "-o", "out", "--overwrite", *options
        )
        found = json.loads((tmp_path / "out/report.json").read_text())["rows"]
        assert (status, len(table.splitlines())) == (0, len(found) + 2)
        assert (tmp_path / "out/sheet.jpg").exists()
        return found

    return rows


def test_the_editors_report_is_seeded_and_shows_that_hints_help(evaluate, monkeypatch):
    monkeypatch.setattr(editor, "HOLES", (0.35,))
    none, sketch, color, both = rows = evaluate("editor")
    assert sketch["Lines followed"] > none["Lines followed"]
    assert color["Colour error"] < none["Colour error"]
    assert both["PSNR"] > none["PSNR"]
    assert rows == evaluate("editor") != evaluate("editor", "--seed", 1)


def test_the_upscalers_report_has_the_papers_rows(evaluate):
    scores = {row["Method"]: row["PSNR"] for row in evaluate("upscaler", "--size", 200)}
    assert tuple(scores) == upscaler.METHODS
    assert len(set(scores.values())) == len(scores)
    assert (
        scores["Bicubic"]
        < min(scores["One SRCNN"], scores["Five SRCNNs"])
        < scores["Ours, detail 0"]
    )


def test_the_edge_report_compares_hed_with_canny(evaluate):
    assert {row["Method"] for row in evaluate("edges") if row["F-measure"] > 0.4} == {
        "HED",
        "Canny",
    }
