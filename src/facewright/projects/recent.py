"""A small cache."""

from collections import OrderedDict
from collections.abc import Callable


class Recent[Value]:
    """Keeps the values used last, up to a count and a total weight. The latest always stays."""

    def __init__(self, count: int, weight: int, weigh: Callable[[Value], int]) -> None:
        self._count, self._weight, self._weigh = count, weight, weigh
        self._values: OrderedDict[str, Value] = OrderedDict()

    def get(self, key: str) -> Value | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: str, value: Value) -> None:
        self._values[key] = value
        self._values.move_to_end(key)
        while len(self._values) > 1 and (
            len(self._values) > self._count
            or sum(map(self._weigh, self._values.values())) > self._weight
        ):
            self._values.popitem(last=False)

    def drop(self, key: str) -> None:
        self._values.pop(key, None)
