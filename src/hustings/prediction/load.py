"""All that was known on one day, for predicting candidates' positions.

That is the public record, gifts, state-legislative records and a user's own scores.
"""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.core import clock
from hustings.core.calendar import (
    congress_elected_in,
    election_day,
    election_of_congress,
    first_year_of_congress,
    sitting_house,
)
from hustings.core.districts import parse_district, state_code
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence, holder
from hustings.core.tables.races import SIGN, STATE
from hustings.core.tables.rollcalls import RollCalls
from hustings.core.tables.scores import ScoreTable
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.money import layouts
from hustings.data.money.directory import Directory, obtainable
from hustings.data.money.ledger import Files, sorted_files, transactions
from hustings.data.publishers import (
    fec_reports,
    legislators,
    returns,
    shor_mccarty,
    voter_perceptions,
    voteview,
)
from hustings.data.publishers.fec_transactions import GENERAL_ONLY, pas2_entry
from hustings.data.publishers.voteview_history import chamber_members
from hustings.data.record.ballots import ballot_paths
from hustings.data.record.calendar import as_of_day
from hustings.data.record.finances import finances
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import check_year, race_table, unofficial_notes
from hustings.errors import InputError, some
from hustings.files.linking import link
from hustings.files.reading.own import Source
from hustings.files.typed import Day
from hustings.wording import command

FIRST_YEAR = 2010
_FIRST_TERM = 1950
_ROLL_CALLS_A_MONTH = 25
_SLOW_MONTHS = 2
_DAYS_A_MONTH = 30.44
_LONGEST_ABSENCE = 30  # years, after which a former member is not looked for
_MONEY = ("receipts", "spent", "cash")

STATE_RECORD = "state record"

_EARLIEST_YEAR = 1000  # a session with a smaller number is a Congress
_INTERESTS = {"C": "business", "T": "business", "L": "labor"}  # by the FEC's type of organisation


def load_evidence(
    store: Store,
    year: int,
    as_of: Day | None,
    own: ScoreTable | None,
    gifts: Files,
    overrides: Source | None,
) -> tuple[CandidateEvidence, dt.date]:
    """Every source as it stood on one day, and that day."""
    check_year(year)
    if year < FIRST_YEAR:
        raise InputError(f"Predictions start with the election of {FIRST_YEAR}; got {year}.")
    date = as_of_day(year, clock.today() if as_of is None else as_of)
    evidence = public_evidence(store, year, date)
    evidence = with_gifts(store, evidence, gifts, date)
    evidence = with_state_records(store, evidence, date)
    if own is not None:
        evidence = with_scores(evidence, own, date, overrides)
    return evidence, date


def public_evidence(store: Store, year: int, as_of: dt.date) -> CandidateEvidence:
    """Members' records, districts, voters' ratings and candidates' reports, up to ``as_of``."""
    sitting = sitting_house(as_of)
    votes = _votes_so_far(store, sitting, as_of)
    needed = congress_elected_in(min(sitting, returns.last_certified()))
    everyone = chamber_members(store, needed, congress_elected_in(sitting))
    terms = everyone.select(
        "party",
        "district",
        "name",
        "id",
        person="bioguide",
        year=election_of_congress(pl.col("congress")),
        score="nokken_poole_dim1",
    )
    terms = terms.filter(pl.col("party").is_in(list(SIGN)), pl.col("year") >= _FIRST_TERM)

    # Of the sitting House, only those elected to it or seen to vote in it are known to be there.
    last = HOUSE.previous_election(year)
    earlier = [one for one in returns.at_hand(store, last) if min(FIRST_YEAR, last) <= one <= last]
    fields = [nominees(store, [one]) for one in earlier]
    elected = pl.concat(fields).filter("won", year=sitting)["bioguide"].to_list()
    seated = elected + ([] if votes is None else votes.members["person"].to_list())
    over = pl.col("year") < sitting
    terms = terms.filter(over | ((pl.col("year") == sitting) & pl.col("person").is_in(seated)))
    terms = terms.with_columns(pl.when(over).then("score")).drop_nulls("person")
    terms = terms.unique(["person", "party", "year"], keep="last", maintain_order=True)

    races = race_table(store, year, as_of=as_of)
    running = nominees(store, [year], as_of=as_of, races=races)
    ahead = election_day(year) - as_of
    campaigns = [
        _campaigns(store, field.with_columns(person="bioguide"), election_day(one) - ahead, as_of)
        for one, field in zip(earlier, fields, strict=True)
    ]
    campaigns.append(_campaigns(store, _with_persons(store, running, terms), as_of, as_of))
    return CandidateEvidence(
        year=year,
        terms=terms,
        votes=votes,
        seats=races.table.select("year", "district", "lean", "incumbent", "redrawn"),
        campaigns=pl.concat(campaigns),
        notes=(
            *unofficial_notes(races.before(year)),
            *_lacking(year, votes, campaigns[-1]),
        ),
    )


def _lacking(year: int, votes: RollCalls | None, campaigns: pl.DataFrame) -> list[Note]:
    """A note on each source that this year's ``campaigns`` have to do without."""
    lacking = {}
    if votes is None:
        lacking["no-roll-calls"] = (
            "the sitting House's roll calls, so members in their first term have no record"
        )
    if not campaigns["rating"].count():
        lacking["no-voter-ratings"] = f"voters' ratings of {year}"
    if not campaigns["receipts"].count():
        lacking["no-dated-reports"] = f"candidates' dated reports of {year}"
    return [
        Note(code, CHANGES, "Not known or not at hand: {source}.", source=source)
        for code, source in lacking.items()
    ]


def _votes_so_far(store: Store, elected: int, as_of: dt.date) -> RollCalls | None:
    """The roll calls are in order but undated, so they are counted off at a slower pace than any
    recent House has kept."""
    congress = congress_elected_in(elected)
    if congress > voteview.current_congress():
        return None
    entries = (voteview.votes_entry("house", congress), voteview.members_entry("house", congress))
    if not all(map(store.optional, entries)):
        return None
    [votes] = voteview.congress_votes(store, ["house"], [congress])
    if as_of < clock.today():
        months = (as_of - dt.date(elected + 1, 1, 3)).days / _DAYS_A_MONTH
        count = _ROLL_CALLS_A_MONTH * (months - _SLOW_MONTHS)
        votes = votes.keep_items(np.arange(1, votes.items.height + 1) <= count, "may be later")
    votes = replace(votes, members=votes.members.with_columns(person="bioguide"))
    seen = votes.votes.any(axis=1) & votes.members["district"].is_not_null().to_numpy()
    return votes.keep_members(seen, "has not voted") if seen.any() else None


def _with_persons(store: Store, running: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Find who has served, by means that work as well for those who went on to lose."""
    served = terms.filter(pl.col("year") >= running["year"][0] - _LONGEST_ABSENCE)
    ids = legislators.people(store).select(person="bioguide", fec_id="fec_ids").explode("fec_id")
    ids = ids.join(served, on="person", how="semi").drop_nulls().unique("fec_id", keep="none")
    by_id = pl.col("fec_id").replace_strict(ids["fec_id"], ids["person"], default=None)
    # A name alone may be a member's heir, so it counts only for those with no FEC id to go by.
    unfiled = running.select("party", pl.when(pl.col("fec_id").is_null()).then("name"), state=STATE)
    named = served.select("name", "party", id="person", state=STATE)
    former = by_id.fill_null(link(unfiled, named, blocks=[("state", "party")]).ids)
    return running.with_columns(person=pl.coalesce(pl.when("incumbent").then("bioguide"), former))


def _campaigns(
    store: Store, field: pl.DataFrame, reported: dt.date, as_of: dt.date
) -> pl.DataFrame:
    """One year's nominees, with their money as ``reported`` by that day, and their ratings."""
    year = field["year"][0]
    money = _blank(field, _MONEY)
    dated = year >= fec_reports.CYCLES[0]  # earlier cycles have only their final totals
    if dated:
        money = finances(store, year, reported, nominees=field.drop("person")).select(_MONEY)
    known = ("year", "district", "party", "name", pl.col("fec_id").alias("id"), "fec_ids")
    return (
        field.select(*known, "person", "incumbent")
        .hstack(money)
        .hstack(_ratings(store, field, as_of))
    )


def _ratings(store: Store, field: pl.DataFrame, as_of: dt.date) -> pl.DataFrame:
    """Linked by name and place: the survey's own ids are fuller for those who went on to win."""
    entry, year = voter_perceptions.SCORES, field["year"][0]
    if (
        as_of < election_day(year)
        or year > returns.last_certified()
        or not obtainable(store, entry)
    ):
        return _blank(field, ("rating", "rating_se"))
    paths = [*store.locate([entry]), *ballot_paths(store, year)]

    def build() -> pl.DataFrame:
        scores = derived(entry.name, paths[:1], lambda: store.load(entry))
        rated = scores.filter(measure="voter_ratings", chamber="house", year=year)
        rated = rated.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
        people = field.select("name", "district", state=STATE)
        ids = link(people, rated, blocks=[("district",), ("state",)], loose=True).ids.to_frame()
        found = ids.join(rated, on="id", how="left", maintain_order="left")
        return found.select(rating="score", rating_se="se")

    return derived(f"nominees-ratings-{year}", paths, build)


def _blank(field: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.Float64)).clear(field.height)


def with_gifts(
    store: Store, evidence: CandidateEvidence, files: Files, as_of: dt.date
) -> CandidateEvidence:
    """Add the cycle's dated transactions. The FEC's stand in for committees that ``files`` lack."""
    year, given = evidence.year, sorted_files(files)
    paths = list(given)
    has_committees = any("committees" in layout.holds for layout in given.values())
    if not has_committees and obtainable(store, pas2_entry(year)):
        paths += store.locate([pas2_entry(year)])
    elif not any(layout in layouts.LEDGERS for layout in given.values()):
        name = pas2_entry(year).name
        remedy = f"To add them, get {name} with {command('data get', 'get_data')}."
        note = Note("no-gifts", CHANGES, "No gifts are used.", remedy)
        return replace(evidence, notes=(*evidence.notes, note))
    money = transactions(
        store, year, paths, as_of=as_of, by=("donor", "candidate", "individual", "kind", "against")
    )
    running = evidence.campaigns.filter(year=year).select(
        "party", holder=holder(), candidate="fec_ids"
    )
    types = Directory(store, year, given).committees.select("org_type", donor="committee")
    kind = (
        pl.when("against")
        .then(pl.lit("against"))
        .when(pl.col("kind") == "direct")
        .then(pl.lit("direct"))
        .otherwise(pl.lit("for"))
    )
    interest = pl.col("org_type").replace_strict(_INTERESTS, default=None)
    gifts = (
        money.rows.lazy()
        .join(running.explode("candidate").unique().lazy(), on="candidate")
        .group_by("donor", "holder", "party", kind.alias("kind"))
        .agg(pl.sum("amount").round(2), pl.any("individual"))
        .filter(pl.col("amount") > 0, pl.col("donor").is_not_null())
        .join(types.lazy(), on="donor", how="left")
        .with_columns(interest=pl.when("individual").then(pl.lit("individual")).otherwise(interest))
        .select("donor", "holder", "party", "amount", "kind", "interest")
        .sort("holder", "donor", "kind")
        .collect()
    )
    notes = list(money.notes)
    if any(path.name.startswith(GENERAL_ONLY) for path in paths):
        extract = "The gifts are an extract: those that committees marked for the general election."
        notes.append(Note("gifts-extract", CHANGES, extract))
    left_out = pl.concat([evidence.dropped, money.dropped])
    return replace(evidence, gifts=gifts, dropped=left_out, notes=(*evidence.notes, *notes))


def with_state_records(
    store: Store, evidence: CandidateEvidence, as_of: dt.date
) -> CandidateEvidence:
    """Add Shor and McCarty's scores once published, for those who were not yet in Congress."""
    if not obtainable(store, shor_mccarty.LEGISLATORS):
        return evidence
    rated = store.load(shor_mccarty.LEGISLATORS).filter(pl.col("through") <= as_of)
    if rated.is_empty():
        return evidence
    rated = rated.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    veterans = evidence.terms.filter(pl.col("year") < rated["year"][0])["person"].implode()
    people = _everyone(evidence).filter(~pl.col("holder").is_in(veterans))
    found = people.with_columns(link(people, rated, blocks=[("state", "party")]).ids)
    scores = found.join(rated.select("id", "score"), on="id", maintain_order="left")
    scores = scores.unique("holder", maintain_order=True)
    return _with_measures(
        evidence, scores.select(measure=pl.lit(STATE_RECORD), holder="holder", score="score")
    )


def with_scores(
    evidence: CandidateEvidence, scores: ScoreTable, as_of: dt.date, overrides: Source | None
) -> CandidateEvidence:
    """Add each person's latest score up to ``as_of``, by any id, or by name with a place."""
    if scores.hindsight:
        raise InputError(
            f"{some(sorted(scores.hindsight))} is estimated from whole careers, so it knows later "
            "votes. Leave it out."
        )
    label = pl.col("session").cast(pl.Int64, strict=False)
    year = pl.when(label < _EARLIEST_YEAR).then(first_year_of_congress(label)).otherwise(label)
    late = ((pl.col("as_of") > as_of) | (year > as_of.year)).fill_null(False)
    rows = scores.rows.with_columns(late=late, year=year, label=pl.coalesce("id", "name"))
    rows = rows.with_columns(holder=_holders(rows, evidence, overrides))
    usable = rows.filter(~pl.col("late")).drop_nulls("holder")
    if usable.is_empty():
        raise InputError(
            f"No score ({some(rows['label'], 3)}) is both from before {as_of} and about a nominee "
            "or member. Give FEC candidate ids, or names with a state or district."
        )
    latest = usable.sort("as_of", "year", "row").unique(["measure", "holder"], keep="last")
    latest = latest.sort(pl.col("measure").cast(pl.Enum(scores.measures)), "row")
    spare = rows.join(latest, on="row", how="anti").unique("row", maintain_order=True)
    reason = (
        pl.when("late")
        .then(pl.lit(f"dated after {as_of}"))
        .when(pl.col("holder").is_null())
        .then(pl.lit("fits no nominee or member, or several; settle it in a table of overrides"))
        .otherwise(pl.lit("the same person has a later score"))
    )
    listed = spare.select(kind=pl.lit("score"), id="label", reason=reason)
    notes = list(evidence.notes)
    if latest["as_of"].has_nulls():
        assumed = "Scores with no as_of date are taken to have been known on {day}."
        notes.append(Note("undated-scores", ASSUMPTION, assumed, day=as_of))
    own = latest.select(pl.format("your {}", "measure").alias("measure"), "holder", "score")
    return replace(
        _with_measures(evidence, own),
        dropped=pl.concat([evidence.dropped, scores.dropped, listed]),
        notes=tuple(notes),
    )


def _holders(
    rows: pl.DataFrame, evidence: CandidateEvidence, overrides: Source | None
) -> pl.Series:
    ids = pl.concat(
        [
            evidence.campaigns.filter(
                pl.col("person").is_not_null() | (pl.col("year") == evidence.year)
            )
            .select(id="fec_ids", holder=holder())
            .explode("id"),
            evidence.terms.select("id", holder="person"),
            _everyone(evidence).select(id="holder", holder="holder"),
        ]
    )
    ids = ids.drop_nulls().unique().unique("id", keep="none")

    def by_id(given: pl.Series) -> pl.Series:
        known = ids["id"].str.to_uppercase()
        return given.str.to_uppercase().replace_strict(known, ids["holder"], default=None)

    seats = [
        parse_district(f"{state or ''} {seat or ''}") or parse_district(seat or "")
        for state, seat in rows.select("state", "district").iter_rows()
    ]
    states = [state and state_code(state) for state in rows["state"]]
    places = rows.select(
        "name", district=pl.Series(seats, dtype=pl.String), state=pl.Series(states, dtype=pl.String)
    )
    places = places.with_columns(pl.coalesce("state", STATE))
    people = _everyone(evidence).rename({"holder": "id"})
    named = link(places, people, blocks=[("district",), ("state",)], overrides=overrides).ids
    return by_id(rows["id"]).fill_null(by_id(named))


def _everyone(evidence: CandidateEvidence) -> pl.DataFrame:
    """``holder, name, party, district, state`` of the nominees and of recent members."""
    columns = ("name", "party", "district")
    running = evidence.campaigns.filter(year=evidence.year).select(
        holder().alias("holder"), *columns
    )
    members = evidence.terms.filter(pl.col("year") >= evidence.year - RECENT_YEARS)
    people = pl.concat([running, members.select(pl.col("person").alias("holder"), *columns)])
    return people.unique(maintain_order=True).with_columns(state=STATE)


def _with_measures(evidence: CandidateEvidence, scores: pl.DataFrame) -> CandidateEvidence:
    before = [] if evidence.scores is None else [evidence.scores]
    return replace(evidence, scores=pl.concat([*before, scores]))
