"""Credit, how fresh the inputs are, and the downloads."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from hustings.core.tables.polls import NATION
from hustings.data import catalogue
from hustings.data.cache.store import dated_copies, day_of
from hustings.output.figures import long_date, short_date
from hustings.output.page.parts import Block, Column, Downloads, Listing, Text
from hustings.reporting.contents import Contents
from hustings.reporting.plans import plan_table

_POLL_COLUMNS = "^(district|pollster|sponsor|population|start|end|sample_size|dem|rep)$"


def credit_table(names: Collection[str], read: Mapping[str, Path]) -> pl.DataFrame | None:
    """``credit, terms, copy`` for those ``names`` that are public files; some were ``read``."""
    rows = set()
    for entry in catalogue.catalogue():
        if entry.name in names:
            copy = "Local copy of a file that is updated" if entry.live else "Fixed edition"
            if read.get(entry.name) in [dated.resolve() for dated in dated_copies(entry)]:
                copy = f"Downloaded {long_date(day_of(read[entry.name]))}"
            rows.add((entry.credit, entry.terms, copy))
    if not rows:
        return None
    table = pl.DataFrame(sorted(rows), ["credit", "terms", "copy"], orient="row")
    joined = pl.col("terms", "copy").unique(maintain_order=True).str.join("; ")
    return table.group_by("credit", maintain_order=True).agg(joined)


def source_blocks(contents: Contents, tipping: pl.DataFrame) -> list[Block]:
    """The last section of the page."""
    forecast = contents.forecast
    blocks: list[Block] = [Text(note) for note in contents.notes]
    if (freshness := _freshness(contents)).height:
        age = Column("Typical age in days", "How old the typical one was on the forecast's day.")
        columns = dict.fromkeys(freshness.columns, Column()) | {"days_old": age}
        blocks.append(Listing(freshness, "How fresh the inputs are", columns))
    if contents.sources is not None:
        blocks.append(Listing(contents.sources, "Every source, and its terms", folded=True))
    tables = {
        "districts": forecast.table,
        "seats": forecast.seats,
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
