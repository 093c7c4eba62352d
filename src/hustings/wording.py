"""Remedies, worded for their reader: a flag in a terminal, and a keyword in Python.

:func:`option`, :func:`command` and :func:`either` give a phrase that holds both wordings. It can
stand anywhere in an error's message or a note's remedy, and :func:`worded` then chooses.
"""

import re
from typing import Literal

Reader = Literal["terminal", "python", "page"]

_START, _OR, _END = "\x02", "\x1f", "\x03"  # control characters, which no cell that is read keeps
_PHRASE = re.compile(f"{_START}(.*?){_OR}(.*?){_END}", re.DOTALL)


def either(*, terminal: str, python: str) -> str:
    """A phrase with one wording for the command line and another for Python."""
    return f"{_START}{terminal}{_OR}{python}{_END}"


def option(name: str, value: object = None) -> str:
    """``--seats-needed 218`` or ``seats_needed=218``. Without a ``value``, only the name."""
    flag = f"--{name.replace('_', '-')}"
    if value is None:
        return either(terminal=flag, python=f"`{name}`")
    typed = flag if value is True else f"{flag} {value}"
    return either(terminal=typed, python=f"`{name}={value!r}`")


def command(words: str, function: str | None = None) -> str:
    """``hustings data status`` or ``hustings.data_status()``, unless the ``function`` is named."""
    function = function or words.replace(" ", "_").replace("-", "_")
    return either(terminal=f"`hustings {words}`", python=f"`hustings.{function}()`")


def worded(text: str, reader: Reader) -> str:
    """``text`` with each of its phrases in one wording."""
    return _PHRASE.sub(r"\1" if reader == "terminal" else r"\2", text)
