"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from hustings.progress import say

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: F) -> F:
    """Compile on first use, cache on disk and release the GIL.

    Threads come from :func:`hustings.numerics.threads.over_rows`: Numba's own ``parallel``
    compiles several times slower and is not safe to enter from two threads.
    """
    options = {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    return cast(F, numba.njit(no_cfunc_wrapper=True, **options)(function))


def inline(function: F) -> F:
    """Compile a small function into each kernel that calls it, so that its loop vectorises.

    It cannot be called from Python.
    """
    options = {"forceinline": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("hustings.")
        if ours and not self.said:
            self.said = True
            say("Compiling numeric code for this machine. This happens once after installing.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
