import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import facewright as fw
from facewright import models
from facewright.editing import windows
from facewright.face.boxes import bounds
from facewright.training import catalog
from facewright.training.feed import Batches
from facewright.training.options import PRESETS
from facewright.training.paper.networks import CoarseToRefined, Released


def test_the_released_network_has_its_published_size():
    assert sum(x.numel() for x in Released().parameters()) == pytest.approx(92.9e6, abs=5e4)


def test_the_papers_preset_has_its_loss_weights():
    recipe = PRESETS["editor"]["paper"].editor
    found = (recipe.perceptual, recipe.adversarial, recipe.style, recipe.total_variation)
    assert (*found, recipe.drift, recipe.penalty) == (0.05, 0.001, 120, 0.1, 0.001, 10)


@pytest.mark.parametrize("preset", ["paper", "paper-no-vgg", "paper-coarse-to-refined"])
def test_the_papers_presets_train(trainer, monkeypatch, preset):
    for name, network in {"paper": Released, "coarse-to-refined": CoarseToRefined}.items():
        monkeypatch.setitem(catalog.VARIANTS, name, catalog._paper(partial(network, 2)))
    settings = PRESETS["editor"][preset]
    narrow = replace(settings, editor=replace(settings.editor, discriminator_width=2))
    monkeypatch.setitem(PRESETS["editor"], preset, narrow)
    run = trainer("editor", preset, steps=10)
    (group,) = Batches(run.task.sampler("train"), 0)[0]
    terms = run.step([{name: x[:, ::4, ::4] for name, x in group.items()}])
    vgg = set() if preset == "paper-no-vgg" else {"perceptual", "style"}
    assert set(terms) == {"pixel", "tv", "adversarial", "critic", "penalty", "drift"} | vgg
    assert all(x.grad.abs().sum() > 0 for x in run.networks["model"].parameters())


def test_a_converted_checkpoint_computes_what_tensorflow_does(run, tmp_path, sample):
    layers, grid = catalog.CATALOG["editor"].example(256, 128)
    np.save("layers.npy", layers)
    subprocess.run(
        [sys.executable, Path(__file__).with_name("tensorflow_generator.py")], check=True
    )
    assert run("export", "SC-FEGAN.ckpt.index", "-o", "theirs.onnx")[0] == 0
    picture, _ = models.run("editor", "theirs.onnx", layers=layers[None], grid=grid[None])
    wanted = np.load("picture.npy")
    assert wanted.std() > 0.05
    assert np.abs(picture[0].transpose(1, 2, 0) - wanted).max() < 2e-3
    mouth = sample.faces[0].mask("mouth")
    result = fw.edit(sample, mouth, model=tmp_path / "theirs.onnx").rgb
    assert np.array_equal(result[~mouth], sample.rgb[~mouth])
    assert not np.array_equal(result, fw.edit(sample, mouth).rgb)


def test_the_papers_networks_see_the_whole_face(portrait):
    face = portrait.faces[0]
    mask = face.mask("mouth")
    (window,) = windows.plan(mask, bounds(mask), [windows.Framed(face.to_frame)], roomy=True)
    assert window.size == (512, 512)
    assert np.allclose(window.from_photo, np.eye(3))
