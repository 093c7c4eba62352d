"""Races that a user calls, typed as ``PA-07=D`` or listed in a file."""

from collections.abc import Sequence

from hustings.core.offices import HOUSE, Office
from hustings.errors import InputError
from hustings.files.elections.office_rows import (
    CONTEST,
    DISTRICT,
    MAJOR_PARTY,
    not_of,
    one_contest,
    other_office,
    race_names,
    refuse_several_years,
)
from hustings.files.reading.own import Source
from hustings.files.reading.schema import Column, Schema
from hustings.files.reading.table import Table

_WINNER = Column(
    "winner", MAJOR_PARTY, "Empty until a call.", also=("party", "called"), required=True
)
CALLS = Schema(
    "The calls",
    (_WINNER,),
    consulted=(DISTRICT, *CONTEST),
    written_by=("RaceTable", "Postmortem"),
    doubtful=((r"\b(called|final|status)\b", "Leave the winner empty until a call."),),
    headers=("district",),
)


def read_calls(
    typed: Sequence[str], source: Source | Table | None = None, offices: Sequence[Office] = (HOUSE,)
) -> dict[str, str]:
    """The winner by district. ``source`` has ``district, winner``; a blank winner is no call.

    Rows that name an office other than those of ``offices`` are set aside.
    """
    pairs = [_typed_call(call) for text in typed for call in text.split(",")]
    if source is not None:
        pairs += _listed_calls(CALLS.table(source), offices)
    calls: dict[str, str] = {}
    for district, party in pairs:
        if calls.setdefault(district, party) != party:
            raise InputError(f"{district} is called for both parties. Keep one call.")
    return calls


def _typed_call(call: str) -> tuple[str, str]:
    district, equals, party = call.partition("=")
    if not equals:
        raise InputError(f"A call must be like PA-07=D; got {call!r}.")
    return district.strip(), party.strip()


def _listed_calls(table: Table, offices: Sequence[Office]) -> list[tuple[str, str]]:
    table = table.set_aside(other_office(table, offices), not_of(offices))
    table = one_contest(table, DISTRICT, offices=offices)
    refuse_several_years(table)
    table = table.without_copies()
    districts = race_names(table, DISTRICT, offices)
    return districts.to_frame().hstack(CALLS.read(table)).drop_nulls().rows()
