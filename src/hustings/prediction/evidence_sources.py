"""Gifts, state-legislative records and a user's scores, joined to a year's nominees and members."""

import datetime as dt
from dataclasses import replace

import polars as pl

from hustings.core.calendar import first_year_of_congress
from hustings.core.districts import parse_district, state_code
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence, holder
from hustings.core.tables.races import STATE
from hustings.data.cache.store import Store
from hustings.data.money import layouts
from hustings.data.money.directory import Directory, obtainable
from hustings.data.money.ledger import Files, sorted_files, transactions
from hustings.data.publishers import shor_mccarty
from hustings.data.publishers.fec_transactions import GENERAL_ONLY, pas2_entry
from hustings.errors import InputError, some
from hustings.files.linking import link
from hustings.files.reading.own import Source
from hustings.files.votes.score_tables import ScoreTable

STATE_RECORD = "state record"

_EARLIEST_YEAR = 1000  # a session with a smaller number is a Congress
_INTERESTS = {"C": "business", "T": "business", "L": "labor"}  # by the FEC's type of organisation


def with_gifts(
    store: Store, evidence: CandidateEvidence, files: Files, as_of: dt.date
) -> CandidateEvidence:
    """Add the cycle's dated transactions. The FEC's stand in for committees that ``files`` lack."""
    year, given = evidence.year, sorted_files(files)
    paths = list(given)
    if not any("committees" in layout.holds for layout in given.values()) and obtainable(
        store, pas2_entry(year)
    ):
        paths += store.locate([pas2_entry(year)])
    elif not any(layout in layouts.LEDGERS for layout in given.values()):
        note = f"No gifts are used. To add them, run `hustings data get {pas2_entry(year).name}`."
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
        notes.append(
            "The gifts are an extract: those that committees marked for the general election."
        )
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
    return _with(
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
        .then(pl.lit("fits no nominee or member, or several; settle it with --overrides"))
        .otherwise(pl.lit("the same person has a later score"))
    )
    listed = spare.select(kind=pl.lit("score"), id="label", reason=reason)
    notes = list(evidence.notes)
    if latest["as_of"].has_nulls():
        notes.append(f"Scores with no as_of date are taken to have been known on {as_of}.")
    return replace(
        _with(
            evidence,
            latest.select(pl.format("your {}", "measure").alias("measure"), "holder", "score"),
        ),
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


def _with(evidence: CandidateEvidence, scores: pl.DataFrame) -> CandidateEvidence:
    before = [] if evidence.scores is None else [evidence.scores]
    return replace(evidence, scores=pl.concat([*before, scores]))
