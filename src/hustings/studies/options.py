"""Options that many jobs share, as people type them."""

import datetime as dt
import re
from collections.abc import Iterable

from hustings.errors import InputError
from hustings.sources.values import parse_date

Numbers = int | str | Iterable[int]
"""One number, several, or text such as ``"107-113"`` or ``"2018,2020"``."""

Day = dt.date | str


def number_list(name: str, numbers: Numbers) -> list[int]:
    """The distinct numbers, in order."""
    text = ",".join(map(str, numbers)) if isinstance(numbers, Iterable) else str(numbers)
    text = numbers if isinstance(numbers, str) else text
    found: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,4})(?:\s*[-–:]\s*([0-9]{1,4}))?\s*", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"{name} must be like 112, 107-113 or 107,109; got {text!r}.")
        found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(found)


def day(name: str, value: Day) -> dt.date:
    """A date, from a date, a timestamp or unambiguous text."""
    if isinstance(value, dt.date):
        return dt.date(value.year, value.month, value.day)
    parsed = parse_date(str(value).strip())
    if parsed is None:
        raise InputError(f"{name} must be a date like 2024-11-05; got {value!r}.")
    return parsed
