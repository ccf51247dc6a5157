import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import facewright as fw
from facewright.cli import main
from facewright.face import align
from facewright.training.vgg import CONVS, ENDS


@pytest.fixture(scope="session")
def sample():
    return fw.open(fw.SAMPLE / "photo.png")


@pytest.fixture(scope="session")
def portrait(sample):
    """The sample's face, aligned and 512 x 512."""
    return fw.open(align.warp(sample.rgb, sample.faces[0].to_frame, (512, 512)))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder. Gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def vgg(tmp_path_factory):
    """A random VGG-16, narrow inside its blocks, so that tests download nothing."""
    torch.manual_seed(0)
    weights, inward = {}, 3
    for place, index in enumerate(CONVS):
        width = dict(zip(ENDS, (64, 128, 256, 512, 512), strict=True)).get(place, 8)
        weights[f"features.{index}.weight"] = torch.randn(width, inward, 3, 3) / (2 * inward**0.5)
        weights[f"features.{index}.bias"] = torch.full((width,), 0.5)
        inward = width
    path = tmp_path_factory.mktemp("vgg") / "vgg.safetensors"
    save_file(weights, path)
    return path
