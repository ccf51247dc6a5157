"""The colour of new hair that is hardly painted. Unsure of it, the editor lets it fade to grey."""

from collections.abc import Callable

import cv2
import numpy as np

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.editing.twins import Seeing, shown_pixels
from facewright.face import Face
from facewright.face.boxes import bounds, scaled

CELL = 4  # The side of one value of the editor's `hair`, in pixels.
SURE = 0.8  # Above this chance it is hair; a brow's stays below.
FEWEST = 40  # Cells or pixels. Fewer say little about a colour.
SMALLEST = 500  # Cells of new hair. Less is a repair, whose surroundings are the better guide.
SPECK = 4  # Cells. No more paint than this is a slip, not a dab.
SPARSE = 0.03  # The editor spreads paint by itself once it covers this share of the hair.
BESIDE = 6  # Cells.
REACH = 24  # Cells from real hair or paint, over which the editor's own guess gives way.
STRENGTH = 0.8
# Hair's RGB from that of the darkest part of the brows: a line fitted to the training faces.
BROW_GAIN, BROW_OFFSET = (0.56, 0.6, 0.56), (20, 14, 12)


def color_from_brows(see: Seeing, face: Face | None, hole: Array) -> Array | None:
    """The likeliest RGB of a face's hair, if its brows show outside the bool `hole`."""
    if face is None or len(brows := shown_pixels(see, face, hole, "brows")[0]) < FEWEST:
        return None
    return np.quantile(brows, 0.15, axis=0) * BROW_GAIN + BROW_OFFSET


def color_hair(
    picture: Array, hair: Array, layers: Array, guess: Callable[[], Array | None]
) -> None:
    """Give new hair in uint8 RGB `picture` the colour of the hair that shows, in place.

    `hair` is the editor's chance of it, for the input `layers`. If none shows, the colour is that
    of a dab on the new hair, or else the `guess`.
    """
    cells = layers[CELL // 2 :: CELL, CELL // 2 :: CELL]
    erased, painted = (cells[..., x.start] > 0 for x in (inputs.MASK, inputs.PAINTED))
    new, dabbed = (hair > SURE) & erased, (hair > 0.3) & painted
    beyond = _ramp(~new, BESIDE)  # Farther from the hole, the editor's `hair` is less reliable.
    shown = (hair > SURE) & ~erased & (beyond < 1)
    count, shows = np.count_nonzero(new), np.count_nonzero(shown) >= FEWEST
    # Beside real hair, a dab may mean a streak or a new colour. That is left to the editor.
    if count < SMALLEST or np.count_nonzero(dabbed) > (0 if shows else SPARSE * count):
        return
    small = cv2.resize(picture, hair.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
    wanted: Array | None
    if shows or np.count_nonzero(dabbed) > SPECK:
        wanted = np.median(small[shown] if shows else cells[dabbed][:, inputs.COLOR], axis=0)
    elif (wanted := guess()) is None:
        return
    share = STRENGTH * np.clip(1.6 * hair - 0.45, 0, 1) * _ramp(erased, 3) * (1 - beyond)
    far = np.clip(1.6 * _ramp(~(shown if shows else dabbed), REACH) - 0.6, 0, 1)
    share *= far * min(1, count / SMALLEST - 1)
    weight = cv2.merge([hair * hair * hair + 1e-6] * 3)
    own = cv2.blur(small * weight, (13, 13)) / cv2.blur(weight, (13, 13))
    gain = np.minimum((wanted + 10) / (own + 10), 1.3).astype(np.float32) ** share[..., None]
    box = scaled(span := bounds(erased, 1), CELL)
    gain = cv2.resize(gain[span], None, fx=CELL, fy=CELL)
    hole = cv2.extractChannel(layers[box], inputs.MASK.start)
    changed = cv2.multiply(picture[box], gain, dtype=cv2.CV_8U)
    picture[box] = cv2.copyTo(changed, hole, picture[box].copy())


def _ramp(area: Array, cells: int) -> Array:
    """Rises from 0 at the edge of a bool `area` to 1 this far inside it."""
    return np.minimum(cv2.distanceTransform(area.view(np.uint8), cv2.DIST_L2, 3) / cells, 1)
