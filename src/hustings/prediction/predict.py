"""``hustings.predict``."""

import polars as pl

from hustings.core import clock
from hustings.core.calendar import election_day
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.offices import HOUSE, Office
from hustings.core.result import OWN
from hustings.data.cache.store import Store
from hustings.data.money.ledger import Files
from hustings.data.publishers import returns
from hustings.data.record.calendar import election_year
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day
from hustings.output.figures import long_date
from hustings.prediction.load import chamber_named, load_evidence
from hustings.prediction.model import place
from hustings.prediction.predictors import FEWEST
from hustings.prediction.result import INTERVALS, PARTIES, Predictions
from hustings.validation.benchmarks import Benchmark
from hustings.validation.load import load_scores
from hustings.validation.summaries import Bootstrap, within_party

DRAWS = 1000

_COLUMNS = (
    "id",
    "name",
    "party",
    "district",
    "score",
    "se",
    *INTERVALS,
    "sources",
    "party_se",
    "incumbent",
    "lean",
    "record_weight",
)


@accounted
def predict(
    year: int | None = None,
    *,
    office: str = "house",
    benchmark: Benchmark = "nominate",
    as_of: Day | None = None,
    scores: Source | None = None,
    gifts: Files = (),
    overrides: Source | None = None,
    seed: int = 0,
) -> Predictions:
    """Predict where each nominee would stand in the next Congress, on the Nokken-Poole scale.

    Args:
        year: An election from 2010 to the next one, which is the default.
        office: house or senate.
        benchmark: The score to predict: nominate, for Nokken-Poole scores, or unfolding, which does
            not take a protest vote from the far left or right for moderation.
        as_of: The last day whose information counts. By default election day, or today.
        scores: Your own measures, for nominees and for members to learn from: ``id`` (FEC, ICPSR
            or bioguide) or ``name`` with a place, optionally ``as_of``, and a column per measure.
            Or the result of a scaling method.
        gifts: FEC, OpenSecrets or DIME transaction files for this cycle. Unless they hold
            committees' gifts, the FEC's are added.
        overrides: A table of ``name, id`` that settles the names in ``scores``.
        seed: For the intervals of the cross-validation; the predictions use no random numbers.

    Examples:
        >>> import hustings
        >>> nominees = hustings.predict(2016).table
        >>> nominees.filter(district="AZ-05", party="R")["score"].item() > 0.3
        True
    """
    store = Store()
    predicted = predict_positions(
        store,
        year,
        office=chamber_named(office),
        benchmark=benchmark,
        as_of=as_of,
        scores=scores,
        gifts=gifts,
        overrides=overrides,
        seed=seed,
    )
    return store.credited(predicted)


def predict_positions(
    store: Store,
    year: int | None,
    *,
    office: Office = HOUSE,
    benchmark: Benchmark = "nominate",
    as_of: Day | None = None,
    scores: Source | None = None,
    gifts: Files = (),
    overrides: Source | None = None,
    seed: int = 0,
) -> Predictions:
    """:func:`predict` as part of another job, whose ``store`` then holds its credits and gaps."""
    bootstrap = Bootstrap(DRAWS, seed)
    year = election_year(year, as_of)
    own = None if scores is None else load_scores(store, scores)
    evidence, date = load_evidence(store, year, as_of, own, gifts, overrides, office, benchmark)
    placed = place(evidence)
    table, holdovers = placed.nominees, placed.others.filter("holdover")
    held_out = placed.held_out.with_columns(body=pl.lit(office.key))
    return Predictions(
        title=f"Predicted positions of {year} {office.name} nominees, "
        f"as of {long_date(date)}{backtest_label(year)}",
        table=table.select(_COLUMNS),
        unnamed=placed.others.remove("holdover").select(_COLUMNS).drop("id", "name", "incumbent"),
        holdovers=holdovers.select(_COLUMNS).drop("id", "incumbent") if holdovers.height else None,
        office=office.key,
        year=year,
        details={"cross_validation": within_party(held_out, ("party", "sources"), bootstrap)},
        settings={"benchmark": benchmark, "as_of": str(date), "seed": seed},
        dropped=evidence.dropped,
        notes=(
            *_about_the_field(year, table),
            *evidence.notes,
            *(_unused(party, source) for party, source in placed.unused),
        ),
    )


def backtest_label(year: int) -> str:
    """What ends the title of a result about an election that is past."""
    return " (backtest)" if election_day(year) < clock.today() else ""


def _about_the_field(year: int, table: pl.DataFrame) -> list[Note]:
    notes = []
    if year > returns.last_counted():
        presumed = (
            "Nominees who are not yet known are presumed: the seat's holder, or else the party's "
            "best-funded candidate, if anyone has reported raising money."
        )
        notes.append(Note("presumed-nominees", ASSUMPTION, presumed))
    if count := table["id"].null_count():
        unfiled = "{count} nominees have no id, because no FEC filer fits their name."
        notes.append(Note("nominees-without-id", ROUTINE, unfiled, count=count))
    return notes


def _unused(party: str, source: str) -> Note:
    return Note(
        "source-not-used",
        CHANGES if source.startswith(OWN) else ROUTINE,
        "Not used for {party}: {source}. A source must tell apart at least {fewest} members, and "
        "cover a nominee who has no record.",
        party=PARTIES[party],
        source=source,
        fewest=FEWEST,
    )
