"""The part of a published page that says what moved and why, or how the count stands."""

import polars as pl

from hustings.core.tables.polls import NATION
from hustings.forecasting.results.movement import Changes
from hustings.forecasting.results.reasons import in_words
from hustings.output.figures import chance, long_date
from hustings.output.page.parts import Block, Column, Listing, Section, Text
from hustings.reporting.contents import Contents, margin

_LEAST_MOVE = 0.01  # of a race's chance


def change_lines(contents: Contents) -> list[str]:
    """What moved and why, in sentences; none on a publication's first day."""
    changes = contents.changes
    if changes is None:
        return []
    if contents.forecast.count is not None:  # the results are the only cause
        return changes.moves()
    return [*changes.explained(), " ".join([changes.vote_line(), *changes.news])]


def change_line(contents: Contents) -> list[str]:
    """The move of the first chamber that a party can control, for the top of the page."""
    if (changes := contents.changes) is None:
        return []
    for odds, row in zip(contents.forecast.odds, changes.chambers.to_dicts(), strict=True):
        if (dem := row["dem_majority_prob_before"]) is not None:
            then, now = chance(dem), chance(row["dem_majority_prob"])
            went = f"is still {now}" if then == now else f"has gone from {then} to {now}"
            since = _since(contents, changes)
            return [f"Since {since}, the Democrats' chance of winning {odds.prize} {went}."]
    return []


def change_section(contents: Contents) -> Section:
    """It has no blocks if there is no earlier forecast."""
    changes, count = contents.changes, contents.forecast.count
    if changes is None:
        return Section("Changes", "", [])
    blocks: list[Block] = [Text(line) for line in change_lines(contents)]
    moved = changes.table.filter(pl.col("win_prob_change").abs() >= _LEAST_MOVE)
    columns = dict.fromkeys(("district", "dem_win_prob_before", "dem_win_prob"), Column())
    columns["win_prob_change"] = Column(wide=True)
    if count is not None:
        moved = moved.join(count.drop_nulls("winner"), "district", "anti", maintain_order="left")
    elif "main_cause" in moved.columns:
        words = {cause: in_words(cause) for cause in moved["main_cause"].drop_nulls()}
        moved = moved.with_columns(pl.col("main_cause").replace(words))
        columns["main_cause"] = Column()
    if moved.height:
        heading = "The races that moved most" if count is None else "Undecided races that moved"
        blocks.append(Listing(moved, heading, columns, changes.glossary(), "Largest move first"))
    else:
        blocks.append(Text("No open race's chance moved by as much as a point."))
    if count is not None:
        blocks += _count(count, contents)
    elif changes.new_polls is not None and changes.new_polls.height:
        blocks.append(_new_polls(changes.new_polls, changes))
    return Section("Changes", f"What changed since {_since(contents, changes)}", blocks)


def _since(contents: Contents, changes: Changes) -> str:
    if contents.forecast.count is not None:
        return "the count began"
    return long_date(changes.since) if changes.since else "the last forecast"


def _count(count: pl.DataFrame, contents: Contents) -> list[Block]:
    if count.is_empty():
        return []
    shares = pl.col("dem_share", "forecast_share")
    count = count.with_columns(shares.map_elements(margin, pl.String).name.suffix("_text"))
    lead = "The lead in points of the two-party vote."
    columns = {
        "district": Column(),
        "status": Column(),
        "reporting": Column(wide=True),
        "winner": Column(),
        "dem_share": Column("Result", f"{lead} It is shown once a race is done.", "dem_share_text"),
        "forecast_share": Column("Forecast", lead, "forecast_share_text"),
    }
    return [Listing(count, "The count so far", columns, contents.forecast.glossary("count"))]


def _new_polls(polls: pl.DataFrame, changes: Changes) -> Listing:
    polls = polls.sort("end", descending=True, maintain_order=True).with_columns(
        pl.col("district").replace(NATION, "Generic ballot"),
        lead=pl.col("dem_share").map_elements(margin, pl.String),
    )
    columns = dict.fromkeys(("district", "pollster", "end"), Column())
    columns["dem_share"] = Column("Lead", "In points of the two-party vote.", shown="lead")
    return Listing(polls, "The new polls", columns, changes.glossary("new_polls"), folded=True)
