"""From ballot lines to candidates, and from candidates to results.

Every office's returns take this road, whether they are the catalogue's or a user's.
"""

import datetime as dt
from calendar import SATURDAY
from collections.abc import Sequence

import polars as pl

from hustings.core.names import normalise
from hustings.core.offices import GOVERNOR, HOUSE, SENATE, Office

RACE = ("year", "district")

MAIN_CHALLENGER = 0.4
"""The share of the two leaders' votes with which an independent stands for a side. It lies between
the main challengers in the Senate's record and the minor parties' lone ones."""

# The first year, by state, in which an office has needed a majority, by runoff or by ranked choice.
_MAJORITY_SINCE = {"LA": 1978, "GA": 2006, "AK": 2022}
_ALSO_FOR = {HOUSE.key: {"ME": 2018}, SENATE.key: {"ME": 2018}, GOVERNOR.key: {"MS": 2023}}
_CLOSED_PRIMARIES_IN_LOUISIANA = (2008, 2010)  # for Congress, whose leader then won outright


def candidates(lines: pl.DataFrame, race: Sequence[str] = RACE) -> pl.DataFrame:
    """A row per candidate, with fusion lines summed, as of the last round that they were in.

    Args:
        lines: The columns of ``race``, and ``round, name, party, votes, write_in, won``.
            ``round`` is higher in a later round.
            Any other column keeps its first value, from the latest and largest line.
        race: The columns that tell races apart.

    Returns:
        The same columns, in which ``party`` is D, R or null, and ``final``: whether the candidate
        was in the deciding round. ``votes`` is null where an unopposed candidate was not voted on.
    """
    keys = {name: normalise(name) for name in lines["name"].drop_nulls().unique()}
    party, votes, round_ = pl.col("party"), pl.col("votes"), pl.col("round")
    last_votes, last_won = (pl.col(n).filter(round_ == round_.max()) for n in ("votes", "won"))
    others = pl.exclude(*race, "key", "party", "votes", "write_in", "won")
    final = round_ == round_.max().over(race)
    people = (
        lines.with_columns(key=pl.coalesce(pl.col("name").replace(keys), party))
        .sort("round", ~pl.col("write_in"), "votes", "name", descending=True, nulls_last=True)
        .group_by(*race, "key")
        .agg(
            others.drop_nulls().first(),
            party=party.filter(party.is_in(["D", "R"])).first(),
            votes=pl.when(last_votes.count() > 0).then(last_votes.sum()),
            write_in=pl.col("write_in").all(),
            won=last_won.max(),
        )
    )
    return (
        people.sort(*race, "key")
        .drop("key")
        .with_columns(
            final=final,
            won=pl.when(pl.col("won").is_not_null()).then(pl.col("won") & final),
            votes=pl.when(votes.max().over(race) > 1).then(votes),  # 1 and -1 mark no count
        )
    )


def first_round_day(office: Office, state: str, year: int) -> dt.date:
    """The day on which a regular race can first be won.

    Louisiana's governor is elected on an all-party ballot, with a runoff only if it is needed. Its
    day follows from R.S. 18:402, and is the second Saturday of October in 2019, 2023 and 2027.
    """
    if office == GOVERNOR and state == "LA":
        eighth = dt.date(year, 10, 8)
        return eighth + dt.timedelta(days=(SATURDAY - eighth.weekday()) % 7)
    return office.election_day(year)


def needs_majority(office: Office) -> pl.Expr:
    """Whether the race of a row's ``state`` and ``year`` goes on until someone has a majority."""
    since = _MAJORITY_SINCE | _ALSO_FOR.get(office.key, {})
    if office.nationwide:
        return pl.lit(False)
    needed = pl.col("year") >= pl.col("state").replace_strict(since, default=None)
    if office.in_congress:
        needed &= ~(pl.col("state").eq("LA") & pl.col("year").is_in(_CLOSED_PRIMARIES_IN_LOUISIANA))
    return needed.fill_null(False)


def with_winners(
    people: pl.DataFrame, majority: pl.Expr, race: Sequence[str] = RACE
) -> pl.DataFrame:
    """Fill in ``won``, where the source marks no winner in a race's deciding round.

    The leaders of that round take its ``seats``, or one seat. ``won`` stays null in a race that is
    tied or not yet counted, whose leader lacks the ``majority`` that it needs, or in which the
    source says that nobody won.
    """
    votes, final, seats = pl.col("votes"), pl.col("final"), pl.col("seats").fill_null(1)
    people = people.with_columns(
        counted=pl.when(final).then(votes),
        marked=pl.col("won").fill_null(False),
        held=votes.count().over("year") > 0,
    )
    counted = pl.col("counted")
    people = people.with_columns(ahead=counted.rank("max", descending=True).over(race) <= seats)
    ahead = pl.col("ahead").fill_null(False)
    short = majority & (seats == 1) & (2 * counted.max() <= counted.sum())
    settled = (counted.count() > 0) & (ahead.sum() == pl.min_horizontal(seats, counted.count()))
    unopposed = pl.col("held") & (counted.count() == 0) & (final.sum() <= seats)
    won = (
        pl.when(pl.col("marked").any().over(race))
        .then("marked")
        .when((settled & ~short & pl.col("won").filter(final).has_nulls()).over(race))
        .then(ahead)
        .when(unopposed.over(race))
        .then(final)
    )
    return people.with_columns(won=won).drop("counted", "marked", "held", "ahead")


def with_main_challengers(people: pl.DataFrame, race: Sequence[str] = RACE) -> pl.DataFrame:
    """Fill in ``caucus`` for an independent who was the main rival of one party's nominee."""
    votes = pl.when("final").then("votes")
    people = people.with_columns(leads=votes.rank("ordinal", descending=True).over(race) <= 2)
    side, leads = pl.coalesce("caucus", "party"), pl.col("leads")
    rival = side.filter(leads).max().over(race)
    strong = votes >= MAIN_CHALLENGER * votes.filter(leads).sum().over(race)
    other_side = pl.when(leads, strong, side.is_null()).then(rival.replace({"D": "R", "R": "D"}))
    return people.with_columns(caucus=pl.coalesce("caucus", other_side)).drop("leads")


def on_sides(people: pl.DataFrame, race: Sequence[str] = RACE) -> pl.DataFrame:
    """Make ``party`` the side. An ``independent`` takes the place of their ``caucus``'s nominee."""
    caucus = pl.col("caucus")
    displaced = pl.any_horizontal(
        pl.col("party").eq_missing(side) & caucus.eq(side).any().over(race) for side in "DR"
    )
    return people.with_columns(
        party=pl.coalesce(caucus, pl.when(~displaced).then("party")),
        independent=caucus.is_not_null(),
    ).drop("caucus")


def crowded_ballots(people: pl.DataFrame, race: Sequence[str] = RACE) -> pl.DataFrame:
    """The ``ballot`` of each race in which a side has several: ``Ann Lee (D); Bo Ray (D)``.

    The names are in alphabetical order, which says nothing of the result.
    """
    named = people.drop_nulls(["party", "name"]).sort("party", "name")
    crowded = named.filter((pl.len() > pl.col("party").n_unique()).over(race))
    return crowded.group_by(race).agg(ballot=pl.format("{} ({})", "name", "party").str.join("; "))


def results(people: pl.DataFrame, office: Office, race: Sequence[str] = RACE) -> pl.DataFrame:
    """``dem_votes, rep_votes, dem_share, winner, independent`` of each race.

    Where a party had several candidates in the deciding round, its votes are summed. The share is
    null unless both sides were on that round's ballot and, in a statewide race, came first and
    second. ``winner`` is I for someone of neither side, and ``independent`` is a side.

    Args:
        people: As :func:`on_sides` gives them, with ``won``. Where a source has no votes, each
            candidate may have a ``share`` of them.
    """
    party, support = pl.col("party"), pl.col("support")
    people = people.with_columns(support=pl.coalesce(pl.selectors.matches("^(votes|share)$")))
    ranked = people.filter("final").sort("support", "name", descending=True, nulls_last=True)
    leader = pl.struct(race).is_first_distinct()
    ranked = ranked.filter(~pl.col("write_in") | leader)
    # Where a third candidate beat one of the two sides, their votes measure nothing.
    measured = party.head(2).drop_nulls().n_unique() == 2 if office.statewide else pl.lit(True)

    def total(counts: pl.Expr, side: str) -> pl.Expr:
        return pl.when(measured).then(counts.filter(party == side).sum().replace(0, None))

    return (
        ranked.group_by(race)
        .agg(
            dem_votes=total(pl.col("votes"), "D"),
            rep_votes=total(pl.col("votes"), "R"),
            dem_share=total(support, "D") / (total(support, "D") + total(support, "R")),
            winner=party.fill_null("I").filter("won").first(),
            independent=party.filter("independent").first(),
        )
        .sort(race)
    )
