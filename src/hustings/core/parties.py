"""The ways in which people spell the parties."""

import re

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


def party_code(text: str) -> str:
    """``D``, ``R`` or ``I`` for their usual spellings and codes; any other party as it is.

    A fusion label with one major party, such as ``Democrat/Working Families``, is that party.
    """
    label = re.sub(r"(?i)^\W*(prefers|party preference:?) ", "", text)  # on a top-two ballot
    lines = [label, *re.split(r"\s*[/,;+&]\s*", label)]
    whole, *parts = (_PARTY_CODES.get(re.sub(r"\.0+$|[\W_]", "", one.lower())) for one in lines)
    major = {"D", "R"}.intersection(parts)
    return whole or (major.pop() if len(major) == 1 else text)
