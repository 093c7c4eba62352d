"""Whom a result's source line credits."""

import functools
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import ParamSpec, TypeVar

from hustings.core.result import Result
from hustings.files.reading.provenance import recording

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def publishers_of(names: Collection[str]) -> tuple[str, ...]:
    """The publishers, by their short names, of those ``names`` that are in the catalogue."""
    if not names:
        return ()
    from hustings.data.catalogue import catalogue  # slow to import, and most jobs need none of it

    credits = (entry.credit for entry in catalogue() if entry.name in names)
    return tuple(sorted({re.split(r"[;:]| \(|, (?=[a-z])", credit)[0] for credit in credits}))


def credited(job: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """``job``, whose result names the publishers of the public files that it read."""

    @functools.wraps(job)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        with recording() as read:
            answer = job(*arguments, **options)
        public = publishers_of(read.public)
        if public and isinstance(answer, Result):
            return replace(answer, publishers=tuple(sorted({*answer.publishers, *public})))
        return answer

    return run
