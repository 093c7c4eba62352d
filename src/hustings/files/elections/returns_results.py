"""An office's general elections, from its returns: first the candidates, and then the results."""

import polars as pl

from hustings.core import count
from hustings.core.districts import SPECIAL_MARK
from hustings.core.names import with_readable_names
from hustings.core.offices import GOVERNOR, Office
from hustings.core.tables.races import SIDES
from hustings.errors import InputError
from hustings.files.elections.returns import (
    MIT_YEARS,
    counted,
    is_mit_house,
    last_published,
    read_lines,
)
from hustings.files.mends import mended
from hustings.files.reading.table import Table

_SIDELESS = "its race's winner is of neither party"
_UNDECIDED = "nobody has won the race yet: it is tied, uncounted or needs a runoff"


def general_candidates(table: Table, office: Office, year: int | None = None) -> pl.DataFrame:
    """``returns.counted`` for the general elections, with one race for each year and district.

    Args:
        table: The rows that ``returns_rows.general_elections`` gives.
        office: Whose they are.
        year: That of every row, if the table has none.
    """
    return _candidates(table, _general_lines(table, office, year), office)


def own_results(table: Table, office: Office, year: int) -> pl.DataFrame:
    """``count.results`` of a user's rows, with each side's leading candidate and ``decided``."""
    lines = _general_lines(table, office, year)
    people = _candidates(table, lines, office).filter(pl.col("won").is_not_null())
    _set_aside(table, lines.join(people, on=count.RACE, how="anti"), _UNDECIDED)
    _refuse_trailing_winners(table, people)
    asked = pl.col("year") > last_published(table)
    guessed = count.with_main_challengers(people)["caucus"]
    # The record knows whom the independent winners of earlier years sat with.
    people = people.with_columns(
        caucus=pl.when(asked | ~pl.col("won")).then(guessed).otherwise("caucus")
    )
    people = count.on_sides(with_readable_names(people))
    races = count.results(people, office)
    best = people.sort("final", "votes", "name", descending=True, nulls_last=True)
    for party, side in SIDES.items():
        names = best.filter(party=party).unique(count.RACE, keep="first")
        names = names.select(*count.RACE, pl.col("name").alias(f"{side}_name"))
        races = races.join(names, on=count.RACE, how="left", maintain_order="left")
    if office != GOVERNOR:
        sideless = people.filter("won", pl.col("party").is_null())
        _refuse_sideless(table, sideless.filter(asked))
        _set_aside(table, lines.join(sideless, on=count.RACE, how="semi"), _SIDELESS)
        races = races.join(sideless, on=count.RACE, how="anti", maintain_order="left")
    days = people.select(*count.RACE, "decided").unique()
    return races.join(days, on=count.RACE, how="left", maintain_order="left")


def race_name(office: Office) -> pl.Expr:
    """A row's ``district``, marked if it is a statewide special election."""
    mark = pl.when(pl.col("special") & office.statewide).then(pl.lit(SPECIAL_MARK))
    return pl.concat_str("district", mark, ignore_nulls=True)


def _general_lines(table: Table, office: Office, year: int | None) -> pl.DataFrame:
    """A statewide special election is a race of its own, and a district's is set aside."""
    lines = read_lines(table, office, year).with_columns(race_name(office))
    if office.statewide:
        return lines
    special = pl.col("special")
    if is_mit_house(table, office):  # in Texas, some took the general election's place
        special &= (pl.col("year") > MIT_YEARS[1]) | ~special.all().over(count.RACE)
    _set_aside(table, lines.filter(special), "it is of a special election")
    return lines.filter(~special).with_columns(special=False)


def _candidates(table: Table, lines: pl.DataFrame, office: Office) -> pl.DataFrame:
    people = counted(lines, office, table.origin)
    return mended(people, "medsl-totals") if is_mit_house(table, office) else people


def _set_aside(table: Table, lines: pl.DataFrame, reason: str) -> None:
    if lines.height:
        table.set_aside(table.rows.is_in(lines["rows"].explode().implode()), reason)


def _refuse_trailing_winners(table: Table, people: pl.DataFrame) -> None:
    votes = pl.col("votes")
    trailing = people.filter("won", votes < votes.filter("final").max().over(count.RACE))
    for winner in trailing.head(1).to_dicts():
        raise InputError(
            f"{table.origin}: {winner['name'] or winner['party']} is marked as the winner of "
            f"{winner['district']} in {winner['year']}, but has fewer votes than a rival. Give the "
            "votes of the deciding round."
        )


def _refuse_sideless(table: Table, winners: pl.DataFrame) -> None:
    """A seat in a chamber that neither party won would silently count for one of them."""
    for winner in winners.head(1).to_dicts():
        raise InputError(
            f"{table.origin}: {winner['name'] or 'an independent'} leads in {winner['district']} "
            f"in {winner['year']}, but is neither a Democrat nor a Republican. Give the party that "
            "they will sit with in a column 'caucus', or remove the race."
        )
