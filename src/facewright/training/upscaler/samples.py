"""One training sample: a sharp crop of a face or a scene, its small copy, and the guide."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from facewright.arrays import Array
from facewright.face import align
from facewright.face.contours import CONTOURS, Region, mirrored
from facewright.training.data import Faces, Scenes
from facewright.training.editor.samples import relight
from facewright.training.options import Options, UpscalerRecipe
from facewright.training.upscaler import degrading
from facewright.upscaling.components import FaceMap, draw_guide
from facewright.upscaling.generation import FACTOR, GRAIN_TILE, SIZE_STEP, noise_at


@dataclass(frozen=True)
class UpscalerSampler:
    """Draws batches. `scenes`, if the data has any, teach what lies around faces."""

    faces: Faces
    scenes: Scenes | None
    recipe: UpscalerRecipe
    batch_size: int

    @classmethod
    def of(cls, options: Options, split: str) -> "UpscalerSampler":
        faces, preset = Faces(options.data, split, options.cache), options.preset
        scenes = Scenes(options.data, split) if (options.data / "scenes").is_dir() else None
        return cls(faces, scenes, preset.upscaler, preset.batch_size)

    def __call__(self, rng: Generator) -> list[list[dict[str, Array]]]:
        """A group for one pass, and one for a second pass if the batch has room for it."""
        again = int(self.batch_size * self.recipe.again + rng.random())
        side = SIZE_STEP * round(self.recipe.window / rng.uniform(1.55, 2.6) / SIZE_STEP)
        first = [self.draw(rng) for _ in range(max(1, self.batch_size - again))]
        second = [self.draw(rng, side) for _ in range(self.batch_size - len(first))]
        return [first, second] if second else [first]

    def draw(self, rng: Generator, side: int | None = None) -> dict[str, Array]:
        """With a `side` below the window's, the photo is that small and needs two passes."""
        size = self.recipe.window
        if self.scenes and rng.random() < self.recipe.scenes:
            photo = self.scenes.photos[rng.integers(len(self.scenes))]
            sharp, _ = _crop(photo, rng.uniform(0.7, 1), FACTOR * size, rng.random(2))
            faces: list[FaceMap] = []
        else:
            sharp, faces = self._face(FACTOR * size, size / (side or size), rng)
        sharp = relight(sharp, rng)
        guide = draw_guide(faces, np.eye(3), (size, size))
        turns = int(rng.integers(1, 4)) if rng.random() < 0.06 else 0
        sharp, guide = (np.ascontiguousarray(np.rot90(x, turns)) for x in (sharp, guide))
        clean = rng.random() < self.recipe.clean
        spoil = degrading.any_clean if clean else degrading.any_spoiled
        small = spoil(sharp, len(sharp) / (side or size), rng)
        x, y = rng.integers(GRAIN_TILE, size=2).tolist()
        noise = noise_at((x, y), guide.shape)
        return {"photo": small.copy(), "guide": guide, "noise": noise, "target": sharp}

    def _face(self, side: int, larger: float, rng: Generator) -> tuple[Array, list[FaceMap]]:
        index = int(rng.integers(len(self.faces)))
        photo, points = self.faces.photos[index], self.faces.points[index]
        if rng.random() < self.recipe.backdrops:
            photo = _before_a_backdrop(photo, self.faces.regions[index], rng)
        if rng.random() < 0.5:
            photo = photo[:, ::-1]
            points = mirrored(points, align.FRAME)
        scale = max(0.24, self.recipe.zoom * np.exp(rng.normal(0, 0.45)))
        if scale > 1:  # A stretched photo is soft, and would teach softness.
            scale = scale**0.2
        scale = min(scale * larger, max(scale, 1.1))
        place = rng.random(2) if rng.random() < 0.6 else rng.normal([0.5, 0.6], 0.15).clip(0, 1)
        sharp, matrix = _crop(photo, scale, side, place)
        # Contours found on a small picture are off by a little, each in its own way.
        points = points + rng.normal(0, 2, 2)
        for span in CONTOURS.values():
            points[span] += rng.normal(0, 2.5, 2)
        found = rng.random() < 0.93
        return sharp, [FaceMap.of(align.apply(align.zoom(1 / FACTOR) @ matrix, points))] * found


def _before_a_backdrop(photo: Array, regions: Array, rng: Generator) -> Array:
    """As in a studio or a passport. Snapshots seldom have so crisp an outline."""
    person = cv2.blur(cv2.blur((regions > 0).astype(np.float32), (9, 9)), (9, 9))
    # Hair's outline follows its own light and dark strands.
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY).astype(np.float32)
    hair = cv2.blur((regions == Region.HAIR).astype(np.float32), (15, 15))
    ragged = (cv2.blur(grey, (7, 7)) - grey) * hair * (1.05 - person) * rng.uniform(0.02, 0.1)
    share = np.clip((person - 0.7 + ragged * (person > 0.02)) * rng.uniform(4, 14) + 0.5, 0, 1)
    color = 255 * rng.random() ** 0.4 + rng.normal(0, rng.choice([4, 40]), 3)
    backdrop = cv2.resize(
        np.clip(color + rng.normal(0, 8, (2, 2, 1)), 0, 255).astype(np.uint8), grey.shape
    )
    return cv2.blendLinear(photo, backdrop, share, 1 - share)


def _crop(photo: Array, scale: float, side: int, place: Array) -> tuple[Array, Array]:
    """A square of `photo` times `scale`, at a `place` in 0..1, and the transform to it."""
    span = round(side / scale)
    room = np.array(photo.shape[1::-1]) - span
    left, top = np.rint(room * place).astype(int).tolist()
    piece = np.ascontiguousarray(photo[max(0, top) : top + span, max(0, left) : left + span])
    before = (max(0, -top), max(0, -left))
    after = span - np.add(before, piece.shape[:2])
    piece = cv2.copyMakeBorder(piece, before[0], after[0], before[1], after[1], cv2.BORDER_REFLECT)
    resized = Image.fromarray(piece).resize((side, side), Image.Resampling.LANCZOS)
    return np.asarray(resized), align.zoom(side / span) @ align.shift(-left, -top)
