"""What a run is told to do, and the presets it starts from."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class EditorRecipe:
    """The editor's sample sizes and loss weights. A weight of 0 skips that loss's work."""

    # Each is a window size and its share of a batch.
    windows: tuple[tuple[int, int], ...] = ((128, 15), (256, 4), (512, 1))
    patch: int = 128  # VGG and the discriminator see patches of this size around the hole.
    vgg_share: float = 1.0
    discriminator_width: int = 32
    parts: float = 1.0
    edges: float = 4.0
    hole: float = 6.0  # The paper's alpha,
    perceptual: float = 0.0  # sigma,
    style: float = 0.0  # gamma,
    total_variation: float = 0.0  # upsilon,
    adversarial: float = 0.0  # beta,
    penalty: float = 10.0  # theta
    drift: float = 0.001  # and epsilon.


@dataclass(frozen=True)
class Preset:
    """Settings that belong together."""

    batch_size: int
    learning_rate: float
    cooldown: float = 0.6  # The rate falls to zero over this last share of the run.
    weight_decay: float = 0.1
    average_steps: int = 100  # The horizon of the weight average.
    editor: EditorRecipe = field(default_factory=EditorRecipe)


def _face_presets(batch_size: int) -> dict[str, Preset]:
    return {"cpu": Preset(batch_size, 4e-3), "gpu": Preset(128, 3e-3, average_steps=500)}


PRESETS = {
    "editor": {
        # Pixel and part losses alone are the quickest way to a first rough face.
        "start": Preset(batch_size=14, learning_rate=2e-3, cooldown=0.02),
        "cpu": Preset(
            batch_size=14,
            learning_rate=1.6e-3,
            cooldown=0.9,
            editor=EditorRecipe(
                patch=96, vgg_share=0.375, parts=0.8, edges=6, perceptual=1.2, style=4
            ),
        ),
        "gpu": Preset(
            batch_size=32,
            learning_rate=1e-3,
            average_steps=500,
            editor=EditorRecipe(
                windows=((128, 2), (256, 3), (512, 3)),
                discriminator_width=64,
                parts=0.3,
                perceptual=0.6,
                style=30,
                total_variation=0.1,
                adversarial=0.05,
            ),
        ),
    },
    "detector": _face_presets(32),
    "parser": _face_presets(20),
}


@dataclass(frozen=True)
class Options:
    """One run. It ends after `steps` or `minutes`, whichever is given."""

    model: str
    data: Path
    cache: Path
    preset: Preset
    steps: int | None = None
    minutes: float | None = None
    init: str | None = None  # "shipped", an exported model, or another run's folder.
    vgg: Path | None = None
    seed: int = 0
    workers: int = 0
    device: str = "cpu"
