import itertools
import json
import sys
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import facewright as fw
from facewright import models
from facewright.editing import inputs
from facewright.training import export as exporting
from facewright.training.catalog import CATALOG
from facewright.training.checkpoint import Checkpoint
from facewright.training.feed import Batches, DevicePool
from facewright.training.upscaler.network import GRAIN, Upscaler
from facewright.training.weights import read_weights


@pytest.mark.parametrize("model", list(CATALOG))
def test_train_from_the_shipped_weights_and_export(model, data, vgg, tmp_path, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorflow", None)  # TensorBoard would import it.
    folder, file = tmp_path / "run", tmp_path / "mine.onnx"
    options = ["--init", "shipped", "--steps", 2, "--batch-size", 2, "--vgg", vgg]
    assert run("train", model, "--data", data, *options, "-o", folder)[0] == 0
    assert run("export", folder, "-o", file)[0] == 0
    events = EventAccumulator(str(folder / "tensorboard")).Reload().Tags()
    assert events["scalars"]
    assert events["images"] == ["samples"]
    assert json.loads((folder / "options.json").read_text())["preset"]["batch_size"] == 2
    assert (folder / "sheets/0000002.jpg").exists()
    (old_labels, old), (labels, new) = read_weights(models.shipped(model)), read_weights(file)
    assert int(labels["samples"]) == int(old_labels["samples"]) + 4
    assert 0 < max((new[name] - old[name]).abs().max() for name in old if "weight" in name) < 0.01
    if model == "editor":
        layers = [fw.SAMPLE / f"{name}.png" for name in ("photo", "mask", "sketch", "color")]
        gap = np.abs(fw.edit(*layers, model=file).rgb.astype(int) - fw.edit(*layers).rgb)
        assert 0 < gap.max() < 40


@pytest.mark.parametrize("model", ["editor", "detector", "parser", "edges"])
def test_steps_lower_the_loss(trainer, model):
    run = trainer(model, "start" if model == "editor" else "cpu", steps=1000)
    batch = Batches(run.task.sampler("train"), 0)[0]
    totals = [sum(run.step(batch).values()) for _ in range(25)]
    assert totals[-1] < 0.8 * totals[0]


def test_every_loss_of_the_paper_takes_part_and_all_networks_learn(trainer):
    run = trainer("editor", "gpu", steps=10, init="shipped")
    before = {name: value.clone() for name, value in run.networks.named_parameters()}
    terms = run.step(Batches(run.task.sampler("train"), 0)[0])
    assert set(terms) == {
        *("pixel", "edges", "lattice", "parts", "total_variation", "perceptual", "style"),
        *("adversarial", "critic", "penalty", "drift"),
        *("lpips", "tone", "detail", "realism"),
        *(f"{kind}_critic.{side}" for kind in ("detail", "window") for side in ("real", "fake")),
    }
    assert all(value.isfinite() and value != 0 for value in terms.values())
    moved = {
        name.split(".")[0]
        for name, value in run.networks.named_parameters()
        if (value != before[name]).any()
    }
    assert moved == {"model", "discriminator", "detail_critic", "window_critic"}


@pytest.mark.parametrize("model", ["editor", "refiner"])
def test_a_model_trains_under_bfloat16(trainer, model):
    run = trainer(model, "gpu", steps=10, init="shipped")
    batch = Batches(run.task.sampler("train"), 0)[0]
    with torch.autocast("cpu", torch.bfloat16):
        rough = run.task.losses(batch)["model"]
    sum(rough.values()).backward()
    assert rough["pixel"].item() == pytest.approx(
        run.task.losses(batch)["model"]["pixel"].item(), rel=0.1
    )


def test_a_resumed_run_ends_where_an_unbroken_one_does(trainer, tmp_path):
    def interrupt(_line):
        raise KeyboardInterrupt

    trainer("detector", run="whole", steps=4).train(print)
    with pytest.raises(KeyboardInterrupt):
        trainer("detector", run="broken", steps=4, save_seconds=0).train(interrupt)
    assert Checkpoint.load(tmp_path / "broken").progress.step == 1
    trainer("detector", run="broken", steps=4, workers=1).train(print)
    whole, broken = (Checkpoint.load(tmp_path / run).tensors for run in ("whole", "broken"))
    torch.testing.assert_close(broken, whole)
    with pytest.raises(fw.FacewrightError, match="holds the detector, not the parser"):
        trainer("parser", run="whole", steps=9)


def test_the_average_lags_behind_the_weights(trainer):
    run = trainer("detector", steps=1000)
    run.progress.step, before = 90, run.average.head.bias.detach().clone()
    run.step(Batches(run.task.sampler("train"), 0)[0])
    moved = run.networks["model"].head.bias - before
    torch.testing.assert_close(run.average.head.bias - before, moved / 10.1, atol=1e-6, rtol=0)


def test_a_budget_in_minutes_ends_the_run(trainer, monkeypatch):
    run = trainer("detector", minutes=1)
    clock = itertools.count(step=25)
    monkeypatch.setattr("facewright.training.loop.monotonic", lambda: next(clock))
    run.train(print)
    assert run.progress.step == 3


def test_a_diverged_run_keeps_its_last_checkpoint(trainer, tmp_path):
    trainer("detector", steps=1).train(print)
    run = trainer("detector", steps=2)
    run.networks["model"].head.bias.data[:] = torch.nan
    with pytest.raises(fw.FacewrightError, match="diverged"):
        run.train(print)
    assert Checkpoint.load(tmp_path / "run").progress.step == 1


def test_an_export_that_disagrees_with_torch_is_not_written(trainer, tmp_path, monkeypatch):
    trainer("detector", steps=1, init="shipped").train(print)
    trace = exporting.to_onnx
    monkeypatch.setattr(exporting, "to_onnx", lambda net, *rest: trace(type(net)().eval(), *rest))
    with pytest.raises(fw.FacewrightError, match="differs from PyTorch"):
        exporting.export(tmp_path / "run", tmp_path / "bad.onnx")
    assert not (tmp_path / "bad.onnx").exists()


def test_the_device_pool_repeats_recent_batches_when_workers_fall_behind():
    resume = threading.Event()

    def source():
        yield from ([{"n": torch.tensor(n)}] for n in range(50))
        resume.wait()

    with closing(DevicePool(source(), "cpu", budget_bytes=40 * 8)) as pool:
        served = []
        while 49 not in served:
            served.append(next(pool)[0]["n"].item())
        repeats = {next(pool)[0]["n"].item() for _ in range(200)}
        resume.set()
    assert set(served) == set(range(50))
    assert len(repeats) > 20
    assert min(repeats) >= 10


def test_the_upscaler_learns_and_fills_its_dictionary(trainer):
    run = trainer("upscaler", steps=1000)
    batch = Batches(run.task.sampler("train"), 0)[1]
    errors = [run.step(batch)["pixel"] / run.task.recipe.pixel for _ in range(30)]
    assert errors[-1] < errors[0] - 0.01
    assert run.networks["model"].exemplars[-1].flatten(1).norm(dim=1).min() > 0


def test_a_critic_is_exported_and_taken_up_again(trainer, run, tmp_path):
    first = trainer("editor", steps=1, init="shipped")
    first.train(print)
    assert run("export", "run", "-o", "a.onnx", "--critics")[0] == 0
    second = trainer("editor", run="next", steps=1, init=str(tmp_path / "a.onnx"))
    wanted, found = (x.networks["critic"].state_dict() for x in (first, second))
    torch.testing.assert_close(found, wanted, atol=1e-3, rtol=1e-3)


def test_a_checkpoint_from_before_a_preset_had_a_critic_resumes(trainer):
    trainer("editor", "start", steps=1).train(print)
    run = trainer("editor", "cpu", steps=2)
    run.train(print)
    assert run.progress.step == 2


def test_a_critic_outlasts_a_preset_that_does_not_use_it(trainer, tmp_path):
    first = trainer("editor", "cpu", steps=1)
    first.train(print)
    trainer("editor", "start", steps=2).train(print)
    trainer("editor", "start", "next", steps=1, init=str(tmp_path / "run")).train(print)
    last = trainer("editor", "cpu", "last", steps=1, init=str(tmp_path / "next"))
    wanted, found = (x.networks["critic"].state_dict() for x in (first, last))
    torch.testing.assert_close(found, wanted)


@pytest.mark.parametrize("model", ["editor", "refiner", "upscaler"])
def test_no_loss_reaches_another_networks_weights(trainer, model):
    run = trainer(model, "gpu", steps=10, init="shipped")
    for name, terms in run.task.losses(Batches(run.task.sampler("train"), 0)[0]).items():
        run.networks.zero_grad()
        sum(terms.values()).backward(retain_graph=True)
        reached = {
            key.split(".")[0] for key, x in run.networks.named_parameters() if x.grad is not None
        }
        assert reached == {name}


def upscaler_without_its_last_layers(patch):
    build = Upscaler.__init__

    def without_late_heads(self):
        build(self)
        del self.noise_head, self.grain_head

    def plain_texture(self, x, noise):
        return 0.1 * self.texture_head(self.texture(x)) + GRAIN * noise.permute(0, 3, 1, 2)

    patch.setattr("facewright.training.upscaler.network.DEPTHS", (0, 0, 0))
    patch.setattr("facewright.training.upscaler.network.completing", lambda *_: lambda *_: None)
    patch.setattr(Upscaler, "__init__", without_late_heads)
    patch.setattr(Upscaler, "_texture", plain_texture)


def editor_without_attention(patch):
    patch.setattr("facewright.training.editor.generator.Attention", lambda _: lambda x, grid: 0 * x)
    patch.setattr("facewright.training.editor.generator.completing", lambda *_: lambda *_: None)


def editor_without_its_region_fill(patch):
    def no_fill(_width):
        return lambda x, chances, photo: 0 * chances[:, :4]

    editor_without_attention(patch)
    patch.setattr("facewright.training.editor.generator.RegionFill", no_fill)


@pytest.mark.parametrize(
    ("model", "earlier", "rounding"),
    [
        ("upscaler", upscaler_without_its_last_layers, 1),
        ("editor", editor_without_attention, 0.002),
        ("editor", editor_without_its_region_fill, 0.002),
    ],
)
def test_an_earlier_releases_run_opens_unchanged(
    trainer, tmp_path, monkeypatch, model, earlier, rounding
):
    with monkeypatch.context() as patch:
        earlier(patch)
        old = trainer(model, "start", steps=3)
        old.train(print)
        exporting.export(tmp_path / "run", tmp_path / "old.onnx")
        example = [torch.from_numpy(x[None]) for x in CATALOG[model].example(64, 64)]
        wanted = old.average(*example)[0]
    resumed = trainer(model, "start", steps=4)
    assert torch.equal(resumed.average(*example)[0], wanted)
    for name, optimizer in old.optimizers.items():
        kept = resumed.optimizers[name].state_dict()["state"]
        torch.testing.assert_close(kept, optimizer.state_dict()["state"])
    resumed.train(print)
    started = trainer(model, "start", "next", steps=1, init=str(tmp_path / "old.onnx"))
    assert (started.average(*example)[0].float() - wanted).abs().max() <= rounding


def test_pixels_count_for_less_only_where_nothing_is_sketched(trainer):
    task = trainer("editor", "start", steps=1).task
    (group,) = Batches(task.sampler("train"), 0)[0]
    lenient = replace(task.recipe, unsketched=0.25)
    for ink, share in ((0, 0.25), (255, 1)):
        group["layers"][..., inputs.SKETCH], group["layers"][:, 9, 9, inputs.SKETCH] = 0, ink
        found = []
        for recipe in (replace(lenient, unsketched=1), lenient):
            task.recipe = recipe
            found.append(task.losses([group])["model"])
        ratios = [(found[1][name] / found[0][name]).item() for name in ("pixel", "edges", "parts")]
        assert ratios == pytest.approx([share, share, 1], rel=1e-4)


def test_tone_counts_only_where_there_are_hints(trainer):
    task = trainer("editor", "start", steps=1).task
    (group,) = Batches(task.sampler("train"), 0)[0]
    task.recipe = replace(task.recipe, tone=1)
    for hint in (None, inputs.SKETCH, inputs.PAINTED):
        group["layers"][..., inputs.SKETCH.start : inputs.PAINTED.stop] = 0
        if hint:
            group["layers"][:, 9, 9, hint] = 255
        assert (task.losses([group])["model"]["tone"] > 0) == bool(hint)


def test_either_upscaler_starts_from_the_other_but_from_nothing_else(trainer):
    run = trainer("upscaler", "start", steps=1, init=str(models.shipped("faithful")))
    wanted = read_weights(models.shipped("faithful"))[1]
    assert torch.equal(run.average.head.weight, wanted["head.weight"])
    with pytest.raises(fw.FacewrightError, match="holds the refiner, not the faithful"):
        trainer("faithful", steps=1, init=str(models.shipped("refiner")))
