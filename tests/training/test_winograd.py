import pytest
import torch
from torch.nn import functional as F

from facewright.training.winograd import Winograd


@pytest.mark.parametrize("shape", [(1, 5, 8, 12), (3, 5, 7, 1), (5, 5, 150, 161)])
def test_it_gives_the_values_and_gradient_of_a_plain_convolution(shape):
    torch.manual_seed(0)
    x, weight, bias = (
        torch.randn(shape, requires_grad=True),
        torch.randn(6, 5, 3, 3),
        torch.randn(6),
    )
    ours, theirs = Winograd(weight, bias)(x).relu_(), F.conv2d(x, weight, bias, padding=1).relu()
    torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=0)
    gradients = [torch.autograd.grad(y.square().sum(), x) for y in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-2, rtol=0)
