"""The paper's section 3.1: the sketch and the colour map of an aligned face."""

import cv2
import numpy as np

from facewright import models
from facewright.arrays import Array
from facewright.editing.lines import equalized, follow, thin
from facewright.face import align

THRESHOLD = 0.5  # The chance from which an edge is drawn,
SHORTEST = 20  # and the fewest pixels of a piece that stays.
BILATERAL_PASSES = 20


def equalized_color(photo: Array) -> Array:
    """An RGB photo with its contrast evened out by CLAHE and its hues kept."""
    planes = cv2.cvtColor(photo, cv2.COLOR_RGB2YCrCb)
    return cv2.cvtColor(cv2.insertChannel(equalized(photo), planes, 0), cv2.COLOR_YCrCb2RGB)


def edge_chances(photo: Array, model: models.ModelFile | None = None) -> Array:
    """HED's output for an RGB photo: float32 (H, W)."""
    height, width = photo.shape[:2]
    return models.run("edges", model, photo=align.padded(photo, 16)[None])[0][0, :height, :width]


def ridges(chances: Array) -> Array:
    """`chances`, zeroed except along their crests."""
    smooth = cv2.GaussianBlur(chances, (0, 0), 1)
    wide = cv2.GaussianBlur(chances, (0, 0), 2)
    xx, xy, yy = (cv2.Sobel(wide, -1, *orders) for orders in ((2, 0), (1, 1), (0, 2)))
    across = np.arctan2(-2 * xy, yy - xx) / 2  # Where the surface curves down most.
    y, x = np.indices(chances.shape, np.float32)
    crest = np.ones(chances.shape, bool)
    for sign in (1, -1):
        places = x + sign * np.cos(across), y + sign * np.sin(across)
        crest &= 1.002 * smooth >= cv2.remap(
            smooth, *places, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
    return chances * crest


def sketch_of(photo: Array) -> Array:
    """Bool (H, W): equalise, detect, thin, drop small pieces, smooth.

    HED sees the face at half size, as it learned from pictures whose subjects are that small.
    """
    size = photo.shape[1::-1]
    chances = edge_chances(
        equalized_color(cv2.resize(photo, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    )
    crests = ridges(cv2.resize(chances, size, interpolation=cv2.INTER_CUBIC)) > THRESHOLD
    lines = thin(cv2.dilate(crests.view(np.uint8), np.ones((2, 2), np.uint8), anchor=(0, 0)) > 0)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(lines.view(np.uint8))
    lines &= (stats[:, cv2.CC_STAT_AREA] >= SHORTEST)[np.asarray(pieces, np.intp)]
    paths = [np.rint(path).astype(np.int32) for path in follow(lines)]
    return cv2.polylines(np.zeros(lines.shape, np.uint8), paths, False, 1).view(bool)


def color_map(photo: Array, parts: Array) -> Array:
    """Uint8 RGB: a median filter, twenty bilateral ones, then the median colour of each part."""
    smooth = cv2.medianBlur(photo, 3)
    for _ in range(BILATERAL_PASSES):
        smooth = cv2.bilateralFilter(smooth, 5, 30, 3)
    palette = np.zeros((parts.max() + 1, 3), np.uint8)
    for part in np.unique(parts):
        palette[part] = np.median(smooth[parts == part], axis=0)
    return palette[parts]
