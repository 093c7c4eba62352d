"""Who stood in each race for the Senate or for governor, how they did, and one key for each."""

from pathlib import Path

import polars as pl

from hustings.core import count
from hustings.core.calendar import election_day
from hustings.core.names import normalise
from hustings.core.offices import GOVERNOR, SENATE, Office
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import fte_results, returns
from hustings.files.linking import link

STATEWIDE_OFFICES = (SENATE, GOVERNOR)

_CONTEST = ("office", "year", "seat", "special")


def candidates(store: Store, year: int) -> pl.DataFrame:
    """The candidates of both offices in every certified election, and in later ones to ``year``.

    - ``office, year, district, seat, state, special``: the race.
    - ``election``: the day of its first round that is not before the federal election day. Earlier
      rounds count as primaries, unless one of them ``decided`` the race.
    - ``off_cycle``: it is a special election or a recall that was held on a day of its own.
    - ``held_by``: the party that held the seat before it, where the publisher says.
    - ``name, person``, and ``party``: the side, D or R, or null. An ``independent`` who stood for a
      side takes the place of that party's own nominee.
    - ``final``: they were in the deciding round, which gives their ``votes`` and who ``won``.
    - ``share``: of all votes, where the source has no ``votes``.
    - ``unofficial``: the count is not certified.
    """
    return derived(
        f"statewide-candidates-{edition(store, year)}",
        candidate_paths(store, year),
        lambda: _build(store, year),
    )


def edition(store: Store, year: int) -> int:
    """The last election whose returns :func:`candidates` reads."""
    return max(max(returns.at_hand(store, year, office)) for office in STATEWIDE_OFFICES)


def candidate_paths(store: Store, year: int) -> list[Path]:
    """The files that :func:`candidates` reads."""
    sources = (source for office in STATEWIDE_OFFICES for source in _sources(store, year, office))
    return store.locate([fte_results.RACES, *(source.entry for source in sources)])


def person_keys(people: pl.DataFrame, known: pl.DataFrame) -> pl.Series:
    """Each row's key: that of the one ``known`` person of its name and state, or else a new one.

    Args:
        people: ``name, state, year``.
        known: ``person, name, state``.
    """
    named = known.select("name", "state", id="person")
    found = link(people.select("name", "state"), named, blocks=[("state",)]).ids
    return found.fill_null(_new_keys(people)).alias("person")


def _new_keys(people: pl.DataFrame) -> pl.Series:
    """Keys such as ``raphael warnock GA 2020``, from each row's ``name, state, year``."""
    rows = people.select("name", "state", "year").iter_rows()
    keys = [name and f"{normalise(name)} {state} {year}" for name, state, year in rows]
    return pl.Series("person", keys, pl.String)


def _sources(store: Store, year: int, office: Office) -> list[returns.Returns]:
    """Each source that is the best for some election, best first."""
    best = returns.at_hand(store, year, office).values()
    return [source for source in returns.RETURNS if source in best]


def _lines(store: Store, year: int, office: Office) -> pl.DataFrame:
    """An office's ballot lines. Each race comes from the first source that has it."""
    parts = [
        store.load(source.entry)
        .filter(pl.col("year").is_in(list(source.years)))
        .with_columns(source=rank, unofficial=source.unofficial is not None)
        for rank, source in enumerate(_sources(store, year, office))
    ]
    lines = pl.concat(parts, how="diagonal_relaxed").with_columns(office=pl.lit(office.key))
    return lines.filter(pl.col("source") == pl.min("source").over("year", "seat"))


def _build(store: Store, year: int) -> pl.DataFrame:
    offices = (_lines(store, year, office) for office in STATEWIDE_OFFICES)
    lines = _dated(store, pl.concat(offices, how="diagonal_relaxed"))
    lines = lines.filter(pl.col("day") >= pl.col("election")).with_columns(
        round=pl.struct("day", "round").rank("dense"), write_in=False
    )
    people = count.candidates(lines, _CONTEST).sort("round", "seat", "name")
    people = count.on_sides(_with_persons(people), _CONTEST)
    return people.select(
        *(*_CONTEST, "state", "election", "decided", "off_cycle", "held_by"),
        *("name", "person", "final", "votes", "share", "won", "unofficial"),
        *("party", "independent", "write_in"),
        district=pl.when("special").then(pl.col("state") + "-special").otherwise("state"),
    ).sort(*_CONTEST, "name")


def _dated(store: Store, rounds: pl.DataFrame) -> pl.DataFrame:
    """Add each round's ``day``, and its race's ``election``, ``decided`` and ``off_cycle``."""
    days = {year: election_day(year) for year in rounds["year"].unique()}
    federal, day = pl.col("year").replace_strict(days, return_dtype=pl.Date), pl.col("day")
    rounds = rounds.join(store.load(fte_results.RACES), on="race", how="left")
    # The publisher misdates some regular elections of odd years.
    regular = pl.col("stage").fill_null("general").eq("general") & ~pl.col("special")
    rounds = rounds.with_columns(day=pl.coalesce(pl.when(~regular).then("day"), federal))
    rounds = rounds.with_columns(
        election=pl.coalesce(day.filter(day >= federal).min(), day.max()).over(_CONTEST),
        decided=day.max().over(_CONTEST),
    )
    # A vote for the last weeks of a term, held beside that for the next term, changes nothing.
    beside_regular = (~pl.col("special")).any().over("office", "year", "seat")
    on_federal_day = pl.col("election") == federal
    rounds = rounds.filter(~(pl.col("special") & beside_regular & on_federal_day))
    return rounds.with_columns(off_cycle=pl.col("special") & ~on_federal_day)


def _with_persons(people: pl.DataFrame) -> pl.DataFrame:
    """A key comes from a person's first race, so that no later race can change it."""
    has_id = pl.col("politician").is_not_null()
    known = people.filter(has_id)
    known = known.with_columns(_new_keys(known)).with_columns(pl.first("person").over("politician"))
    for _, rest in people.filter(~has_id).group_by("year", maintain_order=True):
        leading = known.filter(pl.coalesce("party", "caucus").is_not_null() | pl.col("won"))
        known = pl.concat([known, rest.with_columns(person_keys(rest, leading))])
    return known
