"""The one seam for many independent jobs: bootstraps, chains, years, legislatures, files."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hustings.numerics.threads import one_thread, serial_blas, thread_count
from hustings.progress import progress

Task = TypeVar("Task")
Answer = TypeVar("Answer")


def run_jobs(
    function: Callable[[Task], Answer], tasks: Sequence[Task], description: str
) -> list[Answer]:
    """Return ``[function(task) for task in tasks]``, computed side by side.

    A job may run in another process, so it must be picklable, carry its own seed and return
    all that it produces.
    """
    if len(tasks) <= 1:
        return [function(task) for task in tasks]
    from joblib import Parallel, delayed, parallel_config

    answers = []
    with (
        progress(description, len(tasks)) as advance,
        parallel_config(prefer="threads"),
    ):
        parallel = Parallel(n_jobs=thread_count(), return_as="generator")
        for answer in parallel(delayed(_alone)(function, task) for task in tasks):
            answers.append(answer)
            advance(1)
    return answers


def _alone(function: Callable[[Task], Answer], task: Task) -> Answer:
    with one_thread(), serial_blas():
        return function(task)
