"""``hustings.predict``."""

import datetime as dt
from statistics import NormalDist

import polars as pl

from hustings.core import clock
from hustings.core.calendar import election_day
from hustings.core.tables.evidence import CandidateEvidence
from hustings.data.cache.store import Store
from hustings.data.money.ledger import Files
from hustings.data.publishers import returns
from hustings.data.record.calendar import as_of_day, election_year
from hustings.data.record.race_table import check_year
from hustings.errors import InputError, check_range
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day
from hustings.files.votes.score_tables import ScoreTable
from hustings.prediction.evidence_sources import with_gifts, with_scores, with_state_records
from hustings.prediction.model.blocks import FEWEST
from hustings.prediction.model.model import place
from hustings.prediction.record import FIRST_YEAR, public_evidence
from hustings.prediction.result import INTERVALS, PARTIES, Predictions
from hustings.validation.score_sources import load_scores
from hustings.validation.statistics.summaries import Bootstrap, within_party

DRAWS = 1000


@accounted
def predict(
    year: int | None = None,
    *,
    as_of: Day | None = None,
    scores: Source | None = None,
    gifts: Files = (),
    overrides: Source | None = None,
    seed: int = 0,
) -> Predictions:
    """Predict where each House nominee would stand in the next Congress, on the Nokken-Poole scale.

    Args:
        year: An election from 2010 to the next one, which is the default.
        as_of: The last day whose information counts. By default election day, or today.
        scores: Your own measures, for nominees and for members to learn from: ``id`` (FEC, ICPSR
            or bioguide) or ``name`` with a place, optionally ``as_of``, and a column per measure.
            Or the result of a scaling method.
        gifts: FEC, OpenSecrets or DIME transaction files for this cycle. Unless they hold
            committees' gifts, the FEC's are added.
        overrides: A table of ``name, id`` that settles the names in ``scores``.
        seed: For the intervals of the cross-validation; the predictions use no random numbers.
    """
    store = Store()
    check_range("seed", seed, 0)
    year = election_year(year, as_of)
    own = None if scores is None else load_scores(store, scores)
    evidence, date = gather(store, year, as_of, own, gifts, overrides)
    placed = place(evidence)
    table = with_intervals(placed.nominees).join(
        evidence.seats.select("year", "district", "lean"),
        on=["year", "district"],
        how="left",
        maintain_order="left",
    )
    unused = (
        f"Not used for {PARTIES[party]}: {source}. A source must tell apart at least {FEWEST} "
        "members, and cover a nominee who has no record."
        for party, source in placed.unused
    )
    held_out = placed.held_out.with_columns(body=pl.lit("house"))
    return store.credited(
        Predictions(
            title=f"Predicted positions of {year} House nominees, as of {date}"
            f"{backtest_label(year)}",
            table=table.select(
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
            ),
            details={
                "cross_validation": within_party(
                    held_out, ("party", "sources"), Bootstrap(DRAWS, seed)
                )
            },
            settings={"year": year, "as_of": str(date), "seed": seed},
            dropped=evidence.dropped,
            notes=(*_about_the_field(year, table), *evidence.notes, *unused),
        )
    )


def gather(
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
    evidence = with_state_records(
        store, with_gifts(store, public_evidence(store, year, date), gifts, date), date
    )
    return (evidence if own is None else with_scores(evidence, own, date, overrides)), date


def with_intervals(nominees: pl.DataFrame) -> pl.DataFrame:
    """Add normal intervals, which end where the scale does."""
    return nominees.with_columns(
        (pl.col("score") + NormalDist().inv_cdf(level) * pl.col("se")).clip(-1, 1).alias(name)
        for name, level in INTERVALS.items()
    )


def backtest_label(year: int) -> str:
    """What ends the title of a result about an election that is past."""
    return " (backtest)" if election_day(year) < clock.today() else ""


def _about_the_field(year: int, table: pl.DataFrame) -> list[str]:
    notes = []
    if year > returns.last_counted():
        notes.append(
            "Nominees who are not yet known are presumed: the seat's holder, or else the party's "
            "best-funded candidate, if anyone has reported raising money."
        )
    if unfiled := table["id"].null_count():
        notes.append(f"{unfiled} nominees have no id, because no FEC filer fits their name.")
    return notes
