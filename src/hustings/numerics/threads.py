"""Threads for compiled kernels. Results never depend on how many there are."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from hustings.errors import InputError

_CELLS_PER_THREAD = 100_000  # below this, waking a thread costs more than it saves
_local = threading.local()
_blas_lock = threading.Lock()
_blas_limits: list[Any] = []  # the limit is the whole process's, so the last to leave lifts it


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


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold the linear algebra library to one thread; also a decorator, ``@serial_blas()``.

    Its idle threads spin after each call, which takes the cores from threaded kernels, and its
    sums change with its thread count.
    """
    import scipy.linalg  # noqa: F401 - its own copy of the library must be loaded first

    with _blas_lock:
        _blas_limits.append(None if _blas_limits else _blas(len(sys.modules)).limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            if (limit := _blas_limits.pop()) is not None:
                limit.restore_original_limits()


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


@lru_cache(maxsize=1)
def _blas(_modules_loaded: int) -> Any:
    """The libraries loaded so far; looking for them takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _all_cores() -> int:
    return os.cpu_count() or 1


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child inherits no live threads."""
    return ThreadPoolExecutor(_all_cores(), thread_name_prefix=f"hustings-{process_id}")
