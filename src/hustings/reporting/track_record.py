"""How the model did in earlier elections."""

from collections.abc import Sequence
from functools import cache, partial

import polars as pl

from hustings.core.offices import OFFICES
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store, find
from hustings.data.catalogue import catalogue
from hustings.data.publishers import returns
from hustings.forecasting.backtests.backtest import BacktestOptions, run_backtest
from hustings.forecasting.backtests.charts import calibration
from hustings.forecasting.backtests.result import Backtest
from hustings.numerics.jobs import run_jobs
from hustings.output.glossary import Glossary
from hustings.output.page.parts import Block, Column, Figure, Listing, Pair, Text
from hustings.reporting.contents import Contents, TrackRecord

_BESIDE = {"538-classic": "538 Classic", "lean-only": "Lean alone"}
_OURS = "This model"
_WORDS = Glossary([Backtest.__name__])


def public_record(
    store: Store, years: Sequence[int], office: str, model: str, seed: int
) -> TrackRecord:
    """Backtests on the public data. Each is kept until hustings or a file that it read changes."""
    records = run_jobs(partial(_one_year, office, model, seed), years, "Backtesting")
    entries = {entry.name: entry for entry in catalogue()}
    for name in {name for _, names in records for name in names}:
        if path := find(entries[name]):
            store.note_read(entries[name], path)
    count = pl.col("n")
    bands = (
        pl.concat(record.calibration for record, _ in records)
        .group_by("model", "horizon", "low", "high")
        .agg((pl.col("predicted", "observed") * count).sum() / count.sum(), count.sum())
        .sort("model", "low")
    )
    notes = returns.unofficial_notes(list(years), OFFICES[office])
    return TrackRecord(pl.concat(record.scores for record, _ in records), bands, notes)


def _one_year(office: str, model: str, seed: int, year: int) -> tuple[TrackRecord, list[str]]:
    """One election's record, and the names of the public files that it read or lacked."""
    entries = {entry.name: entry for entry in catalogue()}

    @cache
    def run() -> tuple[Backtest, pl.DataFrame]:
        store = Store()
        result = run_backtest(store, BacktestOptions([year], office=office, model=model, seed=seed))
        names = sorted({*store.read, *store.gaps} & entries.keys())
        return result, pl.DataFrame({"name": names}, {"name": pl.String})

    key = f"track-record-{office}-{year}-{model}-{seed}"
    names = derived(f"{key}-files", [], lambda: run()[1])["name"].to_list()
    paths = [path for name in names if (path := find(entries[name]))]
    scores = derived(f"{key}-scores", paths, lambda: run()[0].table)
    bands = derived(f"{key}-calibration", paths, lambda: run()[0].calibration)
    return TrackRecord(scores, bands), names


def record_blocks(contents: Contents) -> list[Block]:
    """Each office's scores, beside others', and its calibration."""
    if not contents.records:
        return []
    model = contents.forecast.model
    about = (
        "These are backtests of election eve: the model was built with hindsight that forecasts "
        "published at the time lacked. The Brier score is the mean squared error of the win "
        "probabilities. Lower is better, and a coin toss scores 0.25."
    )
    caption = "Of the races given a 70% chance, about 70% should be won: the diagonal."
    tables: list[Block] = []
    figures = []
    for office, record in contents.records.items():
        tables.append(_scores(record.scores, model, contents.named(office, "")))
        tables += map(Text, record.notes)
        bands = record.calibration.filter(model=model).with_columns(model=pl.lit(_OURS))
        chart = calibration(bands, contents.named(office, "Calibration"))
        figures.append(Figure(chart, caption=caption, glossary=_WORDS))
    return [Text(about), *tables, Pair(figures)]


def _scores(scores: pl.DataFrame, model: str, heading: str) -> Listing:
    table = scores.filter(model=model).select("year", "n", "wrong", "coverage80")
    columns = {"year": Column(), "n": Column(), "wrong": Column(), "coverage80": Column(wide=True)}
    for name, label in {model: _OURS, **_BESIDE}.items():
        briers = scores.filter(model=name).drop_nulls("brier")
        if briers.height:
            text = pl.col("brier").map_elements("{:.4f}".format, pl.String).alias(f"{label} text")
            briers = briers.select("year", pl.col("brier").alias(label), text)
            table = table.join(briers, on="year", how="left", maintain_order="left")
            about = f"The Brier score of {label[0].lower()}{label[1:]} on the same races."
            columns[label] = Column(f"Brier: {label}", about, shown=f"{label} text")
    return Listing(table, heading, columns, _WORDS)
