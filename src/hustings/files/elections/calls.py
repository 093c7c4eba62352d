"""Races that a user calls, typed as ``PA-07=D`` or listed in a file."""

from collections.abc import Sequence

from hustings.core.offices import HOUSE, Office
from hustings.errors import InputError
from hustings.files.elections.office_rows import (
    not_of,
    one_contest,
    other_office,
    race_names,
    refuse_several_years,
)
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table


def read_calls(
    typed: Sequence[str], source: Source | None = None, offices: Sequence[Office] = (HOUSE,)
) -> dict[str, str]:
    """The winner by district. ``source`` has ``district, winner``; a blank winner is no call.

    Rows that name an office other than those of ``offices`` are set aside.
    """
    pairs = []
    for call in (part for text in typed for part in text.split(",")):
        district, equals, party = call.partition("=")
        if not equals:
            raise InputError(f"A call must be like PA-07=D; got {call!r}.")
        pairs.append((district.strip(), party.strip()))
    if source is not None:
        table = read_table(source, expect=("district",), name="The calls")
        table = table.set_aside(other_office(table, offices), not_of(offices))
        table = one_contest(table, table.require("district"), offices=offices)
        refuse_several_years(table)
        table = table.without_copies()
        districts = race_names(table, table.require("district"), offices)
        winners = values.parties(table, column := table.require("winner", "party", "called"))
        table.reject_where(~winners.is_in(["D", "R"]), column, "must be D, R or empty.")
        table.refuse_unused(r"\b(called|final|status)\b", "Leave the winner empty until a call.")
        pairs += [pair for pair in zip(districts, winners, strict=True) if pair[1] is not None]
    calls: dict[str, str] = {}
    for district, party in pairs:
        if calls.setdefault(district, party) != party:
            raise InputError(f"{district} is called for both parties. Keep one call.")
    return calls
