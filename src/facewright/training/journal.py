"""What a run writes for people: its options, a log, sample sheets, and both for TensorBoard."""

import json
from dataclasses import asdict
from pathlib import Path

from tensorboardX import SummaryWriter

from facewright.arrays import Array
from facewright.files import replacing
from facewright.training.checkpoint import Progress
from facewright.training.options import Options
from facewright.training.sheets import save_sheet


class Journal:
    def __init__(self, run: Path, options: Options, step: int) -> None:
        self.run = run
        (run / "sheets").mkdir(parents=True, exist_ok=True)
        with replacing(run / "options.json") as file:
            file.write(json.dumps(asdict(options), indent=2, default=str).encode())
        self.board = SummaryWriter(str(run / "tensorboard"), purge_step=step + 1)

    def add(self, progress: Progress, figures: dict[str, float], tiles: list[Array]) -> None:
        with (self.run / "log.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(asdict(progress) | figures) + "\n")
        sheet = save_sheet(tiles, self.run / "sheets" / f"{progress.step:07d}.jpg")
        for name, value in figures.items():
            self.board.add_scalar(f"loss/{name}", value, progress.step)
        self.board.add_image("samples", sheet[::2, ::2], progress.step, dataformats="HWC")
        self.board.flush()

    def close(self) -> None:
        self.board.close()
