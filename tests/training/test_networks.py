import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from facewright.editing.inputs import position_grid
from facewright.face.contours import Region
from facewright.training.catalog import CATALOG
from facewright.training.editor.attention import DEPTH, Attention
from facewright.training.editor.discriminator import Discriminator
from facewright.training.editor.generator import GatedConv, Generator, channel_norm
from facewright.training.editor.parts import PART_COUNT
from facewright.training.editor.regions import RegionFill
from facewright.training.editor.spreading import (
    DoubledCells,
    Walls,
    color_by_part,
    double,
    push_pull,
)
from facewright.training.muon import orthogonalize
from facewright.training.task import squares
from facewright.training.vgg import Vgg


def test_the_editor_costs_under_six_gmac():
    example = [torch.from_numpy(x[None]) for x in CATALOG["editor"].example(512, 512)]
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        assert Generator()(*example)[0].shape == (1, 3, 512, 512)
    assert 1e9 < counter.get_total_flops() / 2 < 6e9


def test_a_closed_gate_passes_nothing():
    conv, x = GatedConv(2, 2), torch.rand(1, 2, 5, 5)
    conv.gate.bias.data = torch.tensor([-50.0, 50.0])
    assert torch.allclose(conv(x), conv.feature(x) * torch.tensor([0, 1]).view(2, 1, 1), atol=1e-6)


def test_channel_norm_scales_each_pixel():
    normed = channel_norm(torch.tensor([[1.0, 10], [7, 70]]).view(1, 2, 1, 2))
    assert torch.allclose(normed.flatten(), torch.tensor([0.2, 0.2, 1.4, 1.4]), atol=1e-3)


def test_push_pull_fills_a_hole_from_one_known_pixel():
    known = torch.zeros(1, 1, 96, 160)
    known[..., 3, 5] = 1
    assert torch.allclose(
        push_pull(0.7 * known, known, Walls.pyramid(0 * known)), torch.tensor(0.7), atol=1e-4
    )


def test_a_line_keeps_two_colours_apart():
    photo, known, line = torch.zeros(3, 1, 1, 48, 48)
    photo[..., :16], known[..., :16], known[..., 32:], line[..., 22] = 1, 1, 1, 1
    free, parted = (
        push_pull(photo, known, Walls.pyramid(lines))[0, 0, 24] for lines in (0 * line, line)
    )
    assert free[20] - free[25] < 0.5
    assert parted[20] - parted[25] > 0.7


def test_doubling_by_convolution_is_bilinear_up_to_the_edges():
    half = torch.rand(2, 3, 6, 10)
    assert torch.allclose(torch.pixel_shuffle(DoubledCells()(half), 4), double(half), atol=1e-6)


def test_a_dab_colours_its_whole_part_and_no_other():
    chances, brush = torch.zeros(1, 2, 8, 8), torch.zeros(1, 4, 8, 8)
    chances[:, 0, :4], chances[:, 1, 4:] = 1, 1
    brush[0, :, 1:3, 1:4] = torch.tensor([0.5, -1, 0, 1]).view(4, 1, 1)
    spread = color_by_part(chances, brush)[0]
    assert torch.allclose(spread[:, 3, 7], brush[0, :, 1, 1], atol=0.02)
    assert not spread[:, 4:].any()


def test_a_hole_is_filled_from_its_own_region_however_near_another_is():
    chances, photo = torch.zeros(1, PART_COUNT, 24, 40), torch.zeros(1, 4, 12, 20)
    chances[:, Region.HAIR, :, :12], chances[:, Region.SKIN, :, 12:] = 1, 1
    chances[:, Region.HAIR, 20:], chances[:, Region.SKIN, 20:] = 0, 0
    chances[:, Region.CLOTHES, 20:] = 1
    photo[:, :, :10, :6], photo[:, :, :10, 18:] = -0.8, 0.5
    photo[:, 3] = photo[:, 3] != 0
    fill = RegionFill(2)
    fill.gain.data[0], fill.head.bias.data[-1] = 1, -5
    filled = fill(torch.zeros(1, 2, 24, 40), chances, photo)[0]
    assert filled[:, 9, 11].tolist() == pytest.approx([-0.8, -0.8, -0.8, 1], abs=0.02)
    assert filled[:, 9, 12].tolist() == pytest.approx([0.5, 0.5, 0.5, 1], abs=0.02)
    assert not filled[:, 20:].any()  # No clothes show.


def test_attention_starts_with_no_effect_and_its_first_head_looks_across_the_face():
    attention, x = Attention(1), torch.zeros(1, 1, 16, 16)
    grid, x[..., 7, 4] = torch.from_numpy(position_grid(np.eye(3), (512, 512)))[None], 1
    assert not attention(x, grid).any()
    attention.ask.weight.data[:], attention.ask.bias.data[:] = 0, 0
    attention.ask.weight.data[2 * DEPTH], attention.answer.weight.data[0, 0] = 1, 1
    assert divmod(int(attention(x, grid).argmax()), 16) == (7, 11)


def test_the_discriminator_scores_patches_and_sees_each_hint():
    critic, hints = Discriminator(8), torch.rand(1, 6, 64, 64, requires_grad=True)
    scores = critic(torch.rand(1, 3, 64, 64), hints)
    scores.sum().backward()
    assert scores.shape == (1, 1, 4, 4)
    assert hints.grad.abs().sum((0, 2, 3)).min() > 0
    assert abs(torch.linalg.matrix_norm(critic.body[2].weight.flatten(1), 2) - 1) < 0.1


def test_thinning_vgg_loses_nothing_when_channels_repeat():
    torch.manual_seed(0)
    layers = [(torch.randn(6, 6 if i else 3, 3, 3) / 6, torch.ones(6)) for i in range(7)]
    doubled = [
        (w.repeat(2, 2, 1, 1) / 2 if i else w.repeat(2, 1, 1, 1), b.repeat(2))
        for i, (w, b) in enumerate(layers)
    ]
    pictures = torch.rand(4, 3, 32, 32) * 2 - 1
    thinned = Vgg(doubled).thinned(0.5, pictures)
    for thin, full in zip(thinned(pictures), Vgg(layers)(pictures), strict=True):
        assert torch.allclose(thin.sum(1), full.sum(1), rtol=0.01, atol=0.05)


def test_orthogonalize_evens_out_singular_values():
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(12, 40), full_matrices=False)
    evened = left.T @ orthogonalize([left * torch.logspace(0, -2, 12) @ right])[0] @ right.T
    assert torch.allclose(evened, torch.eye(12), atol=0.35)


def test_orthogonalize_treats_each_matrix_as_if_alone():
    torch.manual_seed(0)
    wide, tall = 1e-4 * torch.randn(6, 20), 50 * torch.randn(9, 6)
    together = orthogonalize([wide, tall])
    torch.testing.assert_close(together, [orthogonalize([wide])[0], orthogonalize([tall.T])[0].T])


def test_squares_lie_around_their_middles_and_inside_the_picture():
    pictures = torch.rand(2, 3, 10, 10)
    found = squares(pictures, torch.tensor([[[5, 4], [0, 9]], [[9, 2], [3, 3]]]), 4)
    corners = [(0, 3, 2), (0, 0, 6), (1, 6, 0), (1, 1, 1)]
    assert torch.equal(
        found, torch.stack([pictures[n, :, y : y + 4, x : x + 4] for n, y, x in corners])
    )
