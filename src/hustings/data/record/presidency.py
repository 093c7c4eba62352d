"""The races for the presidency: each state, DC, and the districts that choose an elector."""

import polars as pl

from hustings.core.calendar import CENSUS_YEARS, president_party
from hustings.core.districts import state_code
from hustings.core.offices import PRESIDENT
from hustings.core.tables.races import SIDES, SIGN, STATE, conformed
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import mactan, medsl, presidential
from hustings.data.record.calendar import Request

_FILES = (presidential.RETURNS, medsl.PRESIDENT, mactan.NATIONAL, medsl.HOUSE)
_RACE = ("year", "district")
_AT_LARGE = 2  # a state has an elector for each senator, and one for each House seat
_CAPITAL_SEATS = 1  # DC has as many electors as the smallest state
_YEAR = pl.col("year")
_IS_STATE = pl.col("district") == pl.col("state")


def has_race(name: str, year: int) -> bool:
    """Whether a name is that of a place which has chosen electors."""
    return bool(state_code(name) or PRESIDENT.other_place(name))


def counted_races(request: Request) -> pl.DataFrame:
    """The races of every election that has returns. ``weight`` is each one's electoral votes."""
    store = request.store
    return derived("president-races", store.locate(_FILES), lambda: _build(store))


def scheduled(request: Request, counted: pl.DataFrame) -> pl.DataFrame:
    """The ``year`` of each election after those that were ``counted``."""
    years = PRESIDENT.elections(max(counted["year"]) + 1, request.year)
    return pl.DataFrame({"year": years}, {"year": pl.Int64})


def next_races(
    request: Request, due: pl.DataFrame, table: pl.DataFrame, results: pl.DataFrame
) -> pl.DataFrame:
    """One year's races, if the last electoral votes stand and the president runs again who may.

    Args:
        due: That year's row of :func:`scheduled`.
        table: The earlier races, with whatever results are known.
        results: The user's. They are not needed here, as ``table`` has them.
    """
    year = due["year"][0]
    last = table.filter(year=PRESIDENT.previous_election(year))
    party, name = president_party(year), _winner(table, PRESIDENT.previous_election(year))
    terms = [_winner(table, each) for each in set(table["year"])].count(name)
    running = party if name and terms < (PRESIDENT.term_limit or 0) else None
    assumed = ["the president runs again" if running else "no sitting president runs"]
    if not last["dem_share"].count():
        assumed.append("the last known lean holds")
    if _census_before(year) > _census_before(presidential.LAST_YEAR):
        assumed.append(f"the electoral votes are those of {presidential.LAST_YEAR}")
    on_record = counted_races(request).filter(year=year)  # a past election, seen early
    races = (on_record if on_record.height else _carried(last)).select(
        *("district", "state", "office", "lean", "voters", "weight", "redrawn", "holder_unknown"),
        *(
            pl.lit(name if running == key else None).alias(f"{side}_name")
            for key, side in SIDES.items()
        ),
        year=year,
        incumbent=SIGN.get(running or "", 0),
        may_retire=running is not None,
        president=pl.lit(party),
        assumed=pl.lit("; ".join(assumed)),
    )
    return conformed(races)


def _carried(last: pl.DataFrame) -> pl.DataFrame:
    """An election's races with the ``lean`` and ``voters`` that it leaves to the next.

    Results give new leans only if they have every state, and so the nation.
    """
    votes = pl.coalesce(pl.col("dem_votes") + pl.col("rep_votes"), "voters")
    share = pl.col("dem_share")
    nation = (share * votes).filter(_IS_STATE).sum() / votes.filter(_IS_STATE).sum()
    complete = share.filter(_IS_STATE).null_count() == 0
    lean = pl.coalesce(pl.when(complete).then(share - nation).round(5), "lean")
    return last.with_columns(lean=lean, voters=votes)


def _winner(table: pl.DataFrame, year: int) -> str | None:
    """The name of the president elected in a year, if that is on record."""
    party = president_party(PRESIDENT.following_election(year))
    return None if party is None else table.filter(year=year)[f"{SIDES[party]}_name"][0]


def _census_before(year: int) -> int:
    return (year - 1) // CENSUS_YEARS


def _build(store: Store) -> pl.DataFrame:
    lines = store.load(presidential.RETURNS)
    results = _results(lines, medsl.president_votes(store))
    before = results.select(
        "district", year=_YEAR + PRESIDENT.term, lean="next_lean", voters="total"
    )
    races = (
        results.filter(presidential.FIRST_YEAR <= _YEAR)
        .join(before, on=_RACE, how="left")
        .join(_nominees(lines, mactan.read_by_state(*store.locate([mactan.NATIONAL]))), on="year")
        .join(_house_seats(store), on=["year", "state"], how="left")
    )
    districts = (~_IS_STATE).sum().over("year", "state")
    electors = _AT_LARGE + pl.col("house_seats").fill_null(_CAPITAL_SEATS) - districts
    races = races.with_columns(
        office=pl.lit(PRESIDENT.key),
        weight=pl.when(_IS_STATE).then(electors).otherwise(1),
        winner=pl.when(pl.col("dem_share") > 0.5).then(pl.lit("D")).otherwise(pl.lit("R")),
        decided=_YEAR.replace_strict({x: PRESIDENT.election_day(x) for x in set(races["year"])}),
        redrawn=False,
        holder_unknown=False,
        unofficial=False,
    )
    return conformed(races).sort(_RACE)


def _results(lines: pl.DataFrame, votes: pl.DataFrame) -> pl.DataFrame:
    """Each place's ``dem_share``, its two-party ``total`` of votes and the ``next_lean``.

    A state's come from counts of votes. Only percentages are on record for a district, which is
    taken to cast an equal part of its state's votes.
    """
    states = votes.with_columns(district="state", total=pl.col("dem_votes") + pl.col("rep_votes"))
    states = states.with_columns(
        dem_share=pl.col("dem_votes") / pl.col("total"),
        nation=(pl.sum("dem_votes") / pl.sum("total")).over("year"),
    )
    dem, rep = (pl.col("percent").filter(party=party).sum() for party in SIDES)
    districts = (
        lines.filter(pl.col("district") != STATE)
        .group_by(_RACE)
        .agg(dem_share=dem / (dem + rep))
        .with_columns(state=STATE)
        .join(states.select("year", "state", "nation", "total"), on=["year", "state"])
        .with_columns(pl.col("total") // pl.len().over("year", "state").cast(pl.Int64))
    )
    return pl.concat([states, districts], how="diagonal").with_columns(
        next_lean=(pl.col("dem_share") - pl.col("nation")).round(5)
    )


def _nominees(lines: pl.DataFrame, in_full: pl.DataFrame) -> pl.DataFrame:
    """``year, dem_name, rep_name, president, incumbent``. Earlier nominees have only surnames."""
    surnames = {(year, party): name for year, party, name in lines["year", "party", "name"].rows()}
    names = surnames | {
        (y, party): name for y, party, name in in_full["year", "party", "name"].rows()
    }
    rows = []
    for year in PRESIDENT.elections(presidential.FIRST_YEAR, presidential.LAST_YEAR):
        party = president_party(year) or ""
        again = surnames[year, party] == surnames[PRESIDENT.previous_election(year), party]
        rows.append((year, names[year, "D"], names[year, "R"], party, SIGN[party] * again))
    return pl.DataFrame(
        rows, ["year", "dem_name", "rep_name", "president", "incumbent"], orient="row"
    )


def _house_seats(store: Store) -> pl.DataFrame:
    """``year, state, house_seats``, which follow each census."""
    districts = store.load(medsl.HOUSE).select(_RACE).unique()
    return districts.group_by("year", state=STATE).agg(house_seats=pl.len().cast(pl.Int64))
