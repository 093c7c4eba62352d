"""The one place that normalises people's names and links them between two lists."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby, permutations
from typing import NamedTuple

import polars as pl

_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
_TITLES = {"mr", "mrs", "ms", "miss", "dr", "hon", "rev", "sen", "rep", "senator", "md", "phd"}
_TITLES |= {"representative", "esq", "col", "ltc", "capt", "ret", "dds", "cpa", "honorable"}
_ASIDES = _SUFFIXES | _TITLES
_PARTICLES = {"de", "del", "la", "le", "van", "von", "der", "den", "mc", "mac", "st", "di", "o"}
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_NICKNAME = re.compile(
    r"\"+([^\"]*)\"+|“([^”]*)”|[(\[]([^)\]]*)[)\]]|(?<!\w)['‘]([^'’]+)['’](?!\w)"
)
_MARKS = re.compile(r"[\u0300-\u036f'’`\\]|\b(m\.d|ph\.d)\b")
_WORD = re.compile(r"[^\W_]+")
# How well two given names, and two surnames, agree: from worst to best.
_CONFLICT, _UNKNOWN, _INITIAL, _VARIANT, _SAME = range(5)
_OTHER_SURNAME, _MISSPELT, _COMPOUND, _SAME_SURNAME = range(4)

# Familiar forms of given names that are not simply their first letters.
_FAMILIES = """
abigail abby; albert bert; alexander sandy; alfred fred; andrew andy drew; angela angie;
anthony tony;
barbara barb; benjamin benny bennie; bernard bernie; bradley brad;
catherine katherine kathryn kathleen cathleen cathy kathy kate katie kay;
charles charlie chuck chip; christina christine chrissy; christopher kit;
dustin dusty; cynthia cindy; daniel danny; david dave;
deborah debra debbie; dennis denny; donald donnie; edward ted eddie ned; edmund ted;
elizabeth liz lizzie beth betty betsy; eugene gene; francis frank; frederick fred fritz rick;
gabrielle gabby; gabriel gabe; gerald jerry gerry; gerard jerry gerry; gregory gregg;
harold hal harry; henry hank harry; jacob jake; jacqueline jackie jacky; james jim jimmy jamie;
jeffrey geoffrey jeff; jennifer jenny; jerome jerry; jerrold jerry; jesus chuy;
john jack johnny jon; joseph joe joey; judith judy; kenneth kenny; lawrence laurence larry;
louis luis lou; margaret maggie peggy meg marge; martin marty; melvin mel; michael mike mick mickey;
nathan nathaniel nate; nicholas nick; norman norm; patricia patty patti trish tricia;
philip phillip; randall randolph randal randy; rebecca becky becca; richard dick rick ricky ric;
robert bob bobby robb robbie bert; ronald ronnie ronny; russell rusty; samuel sammy;
sandra sandy; stephen steven steve; susan suzanne sue susie; terrence terence terrance terry;
theodore ted teddy; theresa teresa terri; thomas tom tommy; victoria vicky vicki;
vincent vince; virginia ginny; walter wally; william bill billy willie; zachary zack zak
"""
_FORMS = {pair for family in _FAMILIES.split(";") for pair in permutations(family.split(), 2)}
NICKNAMES = {
    name: [name, *(other for _, other in pairs)]
    for name, pairs in groupby(sorted(_FORMS), key=lambda pair: pair[0])
}
"""Each given name, in lower case, with its other forms."""


class Name(NamedTuple):
    """A name in plain lower-case words.

    Attributes:
        given: First and middle names or initials; empty for a bare surname.
        surname: Its words. Without a comma, only the last word and particles are sure to be it.
        nicknames: Whatever stood in quotes or brackets.
        suffix: ``jr``, ``iii`` or the like, or empty.
    """

    given: tuple[str, ...]
    surname: tuple[str, ...]
    nicknames: tuple[str, ...]
    suffix: str


@lru_cache(maxsize=1 << 17)
def parse(name: str) -> Name:
    """Read ``First Last``, ``LAST, First``, ``Last`` or ``Last J.``, with titles and nicknames."""
    nicknames: list[str] = []
    if quoted := _NICKNAME.findall(name):
        nicknames = _words(" ".join(part for found in quoted for part in found))
        name = _NICKNAME.sub(" ", name)
    parts = [_words(part) for part in name.split(",")]
    suffix = next((word for part in parts for word in part if word in _SUFFIXES), "")
    bare = [[word for word in part if word not in _ASIDES] for part in parts]
    first, *rest = [part for part in bare if part] or parts
    if rest:
        given, surname = [word for part in rest for word in part], first
    elif len(first) > 1 and len(first[0]) > 1 and all(len(word) == 1 for word in first[1:]):
        given, surname = first[1:], first[:1]
    else:
        cut = len(first) - 1
        while cut > 0 and first[cut - 1] in _PARTICLES and (cut > 1 or len(first[0]) > 1):
            cut -= 1
        given, surname = first[: max(cut, 0)], first[cut:]
    return Name(tuple(given), tuple(surname), tuple(nicknames), suffix)


def normalise(name: str) -> str:
    """A key such as ``linda t sanchez`` that ignores case, accents, order, titles and nicknames."""
    parsed = parse(name)
    return " ".join([*parsed.given, *parsed.surname, parsed.suffix]).strip()


def readable(name: str) -> str:
    """Reading order and case: ``Nick J. Begich III`` from ``BEGICH, Nick J., III``."""
    surname, *rest = (part.split() for part in name.split(","))
    words = [word for part in (*rest, surname) for word in part]
    suffixes = [word for word in words if word.lower().strip(".") in _SUFFIXES]
    kept = [
        word for word in words if word.lower().strip(".") not in _TITLES and word not in suffixes
    ]
    return " ".join(map(_cased, [*kept, *suffixes])) or name


@lru_cache(maxsize=1 << 17)
def likeness(one: str, other: str, *, loose: bool = False) -> int:
    """0 if these cannot be one person; otherwise higher for a closer fit.

    Surnames must agree, allowing for compound names and one slip of spelling. Given names must
    not conflict, unless ``loose``.
    """
    a, b = parse(one), parse(other)
    surname = max(_surname_fit(a, b), _surname_fit(b, a))
    if surname == _OTHER_SURNAME:
        return 0
    given = _given_fit(a, b)
    if surname == _MISSPELT and given < _VARIANT:
        return 0
    if given == _CONFLICT and not (loose and surname == _SAME_SURNAME):
        return 0
    # The digits rank the evidence: given name, surname, suffix, middle initial.
    if not (a.given and b.given):
        return 100 * surname + 1000 * given
    middle = _agreement("".join(a.given[1:2])[:1], "".join(b.given[1:2])[:1])
    return 1000 * given + 100 * surname + 10 * _agreement(a.suffix, b.suffix) + middle


def with_readable_names(people: pl.DataFrame) -> pl.DataFrame:
    """The same rows, with ``name`` made :func:`readable`."""
    names = {name: readable(name) for name in people["name"].drop_nulls().unique()}
    return people.with_columns(pl.col("name").replace(names))


def _cased(word: str) -> str:
    """Capitals as a name has them, unless the word has its own, or is initials or a numeral."""
    letters = re.sub("[^a-z]", "", word.removeprefix("Mc"), flags=re.IGNORECASE)
    initials = len(word) == 2 and not re.search("[AEIOUY]", word) and word not in ("JR", "SR")
    if not letters.isupper() or initials or word in ("II", "III", "IV"):
        return word
    return re.sub(r"\bMc(\w)", lambda match: "Mc" + match[1].upper(), word.title())


def _words(text: str) -> list[str]:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_LETTERS)
    return _WORD.findall(_MARKS.sub("", text))


@lru_cache(maxsize=1 << 17)
def handles(name: str) -> frozenset[str]:
    """Index keys, of which any two names that could fit share at least one."""
    parsed = parse(name)
    words = {*parsed.surname, *parsed.given[1:], "".join(parsed.surname)} - _PARTICLES
    whole = "".join(parsed.surname)
    ends = {whole[:3] + "-", "-" + whole[-2:]} if len(whole) > 4 else {whole}
    return frozenset({word for word in words if len(word) > 1} | ends)


def _surname_fit(a: Name, b: Name) -> int:
    mine, theirs = "".join(a.surname), "".join(b.surname)
    if not mine:
        return _OTHER_SURNAME
    words = (*b.given, *b.surname)
    if any(mine == "".join(words[cut:]) for cut in range(len(b.given) + 1)):
        return _SAME_SURNAME
    if a.surname[-1] in b.surname:
        return _COMPOUND
    as_middle_name = len(mine) > 2 and mine in b.given[1:]
    return _MISSPELT if as_middle_name or _one_slip(mine, theirs) else _OTHER_SURNAME


def _given_fit(a: Name, b: Name) -> int:
    mine = [word for word in a.given if word not in b.surname or word == a.given[0]]
    theirs = [word for word in b.given if word not in a.surname or word == b.given[0]]
    if len(a.given) == 1 and a.given[0] in b.surname[:-1]:
        mine = []
    if len(b.given) == 1 and b.given[0] in a.surname[:-1]:
        theirs = []
    if not (mine and theirs):
        return _UNKNOWN
    return max(_called(mine, a.nicknames, theirs), _called(theirs, b.nicknames, mine))


def _called(given: list[str], nicknames: tuple[str, ...], other: list[str]) -> int:
    """How well the name that one person goes by fits any given name of the other."""
    if (len(given[0]) > 1 and given[0] == other[0]) or "".join(given) == "".join(other):
        return _SAME if len("".join(given)) > 1 else _INITIAL
    used = [*[word for word in given if len(word) > 1][:1], *nicknames]
    initials = "".join(word[0] for word in other)
    if other[0] in nicknames:
        return _SAME
    for word in used:
        if word == initials or any(
            same_given_name(word, known) or _one_slip(word, known) for known in other
        ):
            return _VARIANT
    return _INITIAL if len(given[0]) == 1 and given[0] == other[0][0] else _CONFLICT


def _agreement(one: str, other: str) -> int:
    """2 if they agree, 0 if they differ, and 1 if either is unknown."""
    if not (one and other):
        return 1
    return 2 if one == other else 0


def _one_slip(one: str, other: str) -> bool:
    """Whether two long words differ by one letter added, changed or swapped."""
    if min(len(one), len(other)) < 5 or abs(len(one) - len(other)) > 1:
        return False
    at = next((i for i, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), -1)
    if at < 0:
        return True
    a, b = one[at:], other[at:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or a[1::-1] + a[2:] == b


def same_given_name(one: str, other: str) -> bool:
    """Whether two lower-case names, not initials, can be forms of one given name."""
    short, long = sorted((one, other), key=len)
    return len(short) > 1 and (long.startswith(short) or (one, other) in _FORMS)
