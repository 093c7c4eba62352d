"""Who held each statewide seat on any day.

A seat changes hands by an election on record, or by a row of ``holders.csv``. That table has only
the changes that bear on a race or on a party's count: an appointee or successor who went on to run,
a change of party, a senator seated between elections, and who was in office when the returns
start. Its rows count from the end of their month.
"""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from hustings.core.calendar import congress_sitting_in, election_of_congress
from hustings.core.offices import Office
from hustings.data.cache.store import Store
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.statewide.candidates import person_keys
from hustings.files.linking import link

EVENTS = pl.Schema(
    {
        "seat": pl.String,
        "day": pl.Date,
        "name": pl.String,
        "person": pl.String,
        "party": pl.String,
        "independent": pl.Boolean,
        "how": pl.String,
        "won_in": pl.Int64,
    }
)
"""A row each time that someone was ``elected``, was ``appointed`` or ``switched`` party, and
each time that a seat was ``vacated`` to a successor who is not yet known.
``won_in`` is the year of the race, if it is one in the table of races."""

ELECTED, APPOINTED, SWITCHED, VACATED = "elected", "appointed", "switched", "vacated"


def as_events(frame: pl.DataFrame) -> pl.DataFrame:
    """Exactly the columns of ``EVENTS``."""
    absent = (pl.lit(None).alias(name) for name in EVENTS if name not in frame.columns)
    return frame.with_columns(absent).select(EVENTS.names()).cast(EVENTS)


def recorded_events(store: Store, office: Office, candidates: pl.DataFrame) -> pl.DataFrame:
    """Every change of one office's seats, given the ``candidates`` of both offices."""
    people = candidates.filter(office=office.key)
    wins = people.filter("won").with_columns(
        pl.col("party").fill_null("I"),
        day="decided",
        how=pl.lit(ELECTED),
        won_in=pl.when(~pl.col("off_cycle")).then("year"),
    )
    listed = _listed(office, candidates)
    first = people.filter(pl.col("election") == pl.col("election").min().over("seat"))
    started = listed.join(first, on="seat").filter(pl.col("day") < pl.col("election"))
    earliest = _first_holders(store, office, first.join(started, on="seat", how="anti"))
    return pl.concat(map(as_events, (earliest, listed, wins))).sort("day", "seat")


def holders_before(races: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """The last event before each race's ``election``, for its ``seat``, in the races' order.

    ``since`` is the year in which the holder took the seat, and ``wins`` counts their elections to
    it since. ``won_in`` is the year of their last race in the table.
    """
    newcomer = (pl.col("person") != pl.col("person").shift()).fill_null(True)
    tenure = ("seat", "tenure")
    tenures = (
        events.sort("day", maintain_order=True)
        .with_columns(tenure=newcomer.cum_sum().over("seat"))
        .with_columns(
            pl.col("won_in").forward_fill().over(tenure),
            since=pl.col("day").dt.year().min().over(tenure),
            wins=(pl.col("how") == ELECTED).cum_sum().over(tenure),
        )
    )
    asked = races.select("seat", "election").with_row_index("race").sort("election")
    found = asked.join_asof(
        tenures,
        left_on="election",
        right_on="day",
        by="seat",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    return found.sort("race").drop("race", "seat", "election", "tenure")


def about_incumbent(office: Office, running: pl.Expr) -> dict[str, pl.Expr]:
    """The races' columns on a holder who is ``running``, from :func:`holders_before`."""
    return {
        "freshman": running & (pl.col("year") - pl.col("since") <= term_of(office)),
        "appointed": running & (pl.col("wins") == 0),
        "last_district": pl.when(running, pl.col("won_in") == pl.col("previous_year")).then("seat"),
    }


def term_of(office: Office) -> pl.Expr:
    """The years in a term, by ``state``."""
    return _by_state(office.state_terms, office.term)


def at_limit(office: Office) -> pl.Expr:
    """Whether a holder with so many ``wins`` in a row may not run again in their ``state``."""
    limit = _by_state(office.state_limits, office.term_limit)
    return limit.is_not_null() & (pl.col("wins") >= limit)


def _by_state(exceptions: Mapping[str, int | None], usual: int | None) -> pl.Expr:
    number = pl.lit(usual, pl.Int64)
    for state, exception in exceptions.items():
        number = pl.when(state=state).then(pl.lit(exception, pl.Int64)).otherwise(number)
    return number


def _listed(office: Office, candidates: pl.DataFrame) -> pl.DataFrame:
    rows = pl.read_csv(Path(__file__).with_name("holders.csv").read_bytes(), infer_schema=False)
    day = (pl.col("month") + "-01").str.to_date("%Y-%m-%d").dt.month_end()
    rows = rows.filter(office=office.key).with_columns(day=day, year=day.dt.year())
    leading = candidates.filter(pl.col("party").is_not_null() | pl.col("won"))
    return rows.with_columns(person_keys(rows, leading))


def _first_holders(store: Store, office: Office, first: pl.DataFrame) -> pl.DataFrame:
    """Who held each seat when the returns start, given the candidates of its first race.

    The publisher gives the party. A senator who ran again is found among Voteview's members.
    """
    start = min(first["year"])
    seats = first.unique("seat").select(
        "seat", party="held_by", day=pl.date(start - 1, 1, 1), how=pl.lit(ELECTED)
    )
    if not office.in_congress:
        return seats
    sitting = congress_sitting_in(start)
    senators = chamber_members(store, sitting, chamber=office.key).filter(
        pl.col("congress") <= sitting
    )
    senators = senators.with_columns(since=election_of_congress(pl.min("congress").over("id")))
    senators = senators.filter(congress=sitting)
    # A member of the other party is the winner, who was seated early.
    running = first.filter(pl.col("party") == pl.col("held_by"))
    running = running.with_columns(link(running, senators, blocks=[("state",)]).ids)
    running = running.join(senators.select("id", "since"), on="id")
    named = running.select("seat", "name", "person", seated=pl.date("since", 12, 31))
    return seats.join(named, on="seat", how="left").with_columns(day=pl.coalesce("seated", "day"))
