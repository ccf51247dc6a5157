"""Rendering a photo's steps, and remembering enough that the next change costs only itself."""

import hashlib
from collections.abc import Sequence

import numpy as np

from facewright.arrays import Array
from facewright.editing import reshaping
from facewright.editing.recoloring import dye, parse_color
from facewright.editing.repainting import Draft, Repainting
from facewright.face import Photo, boxes
from facewright.face.boxes import Box, Patch
from facewright.models import ModelFile
from facewright.projects.recent import Recent
from facewright.projects.steps import Paint, Recolor, Reshape, Step
from facewright.projects.strokes import draw_layers, fill_outlines


def keys_of(steps: Sequence[Step]) -> list[str]:
    """A name for the picture before any step (the empty string), and after each."""
    keys = [""]
    for step in steps:
        keys.append(hashlib.sha256((keys[-1] + step.model_dump_json()).encode()).hexdigest()[:24])
    return keys


def pushes_of(step: Reshape) -> tuple[list[reshaping.Push], Array]:
    """A reshape step's fields, and where they leave the face's points."""
    return reshaping.pushes_for(np.array(step.points), step.amounts.model_dump(), step.moves)


class Workspace:
    """One photo. Use it from one thread at a time."""

    def __init__(self, original: Photo, model: ModelFile | None = None) -> None:
        self.original, self._model = original, model
        size = original.rgb.nbytes
        self._photos = Recent[Photo](2, 2 * size, lambda photo: size)
        self._patches = Recent[Patch](200, max(size, 32_000_000), lambda patch: patch.rgb.nbytes)
        self._shown: dict[str, Box | None] = {"": None}  # The steps that `changes` last gave.
        self._begun: dict[str, Repainting] = {}  # The one that `draft` left unfinished.

    def photo(self, steps: Sequence[Step]) -> Photo:
        """The whole picture after `steps`."""
        return self._photo(steps, keys_of(steps))

    def _photo(self, steps: Sequence[Step], keys: list[str]) -> Photo:
        """`keys` may run on past `steps`."""
        done, photo = 0, self.original
        for index in range(len(steps), 0, -1):
            if kept := self._photos.get(keys[index]):
                done, photo = index, kept
                break
        for step, key in zip(steps[done:], keys[done + 1 :], strict=False):
            patch = self._patch(photo, step, key)
            photo = patch.on(photo) if patch else photo
        if steps:
            self._photos.put(keys[len(steps)], photo)
        return photo

    @property
    def shown(self) -> str:
        """The key of the picture that `changes` last led to."""
        return next(reversed(self._shown))

    def draft(self, steps: Sequence[Step]) -> Draft | None:
        """A quick look at the last step, if it is new and has one. `changes` goes on from it."""
        keys = keys_of(steps)
        if not steps or not isinstance(last := steps[-1], Paint) or self._patches.get(keys[-1]):
            return None
        begun = self._begin(self._photo(steps[:-1], keys), last)
        self._begun = {keys[-1]: begun} if begun else {}
        return begun.draft() if begun else None

    def changes(self, steps: Sequence[Step], afresh: bool) -> Patch | None:
        """The rectangle that turns the `shown` picture, or `afresh` the original, into `steps`'."""
        keys = keys_of(steps)
        before = {"": None} if afresh else self._shown
        after: dict[str, Box | None] = {"": None}
        for index, key in enumerate(keys[1:]):
            if key in before:
                after[key] = before[key]
            else:
                patch = self._patches.get(key) or self._patch(
                    self._photo(steps[:index], keys), steps[index], key
                )
                after[key] = patch.box if patch else None
        dirty = [box for key in before.keys() ^ after.keys() if (box := (before | after)[key])]
        changed = self._crop(steps, keys, boxes.union(*dirty)) if dirty else None
        self._shown = after
        return changed

    def _crop(self, steps: Sequence[Step], keys: list[str], box: Box) -> Patch:
        """One box of the picture after `steps`, without a copy of the whole for the last step."""
        base = self._photo(steps[:-1], keys)
        rgb = base.rgb[box].copy()
        last = self._patch(base, steps[-1], keys[-1]) if steps else None
        if last and not boxes.is_empty(shared := boxes.overlap(box, last.box)):
            rgb[boxes.moved(shared, -boxes.corner(box))] = last.rgb[
                boxes.moved(shared, -boxes.corner(last.box))
            ]
        return Patch(box, rgb, base.grey)

    def _patch(self, photo: Photo, step: Step, key: str) -> Patch | None:
        if patch := self._patches.get(key) or self._compute(photo, step, key):
            self._patches.put(key, patch)
        return patch

    def _begin(self, photo: Photo, step: Paint) -> Repainting | None:
        drawn = draw_layers(step.strokes, photo.size) if step.strokes else None
        if drawn is None or not drawn.hole[drawn.box].any():
            return None
        return Repainting(photo, drawn, step.seed, self._model)

    def _compute(self, photo: Photo, step: Step, key: str) -> Patch | None:
        if isinstance(step, Paint):
            begun = self._begun.pop(key, None) or self._begin(photo, step)
            return begun.finish() if begun else None
        if isinstance(step, Recolor):
            where = fill_outlines(step.outlines, photo.size)
            return dye(photo, where, parse_color(step.color)) if where.any() else None
        return reshaping.warp(photo, pushes_of(step)[0])
