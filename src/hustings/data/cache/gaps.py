"""The public files that a job had to do without, and the note that says so."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import ParamSpec, TypeVar

from hustings.core.result import Result

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", bound=Result)

_NOTE = "Made without public files that are not out yet or not at hand"

_records: ContextVar[tuple[set[str], ...]] = ContextVar("gaps", default=())


@contextmanager
def recording_gaps() -> Iterator[set[str]]:
    """Yield a set that fills with the name of each file that a job went on without."""
    gaps: set[str] = set()
    token = _records.set((*_records.get(), gaps))
    try:
        yield gaps
    finally:
        _records.reset(token)


def note_gaps(*names: str) -> None:
    """Add missing files to every open record."""
    for gaps in _records.get():
        gaps.update(names)


def noting_gaps(job: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """``job``, whose result ends with one note on all the files that it lacked."""

    @functools.wraps(job)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        with recording_gaps() as gaps:
            result = job(*arguments, **options)
        if not gaps:
            return result
        others = [note for note in result.notes if not note.startswith(_NOTE)]
        note = f"{_NOTE}: {', '.join(sorted(gaps))}. See `hustings data status`."
        return replace(result, notes=(*others, note))

    return run
