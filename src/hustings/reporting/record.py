"""The end of the page: how the model has done, how fresh its inputs are, credit and downloads."""

from collections.abc import Mapping

import polars as pl

from hustings.core.tables.polls import NATION
from hustings.core.tables.ratings import rating
from hustings.forecasting.backtests.charts import calibration
from hustings.forecasting.backtests.scores import Backtest
from hustings.output.figures import short_date
from hustings.output.glossary import Glossary
from hustings.output.page.parts import Block, Column, Downloads, Figure, Listing, Pair, Text
from hustings.reporting.contents import Contents, on_page
from hustings.reporting.plans import plan_table

_BESIDE = {"538-classic": "538 Classic", "lean-only": "Lean alone"}
_OURS = "This model"
_WORDS = Glossary([Backtest.__name__])

_POLL_COLUMNS = "^(district|pollster|sponsor|population|start|end|sample_size|dem|rep)$"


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
        tables += map(Text, on_page(record.notes))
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


def source_blocks(contents: Contents, tipping: pl.DataFrame) -> list[Block]:
    """The last section of the page."""
    forecast = contents.forecast
    blocks: list[Block] = [Text(note) for note in on_page(contents.notes)]
    if (freshness := _freshness(contents)).height:
        age = Column("Typical age in days", "How old the typical one was on the forecast's day.")
        columns = dict.fromkeys(freshness.columns, Column()) | {"days_old": age}
        blocks.append(Listing(freshness, "How fresh the inputs are", columns))
    if contents.sources is not None:
        blocks.append(Listing(contents.sources, "Every source, and its terms", folded=True))
    tables = {
        "districts": forecast.table.with_columns(rating=rating(pl.col("dem_win_prob"))),
        "seats": forecast.seats,
        "seats-not-up": forecast.not_up,
        "tipping-points": tipping,
        "over-time": _by_office({key: each.table for key, each in contents.series.items()}),
        "plans": plan_table(contents.plans) if contents.plans else None,
        "positions": contents.positions,
        "money": contents.money,
        "track-record": _by_office({key: each.scores for key, each in contents.records.items()}),
        "polls": None if forecast.polls is None else forecast.polls.select(pl.col(_POLL_COLUMNS)),
    }
    kept = {name: frame for name, frame in tables.items() if frame is not None and frame.height}
    return [*blocks, Downloads(kept)]


def _by_office(tables: Mapping[str, pl.DataFrame]) -> pl.DataFrame | None:
    if len(tables) <= 1:
        return next(iter(tables.values()), None)
    return pl.concat(table.with_columns(office=pl.lit(key)) for key, table in tables.items())


def _freshness(contents: Contents) -> pl.DataFrame:
    """The newest of a thousand reports says little, so the age given is the typical one's."""
    forecast, dates = contents.forecast, {}
    if forecast.polls is not None:
        national = pl.col("district") == NATION
        dates["Generic-ballot polls"] = forecast.polls.filter(national)["end"]
        dates["Polls of single races"] = forecast.polls.filter(~national)["end"]
    if contents.money is not None and "through" in contents.money.columns:
        dates["Candidates' finance reports"] = contents.money["through"].drop_nulls()
    rows = []
    for name, days in dates.items():
        if len(days) and forecast.as_of:
            typical, newest = days.sort()[len(days) // 2], max(days)
            age = (forecast.as_of - typical).days
            rows.append((name, len(days), short_date(newest), short_date(typical), age))
    return pl.DataFrame(rows, ["input", "used", "newest", "typical", "days_old"], orient="row")
