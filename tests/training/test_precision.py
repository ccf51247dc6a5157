import pytest
import torch
from torch.nn import functional as F

from facewright.training import precision


@pytest.mark.parametrize(("native", "kind"), [(False, torch.float32), (True, torch.bfloat16)])
def test_a_cpu_trains_in_bfloat16_only_if_it_has_the_instructions(monkeypatch, native, kind):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    x = torch.ones(1, 1, 3, 3)
    with precision.quick("cpu"):
        assert F.conv2d(x, x).dtype == kind
        with precision.exact(x):
            assert F.conv2d(x, x).dtype == torch.float32
