"""Threads for compiled kernels. Results never depend on how many there are."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise

from hustings.errors import InputError

_CELLS_PER_THREAD = 100_000  # below this, waking a thread costs more than it saves
_local = threading.local()


def thread_count() -> int:
    """``HUSTINGS_THREADS``, or else every core that this process may use."""
    if getattr(_local, "alone", False):
        return 1
    asked = os.environ.get("HUSTINGS_THREADS")
    if not asked:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _all_cores()
    if not asked.isdecimal() or not 1 <= int(asked) <= 1024:
        raise InputError(f"The thread count must be from 1 to 1024; got {asked!r}.")
    return int(asked)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep kernels on the calling thread, because its siblings already fill the cores."""
    before = getattr(_local, "alone", False)
    _local.alone = True
    try:
        yield
    finally:
        _local.alone = before


def over_rows(function: Callable[..., object], rows: int, *args: object, cells: int) -> None:
    """Call ``function(start, stop, *args)`` on blocks that together cover ``range(rows)``.

    Each row's result must depend on that row alone and be written into an array in ``args``.
    ``cells`` is the size of the whole job in inner-loop steps; small jobs stay on one thread.
    """
    blocks = max(1, min(thread_count(), rows, cells // _CELLS_PER_THREAD))
    first, *others = pairwise(rows * block // blocks for block in range(blocks + 1))
    pending = [_pool(os.getpid()).submit(function, *block, *args) for block in others]
    function(*first, *args)
    for job in pending:
        job.result()


def _all_cores() -> int:
    return os.cpu_count() or 1


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits no live threads."""
    return ThreadPoolExecutor(_all_cores(), thread_name_prefix=f"hustings-{process_id}")
