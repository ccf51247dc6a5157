"""Each loss against a case small enough to work out on paper."""

import math

import pytest
import torch

from facewright.training.editor import losses


def picture(*channels):
    return torch.tensor([channels], dtype=torch.float32)


def test_per_pixel_weights_the_hole():
    output, mask = picture([[1, -2], [3, 4]]), picture([[1, 0], [0, 0]])
    assert losses.per_pixel(output, torch.zeros_like(output), mask, alpha=6) == (6 + 2 + 3 + 4) / 4
    importance = picture([[2, 0], [1, 0]])
    assert losses.per_pixel(output, torch.zeros_like(output), mask, 6, importance) == (12 + 3) / 4


def test_perceptual_divides_each_layer_by_its_size():
    made, wanted = (
        [picture([[1, 2], [3, 4]]), picture([[5]])],
        [picture([[1, 0], [3, 8]]), picture([[2]])],
    )
    assert losses.perceptual(made, wanted) == (2 + 4) / 4 + 3


def test_style_compares_gram_matrices():
    # The Gram matrices are [[5, 11], [11, 25]] and [[1, 0], [0, 1]]; N = 4 and C x C = 4.
    made, wanted = picture([[1, 2]], [[3, 4]]), picture([[1, 0]], [[0, 1]])
    assert losses.style([made], [wanted]) == (4 + 11 + 11 + 24) / 4 / 4
    assert losses.style([made], [made.flip(3)]) == 0


def test_total_variation_counts_steps_from_the_hole_only():
    composite, mask = picture([[1, 4, 9], [3, 8, 0]]), picture([[1, 0, 0], [0, 1, 0]])
    assert losses.total_variation(composite, mask) == pytest.approx((3 + 2 + 8) / 6)


def test_adversarial_terms_have_no_hinge():
    real, fake = torch.tensor([3.0, 1.0]), torch.tensor([-4.0, -2.0])
    assert losses.adversarial(fake) == 3
    assert losses.critic(real, fake) == (1 - 2) + (1 - 3)
    assert losses.drift(real) == (9 + 1) / 2


def test_gradient_penalty_is_masked_and_trains_the_critic():
    # D(u) = w * sum(u^2) / 2 has gradient w * u. A quarter of the way, u = (3, 4, 25): with the
    # last pixel outside the hole the norm is 5w, so the penalty is (5w - 1)^2, with slope 40 at 1.
    weight = torch.tensor(1.0, requires_grad=True)
    penalty = losses.gradient_penalty(
        lambda u: weight * u.square().sum(3) / 2,
        real=picture([[12, 16, 100]]),
        fake=picture([[0, 0, 0]]),
        mask=picture([[1, 1, 0]]),
        share=torch.tensor(0.25),
    )
    penalty.backward()
    assert (penalty.item(), weight.grad.item()) == pytest.approx((16, 40))


def test_part_naming_is_cross_entropy_over_a_cell():
    chances, labels = picture([[0.75]], [[0.25]]), torch.zeros(1, 4, 4, dtype=torch.uint8)
    labels[:, 2:] = 1
    loss = losses.part_naming(chances, labels, torch.full((1, 1, 4, 4), 2.0))
    assert loss == pytest.approx(-math.log(3 / 4) - math.log(1 / 4))


def test_edges_ignore_an_offset():
    error, ones = picture([[0, 2], [1, 7]]), torch.ones(1, 1, 2, 2)
    assert losses.edges(error + 9, 0 * error, ones, levels=1) == (2 + 6) / 2 + (1 + 5) / 2


def test_tone_is_blind_to_texture_and_minds_a_gross_error_most():
    target, mask = torch.zeros(3, 3, 8, 8), torch.ones(3, 1, 8, 8)
    made = target + torch.tensor([0, 0.2, -0.6]).view(3, 1, 1, 1) + torch.tensor([1, -1] * 4)
    made[1, 0] += 0.4
    # One square of 8 fits, and stands for a quarter of the hole.
    wanted = [0, ((0.6**2 + 2 * 0.2**2) / 3 / 4) ** 0.5, 0.6 / 2]
    assert losses.tone(made, target, mask).tolist() == pytest.approx(wanted, abs=2e-3)


def test_the_lattice_loss_sees_only_what_repeats_at_the_stride():
    target, weight = torch.zeros(1, 3, 32, 32), torch.ones(1, 1, 32, 32)
    stripes = torch.tensor([1.0, 1, -1, -1]).repeat(8)
    assert losses.lattice(target + stripes, target, weight, 4) == 1
    assert (
        losses.lattice(
            target + stripes * torch.tensor([1, -1] * 4).repeat_interleave(4), target, weight, 4
        )
        == 0
    )
    assert losses.lattice(target + 3, target, weight, 4) == 0
