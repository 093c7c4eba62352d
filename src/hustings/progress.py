"""Progress on standard error, shown only once work has lasted long enough to wonder about."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from rich.progress import Progress

_DELAY_SECONDS = 1.5
_outermost = threading.Lock()


class Advance(Protocol):
    def __call__(self, amount: float = 1, total: float | None = None) -> None:
        """Count ``amount`` more as done, and revise the total if it is given."""


def say(message: str) -> None:
    """Tell the user what is going on, unless ``HUSTINGS_QUIET=1``."""
    if not _quiet():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Advance]:
    """Yield a function that advances a bar. Work inside other tracked work shows nothing."""
    if _quiet() or not _outermost.acquire(blocking=False):
        yield _Bar(description, total).advance
        return
    bar = _Bar(description, total)
    timer = threading.Timer(_DELAY_SECONDS, bar.show)
    timer.start()
    try:
        yield bar.advance
    finally:
        timer.cancel()
        timer.join()
        bar.close()
        _outermost.release()


def _quiet() -> bool:
    return os.environ.get("HUSTINGS_QUIET") == "1"


class _Bar:
    def __init__(self, description: str, total: float | None) -> None:
        self._description = description
        self._total = total
        self._done = 0.0
        self._display: Progress | None = None

    def show(self) -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        console = Console(stderr=True)
        if not console.is_terminal:
            say(f"{self._description}...")
            return
        display = Progress(console=console, transient=True)
        display.add_task(escape(self._description), total=self._total, completed=int(self._done))
        display.start()
        self._display = display

    def advance(self, amount: float = 1, total: float | None = None) -> None:
        self._done += amount
        self._total = total or self._total
        if self._display is not None:
            self._display.update(self._display.task_ids[0], completed=self._done, total=self._total)

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()
