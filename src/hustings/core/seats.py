"""The seats of a legislature: one identity for ``8``, ``District 8`` and ``HD-08``."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from hustings.core.districts import state_code

# fmt: off
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth",
)
# fmt: on
_NUMBER_WORDS = {word: number for number, word in enumerate(_ORDINALS, 1)}
_NUMBER_WORDS |= {"twenty": 20, "twentieth": 20, "thirty": 30, "thirtieth": 30}
_CHAMBER_WORDS = {
    **dict.fromkeys(("hd", "ad", "house", "assembly", "representative", "delegate"), "hd"),
    **dict.fromkeys(("sd", "senate", "senatorial"), "sd"),
}
_FILLERS = {"district", "dist", "no", "ld", "legislative", "state", "the", "and"}
_POST_WORDS = {"position", "pos", "post", "seat", "place"}
_WORD = re.compile(r"(\d+)(?:(?:st|nd|rd|th)\b)?|([^\W\d_]+)")


class Seat(NamedTuple):
    """What a seat's name says: its ``state`` and ``chamber`` if it names them, and its ``name``."""

    state: str | None
    chamber: str | None
    name: str


@lru_cache(maxsize=1 << 14)
def parse_seat(text: str) -> Seat:
    """A seat, whose ``name`` is like ``8``, ``12A`` or ``Middlesex 1``.

    A district's posts are lettered, so that ``5, Position 2`` is ``5B``.

    >>> parse_seat("HD-012a"), parse_seat("Twenty-third Middlesex District").name
    (Seat(state=None, chamber='hd', name='12A'), 'Middlesex 23')
    """
    words = _words(text)
    state = chamber = None
    if len(words) > 1 and words[0] not in _CHAMBER_WORDS and len(words[0]) == 2:
        state = state_code(words[0])
        words = words[1:] if state else words
    if len(words) > 1:
        chamber = next(filter(None, map(_CHAMBER_WORDS.get, words)), None)
        words = [word for word in words if word not in _CHAMBER_WORDS]
    return Seat(state, chamber, _usual_order(words) or text.strip())


def seat_keys(names: Collection[str]) -> dict[str, Seat]:
    """What tells these seats apart: a state or a chamber does so only if there are several."""
    seats = {name: parse_seat(name) for name in names}
    if len({seat.state for seat in seats.values()} - {None}) > 1:
        return seats
    several = len({seat.chamber for seat in seats.values()} - {None}) > 1
    return {n: Seat(None, s.chamber if several else None, s.name) for n, s in seats.items()}


def _words(text: str) -> list[str]:
    """Lower-case words and plain numbers, with each post as a letter."""
    plain = re.sub(r"^(\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).casefold())
    words: list[str] = []
    before = ""
    for digits, word in _WORD.findall(plain):
        number = int(digits) if digits else _NUMBER_WORDS.get(word)
        if number is None:
            if word not in _FILLERS | _POST_WORDS:
                words.append(word)
        elif before in ("twenty", "thirty") and word:
            words[-1] = str(int(words[-1]) + number)
        elif before in _POST_WORDS and words and 0 < number <= len(ascii_lowercase):
            words.append(ascii_lowercase[number - 1])
        else:
            words.append(str(number))
        before = before if word == "no" else word
    return words


def _usual_order(words: list[str]) -> str:
    """A county comes before its number, and a letter joins the number before it."""
    places = [word.title() for word in words if not word.isdecimal() and len(word) > 1]
    marks = "-".join(word.upper() for word in words if word.isdecimal() or len(word) == 1)
    return " ".join([*places, re.sub(r"(?<=\d)-(?=\D)", "", marks)]).strip()
