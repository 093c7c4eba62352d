"""The commands that only run a public function, and print or save its result.

Each is made when it is asked for, so that a command imports no other's code.
"""

from collections.abc import Mapping
from typing import NamedTuple

from cyclopts import Parameter

import hustings
from hustings.cli.derive import Command, command, options_of
from hustings.cli.output import PRINT_SCORES, Given, ScoresOutput


class _Spelling(NamedTuple):
    """The keyword that is typed with no flag, and changes to how others are typed."""

    positional: str | None = None
    spelt: Mapping[str, Parameter] = {}


_NEGATIVE = dict.fromkeys(("answers", "missing"), Parameter(allow_leading_hyphen=True))  # as -2:2
_SEVERAL_FILES = {"votes": Parameter(consume_multiple=True)}
_DESIGN = {"ceilings": Parameter(negative="--no-ceilings"), "eras": Parameter(name="--era")}
_SPELLINGS = {
    "aldrich_mckelvey": _Spelling("placements", _NEGATIVE),
    "allocate": _Spelling(spelt={"sensitivity": Parameter(negative="--no-sensitivity")}),
    "audit": _Spelling("files"),
    "backtest": _Spelling(spelt={"years": Parameter(alias="--year")}),
    "bridge": _Spelling("votes", _NEGATIVE),
    "cfscore": _Spelling("gifts"),
    "district_bias": _Spelling("scores", _SEVERAL_FILES),
    "experts": _Spelling("ratings", _NEGATIVE),
    "followers": _Spelling("follows"),
    "irt": _Spelling("votes", _NEGATIVE),
    "list_data": _Spelling("names"),
    "polarization": _Spelling("scores"),
    "scree": _Spelling("votes", _NEGATIVE),
    "spending": _Spelling("files"),
    "validate": _Spelling("scores", _SEVERAL_FILES | _DESIGN),
}
_WITH_DRAWS = ("aldrich_mckelvey", "bridge", "cfscore", "irt")


def __getattr__(name: str) -> Command:
    """The command for the public function of that name."""
    if name.startswith("_"):
        raise AttributeError(name)
    positional, spelt = _SPELLINGS.get(name, _Spelling())
    job = getattr(hustings, name)
    if name not in _WITH_DRAWS:
        return command(job, positional=positional, spelt=spelt)

    def run(given: Given, *, output: ScoresOutput = PRINT_SCORES) -> None:
        output.deliver(given, lambda: job(**given))

    return options_of(job, positional=positional, spelt=spelt)(run)
