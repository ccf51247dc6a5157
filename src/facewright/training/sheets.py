"""Sample sheets: tiles of any size, laid out in rows."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from facewright.arrays import Array
from facewright.editing import inputs
from facewright.files import replacing

WIDTH = 1536
HEADING = 22


def drawn_layers(layers: Array) -> Array:
    """The editor's input (..., 10) as RGB: a white hole with the strokes in it."""
    drawn = layers[..., inputs.PHOTO] | layers[..., inputs.MASK]
    drawn = np.where(layers[..., inputs.PAINTED] > 0, layers[..., inputs.COLOR], drawn)
    return drawn & ~layers[..., inputs.SKETCH]


def save_sheet(tiles: list[Array], path: Path, titles: Sequence[str] = ()) -> Array:
    """Write RGB `tiles` as one JPEG, shortest first, or in columns under `titles`. Returns it."""
    width = len(titles) * tiles[0].shape[1] if titles else WIDTH
    places, x, y = [], 0, HEADING if titles else 0
    bottom = y
    for tile in tiles if titles else sorted(tiles, key=len):
        if x + tile.shape[1] > width:
            x, y = 0, bottom
        places.append((tile, (x, y)))
        x, bottom = x + tile.shape[1], max(bottom, y + len(tile))
    sheet = Image.new("RGB", (width, bottom))
    for tile, corner in places:
        sheet.paste(Image.fromarray(tile), corner)
    for column, title in enumerate(titles):
        ImageDraw.Draw(sheet).text((column * tiles[0].shape[1] + 4, 3), title, font_size=13)
    with replacing(path) as file:
        sheet.save(file, "JPEG", quality=92)
    return np.asarray(sheet)
