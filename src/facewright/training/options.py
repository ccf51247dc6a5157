"""What a run is told to do, and the presets it starts from."""

from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class EditorRecipe:
    """The editor's sample sizes and loss weights. A weight of 0 skips that loss's work."""

    # Each is a window size and its share of a batch.
    windows: tuple[tuple[int, int], ...] = ((128, 8), (256, 4), (512, 1))
    patch: int = 128  # VGG and the discriminator see patches of this size around the hole.
    vgg_share: float = 1.0
    discriminator_width: int = 32
    pixel: float = 1.0
    parts: float = 1.0
    edges: float = 4.0
    unsketched: float = 1.0  # Scales `edges` and eq. 4 for samples with no sketch.
    tone: float = 0.0  # Only for samples with a sketch or colour.
    lattice: float = 30.0
    lpips: float = 0.0  # On whole windows, at half size.
    texture: float = 0.0  # Against a small, restrained critic of patches,
    detail: float = 0.0  # a keener one,
    realism: float = 0.0  # and one of whole windows, which needs `lpips`.
    hole: float = 6.0  # The paper's alpha,
    perceptual: float = 0.0  # sigma,
    style: float = 0.0  # gamma,
    total_variation: float = 0.0  # upsilon,
    adversarial: float = 0.0  # beta,
    penalty: float = 10.0  # theta
    drift: float = 0.001  # and epsilon.


@dataclass(frozen=True)
class UpscalerRecipe:
    """The upscaler's samples and loss weights. With `lpips` at 0, only its shape is trained."""

    window: int = 48  # The side of a small picture.
    zoom: float = 0.48  # The usual size of a sharp face, as a share of the frame's.
    clean: float = 0.62  # The share of samples that have no blur, noise or JPEG,
    scenes: float = 0.08  # of those that show no face,
    backdrops: float = 0.3  # and of faces put before a plain backdrop.
    again: float = 0.3  # The share of samples so small that they take two passes.
    patch: int = 64  # The critic sees one square of this size from each sample.
    pixel: float = 1.0
    lpips: float = 0.0  # At half size. It and the rest are on the textured picture.
    restraint: float = 0.15  # The pixel loss again.
    lattice: float = 8.0
    perceptual: float = 0.06
    style: float = 0.3
    texture: float = 0.025  # Against the critic.


@dataclass(frozen=True)
class RefinerRecipe:
    """The refiner's samples and loss weights."""

    blurred: float = 0.35  # The share of samples that are blurred photos, not the editor's results.
    pool: int = 0  # If not 0, only this many of those results are made, and kept in memory.
    vgg_share: float = 1.0
    pixel: float = 3.0
    parts: float = 4.0
    lpips: float = 8.0
    perceptual: float = 1.2
    style: float = 4.0
    texture: float = 0.6


@dataclass(frozen=True)
class Preset:
    """Settings that belong together."""

    batch_size: int
    learning_rate: float
    network: str = ""  # One of the catalogue's `VARIANTS`, in place of the model's own.
    muon: bool = True  # Otherwise Adam alone.
    cooldown: float = 0.6  # The rate falls to zero over this last share of the run.
    momentum: float = 0.9
    weight_decay: float = 0.1
    average_steps: int = 100  # The horizon of the weight average.
    replay: bool = False  # On one GPU, record the step once. It must then read no value back.
    editor: EditorRecipe = field(default_factory=EditorRecipe)
    upscaler: UpscalerRecipe = field(default_factory=UpscalerRecipe)
    refiner: RefinerRecipe = field(default_factory=RefinerRecipe)


def _small_presets(batch_size: int) -> dict[str, Preset]:
    return {"cpu": Preset(batch_size, 4e-3), "gpu": Preset(128, 3e-3, average_steps=500)}


# The paper gives neither alpha nor the optimiser. Those are PartialConv's, whose losses it uses.
_PAPER = Preset(
    batch_size=4,
    learning_rate=2e-4,
    network="paper",
    muon=False,
    cooldown=0.01,
    editor=EditorRecipe(
        discriminator_width=64, perceptual=0.05, style=120, total_variation=0.1, adversarial=0.001
    ),
)

_LIFELIKE = EditorRecipe(
    parts=1.5,
    edges=5,
    unsketched=0.25,
    tone=25,
    lpips=75,
    texture=0.8,
    hole=10,
    perceptual=1,
    style=6,
)

# Against a discriminator that keeps changing, long momentum overshoots.
_REFINER = Preset(10, 1.5e-3, cooldown=0.7, momentum=0.6, weight_decay=0.03, average_steps=200)
_FAITHFUL = Preset(8, 2e-3, cooldown=0.7, weight_decay=0.03)
# The whole VGG on two large samples lowers LPIPS sooner than a thinned one on many small ones.
_TEXTURED = Preset(
    batch_size=2,
    learning_rate=1e-3,
    cooldown=0.8,
    momentum=0.85,
    weight_decay=0.03,
    average_steps=300,
    upscaler=UpscalerRecipe(
        window=64, zoom=0.9, clean=0.15, backdrops=0.1, again=0.12, pixel=0.15, lpips=3
    ),
)

PRESETS = {
    "editor": {
        # Pixel and part losses alone are the quickest way to a first rough face.
        "start": Preset(batch_size=14, learning_rate=2e-3, cooldown=0.02),
        "cpu": Preset(
            batch_size=12,  # Each window's share is whole, so no process waits for another.
            learning_rate=6e-4,
            cooldown=0.9,
            average_steps=200,
            editor=replace(
                _LIFELIKE, windows=((128, 8), (256, 2), (512, 2)), patch=96, vgg_share=0.375
            ),
        ),
        "gpu": Preset(
            batch_size=56,
            learning_rate=1.2e-3,
            cooldown=0.9,
            momentum=0.8,
            weight_decay=0.05,
            average_steps=500,
            replay=True,
            editor=replace(
                _LIFELIKE,
                windows=((128, 3), (256, 2), (480, 2)),  # Short of the frame, so that faces move.
                patch=96,
                texture=0,
                detail=2,
                realism=5,
                discriminator_width=64,
                total_variation=0.1,
                adversarial=0.5,
            ),
        ),
        "paper": _PAPER,
        "paper-no-vgg": replace(_PAPER, editor=replace(_PAPER.editor, perceptual=0, style=0)),
        "paper-coarse-to-refined": replace(_PAPER, network="coarse-to-refined"),
    },
    "refiner": {
        "cpu": replace(_REFINER, refiner=RefinerRecipe(pool=8000, vgg_share=0.375)),
        "gpu": replace(_REFINER, batch_size=64, average_steps=1000, replay=True),
    },
    "upscaler": {
        "start": _FAITHFUL,
        "cpu": _TEXTURED,
        "gpu": replace(
            _TEXTURED,
            batch_size=48,
            average_steps=1000,
            upscaler=replace(_TEXTURED.upscaler, patch=128),
        ),
    },
    "faithful": {
        "cpu": _FAITHFUL,
        "gpu": replace(
            _FAITHFUL, batch_size=64, average_steps=500, upscaler=UpscalerRecipe(window=64)
        ),
    },
    "srcnn": dict.fromkeys(
        ("cpu", "gpu"),
        Preset(
            8,
            4e-3,
            weight_decay=0.01,
            upscaler=UpscalerRecipe(window=32, clean=1, scenes=0, again=0),
        ),
    ),
    "edges": _small_presets(12),
    "detector": _small_presets(32),
    "parser": _small_presets(20),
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
    save_seconds: float = 120
    compile: bool = False
