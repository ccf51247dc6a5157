import pytest
import torch
from torch.nn import functional as F

from facewright.training import precision, quantized
from facewright.training.vgg import QuantizedVgg, Vgg

pytestmark = pytest.mark.skipif(
    not precision.has_bfloat16("cpu"),
    reason="training uses 8 bits only on CPUs with bfloat16",
)


def test_vgg_in_eight_bits_keeps_its_features_and_their_gradient(portrait):
    torch.manual_seed(0)
    layers = [
        (torch.randn(32, 32 if i else 3, 3, 3) / (12 if i else 4), torch.randn(32) / 10)
        for i in range(7)
    ]
    picture = torch.tensor(portrait.rgb[::8, ::8]).permute(2, 0, 1)[None] / 127.5 - 1
    exact, found = Vgg(layers), []
    for network in (exact, QuantizedVgg(exact, picture.flip(3))):
        x = picture.clone().requires_grad_()
        features = [block.float() for block in network(x, 3)]
        sum(block.square().mean() for block in features).backward()
        found.append([*features, x.grad])
    *errors, slope = ((b - a).norm() / a.norm() for a, b in zip(*found, strict=True))
    assert max(errors) < 0.05
    assert slope < 0.35


def test_a_shut_relu_passes_no_gradient():
    weight, x = torch.ones(16, 16, 3, 3) / 144, torch.ones(1, 16, 8, 8, requires_grad=True)
    bias = torch.tensor([0.0] * 4 + [-5.0] * 12)
    quantized.Chain([(weight, bias)], [torch.ones(16)])(x).float().sum().backward()
    reached = F.avg_pool2d(torch.ones(1, 1, 8, 8), 3, 1, 1)
    torch.testing.assert_close(x.grad, (4 / 16 * reached).expand_as(x), rtol=0.08, atol=0)
