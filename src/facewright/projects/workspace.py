"""Rendering a photo's steps, and remembering enough that the next change costs only itself."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from facewright.arrays import Array
from facewright.editing import boxes, reshaping
from facewright.editing.boxes import Box, Patch
from facewright.editing.recoloring import dye, parse_color
from facewright.editing.repainting import repaint
from facewright.face import Photo
from facewright.models import ModelFile
from facewright.projects.steps import Paint, Recolor, Reshape, Step
from facewright.projects.strokes import draw_layers, fill_outlines

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Keeps the values used last, up to a count and a total weight. The latest always stays."""

    def __init__(self, count: int, weight: int, weigh: Callable[[Value], int]) -> None:
        self._count, self._weight, self._weigh = count, weight, weigh
        self._values: OrderedDict[str, Value] = OrderedDict()

    def get(self, key: str) -> Value | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: str, value: Value) -> None:
        self._values[key] = value
        self._values.move_to_end(key)
        while len(self._values) > 1 and (
            len(self._values) > self._count
            or sum(map(self._weigh, self._values.values())) > self._weight
        ):
            self._values.popitem(last=False)

    def drop(self, key: str) -> None:
        self._values.pop(key, None)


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

    def photo(self, steps: Sequence[Step]) -> Photo:
        """The whole picture after `steps`."""
        keys = keys_of(steps)
        done, photo = 0, self.original
        for index in range(len(steps), 0, -1):
            if kept := self._photos.get(keys[index]):
                done, photo = index, kept
                break
        for step, key in zip(steps[done:], keys[done + 1 :], strict=True):
            patch = self._patch(photo, step, key)
            photo = patch.on(photo) if patch else photo
        if steps:
            self._photos.put(keys[-1], photo)
        return photo

    @property
    def shown(self) -> str:
        """The key of the picture that `changes` last led to."""
        return next(reversed(self._shown))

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
                    self.photo(steps[:index]), steps[index], key
                )
                after[key] = patch.box if patch else None
        dirty = [box for key in before.keys() ^ after.keys() if (box := (before | after)[key])]
        changed = self._crop(steps, keys[-1], boxes.union(*dirty)) if dirty else None
        self._shown = after
        return changed

    def _crop(self, steps: Sequence[Step], key: str, box: Box) -> Patch:
        """One box of the picture after `steps`, without a copy of the whole for the last step."""
        base = self.photo(steps[:-1])
        rgb = base.rgb[box].copy()
        last = self._patch(base, steps[-1], key) if steps else None
        if last and not boxes.is_empty(shared := boxes.overlap(box, last.box)):
            rgb[boxes.moved(shared, -boxes.corner(box))] = last.rgb[
                boxes.moved(shared, -boxes.corner(last.box))
            ]
        return Patch(box, rgb, base.grey)

    def _patch(self, photo: Photo, step: Step, key: str) -> Patch | None:
        if patch := self._patches.get(key) or self._compute(photo, step):
            self._patches.put(key, patch)
        return patch

    def _compute(self, photo: Photo, step: Step) -> Patch | None:
        if isinstance(step, Paint):
            drawn = draw_layers(step.strokes, photo.size)
            return (
                repaint(photo, drawn, step.seed, self._model)
                if step.strokes and drawn.hole.any()
                else None
            )
        if isinstance(step, Recolor):
            where = fill_outlines(step.outlines, photo.size)
            return dye(photo, where, parse_color(step.color)) if where.any() else None
        return reshaping.warp(photo, pushes_of(step)[0])
