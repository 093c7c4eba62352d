"""Who had served in Congress by one day, how they had voted, and which candidates they are."""

import datetime as dt
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from hustings.core import clock, names
from hustings.core.calendar import congress_elected_in, election_of_congress, sitting_house
from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.parties import caucus
from hustings.core.tables.evidence import Service
from hustings.core.tables.races import SIGN, STATE, Races
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import legislators, returns, voteview
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.nominees import nominees
from hustings.files.linking import link
from hustings.scaling.unfolding.estimate import fit_unfolding
from hustings.validation.benchmarks import Benchmark, on_scale_of

_FIRST_TERM = 1950
_ROLL_CALLS_A_MONTH = {HOUSE.key: 25, SENATE.key: 15}  # slower than any Congress since 2009
_SLOW_MONTHS = 2
_DAYS_A_MONTH = 30.44
_UNFOLDED_YEARS = 12  # older Congresses keep their Nokken-Poole scores, which then weigh little
_LONGEST_ABSENCE = 30  # years, after which a former member is not looked for


def terms_served(store: Store, office: Office, through: int) -> pl.DataFrame:
    """``Service.terms`` as Voteview has them today, up to the Congress elected in ``through``."""
    needed = congress_elected_in(min(through, returns.last_certified()))
    everyone = chamber_members(store, needed, congress_elected_in(through), office.key)
    terms = everyone.select(
        *("name", "id", "votes", "died", caucus()),
        district="state" if office.statewide else "district",
        person="bioguide",
        year=election_of_congress(pl.col("congress")),
        score="nokken_poole_dim1",
    )
    terms = terms.filter(
        pl.col("party").is_in(list(SIGN)), pl.col("year").is_between(_FIRST_TERM, through)
    )
    # Someone who turns independent within their caucus has two scores. The fuller one counts.
    fullest = pl.col("votes").fill_null(0).rank("ordinal", descending=True) == 1
    return terms.drop_nulls("person").filter(fullest.over("person", "party", "year"))


def service(
    store: Store, office: Office, as_of: dt.date, benchmark: Benchmark = "nominate"
) -> Service:
    """One chamber's members up to a day. The sitting Congress has votes, and no scores yet."""
    sitting = sitting_house(as_of)
    votes = votes_so_far(store, office, sitting, as_of)
    terms = terms_served(store, office, sitting)
    # Of the sitting Congress, only those elected to it or seen to vote in it are known to be there.
    seated = [] if votes is None else votes.members["person"].to_list()
    if sitting in returns.at_hand(store, sitting, office):
        seated += nominees(store, [sitting], office=office).filter("won")["bioguide"].to_list()
    over = pl.col("year") < sitting
    terms = terms.filter(over | pl.col("person").is_in(seated)).with_columns(
        pl.when(over).then(pl.col("score", "votes")),
        pl.when(pl.col("died") < as_of.year).then("died"),
    )
    if benchmark == "unfolding":
        terms = unfolded(store, office, terms, sitting - _UNFOLDED_YEARS)
    return Service(terms, votes)


def unfolded(store: Store, office: Office, terms: pl.DataFrame, since: int) -> pl.DataFrame:
    """``terms`` with the unfolding model's scores in each scored Congress from ``since``.

    A Congress whose roll calls are not at hand loses its scores.
    """
    fits = [pl.DataFrame(schema={"id": pl.String, "unfolded": pl.Float64, "year": pl.Int64})]
    for year in sorted(set(terms.drop_nulls("score").filter(pl.col("year") >= since)["year"])):
        congress = congress_elected_in(year)
        if path := store.optional(voteview.votes_entry(office.key, congress)):
            fit = partial(_unfolding, store, office, congress)
            scores = derived(f"unfolding-{office.key}-{congress}", [path], fit)
            fits.append(scores.with_columns(year=pl.lit(year, pl.Int64)))
    rows = terms.join(pl.concat(fits), on=["id", "year"], how="left", maintain_order="left")
    score = on_scale_of(pl.col("unfolded"), pl.col("score")).over("year")
    score = pl.when(pl.col("year") >= since).then(score).otherwise("score")
    return rows.with_columns(score=score).drop("unfolded")


def _unfolding(store: Store, office: Office, congress: int) -> pl.DataFrame:
    [votes] = voteview.congress_votes(store, [office.key], [congress])
    return fit_unfolding(votes).table.select("id", unfolded="score")


def votes_so_far(store: Store, office: Office, elected: int, as_of: dt.date) -> RollCalls | None:
    """The roll calls of the Congress ``elected`` in a year that surely came before ``as_of``.

    They are in order but undated, so they are counted off at a slow pace.
    """
    votes = _roll_calls(store, office, elected)
    if votes is None:
        return None
    if as_of < clock.today():
        months = (as_of - dt.date(elected + 1, 1, 3)).days / _DAYS_A_MONTH
        count = _ROLL_CALLS_A_MONTH[office.key] * (months - _SLOW_MONTHS)
        votes = votes.keep_items(np.arange(1, votes.items.height + 1) <= count, "may be later")
    seen = np.count_nonzero(votes.votes, axis=1) > 0
    return votes.keep_members(seen, "has not voted") if seen.any() else None


def _roll_calls(store: Store, office: Office, elected: int) -> RollCalls | None:
    congress = congress_elected_in(elected)
    if congress > voteview.current_congress():
        return None
    entries = (
        entry(office.key, congress) for entry in (voteview.votes_entry, voteview.members_entry)
    )
    if not all(map(store.optional, entries)):
        return None
    [votes] = voteview.congress_votes(store, [office.key], [congress])
    votes = replace(votes, members=votes.members.with_columns(caucus(), person="bioguide"))
    place = votes.members["state" if office.statewide else "district"]
    return votes.keep_members(place.is_not_null().to_numpy(), "is a delegate")


def with_persons(
    store: Store, running: pl.DataFrame, office: Office, house: Service, senate: Service
) -> pl.DataFrame:
    """Add ``person`` for nominees who have served, found in ways that do not depend on winning.

    A returning member often files under a new FEC id, so a name in the same state and party counts
    too, unless it may be an heir's.
    """
    terms = pl.concat(
        part.terms.with_columns(chamber=pl.lit(chamber.key))
        for part, chamber in ((house, HOUSE), (senate, SENATE))
    )
    terms = terms.filter(pl.col("year") >= running["year"][0] - _LONGEST_ABSENCE)
    ids = legislators.people(store).select(person="bioguide", fec_id="fec_ids").explode("fec_id")
    ids = ids.join(terms, on="person", how="semi").drop_nulls().unique("fec_id", keep="none")
    by_id = pl.col("fec_id").replace_strict(ids["fec_id"], ids["person"], default=None)
    by_name = _by_name(running, terms, office)
    return running.with_columns(
        person=pl.coalesce(pl.when("incumbent").then("bioguide"), by_id, by_name)
    )


def _by_name(people: pl.DataFrame, terms: pl.DataFrame, office: Office) -> pl.Series:
    """The living member of the same name, state and party who could be seeking this ``office``."""
    last = terms.sort("year", "chamber").unique("person", keep="last", maintain_order=True)
    last = last.filter(pl.col("died").is_null())
    if office == HOUSE:  # a senator's namesake who runs for the House is their child
        last = last.filter(chamber=HOUSE.key)
    members = last.select("name", "party", "chamber", id="person", state=STATE)
    seekers = people.select("name", "party", state=STATE)
    found = link(seekers, members, blocks=[("state", "party")]).ids.to_frame()
    found = found.join(members, on="id", how="left", maintain_order="left")
    # A "Jr." whom the member lacks marks an heir to the same office.
    heirs = [
        chamber == office.key and names.parse(name).suffix not in ("", names.parse(theirs).suffix)
        for name, theirs, chamber in zip(
            people["name"], found["name"], found["chamber"], strict=True
        )
    ]
    return found.select(pl.when(~pl.Series(heirs, dtype=pl.Boolean)).then("id")).to_series()


def holdovers(
    races: Races, year: int, as_of: dt.date, house: Service, senate: Service
) -> pl.DataFrame:
    """``district, party, name, person`` of those whose seats are not up, as known on the day.

    ``district`` is the seat, such as ``GA-II``. A seat whose holder has left has no name.
    """
    seats = races.not_up(year).select("seat")
    if races.holders is None or seats.is_empty():
        return pl.DataFrame(
            schema=dict.fromkeys(("district", "party", "name", "person"), pl.String)
        )
    known = races.holders.filter(pl.col("day") <= as_of, pl.col("party").is_in(list(SIGN)))
    latest = known.sort("day", maintain_order=True).unique("seat", keep="last")
    held = seats.join(latest, on="seat", maintain_order="left")
    held = held.select("party", "name", "day", district="seat").with_columns(state=STATE)
    last = max(senate.terms["year"])
    blocks = [("state", "party")]
    # A surname is enough for someone who already held the seat in the last Senate on record.
    sitting = link(held, _living(senate.terms, last), blocks=blocks, loose=True).ids
    # Someone who has just been elected has no term in the Senate yet, but may in the House.
    former = (
        link(held, _living(part.terms, year - _LONGEST_ABSENCE), blocks=blocks).ids
        for part in (senate, house)
    )
    person = pl.coalesce(pl.when(pl.col("day").dt.year() <= last).then(sitting), *former)
    return held.select("district", "party", "name", person=person)


def _living(terms: pl.DataFrame, since: int) -> pl.DataFrame:
    living = terms.filter(pl.col("year") >= since, pl.col("died").is_null())
    return living.select("name", "party", id="person", state=STATE)
