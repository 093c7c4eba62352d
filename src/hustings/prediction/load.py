"""All that was known on one day, for predicting candidates' positions.

That is the public record, gifts, state-legislative records and a user's own scores.
"""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core import clock
from hustings.core.calendar import (
    election_day,
    first_year_of_congress,
    sitting_house,
)
from hustings.core.districts import parse_district, state_code
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, SENATE, Office, offices_named
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence, Service, holder
from hustings.core.tables.races import SIGN, STATE, Races
from hustings.core.tables.rollcalls import RollCalls
from hustings.core.tables.scores import ScoreTable
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.money import layouts
from hustings.data.money.directory import Directory, obtainable
from hustings.data.money.ledger import Files, sorted_files, transactions
from hustings.data.publishers import (
    fec_reports,
    returns,
    shor_mccarty,
    voter_perceptions,
)
from hustings.data.publishers.fec_transactions import GENERAL_ONLY, pas2_entry
from hustings.data.record.ballots import ballot_paths
from hustings.data.record.calendar import as_of_day
from hustings.data.record.finances import finances
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import check_year, race_table, unofficial_notes
from hustings.data.record.statewide import senators
from hustings.errors import InputError, check_choice, some
from hustings.files.linking import link
from hustings.files.reading.own import Source
from hustings.files.typed import Day
from hustings.prediction.load_members import holdovers, service, terms_served, with_persons
from hustings.validation.benchmarks import BENCHMARKS, Benchmark
from hustings.wording import command, option

FIRST_YEAR = 2010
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
    office: Office = HOUSE,
    benchmark: Benchmark = "nominate",
) -> tuple[CandidateEvidence, dt.date]:
    """Every source as it stood on one day, and that day."""
    check_year(year)
    check_choice("benchmark", benchmark, list(BENCHMARKS))
    if year < FIRST_YEAR:
        raise InputError(f"Predictions start with the election of {FIRST_YEAR}; got {year}.")
    date = as_of_day(year, clock.today() if as_of is None else as_of)
    evidence = public_evidence(store, year, date, office, benchmark)
    evidence = with_gifts(store, evidence, gifts, date)
    evidence = with_state_records(store, evidence, date)
    if own is not None:
        evidence = with_scores(evidence, own, date, overrides)
    return evidence, date


def chamber_named(office: str) -> Office:
    """The House or the Senate, however it is typed."""
    named = offices_named(office)
    if named not in ((HOUSE,), (SENATE,)):
        raise InputError(f"{option('office')} must be house or senate; got {office!r}.")
    return named[0]


def public_evidence(
    store: Store,
    year: int,
    as_of: dt.date,
    office: Office = HOUSE,
    benchmark: Benchmark = "nominate",
) -> CandidateEvidence:
    """Members' records, districts, voters' ratings and candidates' reports, up to ``as_of``."""
    house = service(store, HOUSE, as_of, benchmark)
    if office == SENATE:
        own = senate = service(store, SENATE, as_of, benchmark)
    else:  # it serves only to tell who has left the House for the Senate
        own, senate = house, Service(terms_served(store, SENATE, sitting_house(as_of) - HOUSE.term))

    races = race_table(store, year, office=office, as_of=as_of)
    running = with_persons(
        store, nominees(store, [year], as_of=as_of, races=races), office, house, senate
    )
    last, ahead = office.previous_election(year), election_day(year) - as_of
    campaigns = []
    for one in office.elections(min(FIRST_YEAR, last), last):
        if one in returns.at_hand(store, last, office):
            field = nominees(store, [one], office=office).with_columns(person="bioguide")
            campaigns.append(_campaigns(store, office, field, election_day(one) - ahead, as_of))
    campaigns.append(_campaigns(store, office, running, as_of, as_of))

    ballot = (
        races.of(year).select("district").join(pl.DataFrame({"party": list(SIGN)}), how="cross")
    )
    others = [
        holdovers(races, year, as_of, house, senate).with_columns(holdover=True),
        ballot.join(running, on=["district", "party"], how="anti").with_columns(holdover=False),
    ]
    return CandidateEvidence(
        year=year,
        office=office,
        service=own,
        limit=1.0 if benchmark == "nominate" else math.inf,
        house=house if office == SENATE else None,
        seats=_seats(races, year),
        campaigns=pl.concat(campaigns),
        others=pl.concat(others, how="diagonal").sort("district", "party"),
        notes=(
            *unofficial_notes(races.before(year)),
            *_lacking(year, office, own.votes, campaigns[-1]),
        ),
    )


def _seats(races: Races, year: int) -> pl.DataFrame:
    if not races.office.statewide:
        return races.table.select("year", "district", "lean", "incumbent", "redrawn")
    held = races.table.sort("special", maintain_order=True).unique(["year", "state"], keep="first")
    years = pl.DataFrame({"year": races.office.elections(min(held["year"]), year)})
    every = years.join(held.select(pl.col("state").unique().sort()), how="cross")
    every = every.join(held, on=["year", "state"], how="left", maintain_order="left")
    lean = pl.col("lean").forward_fill().over("state")
    return every.select("year", lean, "incumbent", district="state", redrawn=False)


def _lacking(
    year: int, office: Office, votes: RollCalls | None, campaigns: pl.DataFrame
) -> list[Note]:
    """A note on each source that this year's ``campaigns`` have to do without."""
    notes = []
    if votes is None:
        text = (
            "The sitting {chamber}'s roll calls are not at hand, so its new members have no record."
        )
        notes.append(Note("no-roll-calls", CHANGES, text, chamber=office.name))
    text = "{source} of {year} are not out yet or not at hand."
    if not campaigns["rating"].count():
        notes.append(
            Note("no-voter-ratings", ASSUMPTION, text, source="Voters' ratings", year=year)
        )
    if office == HOUSE and not campaigns["receipts"].count():
        reports = "Candidates' dated reports"
        notes.append(Note("no-dated-reports", ASSUMPTION, text, source=reports, year=year))
    return notes


def _campaigns(
    store: Store, office: Office, field: pl.DataFrame, reported: dt.date, as_of: dt.date
) -> pl.DataFrame:
    """One year's nominees, with their money as ``reported`` by that day, and their ratings."""
    year = field["year"][0]
    money = _blank(field, _MONEY)
    # Earlier cycles have only their final totals. A Senate campaign's total tells its state's size.
    if year >= fec_reports.CYCLES[0] and office == HOUSE:
        money = finances(store, year, reported, nominees=field.drop("person")).select(_MONEY)
    known = ("year", "district", "party", "name", pl.col("fec_id").alias("id"), "fec_ids")
    return (
        field.select(*known, "person", "incumbent")
        .hstack(money)
        .hstack(_ratings(store, office, field, as_of))
    )


def _ratings(store: Store, office: Office, field: pl.DataFrame, as_of: dt.date) -> pl.DataFrame:
    """Linked by name and place: the survey's own ids are fuller for those who went on to win."""
    entry, year = voter_perceptions.SCORES, field["year"][0]
    if (
        as_of < election_day(year)
        or year > returns.last_certified()
        or not obtainable(store, entry)
    ):
        return _blank(field, ("rating", "rating_se"))
    ballots = senators.paths if office == SENATE else ballot_paths
    paths = [*store.locate([entry]), *ballots(store, year)]

    def build() -> pl.DataFrame:
        scores = derived(entry.name, paths[:1], lambda: store.load(entry))
        rated = scores.filter(measure="voter_ratings", chamber=office.key, year=year)
        rated = rated.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
        people = field.select("name", "district", state=STATE)
        blocks = [("state",)] if office.statewide else [("district",), ("state",)]
        ids = link(people, rated, blocks=blocks, loose=True).ids.to_frame()
        found = ids.join(rated, on="id", how="left", maintain_order="left")
        return found.select(rating="score", rating_se="se")

    return derived(f"nominees-ratings-{office.key}-{year}", paths, build)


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
        note = Note("no-gifts", ASSUMPTION, "No gifts are used.", remedy)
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
        notes.append(Note("gifts-extract", ASSUMPTION, extract))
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
    veterans = evidence.service.terms.filter(pl.col("year") < rated["year"][0])["person"].implode()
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
            evidence.service.terms.select("id", holder="person"),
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
    members = evidence.service.terms.filter(pl.col("year") >= evidence.year - RECENT_YEARS)
    people = pl.concat([running, members.select(pl.col("person").alias("holder"), *columns)])
    return people.unique(maintain_order=True).with_columns(state=STATE)


def _with_measures(evidence: CandidateEvidence, scores: pl.DataFrame) -> CandidateEvidence:
    before = [] if evidence.scores is None else [evidence.scores]
    return replace(evidence, scores=pl.concat([*before, scores]))
