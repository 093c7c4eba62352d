"""The one way that hot loops are compiled."""

import threading
from collections.abc import Callable
from functools import cache, update_wrapper
from typing import Any, TypeVar, cast

from hustings.progress import say

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS = {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.RLock()


def kernel(function: F) -> F:
    """Compile on first use, cache on disk and release the GIL.

    Threads come from :func:`hustings.numerics.threads.over_rows`: Numba's own ``parallel``
    compiles several times slower and is not safe to enter from two threads.
    """
    return cast(F, Deferred(function, lambda numba: numba.njit(cache=True, nogil=True, **_OPTIONS)))


def inline(function: F) -> F:
    """Compile a small function into each kernel that calls it, so that its loop vectorises.

    It cannot be called from Python.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(F, Deferred(function, lambda numba: numba.njit(**options)))


def intrinsic(function: Callable[..., Any]) -> Any:
    """Numba's ``intrinsic``: a function that writes a kernel's instructions itself."""
    return Deferred(function, lambda numba: numba.extending.intrinsic)


class Deferred:
    """A function that is handed to Numba only when it is first needed.

    Importing Numba takes a third of a short command's time, so one that runs no kernel skips it.
    """

    def __init__(self, function: Callable[..., Any], decorator: Callable[[Any], Any]) -> None:
        update_wrapper(self, function)
        self._function, self._decorator = function, decorator
        self._compiled: Any = None

    @property
    def compiled(self) -> Any:
        """What Numba's decorator makes of the function."""
        if self._compiled is None:
            with _lock:
                self._compiled = self._compiled or self._decorator(_numba())(self._function)
        return self._compiled

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.compiled(*arguments, **named)

    def __reduce__(self) -> str:
        """It is pickled by name, as a plain function is."""
        return self._function.__qualname__

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this where one kernel calls another."""
        compiled, typing = self.compiled, _numba().core.registry.cpu_target.typing_context
        typing.refresh()
        return typing.resolve_value_type(compiled)


@cache
def _numba() -> Any:
    """Numba, set to say why the first run is slow."""
    import numba.extending
    from numba.core import event

    class CompileNotice(event.Listener):  # type: ignore[misc]
        def on_start(self, compiling: Any) -> None:
            if compiling.data["dispatcher"].py_func.__module__.startswith("hustings."):
                _say_compiling()

        def on_end(self, compiling: Any) -> None:
            pass

    event.register("numba:compile", CompileNotice())
    return numba


@cache  # so that it is said once
def _say_compiling() -> None:
    say("Compiling numeric code for this machine. This happens once after installing.")
