"""One pass of LCGE's three stages over a picture, tile by tile."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from facewright.arrays import Array
from facewright.face import Photo, align
from facewright.face.boxes import Box, corner, overlap
from facewright.models import ModelFile
from facewright.upscaling import dictionary
from facewright.upscaling.components import FaceMap, draw_guide
from facewright.upscaling.generation import FACTOR, SIZE_STEP, generate, resampled

WHOLE = 400  # A photo no longer than this is not divided.
TILE = 256  # The longest side of a tile, in the photo's pixels,
MARGIN = 24  # and how much more of the photo the network sees around it.


@dataclass(frozen=True)
class Pass:
    detail: float
    model: ModelFile | None
    advance: Callable[[float], None]  # Called as tiles end,
    share: float = 1  # with amounts that add up to this.
    again: bool = False  # As in `generate`.
    kind: int = Image.Resampling.LANCZOS  # From four times the picture's size to the result's.

    def twice(self, photo: Photo, points: list[Array], size: tuple[int, int]) -> Array:
        """Like `once`, by way of a faithful picture that the network then works on again."""
        times = max(size[0] / photo.size[0] / FACTOR, 1.5 if self.detail else 2)
        between = (round(times * photo.size[0]), round(times * photo.size[1]))
        share = self.share / (1 + times**2)
        first = replace(self, detail=0, share=share, kind=Image.Resampling.BICUBIC)
        second, zoom = (
            replace(self, share=self.share - share, again=True),
            align.zoom(*np.divide(between, photo.size)),
        )
        moved = [align.apply(zoom, face) for face in points]
        return second.once(Photo(first.once(photo, points, between)), moved, size)

    def once(self, photo: Photo, points: list[Array], size: tuple[int, int]) -> Array:
        """Uint8 RGB of this width and height. `points` are the contours of the photo's faces."""
        faces = [FaceMap.of(face) for face in points]
        rgb, tiles = np.empty((size[1], size[0], 3), np.uint8), list(_tiles(photo.size))

        def fill(tile: Box) -> None:
            self._fill(rgb, photo, faces, tile)
            self.advance(self.share / len(tiles))

        with ThreadPoolExecutor(2) as pool:  # The network runs while the last tile is finished.
            list((pool.map if tiles[1:] else map)(fill, tiles))
        return rgb

    def _fill(self, result: Array, photo: Photo, faces: list[FaceMap], tile: Box) -> None:
        """Compute the part of `result` that one tile of the photo becomes."""
        whole = (slice(0, photo.size[1]), slice(0, photo.size[0]))
        rows, columns = (slice(span.start - MARGIN, span.stop + MARGIN) for span in tile)
        seen = overlap((rows, columns), whole)
        rgb, origin = photo.visible(seen), corner(seen)
        view = align.shift(*-origin), (rgb.shape[1], rgb.shape[0])
        guide = draw_guide(faces, *view)
        texture, enhancement = amounts(self.detail)
        picture, exemplars = generate(rgb, guide, texture, self.model, self.again, tuple(origin))
        small = [face for face in faces if face.width <= dictionary.WIDEST]
        if small:
            guide = guide if len(small) == len(faces) else draw_guide(small, *view)
            dictionary.enhance(picture, guide, exemplars, enhancement, tuple(FACTOR * origin))
        ratio = np.array(result.shape[1::-1]) / photo.size
        ends = np.array([[span.start, span.stop] for span in tile[::-1]]).T
        (left, top), (right, bottom) = ends = np.rint(ends * ratio).astype(int)
        result[top:bottom, left:right] = resampled(
            picture, FACTOR * (ends / ratio - origin), (right - left, bottom - top), self.kind
        )


def amounts(detail: float) -> tuple[float, float]:
    """How much of the network's texture and of the dictionary's detail a setting adds."""
    return min(2 * detail, 0.5 + detail), 1.2 * detail


def _tiles(size: tuple[int, int]) -> Iterator[Box]:
    """Tiles of about one size. They start on the network's grid, so that neighbours agree."""
    longest = WHOLE if max(size) <= WHOLE else TILE
    across, down = (
        SIZE_STEP * int(np.ceil(side / np.ceil(side / longest) / SIZE_STEP)) for side in size
    )
    for top in range(0, size[1], down):
        for left in range(0, size[0], across):
            yield slice(top, min(size[1], top + down)), slice(left, min(size[0], left + across))
