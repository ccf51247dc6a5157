from functools import partial

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from facewright.training.feed import Batches
from facewright.training.options import PRESETS
from facewright.training.replay import Replayed
from facewright.training.vgg import Vgg


@pytest.fixture(autouse=True)
def plain_vgg_as_on_a_gpu(monkeypatch):
    monkeypatch.setattr("facewright.training.vgg.QuantizedVgg", lambda vgg, _: vgg)
    monkeypatch.setattr(Vgg, "speed_up", lambda _: None)


class HostTraffic(TorchDispatchMode):
    """Notes the operations that read a value back or make a tensor from Python's."""

    def __init__(self):
        super().__init__()
        self.found = set()

    def __torch_dispatch__(self, function, _types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        dynamic = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        made = function is torch.ops.aten.lift_fresh.default and result.ndim
        if made or dynamic & set(function.tags):
            self.found.add(str(function))
        return result


@pytest.mark.parametrize("model", [name for name in PRESETS if PRESETS[name]["gpu"].replay])
def test_losses_that_a_gpu_replays_need_nothing_from_python(trainer, model, monkeypatch):
    run = trainer(model, "gpu", steps=10)
    batch = Batches(run.task.sampler("train"), 0)[0]
    monkeypatch.setattr(torch.Tensor, "tolist", None)
    with HostTraffic() as traffic:
        sum(run.team.losses(batch).values()).backward()
    assert not traffic.found
    with HostTraffic() as traffic:
        torch.tensor([1.0, 2.0]).sum().item()
    assert len(traffic.found) == 2


def test_compiling_changes_no_loss(trainer, monkeypatch):
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager", fullgraph=True))
    found = []
    for choice in (False, True):
        run = trainer("editor", "gpu", steps=10, init="shipped", compile=choice)
        found.append(run.task.losses(Batches(run.task.sampler("train"), 0)[0]))
    torch.testing.assert_close(*found)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_each_replay_is_one_update_on_its_own_batch():
    total = torch.zeros((), device="cuda")
    replayed = Replayed(lambda batch: {"total": total.add_(batch[0]["x"].sum()).clone()})
    batches = [torch.full((1 + n % 2,), float(n), device="cuda") for n in range(12)]
    found = [replayed([{"x": x}])["total"] for x in batches]
    wanted = torch.stack([x.sum() for x in batches]).cumsum(0)
    assert torch.equal(torch.stack(found), wanted)
