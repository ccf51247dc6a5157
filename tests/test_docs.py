import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from driver import Server

import facewright as fw

ROOT = Path(__file__).parents[1]


def test_the_python_example_runs(tmp_path, monkeypatch, sample):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    )
    exec(example, {})
    assert (
        np.abs(
            fw.open("edited.jpg").rgb[30:50, 200:250] - sample.rgb[30:50, 200:250].astype(int)
        ).mean()
        > 10
    )


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*bin/pytest$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return [shlex.split(line) for line in "".join(blocks).replace("\\\n", "").splitlines()]


@pytest.fixture
def folder(tmp_path, sample):
    """The files that the examples name."""
    shutil.copytree(fw.SAMPLE, tmp_path, dirs_exist_ok=True)
    sample.to_pil().crop((96, 0, 352, 256)).reduce(4).save(tmp_path / "small.png")
    (tmp_path / "photos").mkdir()
    sample.to_pil().crop((96, 0, 352, 256)).save(tmp_path / "photos/a.jpg")
    return tmp_path


@pytest.mark.parametrize("page", ["cli.md", "enlarging.md", "training.md"])
def test_the_commands_in_the_docs_run(run, folder, vgg, page):
    for _, *words in commands(page):
        assert run(*words, *(["--vgg", vgg] if words[0] == "train" else []))[0] == 0
        assert "-o" not in words or (folder / words[-1]).exists()


def test_the_curl_example_runs(folder):
    (words,) = commands("http.md")
    with Server() as server:
        words = [word.replace("http://127.0.0.1:7433/", server.address) for word in words]
        subprocess.run([*words, "--noproxy", "*"], cwd=folder, check=True)
    assert fw.open(folder / "edited.png").size == (512, 512)
