"""States, House districts and statewide races, and the ways in which people spell them."""

import re
from functools import lru_cache
from typing import NamedTuple

# fmt: off
STATES = {
    "AL": "Alabama", "AK": "Alaska", "AZ": "Arizona", "AR": "Arkansas", "CA": "California",
    "CO": "Colorado", "CT": "Connecticut", "DE": "Delaware", "FL": "Florida", "GA": "Georgia",
    "HI": "Hawaii", "ID": "Idaho", "IL": "Illinois", "IN": "Indiana", "IA": "Iowa",
    "KS": "Kansas", "KY": "Kentucky", "LA": "Louisiana", "ME": "Maine", "MD": "Maryland",
    "MA": "Massachusetts", "MI": "Michigan", "MN": "Minnesota", "MS": "Mississippi",
    "MO": "Missouri", "MT": "Montana", "NE": "Nebraska", "NV": "Nevada", "NH": "New Hampshire",
    "NJ": "New Jersey", "NM": "New Mexico", "NY": "New York", "NC": "North Carolina",
    "ND": "North Dakota", "OH": "Ohio", "OK": "Oklahoma", "OR": "Oregon", "PA": "Pennsylvania",
    "RI": "Rhode Island", "SC": "South Carolina", "SD": "South Dakota", "TN": "Tennessee",
    "TX": "Texas", "UT": "Utah", "VT": "Vermont", "VA": "Virginia", "WA": "Washington",
    "WV": "West Virginia", "WI": "Wisconsin", "WY": "Wyoming",
}
"""Postal code to name, in alphabetical order of the names."""

ICPSR_STATES = {
    1: "CT", 2: "ME", 3: "MA", 4: "NH", 5: "RI", 6: "VT", 11: "DE", 12: "NJ", 13: "NY", 14: "PA",
    21: "IL", 22: "IN", 23: "MI", 24: "OH", 25: "WI", 31: "IA", 32: "KS", 33: "MN", 34: "MO",
    35: "NE", 36: "ND", 37: "SD", 40: "VA", 41: "AL", 42: "AR", 43: "FL", 44: "GA", 45: "LA",
    46: "MS", 47: "NC", 48: "SC", 49: "TX", 51: "KY", 52: "MD", 53: "OK", 54: "TN", 56: "WV",
    61: "AZ", 62: "CO", 63: "ID", 64: "MT", 65: "NV", 66: "NM", 67: "UT", 68: "WY", 71: "CA",
    72: "OR", 73: "WA", 81: "AK", 82: "HI",
}
# fmt: on
_STATE_CODES = {code.lower(): code for code in STATES}
_STATE_CODES |= {name.lower(): code for code, name in STATES.items()}
_DISTRICT = re.compile(
    r"([a-z]+(?: [a-z]+)??)(?:'s)?[\s\-–—‐‑_.,/#]*"
    r"(?:(0?[0-9]{1,2})(?:st|nd|rd|th)?|(?<![a-z])(al|at[\s\-]?large))"
)
# Words that may stand anywhere in a district's name. "House district" alone is a state's own.
_FILLERS = re.compile(
    r"\b(u\.? ?s\.? (house|representative)( of representatives)?|congressional|district|dist|cd|no)"
    r"(?![a-z])\.?|[()]"
)
_SPECIAL = re.compile(r"\bspecial( election)?\b")
_OFFICE_WORDS = {
    "senate": re.compile(r"\b(u ?s )?sen(ate|ator)?\b"),
    "governor": re.compile(r"\b(gov(ernor)?|gubernatorial)\b"),
    "president": re.compile(r"\b(u ?s )?pres(ident(ial)?)?\b"),
}
SPECIAL_MARK = "-special"
# Longest first, so that West Virginia is not taken for Virginia.
_STATE_NAME = re.compile("|".join(sorted(map(str.lower, STATES.values()), key=len, reverse=True)))
_CHAMBER = re.compile(
    r"(?:member (?:of )?)?(?:the )?(?:state )?(?:"
    r"(?P<upper>senat(?:e|ors?)|sen|upper(?: house| chamber)?|legislature)|"
    r"house(?: of (?:representatives|delegates))?|rep(?:resentatives?)?|delegates?|"
    r"(?:general )?assembly(?: ?(?:man|woman|person|member))?|lower(?: house| chamber)?"
    r")(?: member| in (?:the )?general (?:assembly|court))?"
    r"(?: (?P<seat>(?:\d|[a-z]\b|(?:dist|legislative|pos|seat|place|hd|sd|ad|ld)).*))?"
)


class Statewide(NamedTuple):
    """What the name of a statewide race says: ``office`` is a key, if it names one."""

    state: str
    special: bool = False
    office: str | None = None

    @property
    def name(self) -> str:
        """``GA``, or ``GA-special``."""
        return self.state + SPECIAL_MARK if self.special else self.state


class LegislativeChamber(NamedTuple):
    """What the name of a state's chamber says. ``seat`` is any district or post that follows it."""

    state: str | None
    upper: bool
    seat: str | None = None


def state_code(text: str) -> str | None:
    """The postal code for a state's code or name, in any case."""
    return _STATE_CODES.get(" ".join(text.lower().split()))


def district_name(state: str, number: int) -> str:
    """``PA-07``. An at-large seat, often numbered 0, is 01."""
    return f"{state}-{max(number, 1):02d}"


@lru_cache(maxsize=16_384)
def parse_district(text: str) -> str | None:
    """``PA-07`` from ``pa 7``, ``PA07``, ``Pennsylvania 7th`` or the like; else ``None``."""
    plain = _FILLERS.sub(" ", re.sub("[’‘ʼ]", "'", text.lower()))
    plain = re.sub(r"^(.+) of (.+)$", r"\2 \1", " ".join(plain.split()).removeprefix("the "))
    match = _DISTRICT.fullmatch(plain.strip(" ,-"))
    state = state_code(match[1]) if match else None
    return district_name(state, int(match[2] or 1)) if match and state else None


@lru_cache(maxsize=4096)
def parse_statewide(text: str) -> Statewide | None:
    """The race in ``GA``, ``Georgia (special)``, ``GA-Sen`` or the like; else ``None``."""
    plain, special = _SPECIAL.subn(" ", re.sub(r"[\W_]+", " ", text.lower()))
    office = next((key for key, word in _OFFICE_WORDS.items() if word.search(plain)), None)
    state = state_code(_OFFICE_WORDS[office].sub(" ", plain) if office else plain)
    return Statewide(state, special > 0, office) if state else None


@lru_cache(maxsize=4096)
def parse_chamber(text: str) -> LegislativeChamber | None:
    """The chamber in ``Ohio House``, ``OH State Senate``, ``Assembly`` or the like; else ``None``.

    >>> parse_chamber("Virginia House of Delegates")
    LegislativeChamber(state='VA', upper=False, seat=None)
    """
    plain = re.sub(r"[\W_]+", " ", re.sub(r"['’]s\b", "", text.lower())).strip()
    first, _, rest = plain.partition(" ")
    others, _, last = plain.rpartition(" ")
    if name := re.search(rf"\b(?:of )?({_STATE_NAME.pattern})\b(?! \d)", plain):
        state, plain = state_code(name[1]), plain.replace(name[0], " ", 1)
    elif state := state_code(first):
        plain = rest
    elif state := state_code(last):
        plain = others
    match = _CHAMBER.fullmatch(" ".join(plain.split()))
    return match and LegislativeChamber(state, match["upper"] is not None, match["seat"])
