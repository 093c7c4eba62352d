"""The errors that hustings raises on purpose. The command line prints them without a traceback."""

import math
from collections.abc import Collection, Iterable

from hustings.wording import worded


class HustingsError(Exception):
    """Something the user can put right; the message says how."""

    def __init__(self, message: str = "") -> None:
        """``message`` may hold phrases from ``hustings.wording``. ``str`` words them for Python."""
        super().__init__(worded(message, "python"))
        self.message = message


class InputError(HustingsError, ValueError):
    """A file, frame or option cannot be used as given."""


class MissingDataError(HustingsError):
    """Public data is neither on this machine nor obtainable."""


class NotPublishedError(MissingDataError):
    """A file is not out yet, as before the first report of a new cycle."""


class DownloadError(MissingDataError):
    """A file exists and cannot be had. No job goes on without it, since its answer would change."""


def check_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    """Refuse an option that is not a finite number from ``low`` to ``high``."""
    if not (math.isfinite(value) and low <= value <= high):
        allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be a finite number, {allowed}; got {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse an option that is not one of ``choices``."""
    if value not in choices:
        raise InputError(f"{name} must be one of {some(choices, 20)}; got {value!r}.")


def some(values: Iterable[object], most: int = 5) -> str:
    """Name the first few values and count the rest, for a message."""
    names = [str(value) for value in values]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
