"""The array type used in signatures; docstrings give layout, dtype and range."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
