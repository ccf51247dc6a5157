"""Getting batches to the network: drawn by worker processes and, on a GPU, kept on the device."""

import itertools
import random
import threading
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, default_collate

from facewright.training.task import Group, Sampler


class Batches(Dataset[list[Group]]):
    """Batch number `step` depends only on it, the seed and the process, so a resumed run agrees."""

    def __init__(self, sampler: Sampler, seed: int, rank: int = 0) -> None:
        self.sampler, self.seed, self.rank = sampler, seed, rank

    def __getitem__(self, step: int) -> list[Group]:
        groups = self.sampler(np.random.default_rng([self.seed, step, self.rank]))
        return [default_collate(list(group)) for group in groups]


def to_device(batch: list[Group], device: str) -> list[Group]:
    return [{name: value.to(device) for name, value in group.items()} for group in batch]


def stream(batches: Batches, first: int, workers: int) -> Iterator[list[Group]]:
    """Batches in order from number `first`, without end."""
    steps = itertools.count(first)
    loader = DataLoader(
        batches,
        None,
        sampler=steps,
        num_workers=workers,
        worker_init_fn=_one_thread,
        multiprocessing_context="fork" if workers else None,
    )
    return iter(loader)


def _one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)


class DevicePool:
    """Keeps the latest batches on the device, so that a fast GPU never waits for the workers.

    Each batch is served once as it arrives. When none is new, an earlier one is served again.
    """

    WARM = 32  # Until it holds this many, the pool waits rather than repeat itself.

    def __init__(self, source: Iterator[list[Group]], device: str, budget_bytes: int) -> None:
        self._source, self._device, self._budget = source, device, budget_bytes
        self._fresh: list[list[Group]] = []
        self._served: list[list[Group]] = []
        self._error: Exception | None = None
        self._open = True
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._fill, daemon=True)
        self._thread.start()

    def __iter__(self) -> "DevicePool":
        return self

    def __next__(self) -> list[Group]:
        with self._changed:
            self._changed.wait_for(
                lambda: self._fresh or self._error or len(self._served) >= self.WARM
            )
            if self._error:
                raise self._error
            if not self._fresh:
                return random.choice(self._served)
            batch = self._fresh.pop(0)
            self._changed.notify_all()
        size = sum(value.nbytes for group in batch for value in group.values())
        self._served = [*self._served, batch][-max(1, self._budget // size) :]
        return batch

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify_all()
        self._thread.join()

    def _fill(self) -> None:
        try:
            streams = torch.get_device_module(self._device)
            # Off the training stream, copies and steps overlap. No batch is freed while in use,
            # since a step waits for its own result.
            aside = streams.Stream(self._device)
            for batch in self._source:
                with streams.stream(aside):
                    moved = to_device(batch, self._device)
                with self._changed:
                    self._fresh.append(moved)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: len(self._fresh) < 4 or not self._open)
                    if not self._open:
                        return
        except Exception as error:  # Raised again in the training thread.
            with self._changed:
                self._error = error
                self._changed.notify_all()


def pool_budget(device: str) -> int:
    """A quarter of the GPU's memory, in bytes."""
    return int(torch.cuda.get_device_properties(device).total_memory // 4)
