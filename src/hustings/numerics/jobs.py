"""The one seam for many independent jobs: bootstraps, chains, years, legislatures, files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from hustings.errors import HustingsError
from hustings.numerics.threads import one_thread, serial_blas, thread_count
from hustings.progress import progress

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_CONNECT_SECONDS = 10
_on_cluster = ContextVar("on_cluster", default=False)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Inside this block, independent jobs run on the Dask scheduler at ``address``.

    Its workers need the same release of hustings, and the same paths to any files.

    Args:
        address: Where the scheduler listens, such as ``tcp://scheduler:8786``.

    Examples:
        >>> import hustings
        >>> with hustings.cluster("tcp://scheduler:8786"):  # doctest: +SKIP
        ...     fit = hustings.wnominate("votes.csv", trials=1000)
    """
    try:
        from distributed import Client
    except ImportError as error:
        raise HustingsError('A cluster needs the dask extra: pip install ".[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise HustingsError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    token = _on_cluster.set(True)
    try:
        with client:
            if not client.nthreads():
                raise HustingsError(f"The Dask scheduler at {address} has no workers. Start some.")
            yield
    finally:
        _on_cluster.reset(token)


def run_jobs(
    function: Callable[[Task], Answer], tasks: Sequence[Task], description: str
) -> list[Answer]:
    """Return ``[function(task) for task in tasks]``, computed side by side.

    A job may run in another process, and more than once, so it must be picklable, carry its own
    seed and return all that it produces.
    """
    if len(tasks) <= 1:
        return [function(task) for task in tasks]
    from joblib import Parallel, delayed, parallel_config

    backend, workers = ("dask", -1) if _on_cluster.get() else ("threading", thread_count())
    # With no arguments there is nothing for Dask to scatter, and so to lose with a worker.
    calls = [partial(_alone, function, task) for task in tasks]
    jobs = (delayed(call)() for call in calls)
    answers = []
    with progress(description, len(tasks)) as advance, parallel_config(backend):
        for answer in Parallel(workers, return_as="generator", batch_size=1)(jobs):
            answers.append(answer)
            advance(1)
    return answers


def _alone(function: Callable[[Task], Answer], task: Task) -> Answer:
    with one_thread(), serial_blas():
        return function(task)
