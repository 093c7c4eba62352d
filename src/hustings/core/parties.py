"""The ways in which people spell the parties, and whom independents in Congress sat with."""

import re
from functools import lru_cache

import polars as pl

# fmt: off
_PARTIES = {
    "D": ("d", "dem", "dems", "democrat", "democrats", "democratic", "democraticparty", "100",
          "dfl", "democraticfarmerlabor", "democraticnonpartisanleague", "democraticnpl",
          "democraticfarmlabor", "dnl"),
    "R": ("r", "rep", "republican", "republicans", "republicanparty", "gopparty", "gop", "200",
          "independentrepublican"),
    "I": ("i", "ind", "indep", "independent", "328"),
}
# fmt: on
_PARTY_CODES = {word: code for code, words in _PARTIES.items() for word in words}
# By ICPSR number, since 1959. Amash, Mitchell and Barkley joined neither party's caucus.
_CAUCUSES = {
    "92": "D",  # Alford
    "10802": "D",  # Byrd
    "13100": "R",  # Buckley
    "14039": "D",  # Moakley
    "14823": "D",  # Foglietta
    "29147": "D",  # Sanders
    "41300": "D",  # King
    "90915": "D",  # Manchin
    "91300": "D",  # Sinema
    "94240": "D",  # Jeffords
    "99767": "R",  # Goode
}


@lru_cache(maxsize=1024)
def party_code(text: str) -> str:
    """``D``, ``R`` or ``I`` for their usual spellings and codes; any other party as it is.

    A fusion label with one major party, such as ``Democrat/Working Families``, is that party.
    """
    label = re.sub(r"(?i)^\W*(prefers|party preference:?) ", "", text)  # on a top-two ballot
    lines = [label, *re.split(r"\s*[/,;+&]\s*", label)]
    whole, *parts = (_PARTY_CODES.get(re.sub(r"\.0+$|[\W_]", "", one.lower())) for one in lines)
    major = {"D", "R"}.intersection(parts)
    return whole or (major.pop() if len(major) == 1 else text)


def party_name(party: str) -> str:
    """``Democrats`` for ``D``, ``Republicans`` for ``R``, and any other label as it is."""
    return {"D": "Democrats", "R": "Republicans"}.get(party, party)


def caucus() -> pl.Expr:
    """The ``party`` of a member of Congress, or for an independent the one that they sat with.

    It needs the ICPSR number as ``id``. Anyone who is not known to have joined a caucus stays out.
    """
    sat_with = pl.col("id").replace_strict(_CAUCUSES, default=None)
    major = pl.col("party").is_in(["D", "R"])
    return (
        pl.when(major).then("party").otherwise(sat_with.fill_null(pl.col("party"))).alias("party")
    )
