import json

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from facewright.face.contours import Region
from facewright.training.editor.vgg import CONVS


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
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(root / name)
        scenes |= {f"{split}/face.png": [label], f"{split}/none.png": []}
    np.savez(root / "faces/landmarks.npz", ids=["train", "val"], points=[face.points] * 2)
    (root / "scenes/faces.json").write_text(json.dumps(scenes))
    return root


@pytest.fixture(scope="session")
def vgg(tmp_path_factory):
    """A narrow, random network with VGG-16's first layers, so that tests download nothing."""
    torch.manual_seed(0)
    weights = {}
    for index in CONVS:
        weights[f"features.{index}.weight"] = torch.randn(8, 8 if index else 3, 3, 3) / 6
        weights[f"features.{index}.bias"] = torch.full((8,), 0.5)
    path = tmp_path_factory.mktemp("vgg") / "vgg.safetensors"
    save_file(weights, path)
    return path
