"""The table of races, and the panel that each one opens."""

from statistics import NormalDist
from typing import Any

import polars as pl

from hustings.core.districts import STATES
from hustings.core.tables.races import SIDES
from hustings.core.tables.ratings import rating
from hustings.forecasting.charts.forecast import cause_steps, causes
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.output.chart_style import data
from hustings.output.figures import chance_phrase, money, short_date
from hustings.output.page.parts import Block, Column, Figure, Listing, Panel, Sheet, Text
from hustings.reporting.contents import ASSUMED, Contents, margin, position

Row = dict[str, Any]

_PARTIES = {"D": "Democrat", "R": "Republican"}
_ASKED = {"lv": "likely voters", "rv": "registered voters", "a": "adults"}
_PLACES = STATES | {"DC": "District of Columbia"}
_MOST_POLLS = 12
_LEAST_TIPPING = 0.005  # less is not worth a sentence
_HALF_80 = NormalDist().inv_cdf(0.9)
_PRESUMED = (
    "A presumed candidate is the seat's holder, or the party's best-funded candidate so far, and "
    "has not been nominated."
)


def race_blocks(contents: Contents, tipping: pl.DataFrame) -> list[Block]:
    """Every race, the closest first."""
    table = _races(contents, tipping).sort((pl.col("dem_win_prob") - 0.5).abs(), "district")
    table = table.with_columns(
        rating=rating(pl.col("dem_win_prob")),
        margin=pl.Series([_margin(row) for row in table.iter_rows(named=True)]),
    )
    columns = {"district": Column()}
    if len(contents.chambers) > 1:
        columns["office"] = Column(wide=True)
    lead = "The favourite's lead in points of the two-party vote."
    columns |= {
        "state": Column(wide=True),
        "dem_name": Column(),
        "rep_name": Column(),
        "rating": Column(wide=True),
        "dem_share": Column("Forecast margin", lead, shown="margin", wide=True),
        "dem_win_prob": Column(bar=True),
    }
    if len(contents.chambers) == 1 and contents.forecast.chamber.weights:
        columns["weight"] = Column(
            contents.forecast.chamber.unit.capitalize(), "What the race counts for.", wide=True
        )
    unknown = pl.when("presumed").then(pl.lit("Not yet known"))
    table = table.with_columns(
        pl.coalesce(_rivals(party), f"{side}_name", unknown).alias(f"{side}_name")
        for party, side in SIDES.items()
    )
    filled = {name: column for name, column in columns.items() if table[name].count()}
    about = "The closest come first. Choose one to see its polls, candidates and money."
    if table["presumed"].any():
        about += f" {_PRESUMED}"
    if "independent" in table.columns and table["independent"].count():
        about += " An independent (I) who is the main rival counts in the absent party's place."
    return [Text(about), Listing(table, columns=filled, order="Closest first")]


def race_panels(contents: Contents, tipping: pl.DataFrame) -> dict[str, Panel]:
    """Each race's summary, polls, candidates and money."""
    polls, positions, finances = map(
        _by_district, (contents.forecast.polls, contents.positions, contents.money)
    )
    panels = {}
    for race in _races(contents, tipping).iter_rows(named=True):
        name = race["district"]
        sheets = [_polls(polls.get(name, []))]
        if race["ballot"]:
            sheets.insert(0, Sheet("On the ballot", note=f"{race['ballot']}."))
        if name in positions:
            sheets.append(_candidates(positions[name], race["presumed"]))
        if name in finances:
            sheets.append(_money(finances[name]))
        place = ", ".join(filter(None, (race["state"], race["office"])))
        title = f"{name} · {place}" if race["state"] else name
        panels[name] = Panel(title, _summary(race), sheets)
    return panels


def cause_figure(forecast: Forecast) -> Figure | None:
    """The steps from an even race to each one's forecast."""
    effects = forecast.causes
    if effects is None or effects.is_empty():
        return None
    steps = cause_steps(effects).with_columns(pl.col(pl.Float64).round(4))
    parts = steps.partition_by("district", as_dict=True, include_key=False)
    first = effects["district"][0]
    return Figure(
        causes(effects.filter(district=first), first, "What makes the forecast"),
        caption="From an even race, each bar adds points to the Democrat's share, or takes them.",
        variants={name: data(rows)["values"] for (name,), rows in parts.items()},
    )


def _races(contents: Contents, tipping: pl.DataFrame) -> pl.DataFrame:
    """The forecast's table with marked names, places in words, and each side in full as D and R."""
    table = pl.concat(
        chamber.table.with_columns(office=pl.lit(chamber.chamber.name))
        for chamber in contents.chambers.values()
    )
    lacking = {
        "presumed": pl.lit(False),
        "ballot": pl.lit(None, pl.String),
        "state": pl.col("district").str.extract(r"^([A-Z]{2})(?:-|$)"),  # a user's has only names
    }
    table = table.with_columns(**{k: v for k, v in lacking.items() if k not in table.columns})
    if contents.forecast.control is None:
        tipping = tipping.clear()
    decided, final = pl.lit(False), pl.lit(False)
    if (count := contents.forecast.count) is not None:
        decided, final = (
            pl.col("district").is_in(count.drop_nulls(known)["district"].implode())
            for known in ("winner", "dem_share")
        )
    return table.with_columns(
        *(candidate(table, side) for side in SIDES),
        *(candidate(table, side, with_party=True).alias(side) for side in SIDES),
        pl.col("state").replace_strict(_PLACES, default=None, return_dtype=pl.String),
        decided=decided,
        final=final,
    ).join(tipping["district", "tipping_prob"], on="district", how="left", maintain_order="left")


def _rivals(party: str) -> pl.Expr:
    """A party's two candidates by name, or its main one and a count of the rest; else null."""
    mark, main = f" ({party})", pl.col(f"{SIDES[party]}_name")
    own = pl.element().filter(pl.element().str.ends_with(mark)).str.strip_suffix(mark)
    names = pl.col("ballot").str.split("; ").list.eval(own)
    count = names.list.len()
    many = pl.coalesce(
        pl.format("{} and {} others", main, count - 1), pl.format("{} candidates", count)
    )
    return pl.when(count == 2).then(names.list.join(" and ")).when(count > 2).then(many)


def _by_district(frame: pl.DataFrame | None) -> dict[str, list[Row]]:
    return {} if frame is None else dict(frame.rows_by_key("district", named=True))


def _margin(race: Row) -> str:
    party = "D" if race["dem_share"] > 0.5 else "R"
    if race["sd"] or (race["final"] and 0 < race["dem_share"] < 1):
        return margin(race["dem_share"])
    return f"{party} won" if race["decided"] else f"{party} only"


def _summary(race: Row) -> str:
    party, other = ("D", "R") if race["dem_win_prob"] >= 0.5 else ("R", "D")
    favourite, rival = (race[side] or f"the {_PARTIES[side]}" for side in (party, other))
    favourite = favourite[0].upper() + favourite[1:]
    if race["decided"]:
        contested = race["final"] and 0 < race["dem_share"] < 1
        return f"{favourite} has won{f', at {_margin(race)}' if contested else ''}."
    if not race["sd"]:
        return f"This seat is certain to go to a {_PARTIES[party]}."
    odds = chance_phrase(max(race["dem_win_prob"], 1 - race["dem_win_prob"]))
    summary = (
        f"{favourite} has {odds} of beating {rival}. "
        f"The forecast margin is {margin(race['dem_share'])}; four times in five it falls "
        f"between {margin(race['lower80'])} and {margin(race['upper80'])}."
    )
    if (race["tipping_prob"] or 0) >= _LEAST_TIPPING:
        summary += f" Its chance of being the tipping point is {race['tipping_prob']:.1%}."
    return summary


def _polls(polls: list[Row]) -> Sheet:
    if not polls:
        return Sheet("Polls", note="The forecast uses no poll of this race.")
    newest = sorted(polls, key=lambda poll: poll["end"], reverse=True)[:_MOST_POLLS]
    rows = [
        [
            short_date(poll["end"]),
            f"{poll['pollster']} (for {poll['sponsor']})" if poll["sponsor"] else poll["pollster"],
            f"{poll['sample_size']:,.0f} {_ASKED.get(poll['population'], '')}",
            margin(poll["dem_share"]),
        ]
        for poll in newest
    ]
    heading = (
        "Polls" if len(polls) == len(newest) else f"The newest {len(newest)} of {len(polls)} polls"
    )
    return Sheet(heading, ["Ended", "Pollster", "Sample", "Lead"], rows)


def _candidates(candidates: list[Row], presumed: bool) -> Sheet:
    mark = ", presumed" if presumed else ""
    rows = [
        [
            f"{row['name']} ({row['party']}{mark})" if row["name"] else _PARTIES[row["party"]],
            position(row["score"]),
            f"±{_HALF_80 * row['se']:.2f}",
        ]
        for row in candidates
    ]
    note = "Positions run from about −1, the most liberal, to 1, the most conservative."
    return Sheet("How they would vote", ["Candidate", "Position", "80% interval"], rows, note)


def _money(sides: list[Row]) -> Sheet:
    labels = {"receipts": "Raised", "spent": "Spent", "cash": "In hand", "through": "Reported to"}
    labels = {name: label for name, label in labels.items() if any(x.get(name) for x in sides)}
    rows = []
    for side in sides:
        reported = [_reported(side[name]) for name in labels]
        expected = money(side["base"]) + (ASSUMED if side.get("imputed") else "")
        rows.append([_PARTIES[side["side"]], *reported, expected])
    note = "What is expected in all is the figure that was given for this page."
    if "expected_outside" in sides[0]:
        note = (
            "What is expected in all runs to election day. It includes an estimate, not a record, "
            f"of outside groups' money: {money(sides[0]['expected_outside'])} for each side."
        )
    if any(side.get("imputed") for side in sides):
        note += " An assumed sum has no believable report behind it, and is that of similar races."
    return Sheet("Money", ["For the", *labels.values(), "Expected in all"], rows, note)


def _reported(value: Any) -> str:
    return money(value) if value is None or isinstance(value, float) else short_date(value)
