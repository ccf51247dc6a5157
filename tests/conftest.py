import numpy as np
import pytest

import facewright as fw
from facewright.cli import main
from facewright.face import align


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
