import subprocess
import sys

import torch
from safetensors.torch import load_file

from facewright.training.checkpoint import Checkpoint

# The command line, with each process keeping its first batch and its last weights.
SPY = """
import os
from safetensors.torch import save_file
from facewright.cli import main
from facewright.training.loop import Trainer

def step(self, batch, plain=Trainer.step):
    terms = plain(self, batch)
    kept = {name: x.detach().contiguous() for name, x in self.networks.named_parameters()}
    save_file(kept | {"seen": batch[0]["target"]}, f"rank{os.environ['RANK']}")
    return terms

Trainer.step = step
main()
"""


def test_two_processes_see_different_samples_and_keep_equal_weights(data, vgg, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--standalone", "--local-addr=127.0.0.1", "spy.py"]
    options = ["--data", data, "--vgg", vgg, "--steps", "3", "--batch-size", "1", "-o", "run"]
    subprocess.run([*launch, "train", "editor", *options], cwd=tmp_path, check=True, timeout=300)
    first, second = (load_file(tmp_path / f"rank{rank}") for rank in (0, 1))
    assert not torch.equal(first.pop("seen"), second.pop("seen"))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    assert first["model.head.weight"].any()  # It starts at zero.
    assert Checkpoint.load(tmp_path / "run").progress.samples == 6
