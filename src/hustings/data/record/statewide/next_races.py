"""The statewide races that have no returns, made from the calendar and each seat's holder."""

import datetime as dt

import polars as pl

from hustings.core.calendar import president_party
from hustings.core.names import likeness
from hustings.core.offices import Office
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.cache.store import Store
from hustings.data.record.statewide import history, holders
from hustings.data.record.statewide.people import person_keys
from hustings.data.record.statewide.terms import at_limit, term_of
from hustings.files.mends import mended


def scheduled(office: Office, recorded: pl.DataFrame, last: int) -> pl.DataFrame:
    """``year, district, seat, state, election`` of the regular races after ``recorded``."""
    latest = recorded.filter(~pl.col("special")).sort("year").unique("seat", keep="last")
    seats = latest.select("seat", "state", "year", term=term_of(office)).sort("seat")
    rows = [
        (year, state, seat, state, office.election_day(year))
        for seat, state, before, term in seats.iter_rows()
        for year in range(before + term, last + 1, term)
    ]
    schema = {"year": pl.Int64, **dict.fromkeys(("district", "seat", "state"), pl.String)}
    return pl.DataFrame(rows, {**schema, "election": pl.Date}, orient="row")


def events_to(
    store: Store,
    office: Office,
    table: pl.DataFrame,
    year: int,
    as_of: dt.date,
    sitting: pl.DataFrame | None,
) -> pl.DataFrame:
    """Each change of holder: the winners in ``table``, and all else that was known by ``as_of``.

    ``sitting`` is that day's roster, if there is one.
    """
    recorded = history.events(store, office, year)
    other = recorded.filter(pl.col("won_in").is_null(), pl.col("day") <= as_of)
    events = pl.concat([other, _wins(table, recorded)]).sort("day", maintain_order=True)
    if sitting is None:
        return events
    return pl.concat([events, _from_roster(sitting, table, events, as_of)])


def next_races(
    store: Store, office: Office, due: pl.DataFrame, table: pl.DataFrame, events: pl.DataFrame
) -> pl.DataFrame:
    """One year's races, if each holder runs again who may, and both parties contest them.

    Args:
        office: The Senate or the governors.
        due: That year's rows of :func:`scheduled`.
        table: The earlier races, with whatever results are known.
        events: The changes of holder that are known.
    """
    earlier = table.filter(pl.col("year") < due["year"][0])
    last = earlier.group_by("seat").agg(previous_year=pl.max("year"), last_day=pl.max("election"))
    races = due.join(last, on="seat", how="left", maintain_order="left")
    races = races.hstack(holders.holders_before(races, events))
    unknown = pl.col("day") < pl.col("last_day")
    sign = pl.col("party").replace_strict(SIGN, default=0, return_dtype=pl.Int64)
    running = ~unknown & ~at_limit(office) & (sign != 0)
    about_holder = (
        pl.when(unknown)
        .then(pl.format("with no {} result, either party may hold the seat", "previous_year"))
        .when(running)
        .then(pl.lit("the seat's holder runs again"))
        .when(at_limit(office))
        .then(pl.lit("a term limit leaves the seat open"))
    )
    old_lean = None if president_party(due["year"][0]) else "the last known lean holds"
    races = races.with_columns(
        *(
            pl.when(running, party=party).then(column).alias(f"{side}_{column}")
            for party, side in SIDES.items()
            for column in ("name", "person")
        ),
        **holders.about_incumbent(office, running),
        incumbent=pl.when(running).then(sign).otherwise(0),
        independent=pl.when(running, pl.col("independent")).then("party"),
        holder_unknown=unknown,
        office=pl.lit(office.key),
        special=False,
        redrawn=False,
        assumed=pl.concat_str(
            about_holder,
            pl.lit("both parties run"),
            pl.lit(old_lean, pl.String),
            separator="; ",
            ignore_nulls=True,
        ),
    )
    races = conformed(history.with_president(store, races))
    return mended(races, f"record-{office.key}").sort("district")


def _wins(table: pl.DataFrame, recorded: pl.DataFrame) -> pl.DataFrame:
    """The table may be a user's, and does not name a winner who was one of a party's several."""
    wins = table.drop_nulls("winner").select(
        "seat",
        *(
            pl.when(winner="D").then(f"dem_{name}").when(winner="R").then(f"rep_{name}").alias(name)
            for name in ("name", "person")
        ),
        party="winner",
        independent=pl.col("independent").eq_missing(pl.col("winner")),
        day=pl.coalesce("decided", "election"),
        how=pl.lit(holders.ELECTED),
        won_in="year",
    )
    wins = wins.join(recorded, on=["seat", "won_in", "party"], how="left", maintain_order="left")
    named = (pl.coalesce(name, f"{name}_right") for name in ("name", "person"))
    return holders.as_events(wins.with_columns(named))


def _from_roster(
    sitting: pl.DataFrame, table: pl.DataFrame, events: pl.DataFrame, as_of: dt.date
) -> pl.DataFrame:
    """An event for each senator whom the record does not have in their seat, or in their party."""
    past = table.filter(pl.col("election") < as_of)
    seats = past.group_by("seat").agg(pl.first("state"), pl.max("year"), pl.max("election"))
    last = events.filter(pl.col("day") <= as_of).unique("seat", keep="last")
    rows = sitting.join(seats, on="seat").join(last, on="seat", suffix="_before")
    pairs = rows.select("name", "name_before").iter_rows()
    stayed = pl.Series([one is not None and likeness(name, one) > 0 for name, one in pairs])
    uncounted = pl.col("day") < pl.col("election")
    unnamed = pl.col("name_before").is_null()
    major = pl.col("party").is_in(list(SIGN))
    switched = major & (pl.col("party") != pl.col("party_before"))
    known = events.join(seats.select("seat", "state"), on="seat")
    rows = rows.with_columns(
        person=pl.when(stayed).then("person").otherwise(person_keys(rows, known)),
        # An independent counts with the side that they were elected for.
        party=pl.when(major | ~stayed).then("party").otherwise("party_before"),
        independent=~major,
        how=pl.when(uncounted | unnamed)
        .then(pl.lit(holders.ELECTED))
        .when(stayed)
        .then(pl.lit(holders.SWITCHED))
        .otherwise(pl.lit(holders.APPOINTED)),
        won_in=pl.when(uncounted | unnamed).then("year"),
        day=as_of,
        changed=uncounted | switched | ~stayed,
    )
    return holders.as_events(rows.filter("changed")).sort("seat")
