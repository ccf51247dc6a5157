"""Several processes on one run, as `torchrun` starts them. One process alone is a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from facewright.errors import FacewrightError
from facewright.training.task import Group, Task


@contextmanager
def joined() -> Iterator[str]:
    """Join the other processes, if there are any. Yields this one's device."""
    device = "cpu"
    if torch.cuda.is_available():
        torch.cuda.set_device(device := f"cuda:{os.environ.get('LOCAL_RANK', 0)}")
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield device
        return
    distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    try:
        yield device
    finally:
        distributed.destroy_process_group()


class _Losses(nn.Module):
    """All of a task's networks as one module, since DDP wraps one forward and one backward pass."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.networks, self.task = task.networks, task

    def forward(self, batch: list[Group]) -> dict[str, Tensor]:
        return {k: v for terms in self.task.losses(batch).values() for k, v in terms.items()}


class Team:
    """`losses` gives a batch's terms, whose gradients are averaged over the processes."""

    def __init__(self, task: Task, device: str) -> None:
        self.device, self.rank, self.size = device, 0, 1
        self.losses: nn.Module = _Losses(task)
        if distributed.is_available() and distributed.is_initialized():
            self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
            self.losses = DistributedDataParallel(self.losses, find_unused_parameters=True)

    def agreed(self, value: float) -> float:
        """The largest of the processes' values. On one clock, they keep one learning rate."""
        if self.size == 1:
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.all_reduce(shared, distributed.ReduceOp.MAX)
        return shared.item()

    def check_same_step(self, step: int) -> None:
        if self.agreed(step) != -self.agreed(-step):
            raise FacewrightError(
                "the machines resumed from different checkpoints; share the run's folder"
            )
