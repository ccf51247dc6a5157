"""A progress bar on standard error, with messages above it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def tell(message: str) -> None:
    """One line on standard error."""
    print("facewright:", *message.splitlines(), file=sys.stderr)


@contextmanager
def progress_bar(
    label: str, total: float, lasting: bool = True
) -> Iterator[Callable[[float], None]]:
    """Yields a function that advances the bar. Off a terminal, only a `lasting` bar's end shows."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    hidden = not (lasting or console.is_terminal)
    with Progress(console=console, transient=not lasting, disable=hidden) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)
