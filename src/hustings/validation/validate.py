"""``hustings.validate``."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from hustings.core.options import takes
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.store import Store
from hustings.errors import DownloadError, InputError, MissingDataError, check_range
from hustings.files.reading.own import accounted, given
from hustings.files.typed import number_list
from hustings.files.votes.members import with_known
from hustings.files.votes.score_tables import ScoreTable
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.scaling.oc.cuts import MAX_MEMBERS
from hustings.scaling.oc.line import MAX_CELLS
from hustings.scaling.oc.scaling import fit_oc
from hustings.scaling.options import SpatialOptions
from hustings.scaling.roll_calls import chosen_votes
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NoDividedVoteError
from hustings.validation.district_bias import with_presidential_vote
from hustings.validation.options import Design, ValidationOptions
from hustings.validation.result import Validation
from hustings.validation.roster import roster, with_benchmark
from hustings.validation.score_join import Joined, join_scores
from hustings.validation.score_sources import load_scores
from hustings.validation.statistics import summaries
from hustings.validation.statistics.district_bias import bias_regressions
from hustings.validation.statistics.polarization import party_means, party_parts
from hustings.validation.statistics.prediction import SessionTest, count_errors, divided_votes
from hustings.validation.statistics.summaries import Bootstrap

PARTY, NOMINATE, OC = "Party", "DW-NOMINATE", "Optimal Classification"

_MEMBER_COLUMNS = (
    "measure",
    "role",
    "session",
    "body",
    "id",
    "name",
    "party",
    "score",
    "benchmark",
    *summaries.COUNTS,
)
_MOST_FOLDS = 100


@accounted
@takes(ValidationOptions)
def validate(options: ValidationOptions) -> Validation:
    """Test measures against roll calls, with one logit per vote."""
    store = Store()
    scores = options.scores
    table = load_scores(store, scores, options.measure, options.as_of)
    sessions = chosen_votes(store, options)
    labels = {part.label for part in sessions}
    fit = given(scores)
    if isinstance(fit, RollCallScores) and any(p.label in labels for p in fit.sessions):
        table = replace(table, hindsight=frozenset(table.measures))
    return store.credited(
        validate_sessions(store, table, sessions, options, public=options.congress is not None)
    )


@serial_blas()
def validate_sessions(
    store: Store, table: ScoreTable, sessions: Sequence[RollCalls], design: Design, *, public: bool
) -> Validation:
    """As :func:`validate`, on what has been read. ``public`` says that the votes are Voteview's."""
    check_range("folds", design.folds, 2, _MOST_FOLDS)
    bootstrap, prospective = design.bootstrap(), design.prospective
    sessions = _testable(_with_parties(sessions, table))
    seated = roster(store, sessions, public)
    seated, source = with_benchmark(store, seated, sessions)
    joined = join_scores(
        table, seated, sessions, overrides=design.overrides, prospective=prospective
    )
    scored = joined.scored.with_columns(role=pl.lit("measure"))
    if design.ceilings:
        scored = pl.concat([scored, *_yardsticks(joined, sessions)], how="diagonal")

    tests = [
        SessionTest(part.votes, own, design.folds, design.seed)
        for part in sessions
        if (own := scored.filter(label=part.label)).height
    ]
    results = run_jobs(count_errors, tests, "Fitting a logit to each vote")
    order = pl.col("measure").cast(pl.Enum(scored["measure"].unique(maintain_order=True)))
    counted = pl.concat(rows for rows, _ in results).sort(order, "year", maintain_order=True)
    counted = counted.with_columns(era=_era(design.eras))
    pairs = [pair for _, found in results for pair in found]
    measures = counted.filter(role="measure")
    within_party = summaries.within_party(measures, ["measure", "party"], bootstrap)
    trends = _polarization(measures, prospective, bootstrap)
    bias, notes = _district_bias(store, measures, public)
    if not counted["benchmark"].count():
        notes.append("DW-NOMINATE cannot be fitted to these votes; `scale dwnominate` says why.")
    unscored = joined.population.join(joined.scored, on=["label", "id"], how="anti")
    names = unscored.select(pl.concat_str("label", "id", separator=": ").str.strip_prefix(": "))
    labels = dict.fromkeys(part.label for part in (sessions[0], sessions[-1]) if part.label)
    title = f"{'Prospective' if prospective else 'Contemporaneous'} test against roll calls"
    return Validation(
        title=f"{title}, {' to '.join(labels)}" if labels else title,
        table=_main_table(counted, within_party, bootstrap),
        within_party=within_party,
        members=counted.select(_MEMBER_COLUMNS),
        paired=summaries.paired(pl.concat(pairs), bootstrap) if pairs else None,
        district_bias=bias,
        details=_breakdowns(counted, joined, bootstrap) | trends,
        settings={
            "prospective": prospective,
            "dwnominate": source,
            "folds": design.folds,
            "draws": design.draws,
            "seed": design.seed,
        },
        dropped=pl.concat(
            [
                joined.dropped,
                dropped("member", names.to_series(), "has no score"),
                *(part.dropped for part in sessions),
            ]
        ),
        notes=(*joined.notes, *notes),
    )


def _with_parties(sessions: Sequence[RollCalls], table: ScoreTable) -> Sequence[RollCalls]:
    """Votes that name no party take the parties in the scores."""
    known = table.rows.drop_nulls(["id", "party"]).select("id", "party", "session")
    seated = pl.concat(part.members.select("id", "party") for part in sessions)
    if seated["party"].count() or known.join(seated, on="id").is_empty():
        return sessions
    return with_known(sessions, known)


def _testable(sessions: Sequence[RollCalls]) -> list[RollCalls]:
    if not any(part.members["party"].count() for part in sessions):
        raise InputError("Validation needs parties. Add a party column, or give a members file.")
    divided = [divided_votes(part) for part in sessions]
    if not any(part.items.height for part in divided):
        raise InputError("Every vote is unanimous, so there is nothing to predict.")
    return divided


def _yardsticks(joined: Joined, sessions: Sequence[RollCalls]) -> list[pl.DataFrame]:
    """The rows of party and the two ceilings, for everyone with a DW-NOMINATE score."""
    scaled = pl.col("benchmark").is_not_null()
    seats = joined.population.filter(scaled | ~scaled.any().over("label"))
    wanted = [part for part in sessions if part.label in seats["label"]]
    ranks = pl.concat(run_jobs(_oc_scores, wanted, "Optimal Classification"))
    rows = {
        (PARTY, "baseline"): seats.with_columns(score=0.0),
        (NOMINATE, "ceiling"): seats.filter(scaled).with_columns(score="benchmark"),
        (OC, "ceiling"): seats.join(ranks, on=["label", "id"], maintain_order="left"),
    }
    return [
        frame.with_columns(
            measure=pl.lit(f"{name} ({role})" if name in joined.scored["measure"] else name),
            role=pl.lit(role),
        )
        for (name, role), frame in rows.items()
    ]


def _oc_scores(votes: RollCalls) -> pl.DataFrame:
    scores = pl.DataFrame(schema={"id": pl.String, "score": pl.Float64})
    if votes.members.height <= MAX_MEMBERS and votes.votes.size <= MAX_CELLS:
        with suppress(NoDividedVoteError):
            scores = fit_oc(votes, SpatialOptions()).table.select("id", "score")
    return scores.with_columns(label=pl.lit(votes.label))


def _era(eras: str | Sequence[str]) -> pl.Expr:
    """The range that holds a session's number or first year; by default its decade."""
    if not eras:
        return pl.coalesce(pl.format("{}s", pl.col("year") // 10 * 10), "session")
    number = pl.col("session").cast(pl.Int64, strict=False)
    return pl.coalesce(
        pl.when(number.is_in(span) | pl.col("year").is_in(span)).then(pl.lit(era))
        for era in ([eras] if isinstance(eras, str) else eras)
        for span in [number_list("An era", era)]
    )


def _main_table(counted: pl.DataFrame, fits: pl.DataFrame, bootstrap: Bootstrap) -> pl.DataFrame:
    table = summaries.accuracy(counted, ["measure"], bootstrap)
    for party, name in (("D", "r2_dem"), ("R", "r2_rep")):
        if fits.height and party in fits["party"]:
            own = fits.filter(party=party).select("measure", pl.col("r2").alias(name))
            table = table.join(own, on="measure", how="left", maintain_order="left")
    roles = counted.select("measure", "role").unique()
    return table.join(roles, on="measure", maintain_order="left")


def _breakdowns(
    counted: pl.DataFrame, joined: Joined, bootstrap: Bootstrap
) -> dict[str, pl.DataFrame]:
    tables = {
        "by_party": summaries.accuracy(
            counted.drop_nulls("party"), ["measure", "party"], bootstrap
        ),
        "by_session": summaries.accuracy(
            counted.with_columns(session="label"), ["measure", "session"], bootstrap
        ),
        "coverage": summaries.coverage(joined.population, counted.filter(role="measure")),
        "unmatched": joined.unsettled,
    }
    if (dated := counted.drop_nulls("era")).height:
        tables["by_era"] = summaries.accuracy(dated, ["measure", "era"], bootstrap)
        tables["within_party_by_era"] = summaries.within_party(
            dated.filter(role="measure"), ["measure", "party", "era"], bootstrap
        )
    return tables


def _polarization(
    measures: pl.DataFrame, prospective: bool, bootstrap: Bootstrap
) -> dict[str, pl.DataFrame]:
    """The party means and their change, if there are two parties and several sessions."""
    if measures["session"].n_unique() < 2 or measures["party"].drop_nulls().n_unique() < 2:
        return {}
    group = pl.lit("newcomers" if prospective else "incumbents")
    series = measures.with_columns(group=group, period=pl.coalesce("year", "session"))
    means = party_means(series)
    tables = {"polarization": means, "polarization_change": party_parts(series, means, bootstrap)}
    return {name: table for name, table in tables.items() if table.height}


def _district_bias(
    store: Store, measures: pl.DataFrame, public: bool
) -> tuple[pl.DataFrame | None, list[str]]:
    """The regressions where the input allows them, and a note if a public file was lacking."""
    try:
        fits = bias_regressions(with_presidential_vote(store, measures, public))
    except DownloadError:
        raise
    except MissingDataError:
        note = "District bias is left out; `hustings district-bias` names the files it lacks."
        return None, [note]
    return (fits if fits.height else None), []
