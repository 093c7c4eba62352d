"""What a vote or an answer was typed as, and the codes that stand for no value."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.tables.answers import MAX_LEVELS
from hustings.core.tables.rollcalls import MISSING, NAY, YEA
from hustings.errors import InputError, some
from hustings.files.reading import values
from hustings.files.reading.table import Table
from hustings.files.reading.values import BLANKS
from hustings.numerics.arrays import Floats
from hustings.wording import option

Codes = str | int | Iterable[str | int] | None

_YEAS = ("1", "yea", "yes", "y", "aye", "yay", "true", "for", "agree", "support")
_NAYS = ("0", "-1", "nay", "no", "n", "false", "against", "disagree", "oppose")
_ABSTENTIONS = ("abstain", "abstained", "abstention", "present")
_ABSENCES = (
    *("", "absent", "abs", "excused", "nv", *_ABSTENTIONS),
    *("not voting", "did not vote", "missing", "other", "paired", "vacant", "?", *BLANKS),
    *("no vote", "not present", "not recorded", "absence", "recused"),
)
_NEARLY = 0.75  # difflib's likeness of "Ye" or "Yess" to "Yes" is above this

_NO_OPINION = ("don't know", "dont know", "dk", "no answer", "no opinion", "not sure", "refused")
_BINARY = ("0", "1")
_MIDDLES = ("neutral", "neither", "neither agree nor disagree", "neither support nor oppose")
_LIKERT = (
    *(f"{how}{no}" for how in ("strongly ", "", "somewhat ") for no in ("disagree", "oppose")),
    *_MIDDLES,
    *(f"{how}{yes}" for how in ("somewhat ", "", "strongly ") for yes in ("agree", "support")),
)

USUAL_MISSING_CODES = (
    9,
    66,
    77,
    88,
    89,
    *range(95, 100),
    666,
    777,
    888,
    *range(995, 1000),
    9998,
    9999,
)
_FAR = 3  # times the largest real value
_BESIDE_A_SHORT_SCALE = (-9, -8, -7, 8, 9)
_SCALES_FROM_ONE = (5, 7)  # the usual numbers of points, beside which 0 means no answer


@dataclass(frozen=True)
class VoteCodes:
    """Spellings of yea and nay. With ``given`` codes, every other number is a missing vote.

    If those are words, so is every other word, unless it could be a way to write one of them.
    """

    yea: frozenset[str] = frozenset(_YEAS)
    nay: frozenset[str] = frozenset(_NAYS)
    given: bool = False
    abstain: frozenset[str] = frozenset(_ABSTENTIONS)

    @classmethod
    def of(cls, yea: Codes, nay: Codes) -> "VoteCodes":
        """The user's codes, each one value, a list, or text such as ``"1,2"`` or ``"1-3"``."""
        if yea is None and nay is None:
            return cls()
        if yea is None or nay is None:
            raise InputError(
                f"Give both the yea and the nay codes, such as {option('yea', 1)} and "
                f"{option('nay', 2)}."
            )
        codes = cls(frozenset(listed(yea)), frozenset(listed(nay)), given=True)
        if both := codes.yea & codes.nay:
            raise InputError(f"{some(sorted(both))} cannot be both a yea and a nay code.")
        return codes

    def decode(self, typed: pl.Series) -> pl.Series:
        """Int8 votes, null where the spelling is not known."""
        distinct = typed.drop_nulls().unique()
        spellings = [spelling(value) for value in distinct]
        votes = pl.Series([self._vote(text) for text in spellings], dtype=pl.Int8)
        if not self.given and {"0", "-1"} <= set(spellings):  # either could be the nay
            votes = votes.scatter([i for i, text in enumerate(spellings) if text == "-1"], None)
        decoded = typed.replace_strict(distinct, votes, default=None, return_dtype=pl.Int8)
        return (
            pl.select(pl.when(typed.is_null()).then(MISSING).otherwise(decoded))
            .to_series()
            .cast(pl.Int8)
        )

    def abstaining(self, typed: pl.Series) -> pl.Series:
        """Which votes were neither yea nor nay on purpose."""
        marks = self.abstain - self.yea - self.nay
        found = [value for value in typed.drop_nulls().unique() if spelling(value) in marks]
        return typed.is_in(found).fill_null(False)

    def other_words(self, typed: pl.Series) -> list[str]:
        """The words that are absences only because they are not among the given codes."""
        if not self.given:
            return []
        return sorted(x for x in typed.drop_nulls().unique() if self._is_other_word(spelling(x)))

    def notes_on(self, typed: pl.Series) -> tuple[Note, ...]:
        """A note of the :meth:`other_words`, if there are any."""
        if not (words := self.other_words(typed)):
            return ()
        note = Note(
            "words-read-as-absences",
            ASSUMPTION,
            "These were read as absences: {words}.",
            f"If one is a vote, add it to {option('yea')} or {option('nay')}.",
            words=some(map(repr, words), 12),
        )
        return (note,)

    def _is_other_word(self, text: str) -> bool:
        sides = self.yea | self.nay
        if not self.given or not all(re.search(r"[^\W\d]", code) for code in sides):
            return False
        if text in sides or _is_absence(text) or not re.search(r"[^\W\d]", text):
            return False
        votes = {*sides, *_YEAS, *_NAYS}
        mistyped = any(sorted(text) == sorted(code) for code in sides)
        return not (
            mistyped
            or votes.intersection(re.findall(r"\w+", text))  # as in "Yes (by proxy)"
            or difflib.get_close_matches(text, sides, cutoff=_NEARLY)
        )

    def _vote(self, text: str) -> int | None:
        if text in self.yea:
            return YEA
        if text in self.nay:
            return NAY
        numeric = text.lstrip("-").isdecimal()
        absent = _is_absence(text) or (self.given and numeric) or self._is_other_word(text)
        return MISSING if absent else None


def _is_absence(text: str) -> bool:
    """One of the usual words, or several, as in ``present - not voting``."""
    parts = [part.strip() for part in re.split(r"[-–/,;:()]", text)]
    return text in _ABSENCES or (any(parts) and all(part in _ABSENCES for part in parts))


VOTEVIEW_CODES = VoteCodes(frozenset("123"), frozenset("456"), given=True, abstain=frozenset("78"))


def listed(codes: Codes) -> list[str]:
    """Codes in plain spelling, with ranges such as ``1-5`` written out."""
    if codes is None:
        return []
    if isinstance(codes, str) or not isinstance(codes, Iterable):
        codes = str(codes).split(",")
    found = []
    for text in map(spelling, codes):
        if span := re.fullmatch(r"(-?[0-9]{1,3}) ?(?:[-–:]|\.\.|to) ?(-?[0-9]{1,3})", text):
            first, last = int(span[1]), int(span[2])
            step = 1 if first <= last else -1
            found += [str(number) for number in range(first, last + step, step)]
        elif text:
            found.append(text)
    return found


def spelling(value: object) -> str:
    """Lower-case words, or a whole number in its plainest form."""
    text = unicodedata.normalize("NFKC", str(value)).lower().replace("_", " ").replace("−", "-")
    if re.fullmatch(r"\s*[-+]?[0-9]{1,9}([.,][0-9]*)?(e[-+]?[0-9]{1,2})?\s*", text):
        number = float(text.replace(",", "."))
        return str(int(number)) if number.is_integer() else text
    return " ".join(text.replace("’", "'").split())


@dataclass(frozen=True)
class AnswerScale:
    """``levels`` from lowest to highest, and the codes for no answer, in plain spelling."""

    levels: tuple[str, ...]
    missing: frozenset[str]

    @classmethod
    def of(cls, answers: Codes, missing: Codes) -> "AnswerScale":
        """Each is a list, or text such as ``"1-5"`` or ``"no,maybe,yes"``."""
        levels, blanks = listed(answers), listed(missing)
        if not 2 <= len(levels) <= MAX_LEVELS or len(set(levels)) < len(levels):
            raise InputError(
                f"answers must list from 2 to {MAX_LEVELS} different answers in order, such as "
                f"1-5 or disagree,neutral,agree; got {answers!r}."
            )
        if both := set(levels) & set(blanks):
            raise InputError(f"{some(sorted(both))} cannot be both an answer and missing.")
        return cls(tuple(levels), frozenset(blanks))

    @classmethod
    def evident(cls, typed: pl.Series, missing: Codes, *, numbers: bool) -> "AnswerScale | None":
        """The scale, if ``typed`` holds words of agreement or, with ``numbers``, just 1 to n."""
        blank = cls((), frozenset(listed(missing)))
        seen = {spelling(value) for value in typed.drop_nulls().unique()}
        seen = {text for text in seen if blank._level(text) != 0}
        counted = tuple(str(n + 1) for n in range(len(seen)))
        coded = len(seen) in (8, 9)  # more likely seven answers, and codes for none
        if numbers and 2 <= len(seen) <= MAX_LEVELS and seen == set(counted) and not coded:
            return cls(counted, blank.missing)
        if len(words := tuple(word for word in _LIKERT if word in seen)) > 2:
            return cls(words, blank.missing)
        binary = len(seen) > 1 and all(blank._level(text) for text in seen - set(_BINARY))
        return cls(_BINARY, blank.missing) if numbers and binary else None

    def decode(self, typed: pl.Series) -> pl.Series:
        """Int8 levels from 1, with 0 for no answer and null for anything unknown."""
        typed = typed.fill_null("")
        distinct = typed.unique()
        levels = pl.Series([self._level(spelling(value)) for value in distinct], dtype=pl.Int8)
        return typed.replace_strict(distinct, levels, return_dtype=pl.Int8)

    def _level(self, text: str) -> int | None:
        if text in self.levels:
            return self.levels.index(text) + 1
        if text in self.missing or text in _NO_OPINION:
            return 0
        if not text or len(text) > 20 or text[-1].isdecimal():
            return None if text else 0
        vote = VoteCodes().decode(pl.Series([text]))[0]
        # Any scale takes a yes or a no, at its ends. A binary one takes any word for a vote.
        if vote and (text in ("yes", "no") or (text.isalpha() and self.levels in ((), _BINARY))):
            return max(len(self.levels), 2) if vote > 0 else 1
        return 0 if vote == 0 else None


def far_codes(numbers: Floats) -> list[float]:
    """The usual codes, such as 99 and -999, that lie well off the range of the other numbers."""
    seen = np.unique(numbers[~np.isnan(numbers)])
    usual = np.isin(np.abs(seen), USUAL_MISSING_CODES)
    if usual.all():
        return []
    rest = seen[~usual]
    off = (np.abs(seen) > _FAR * np.abs(rest).max()) | ((seen < 0) & (rest[0] >= 0))
    return [float(code) for code in seen[usual & off]]


def scores_without_codes(table: Table, column: str) -> pl.Series:
    """A column of scores, in which one of the :func:`far_codes` is an error."""
    scores = values.numbers(table, column)
    problem = "looks like a code for no score. Leave such cells empty."
    table.reject_where(scores.is_in(far_codes(scores.to_numpy())), column, problem)
    return scores


def likely_codes(numbers: Floats) -> list[float]:
    """As :func:`far_codes`, and those next to a scale of whole numbers, such as 0 and 8 to 1-7."""
    seen = np.unique(numbers[~np.isnan(numbers)])
    scale = np.setdiff1d(seen, far_codes(seen))
    if len(scale) and (scale == scale.round()).all():
        short = np.setdiff1d(scale, _BESIDE_A_SHORT_SCALE)
        if len(short) and short[0] >= -5 and short[-1] <= 7:
            scale = short
        # A scale that really runs below 0 has about as many points there as above it.
        lopsided = 2 * np.count_nonzero(scale < 0) <= np.count_nonzero(scale > 0)
        if lopsided and scale[0] >= -9 and scale[-1] >= 3:
            scale = scale[scale >= 0]
        if scale[0] == 0 and scale[-1] in _SCALES_FROM_ONE:
            scale = scale[1:]
    return [float(code) for code in np.setdiff1d(seen, scale)]
