"""Sample sheets: tiles of any size, laid out in rows."""

from pathlib import Path

from PIL import Image

from facewright.arrays import Array
from facewright.files import replacing

WIDTH = 1536


def save_sheet(tiles: list[Array], path: Path) -> None:
    """Write RGB `tiles` as one JPEG, shortest first."""
    places, x, y, bottom = [], 0, 0, 0
    for tile in sorted(tiles, key=len):
        if x + tile.shape[1] > WIDTH:
            x, y = 0, bottom
        places.append((tile, (x, y)))
        x, bottom = x + tile.shape[1], max(bottom, y + len(tile))
    sheet = Image.new("RGB", (WIDTH, bottom))
    for tile, corner in places:
        sheet.paste(Image.fromarray(tile), corner)
    with replacing(path) as file:
        sheet.save(file, "JPEG", quality=92)
