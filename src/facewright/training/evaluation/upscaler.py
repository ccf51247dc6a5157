"""The comparison of LCGE's paper, at four times, with what each stage adds."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from facewright import models
from facewright.arrays import Array
from facewright.face import Photo
from facewright.training.evaluation import measures
from facewright.training.evaluation.reports import SHOWN, Report
from facewright.training.evaluation.subjects import Trial
from facewright.training.upscaler.degrading import typically_spoiled
from facewright.upscaling import Upscaling, dictionary, structure
from facewright.upscaling.components import FaceMap, draw_guide
from facewright.upscaling.generation import FACTOR, generate, reduced
from facewright.upscaling.passes import amounts

METHODS = (
    "Bicubic",
    "One SRCNN",
    "Five SRCNNs",
    "Five SRCNNs, stage 2",
    "Five SRCNNs, stages 2 and 3",
    "Ours, detail 0",
    "Ours, detail 0.5, stage 1 only",
    "Ours, detail 0.5",
)


def evaluate_upscaler(trial: Trial, longest: int, spoil: bool) -> Report:
    """Reduce each photo, at most `longest` pixels long, and compare its enlargements with it."""
    perception = measures.Perception(trial.vgg)
    settings = {"seed": trial.seed, "model": trial.model, "size": longest, "spoiled": spoil}
    report = Report(("Method",), (*METHODS, "photo"), settings)
    for index, (_, photo) in enumerate(trial.photos()):
        image = Image.fromarray(photo.rgb)
        image.thumbnail((longest, longest), Image.Resampling.LANCZOS, reducing_gap=None)
        sharp = np.asarray(image)[
            : image.height // FACTOR * FACTOR, : image.width // FACTOR * FACTOR
        ]
        rng = np.random.default_rng([trial.seed, index])
        small = Photo.open(typically_spoiled(sharp, rng) if spoil else reduced(sharp))
        wanted, bright = perception.features(sharp), measures.luma(sharp)
        results = list(_enlargements(small, trial.model))
        for method, result in zip(METHODS, results, strict=True):
            figures = {
                "PSNR": measures.psnr(measures.luma(result), bright),
                "SSIM": measures.ssim(measures.luma(result), bright),
                "LPIPS": perception.lpips(perception.features(result), wanted),
            }
            report.add((method,), figures)
        if index < SHOWN:
            size = (240, round(240 * len(sharp) / sharp.shape[1]))
            report.tiles += [
                cv2.resize(x, size, interpolation=cv2.INTER_AREA) for x in (*results, sharp)
            ]
        report.settings["faces"] = index + 1
    return report


def _enlargements(small: Photo, model: models.ModelFile | None) -> Iterator[Array]:
    """One picture for each of `METHODS`."""
    width, height = small.size
    yield np.asarray(
        small.to_pil().resize((FACTOR * width, FACTOR * height), Image.Resampling.BICUBIC)
    )
    guide = draw_guide([FaceMap.of(face.points) for face in small.faces], np.eye(3), small.size)
    (one,), (five,), exemplars = models.run("srcnn", photo=small.rgb[None], guide=guide[None])
    yield from (one, five)
    structured, enhanced = five.copy(), five.copy()
    if found := dictionary.extract(five, guide, exemplars):
        structure.brighten(structured[found.box], found.lacking)
    dictionary.enhance(enhanced, guide, exemplars, 1)
    yield from (structured, enhanced)
    yield Upscaling.of(FACTOR, 0, None, model).enlarge(small).rgb
    yield generate(small.rgb, guide, amounts(0.5)[0], model)[0]
    yield Upscaling.of(FACTOR, 0.5, None, model).enlarge(small).rgb
