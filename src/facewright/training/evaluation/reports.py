"""An evaluation's figures as a table and as JSON, and its pictures as a sheet."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from facewright.arrays import Array
from facewright.errors import FacewrightError
from facewright.files import check_target, replacing
from facewright.training.sheets import save_sheet

FILES = ("report.json", "sheet.jpg")
SHOWN = 6  # Photos on the sheet.


@dataclass
class Report:
    """Each row is named by a value for each of `keys`, and holds the means of what it was given."""

    keys: tuple[str, ...]
    titles: tuple[str, ...]  # Of the sheet's columns.
    settings: dict[str, Any]
    tiles: list[Array] = field(default_factory=list)
    _values: dict[tuple[str, ...], dict[str, list[float]]] = field(default_factory=dict)

    def add(self, row: tuple[str, ...], figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._values.setdefault(row, defaultdict(list))[name].append(value)

    def rows(self) -> list[dict[str, Any]]:
        return [
            dict(zip(self.keys, row, strict=True))
            | {k: float(np.mean(v)) for k, v in found.items()}
            for row, found in self._values.items()
        ]

    def table(self) -> str:
        """In Markdown."""
        names = list(dict.fromkeys(name for row in self.rows() for name in row))
        lines = [names, *([_text(row.get(name, "")) for name in names] for row in self.rows())]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)

    def save(self, folder: Path) -> None:
        with replacing(folder / FILES[0]) as file:
            file.write(
                json.dumps(self.settings | {"rows": self.rows()}, indent=2, default=str).encode()
            )
        save_sheet(self.tiles, folder / FILES[1], self.titles)


def make_room(folder: Path, overwrite: bool) -> None:
    """Create the folder for a report, or refuse before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FacewrightError(f"cannot write {folder}: {error.strerror}") from error
    for name in FILES:
        check_target(folder / name, overwrite)


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.{3 if abs(value) < 1 else 2}f}"
