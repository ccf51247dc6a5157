import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from facewright.face.contours import Region
from facewright.training.catalog import entry_for
from facewright.training.loop import Trainer
from facewright.training.options import PRESETS, Options


@pytest.fixture(scope="session")
def data(tmp_path_factory, sample, portrait):
    """A data folder made from the sample, labelled by the shipped models."""
    root, face = tmp_path_factory.mktemp("data"), portrait.faces[0]
    regions = np.zeros((512, 512), np.uint8)
    for part in ("skin", "brows", "eyes", "mouth", "hair"):
        regions[face.mask(part)] = Region.HAIR if part == "hair" else Region.SKIN
    contours, scenes = sample.faces[0].contours, {}
    five = [contours[name][0] for name in ("left_iris", "right_iris", "nose_tip", "outer_lips")]
    label = {"points": np.array([*five, contours["outer_lips"][10]]).tolist(), "score": 0.9}
    for split in ("train", "val"):
        for name, pixels in {
            f"faces/{split}/{split}.png": portrait.rgb,
            f"faces/regions/{split}.png": regions[::2, ::2],
            f"scenes/{split}/face.png": sample.rgb[:384, :384],
            f"scenes/{split}/none.png": sample.rgb[256:],
            f"edges/{split}/face.tif": sample.rgb[:160, 140:320],
            f"edges/{split}/face.png": cv2.Canny(sample.rgb[:160, 140:320], 300, 500),
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(root / name)
        scenes |= {f"{split}/face.png": [label], f"{split}/none.png": []}
    np.savez(root / "faces/landmarks.npz", ids=["train", "val"], points=[face.points] * 2)
    (root / "scenes/faces.json").write_text(json.dumps(scenes))
    return root


@pytest.fixture
def trainer(data, vgg, tmp_path):
    def make(model, preset="cpu", run="run", **changes):
        settings = replace(PRESETS[model][preset], batch_size=2)
        settings = replace(settings, editor=replace(settings.editor, windows=((128, 1),)))
        options = Options(model, data, tmp_path / "cache", settings, vgg=vgg, **changes)
        torch.manual_seed(0)
        return Trainer(entry_for(model, settings.network).task(options), options, tmp_path / run)

    return make
