"""Sessions in order of time, by their labels: ``112``, ``Spring 2022``, ``OT98`` or ``IX``."""

import re
from collections.abc import Sequence

import polars as pl

from hustings.errors import InputError, some

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_ENDINGS = "uary|ruary|ch|il|e|y|ust|t|tember|ober|ember"
# The month in which each part of a year begins.
_PARTS_OF_A_YEAR = {
    **{f"{name}({_MONTH_ENDINGS})?": month for month, name in enumerate(_MONTHS, 1)},
    "winter": 1,
    "spring": 3,
    "summer": 6,
    "fall|autumn": 9,
    **{f"q{quarter}": 3 * quarter - 2 for quarter in (1, 2, 3, 4)},
}
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth"),
    *("seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"),
)
_ROMAN = r"(?=[ivxl])(xc|xl|l?x{0,3})(ix|iv|v?i{0,3})"
_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_YEAR = r"(?<!\d)(1[789]|20)\d\d"
_SPECIAL = r"special|extra|called|(?<![a-z])[sx] ?\d"  # these follow the year's regular session
_CENTURY, _JULY = 100, 7
_LONGEST_GAP = 10  # years from one century's last session to the next one's first

Time = tuple[int, ...]


def session_times(labels: Sequence[str]) -> dict[str, Time] | None:
    """Numbers that sort the labels by time; ``None`` if the labels do not show their order."""
    distinct = list(dict.fromkeys(labels))
    if all(len(label) == 1 and label.isalpha() for label in distinct):
        return {label: (ord(label.lower()),) for label in distinct}
    texts, months = zip(*map(_spelt_in_digits, distinct), strict=True)
    dated = all(re.search(_YEAR, text) for text in texts)
    # Without years, "Warren 3" and "Burger 1" are not of one series.
    if not dated and len({re.sub(r"[\W_]|\d.*", "", text) for text in texts}) > 1:
        return None
    leads = [re.search(_YEAR if dated else r"\d+|$", text) for text in texts]
    years = _past_the_century([lead[0] if lead else "" for lead in leads])
    times = {}
    for label, text, month, lead, year in zip(distinct, texts, months, leads, years, strict=True):
        rest = text.replace(lead[0], " ", 1) if lead else text
        if 0 < month < _JULY and re.search(rf"{_YEAR} ?[-–/] ?\d", text):
            year += 1  # the spring of 2021-22
        special = bool(re.search(_SPECIAL, rest))
        times[label] = (year, month, special, *map(int, re.findall(r"\d+", rest)))
    return times if len(set(times.values())) == len(times) else None


def session_order(labels: pl.Series) -> pl.Series | None:
    """The positions that put rows in order of session; ``None`` if the labels do not show it."""
    times = session_times(labels.fill_null("").unique().to_list())
    if times is None:
        return None
    places = {label: place for place, label in enumerate(sorted(times, key=times.__getitem__))}
    keys = labels.fill_null("").replace_strict(places).to_frame("place")
    return keys.select(pl.arg_sort_by("place", maintain_order=True)).to_series()


def require_order(labels: Sequence[str]) -> None:
    """Refuse sessions whose order matters and cannot be told. Between two, it does not matter."""
    distinct = list(dict.fromkeys(labels))
    if len(distinct) > 2 and session_times(distinct) is None:
        raise InputError(
            f"Positions move from one session to the next, but the names {some(distinct)} do not "
            f"show their order. Number them, as in '1 {distinct[0]}', or give each its year."
        )


def _spelt_in_digits(label: str) -> tuple[str, int]:
    """A label with digits for its numerals and no season or month, and that month, or else 0."""
    words, month = [], 0
    for word in re.findall(r"q[1-4](?!\d)|[^\W\d_]+|\d+|.", label.lower()):
        part = next((m for name, m in _PARTS_OF_A_YEAR.items() if re.fullmatch(name, word)), 0)
        if part:
            month, word = month or part, " "
        elif word in _ORDINALS:
            word = str(_ORDINALS.index(word) + 1)
        elif re.fullmatch(_ROMAN, word) and not re.search(rf"\d{word}|{word}\d", label.lower()):
            word = str(_roman(word))
        words.append(word)
    return "".join(words), month


def _roman(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(-one if one < after else one for one, after in zip(values, following, strict=True))


def _past_the_century(typed: Sequence[str]) -> list[int]:
    """Numbers in which the years 98, 99, 00 and 02 are 98, 99, 100 and 102."""
    numbers = [int(number or 0) for number in typed]
    low = [number for number in numbers if number < _CENTURY / 2]
    high = [number for number in numbers if number >= _CENTURY / 2]
    if not (low and high) or max(high) >= _CENTURY:
        return numbers
    wraps = min(low) + _CENTURY - max(high) <= min(_LONGEST_GAP, min(high) - max(low) - 1)
    return [number + _CENTURY if wraps and number in low else number for number in numbers]
