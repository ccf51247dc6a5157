"""Keeping a GPU busy: a step recorded as a CUDA graph, and its parts compiled.

A step of a small network is thousands of short kernels, which take Python longer to launch than a
GPU to run. A graph launches them all at once.
"""

from collections import Counter
from collections.abc import Callable, Hashable

import torch

from facewright.training.options import Options
from facewright.training.task import Group, Terms

REHEARSALS = 2  # Plain steps before a recording, in which optimisers and cuDNN set themselves up.

Update = Callable[[list[Group]], Terms]


def compiled[**P, R](options: Options, function: Callable[P, R]) -> Callable[P, R]:
    """`function`, with its elementwise work fused if the run asks for that."""
    return torch.compile(function, dynamic=False) if options.compile else function


class Replayed:
    """Stands in for `update`, which must move nothing between the GPU and Python.

    There is one recording for each shape of batch.
    """

    def __init__(self, update: Update) -> None:
        self._update, self._stream = update, torch.cuda.Stream()
        self._memory = torch.cuda.graph_pool_handle()
        self._seen: Counter[Hashable] = Counter()
        self._recordings: dict[Hashable, Update] = {}

    def __call__(self, batch: list[Group]) -> Terms:
        shapes = tuple(value.shape for group in batch for value in group.values())
        self._seen[shapes] += 1
        if self._seen[shapes] <= REHEARSALS:
            return self._rehearse(batch)
        if shapes not in self._recordings:
            self._recordings[shapes] = self._record(batch)
        return self._recordings[shapes](batch)

    def _rehearse(self, batch: list[Group]) -> Terms:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            terms = self._update(batch)
        torch.cuda.synchronize()
        return terms

    def _record(self, example: list[Group]) -> Update:
        graph = torch.cuda.CUDAGraph()
        slots = [{name: value.clone() for name, value in group.items()} for group in example]
        # Another thread goes on copying batches to the device meanwhile.
        with torch.cuda.graph(graph, self._memory, self._stream, "thread_local"):
            terms = self._update(slots)

        def replay(batch: list[Group]) -> Terms:
            for slot, group in zip(slots, batch, strict=True):
                for name, value in group.items():
                    slot[name].copy_(value)
            graph.replay()
            return dict(zip(terms, torch.stack(list(terms.values())), strict=True))

        return replay
