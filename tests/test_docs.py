import re
from pathlib import Path

import numpy as np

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
