"""``hustings.backtest_predictions``."""

from collections.abc import Sequence

import polars as pl

from hustings.core.calendar import congress_elected_in, election_day
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.core.tables.scores import ScoreTable, conformed
from hustings.data.cache.store import Store
from hustings.data.money.directory import obtainable
from hustings.data.money.ledger import Files
from hustings.data.publishers import medsl, voteview
from hustings.data.record.nominees import nominees
from hustings.errors import InputError
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers, number_list
from hustings.prediction.load import FIRST_YEAR, chamber_named, load_evidence
from hustings.prediction.load_members import terms_served, unfolded
from hustings.prediction.model import place
from hustings.prediction.predict import DRAWS
from hustings.prediction.result import HOUSE_RECORD, INTERVALS, RECORD, PredictionTest
from hustings.progress import progress
from hustings.validation.benchmarks import Benchmark
from hustings.validation.evaluation import Design
from hustings.validation.load import load_scores
from hustings.validation.summaries import Bootstrap, within_party
from hustings.validation.validate import validate_sessions

_WINNERS_ONLY = Note(
    "winners-only",
    ASSUMPTION,
    "This is a backtest. Only winners can be checked, so it says nothing of how well the "
    "predictions fit those who lost.",
)


@accounted
def backtest_predictions(
    years: Numbers = "2010-2022",
    *,
    office: str = "house",
    benchmark: Benchmark = "nominate",
    scores: Source | None = None,
    gifts: Files = (),
    overrides: Source | None = None,
    seed: int = 0,
) -> PredictionTest:
    """Predict each election's nominees as of its day, and score the winners on their next term.

    Args:
        years: Elections, such as ``2016`` or ``"2010-2022"``.
        office: house or senate.
        benchmark: The score to predict, nominate or unfolding, as for ``predict``.
        scores: Your own measures, as for ``predict``. Each score needs its ``as_of`` date.
        gifts: FEC, OpenSecrets or DIME transaction files, which belong to one election.
        overrides: A table of ``name, id`` that settles the names in ``scores``.
        seed: For the bootstrap intervals.

    Examples:
        >>> import hustings
        >>> tested = hustings.backtest_predictions(2016)
        >>> tested.table.filter(year="2016").select("party", "n").rows()
        [('D', 24), ('R', 28)]
    """
    store, bootstrap = Store(), Bootstrap(DRAWS, seed)
    chamber = chamber_named(office)
    elections = [year for year in number_list("years", years) if HOUSE.has_election(year)]
    if not elections or elections[0] < FIRST_YEAR or elections[-1] > medsl.LAST_YEAR:
        raise InputError(
            f"years must be elections from {FIRST_YEAR} to {medsl.LAST_YEAR}; got {years!r}."
        )
    own = None if scores is None else load_scores(store, scores)
    if own is not None and own.rows["as_of"].has_nulls():
        raise InputError(
            "A backtest needs each score's date. Add an as_of column: the last day whose data "
            "shaped the score."
        )
    parts, left_out, with_gifts = [], [], []
    with progress("Predicting past elections", len(elections)) as advance:
        for year in elections:
            day = election_day(year)
            evidence, _ = load_evidence(store, year, day, own, gifts, overrides, chamber, benchmark)
            parts.append(_winners(store, chamber, benchmark, place(evidence).nominees, year))
            left_out.append(evidence.dropped)
            if evidence.gifts is not None:
                with_gifts.append(str(year))
            advance()
    winners = pl.concat(parts)
    unscored = winners.filter(pl.col("benchmark").is_null())
    label = pl.format("{} {} {}", "year", "district", "name")
    reason = "has no score for the party in the next Congress"
    left_out.append(dropped("winner", unscored.select(label).to_series(), reason))
    winners = winners.drop_nulls("benchmark")
    new, placed = winners.filter("new").drop("new"), winners.remove("new").filter(sources=RECORD)
    tested = PredictionTest(
        title=f"Backtest of predicted positions, {chamber.name}, {_span(elections)}",
        table=_accuracy(new, bootstrap),
        newcomers=new,
        members=_accuracy(placed, bootstrap).drop("r2_lean"),
        by_source=_by_source(winners),
        improvement=_improvement(store, chamber, benchmark, new, elections, seed),
        settings={
            "office": chamber.key,
            "benchmark": benchmark,
            "years": ",".join(map(str, elections)),
            "seed": seed,
        },
        dropped=pl.concat(left_out),
        notes=_notes(elections[-1], with_gifts),
    )
    return store.credited(tested)


def _span(elections: Sequence[int]) -> str:
    return " to ".join(map(str, dict.fromkeys((elections[0], elections[-1]))))


def _notes(last: int, with_gifts: Sequence[str]) -> tuple[Note, ...]:
    years = ", ".join(with_gifts) or "none"
    gifts = Note("years-with-gifts", ROUTINE, "Elections with dated gifts: {years}.", years=years)
    notes = [_WINNERS_ONLY, gifts]
    if congress_elected_in(last) >= voteview.current_congress():
        sitting = "The Congress elected in {year} has not ended: its scores will move."
        notes.append(Note("congress-not-ended", CHANGES, sitting, year=last))
    return tuple(notes)


def _winners(
    store: Store, chamber: Office, benchmark: Benchmark, predicted: pl.DataFrame, year: int
) -> pl.DataFrame:
    """With the next term's score as ``benchmark``; ``new`` marks those new to the chamber."""
    race = ["district", "party", "name"]
    won = nominees(store, [year], office=chamber).filter("won").select(*race, "bioguide")
    served = terms_served(store, chamber, year)
    if benchmark == "unfolding":
        served = unfolded(store, chamber, served, year)
    after = served.filter(year=year).select(
        "party", bioguide="person", icpsr="id", benchmark="score"
    )
    # Someone seated early, by a special election on the same day, is still a newcomer.
    earlier = served.filter(pl.col("year") < chamber.previous_election(year))
    veteran = pl.col("bioguide").is_in(earlier["person"].implode())
    return (
        predicted.join(won, on=race, maintain_order="left")
        .join(after, on=["bioguide", "party"], how="left", maintain_order="left")
        .select(
            *("year", "id", "icpsr", "name", "party", "district", "score", "se"),
            *(*INTERVALS, "sources", "lean_only", "benchmark"),
            new=(pl.col("sources") != RECORD) & ~pl.col("incumbent") & ~veteran,
        )
    )


def _accuracy(rows: pl.DataFrame, bootstrap: Bootstrap) -> pl.DataFrame:
    rows = rows.with_columns(pl.col("year").cast(pl.String), person="icpsr", body=pl.lit(""))
    rows = pl.concat([rows.with_columns(year=pl.lit("all")), rows])
    group, truth = ("year", "party"), pl.col("benchmark")
    square = ((pl.col("score") - truth) ** 2).mean()
    figures = rows.group_by(group).agg(
        r2_lean=pl.when(pl.len() > 2).then(pl.corr("lean_only", truth) ** 2).fill_nan(None),
        explained=pl.when(pl.len() > 2).then(1 - square / truth.var(ddof=0)),
        rmse=square.sqrt(),
        coverage80=truth.is_between("lower80", "upper80").mean(),
    )
    fits = within_party(rows, group, bootstrap)
    fits = fits.select(*group, "n", "r2", "lower", "upper").join(figures, on=group)
    return fits.sort(pl.col("year") != "all", *group)


def _by_source(winners: pl.DataFrame) -> pl.DataFrame:
    """The error and the intervals' coverage of all winners, by the kind of record that they had."""
    truth, own = pl.col("benchmark"), pl.col("sources").is_in([RECORD, HOUSE_RECORD])
    kinds = winners.group_by(pl.when(own).then("sources").otherwise(pl.lit("no record")))
    return kinds.agg(
        n=pl.len(),
        rmse=((pl.col("score") - truth) ** 2).mean().sqrt(),
        coverage80=truth.is_between("lower80", "upper80").mean(),
        coverage95=truth.is_between("lower", "upper").mean(),
    ).sort("sources")


def _improvement(
    store: Store,
    chamber: Office,
    benchmark: Benchmark,
    new: pl.DataFrame,
    elections: Sequence[int],
    seed: int,
) -> pl.DataFrame | None:
    """The paper's prospective test, on the Congresses whose roll calls are at hand."""
    years = [
        year
        for year in elections
        if obtainable(store, voteview.votes_entry(chamber.key, congress_elected_in(year)))
    ]
    if not years:
        return None
    rows = new.filter(pl.col("year").is_in(years)).with_row_index("row", 1)
    rows = rows.with_columns(
        id="icpsr",
        as_of=pl.col("year").replace_strict({year: election_day(year) for year in years}),
    )
    measures = [
        rows.select("row", "id", "as_of", measure=pl.lit(measure), score=column)
        for measure, column in (("prediction", "score"), ("lean_alone", "lean_only"))
    ]
    scores = ScoreTable(conformed(pl.concat(measures).drop_nulls("score")))
    sessions = voteview.congress_votes(store, [chamber.key], list(map(congress_elected_in, years)))
    design = Design(prospective=True, benchmark=benchmark, ceilings=False, seed=seed)
    tested = validate_sessions(store, scores, sessions, design, public=True)
    return tested.table.with_columns(years=pl.lit(",".join(map(str, years))))
