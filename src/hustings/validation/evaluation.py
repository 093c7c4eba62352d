"""The test of measures against roll calls, beside party and two ceilings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from hustings.core.notes import CHANGES, ROUTINE, Note
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import check_range
from hustings.numerics.jobs import run_jobs
from hustings.scaling.oc.cuts import MAX_MEMBERS
from hustings.scaling.oc.estimate import fit_oc
from hustings.scaling.oc.line import MAX_CELLS
from hustings.scaling.screening import NoDividedVoteError
from hustings.validation import summaries
from hustings.validation.applications import bias_regressions, party_means, party_parts
from hustings.validation.benchmarks import BENCHMARKS, Benchmark
from hustings.validation.classification import SessionTest, count_errors
from hustings.validation.result import Validation
from hustings.validation.sample import Sample, seat_names
from hustings.validation.summaries import Bootstrap
from hustings.validation.verdicts import with_verdicts
from hustings.wording import command, option

PARTY, NOMINATE, OC = "Party", BENCHMARKS["nominate"], "Optimal Classification"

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
_FIRST_YEAR_OF_PROTEST = 2019  # see docs/benchmarks/verdicts.md


@dataclass(frozen=True, kw_only=True)
class Design:
    """How measures are tested. The fields are explained in :func:`hustings.validate`.

    ``eras`` has the Congresses or years of each era, by its name.
    """

    prospective: bool = False
    benchmark: Benchmark = "nominate"
    ceilings: bool = True
    eras: Mapping[str, Sequence[int]] = field(default_factory=dict)
    folds: int = 5
    draws: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        check_range("folds", self.folds, 2, _MOST_FOLDS)


def evaluate(sample: Sample, design: Design) -> Validation:
    """Count each measure's errors on the roll calls, and summarise them."""
    bootstrap, sessions = Bootstrap(design.draws, design.seed), sample.roster.sessions
    counted, pairs = _errors(sample, design)
    measures = counted.filter(role="measure")
    within_party = summaries.within_party(measures, ["measure", "party"], bootstrap)
    trends = _polarization(measures, design.prospective, bootstrap)
    bias = bias_regressions(measures)
    table = _main_table(counted, within_party, bootstrap)
    unscored = sample.population.join(sample.scored, on=["label", "id"], how="anti")
    return Validation(
        title=_title(sessions, design),
        table=with_verdicts(table, within_party, sample.circular),
        benchmark=sample.roster.benchmark,
        within_party=within_party,
        members=counted.select(_MEMBER_COLUMNS),
        paired=summaries.paired(pl.concat(pairs), bootstrap) if pairs else None,
        district_bias=bias if bias.height else None,
        details=_breakdowns(counted, sample, bootstrap) | trends,
        settings={
            "prospective": design.prospective,
            "dwnominate": sample.roster.benchmark_source,
            "folds": design.folds,
            "draws": design.draws,
            "seed": design.seed,
        },
        dropped=pl.concat(
            [
                sample.dropped,
                dropped("member", seat_names(unscored), "has no score"),
                *(part.dropped for part in sessions),
            ]
        ),
        notes=(*sample.notes, *_about_the_benchmark(sample, counted)),
    )


def _about_the_benchmark(sample: Sample, counted: pl.DataFrame) -> list[Note]:
    roster = sample.roster
    if not counted["benchmark"].count():
        method = "dwnominate" if roster.benchmark == "nominate" else "unfolding"
        remedy = f"{command(f'scale {method}', method)} says why."
        text = "{name} cannot be fitted to these votes."
        return [Note("no-benchmark", ROUTINE, text, remedy, name=BENCHMARKS[roster.benchmark])]
    recent = counted.filter(pl.col("year") >= _FIRST_YEAR_OF_PROTEST, body="house", party="D")
    if roster.congress and roster.benchmark == "nominate" and recent.height:
        text = (
            "Since 2019 DW-NOMINATE has taken the House's left wing for moderates, which lowers "
            "any measure's R² among Democrats."
        )
        remedy = f"Set {option('benchmark')} to unfolding, which does not."
        return [Note("ends-against-the-middle", CHANGES, text, remedy)]
    return []


def _errors(sample: Sample, design: Design) -> tuple[pl.DataFrame, list[pl.DataFrame]]:
    """What :func:`count_errors` gives, over all sessions and with each seat's ``era``."""
    scored = sample.scored.with_columns(role=pl.lit("measure"))
    if design.ceilings:
        scored = pl.concat([scored, *_yardsticks(sample)], how="diagonal")
    curved = sample.roster.benchmark == "unfolding"
    tests = [
        SessionTest(part.votes, own, design.folds, design.seed, curved)
        for part in sample.roster.sessions
        if (own := scored.filter(label=part.label)).height
    ]
    results = run_jobs(count_errors, tests, "Fitting a logit to each vote")
    order = pl.col("measure").cast(pl.Enum(scored["measure"].unique(maintain_order=True)))
    counted = pl.concat(rows for rows, _ in results).sort(order, "year", maintain_order=True)
    pairs = [pair for _, found in results for pair in found]
    return counted.with_columns(era=_era(design.eras)), pairs


def _title(sessions: Sequence[RollCalls], design: Design) -> str:
    title = f"{'Prospective' if design.prospective else 'Contemporaneous'} test against roll calls"
    ends = dict.fromkeys(part.label for part in (sessions[0], sessions[-1]) if part.label)
    return f"{title}, {' to '.join(ends)}" if ends else title


def _era(eras: Mapping[str, Sequence[int]]) -> pl.Expr:
    """The era that holds a session's number or first year; by default its decade."""
    if not eras:
        return pl.coalesce(pl.format("{}s", pl.col("year") // 10 * 10), "session")
    number = pl.col("session").cast(pl.Int64, strict=False)
    return pl.coalesce(
        pl.when(number.is_in(span) | pl.col("year").is_in(span)).then(pl.lit(name))
        for name, span in eras.items()
    )


def _yardsticks(sample: Sample) -> list[pl.DataFrame]:
    """The rows of party and the two ceilings, for everyone with a benchmark score."""
    scaled = pl.col("benchmark").is_not_null()
    seats = sample.population.filter(scaled | ~scaled.any().over("label"))
    wanted = [part for part in sample.roster.sessions if part.label in seats["label"]]
    ranks = pl.concat(run_jobs(_oc_scores, wanted, "Optimal Classification"))
    rows = {
        (PARTY, "baseline"): seats.with_columns(score=0.0),
        (BENCHMARKS[sample.roster.benchmark], "ceiling"): seats.filter(scaled).with_columns(
            score="benchmark"
        ),
        (OC, "ceiling"): seats.join(ranks, on=["label", "id"], maintain_order="left"),
    }
    return [
        frame.with_columns(
            measure=pl.lit(f"{name} ({role})" if name in sample.scored["measure"] else name),
            role=pl.lit(role),
        )
        for (name, role), frame in rows.items()
    ]


def _oc_scores(votes: RollCalls) -> pl.DataFrame:
    scores = pl.DataFrame(schema={"id": pl.String, "score": pl.Float64})
    if votes.members.height <= MAX_MEMBERS and votes.votes.size <= MAX_CELLS:
        with suppress(NoDividedVoteError):
            scores = fit_oc(votes).table.select("id", "score")
    return scores.with_columns(label=pl.lit(votes.label))


def _main_table(counted: pl.DataFrame, fits: pl.DataFrame, bootstrap: Bootstrap) -> pl.DataFrame:
    table = summaries.accuracy(counted, ["measure"], bootstrap)
    for party, name in (("D", "r2_dem"), ("R", "r2_rep")):
        if fits.height and party in fits["party"]:
            own = fits.filter(party=party).select("measure", pl.col("r2").alias(name))
            table = table.join(own, on="measure", how="left", maintain_order="left")
    roles = counted.select("measure", "role").unique()
    return table.join(roles, on="measure", maintain_order="left")


def _breakdowns(
    counted: pl.DataFrame, sample: Sample, bootstrap: Bootstrap
) -> dict[str, pl.DataFrame]:
    tables = {
        "by_party": summaries.accuracy(
            counted.drop_nulls("party"), ["measure", "party"], bootstrap
        ),
        "by_session": summaries.accuracy(
            counted.with_columns(session="label"), ["measure", "session"], bootstrap
        ),
        "coverage": summaries.coverage(sample.population, counted.filter(role="measure")),
        "unmatched": sample.unsettled,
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
