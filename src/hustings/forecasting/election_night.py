"""``hustings.election_night``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core import clock
from hustings.core.districts import parse_district
from hustings.core.notes import CHANGES, Note
from hustings.core.offices import HOUSE, OFFICES, UNNAMED, Office, own_office
from hustings.core.spelling import rows_of
from hustings.errors import InputError, some
from hustings.files.elections.calls import CALLS, REPORTING, has_votes, read_calls, read_count
from hustings.files.reading.own import Source, accounted, naming_column
from hustings.files.reading.table import Table
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.scenarios import Call, scenario

FINAL, CALLED, HELD_BACK = "finished", "called", "held back"

_SAY_HOW_MUCH = (
    "Add a column 'reporting' with the percent of the expected vote that is in, which is 100 for a "
    f"finished race; or name yours with {naming_column('reporting')}."
)


@accounted
def election_night(forecast: Source | Forecast, calls: Source) -> Forecast:
    """Update a forecast on the races that are called, and on the margins of those that are done.

    Args:
        forecast: A forecast, or its saved ``.forecast`` file.
        calls: A table with ``district`` and ``winner``; or with ``dem_votes, rep_votes`` and the
            percent ``reporting``, and perhaps ``winner`` too. It may have a row for each
            candidate instead. The votes of a race that is partly counted are held back.

    Examples:
        >>> import hustings, polars as pl
        >>> eve = hustings.forecast(2024, office="senate")
        >>> votes = {"dem_votes": [460, 600], "rep_votes": [540, 400], "reporting": [100, 35]}
        >>> night = hustings.election_night(eve, pl.DataFrame({"district": ["VA", "OH"], **votes}))
        >>> night.count["status"].to_list()
        ['finished', 'held back']
        >>> night.expected_seats < eve.expected_seats
        True
    """
    return with_calls(load_forecast(forecast), calls)


def with_calls(
    forecast: Forecast,
    calls: Source,
    called: Sequence[tuple[str, Call]] = (),
    national_vote: float | None = None,
) -> Forecast:
    """``forecast`` given a table of ``calls``, and whatever else is supposed."""
    table, offices = CALLS.table(calls), [_office(forecast, each) for each in forecast.chambers]
    count = (
        _count(forecast, table, offices) if has_votes(table) else _calls(forecast, table, offices)
    )
    if has_votes(table) and not REPORTING.find(table) and not count["winner"].count():
        raise InputError(
            f"{table.origin} has votes, but does not say how much of each race is counted. "
            + _SAY_HOW_MUCH
        )
    known = count.drop_nulls("winner").select("district", "winner", "dem_share").rows()
    results = [(name, winner if share is None else share) for name, winner, share in known]
    updated = scenario(forecast, national_vote, [*called, *results])
    notes = [*_held_back(count, table), *updated.notes]
    title = updated.title
    if national_vote is None and not called:  # nothing is supposed
        notes = [note for note in notes if note.code != "scenario" or note in forecast.notes]
        title = f"{forecast.title}, with {len(known):,} of {forecast.table.height:,} races decided"
    return replace(updated, title=title, notes=tuple(notes), count=count.drop("has_votes"))


def _calls(forecast: Forecast, table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """As :func:`_count`, for a table that has only winners."""
    calls, shares = read_calls(table, offices), forecast.table["district", "dem_share"]
    names = set(shares["district"])
    races = [name if name in names else forecast.race(name) for name in calls["district"]]
    unknown = pl.lit(None, pl.Float64)
    calls = calls.with_columns(district=pl.Series(races, dtype=pl.String)).unique(
        maintain_order=True
    )
    return calls.select(
        "district",
        status=pl.lit(CALLED),
        winner="winner",
        dem_share=unknown,
        reporting=unknown,
        has_votes=False,
    ).join(shares.rename({"dem_share": "forecast_share"}), "district", maintain_order="left")


def _office(forecast: Forecast, chamber: Chamber) -> Office:
    """A user's table of shares has no office. It is the House's if its races are named so."""
    if chamber.office:
        return OFFICES.get(chamber.office) or own_office(chamber.name)
    is_house = all(map(parse_district, forecast.table["district"]))
    return HOUSE if is_house else own_office(UNNAMED)


def _count(forecast: Forecast, table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """The races that have votes or a winner, under the forecast's names, each with a ``status``."""
    year = forecast.year or HOUSE.next_election(clock.today())
    parts = []
    for chamber, office in zip(forecast.chambers, offices, strict=True):
        count = read_count(table, year, office, offices)
        races = forecast.table[chamber.places]
        plain = races["district"].str.strip_suffix(f"-{office.key}")
        rows = rows_of(count["district"], plain.str.strip_prefix(f"{office.name} "))
        if rows.has_nulls():
            raise InputError(
                f"{table.origin} has {some(count['district'].filter(rows.is_null()))}, but the "
                f"forecast has no such race for {office.name}. Its races are like {plain[0]}. "
                "Correct the name or the column 'office', or remove the rows."
            )
        side = races.get_column("independent", default=plain.clear(races.height)).gather(rows)
        if sideless := count.filter(side.is_null(), winner="I")["district"].to_list():
            raise InputError(
                f"{table.origin}: an independent has won {some(sideless)}, where the forecast has "
                "none. Give the side that they will sit with as the winner, or remove the race."
            )
        parts.append(
            count.with_columns(
                races["district"].gather(rows),
                winner=pl.when(winner="I").then(side).otherwise("winner"),
                forecast_share=races["dem_share"].gather(rows),
            )
        )
    winner = pl.col("winner").is_not_null()
    finished = pl.col("dem_share").is_not_null() | (pl.col("reporting") == 100)
    status = pl.when(~winner).then(pl.lit(HELD_BACK)).when(finished).then(pl.lit(FINAL))
    count = pl.concat(parts).filter(winner | pl.col("has_votes"))
    named = status.otherwise(pl.lit(CALLED)).alias("status")
    return count.select("district", named, pl.exclude("district"))


def _held_back(count: pl.DataFrame, table: Table) -> list[Note]:
    held = count.filter("has_votes", pl.col("status") != FINAL)
    if held.is_empty():
        return []
    if not REPORTING.find(table):
        text = "Only the winners are used, since nothing says how much of the vote is counted."
        return [Note("held-back", CHANGES, text, _SAY_HOW_MUCH)]
    listed = some(
        f"{name} ({'share counted unknown' if percent is None else f'{percent:g}% counted'})"
        for name, percent in held.select("district", "reporting").rows()
    )
    text = (
        "The votes of {races} are held back, since late votes can lean to one party: {listed}. "
        "A call still counts."
    )
    races = f"{held.height:,} unfinished race{'s' if held.height > 1 else ''}"
    return [Note("held-back", CHANGES, text, races=races, listed=listed)]
