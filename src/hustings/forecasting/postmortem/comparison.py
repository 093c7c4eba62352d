"""A forecast beside the record of how its races ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.notes import ROUTINE, Note
from hustings.core.result import Result, detail, diagnostic, dropped
from hustings.core.tables.races import SIDES, SIGN
from hustings.errors import InputError
from hustings.forecasting.postmortem.errors import (
    PARTS,
    error_sizes,
    replacement_shares,
    split_errors,
)
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import with_marked_names
from hustings.forecasting.staleness import REDRAWN, redrawn_since
from hustings.output.figures import chance, signed
from hustings.wording import option

_NAMED = 3
_ROWS = 15

_CHANCE = pl.col("dem_win_prob")
_NOMINEES = {"D": "the Democrat", "R": "the Republican"}
_SOURCES = {"nation": "the nation", "state": "the state", "race": "the race itself"}
_COLUMNS = (
    *("district", "dem_share", "forecast_share", "above_replacement", "replacement_share"),
    *("dem_name", "rep_name", "dem_win_prob", "winner", "wrong", "error", *PARTS),
    *("office", "state", "incumbent", "independent", "ballot"),
)
_ONE_NUMBER = Note(
    "one-figure-a-race",
    ROUTINE,
    "A race gives one figure above replacement, so a strong candidate and a weak opponent look "
    "alike.",
)
_NO_STATES = Note(
    "no-state-errors",
    ROUTINE,
    "Too few races share a state to tell its error from theirs, so each race's part has both.",
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Postmortem(Result):
    """``table`` starts ``district, dem_share, forecast_share, above_replacement``.

    Wrong calls come first, then the largest misses. Shares and misses are the Democrat's.

    Attributes:
        seats: For each chamber, the seats that Democrats were expected to win, and won.
        wrong_calls: The races that the favourite lost, and ``why``.
        errors: The size of the nation's, the states' and the races' parts of the misses.
        states: Each state's part.
        candidates: Each candidate's performance above a replacement, the best first.
        expected_wrong: How many wrong calls the forecast's own chances implied.
        national_error: The mean miss, if any race had both parties.
    """

    seats: pl.DataFrame = detail()
    wrong_calls: pl.DataFrame = detail()
    errors: pl.DataFrame = detail()
    states: pl.DataFrame = detail()
    candidates: pl.DataFrame = detail()
    expected_wrong: float = diagnostic()
    national_error: float | None = diagnostic()

    def headline(self) -> list[str]:
        counts = [
            f"{won} of {size} {' '.join(filter(None, (chamber, unit)))} ({expected:.1f} expected)"
            for chamber, unit, size, expected, won in self.seats.rows()
        ]
        lines = [f"Democrats won {'; '.join(counts)}."]
        if self.national_error is not None:
            party = "Democrats" if self.national_error > 0 else "Republicans"
            lines.append(
                f"In the average race {party} beat the forecast by "
                f"{_points(100 * abs(self.national_error))} points of the two-party share."
            )
        if (upsets := self._upsets()).is_empty():
            return [*lines, "Every favourite won."]
        if upsets.height > 1:
            dem, rep = ((upsets["winner"] == party).sum() for party in SIDES)
            lines.append(
                f"Of the {upsets.height} races that the favourite lost, Democrats won {dem} and "
                f"Republicans {rep}."
            )
        race = upsets.row(0, named=True)
        return [*lines, f"The biggest upset was {race['district']}. {_winners_chance(race)}."]

    def remarks(self) -> list[str]:
        races, wrong = self.table.height, self.wrong_calls.height
        lines = [
            f"The favourite won {races - wrong} of {races} races. By the forecast's own chances, "
            f"{self.expected_wrong:.1f} favourites should have lost; {wrong} did."
        ]
        if self.national_error is not None:
            parts = ", ".join(
                f"{part} {100 * size:.1f}" for part, size in self.errors["part", "size"].rows()
            )
            lines.append(f"The typical size of each part of a miss, in points: {parts}.")
        best = [
            f"{row['name'] or 'the nominee'} ({row['party']}, {row['district']}) "
            f"{signed(100 * row['above_replacement'])}"
            for row in self.candidates.head(_NAMED).iter_rows(named=True)
        ]
        if best:
            lines.append(f"Furthest above a replacement, in points: {', '.join(best)}.")
        return lines

    def preview(self) -> pl.DataFrame:
        """The wrong calls, the most surprising first; or else the largest misses."""
        rows = self._upsets() if self.wrong_calls.height else with_marked_names(self.table)
        rows = rows.head(_ROWS)
        names = ("dem_name", "rep_name", "dem_win_prob", "forecast_share", "dem_share")
        parts = ("national_error", "state_error", "race_error")
        return rows.select("district", *(name for name in (*names, *parts) if rows[name].count()))

    def _upsets(self) -> pl.DataFrame:
        wrong = with_marked_names(self.table.filter("wrong"))
        winners = pl.when(winner="D").then(_CHANCE).when(winner="R").then(1 - _CHANCE).otherwise(0)
        return wrong.sort(winners, "district")

    def plot(self) -> Any:
        """The parts of each wrong call's miss, and the candidates furthest above a replacement."""
        from hustings.forecasting.postmortem.charts import overview

        return overview(self.table, self.candidates, self.title)

    def plot_races(self, races: Sequence[str]) -> Any:
        from hustings.forecasting.postmortem.charts import overview

        chosen = pl.col("district").is_in(races)
        table = self.table.filter(chosen).with_columns(wrong=False)
        return overview(table, self.candidates.filter(chosen), self.title)


def compared(forecast: Forecast, history: pl.DataFrame, year: int) -> Postmortem:
    """``history`` is a table of races, of one office or several, with the results of ``year``."""
    share = pl.col("dem_share")
    led = pl.when(share > 0.5).then(pl.lit("D")).when(share < 0.5).then(pl.lit("R"))
    counted = history.filter(year=year).with_columns(winner=pl.coalesce("winner", led))
    offices = (_with_leans(part, forecast, year) for part in history.partition_by("office"))
    usual = pl.concat(replacement_shares(part, year) for part in offices)
    called = forecast.table.select(
        "district", _CHANCE, forecast_share=pl.when(pl.col("sd") > 0).then("dem_share")
    )
    redrawn = redrawn_since(forecast.table, counted)
    called = called.filter(~pl.col("district").is_in(redrawn.implode()))
    races = called.join(counted.drop_nulls("winner"), on="district", maintain_order="left")
    if races.is_empty():
        raise InputError(
            f"No race of the forecast has a result in {year}. Give the returns with "
            f"{option('results')}, or choose another {option('year')}."
        )
    races = races.join(usual, on="district", how="left", maintain_order="left").with_columns(
        error=pl.col("dem_share") - pl.col("forecast_share"),
        above_replacement=pl.col("dem_share") - pl.col("replacement_share"),
        wrong=pl.col("winner") != pl.when(_CHANCE > 0.5).then(pl.lit("D")).otherwise(pl.lit("R")),
    )
    table = split_errors(races).select(_COLUMNS)
    table = table.sort(
        "wrong", pl.col("error").abs(), descending=True, nulls_last=True, maintain_order=True
    )
    wrong = with_marked_names(table.filter("wrong"))
    reasons = pl.Series([_why(race) for race in wrong.iter_rows(named=True)], dtype=pl.String)
    unscored = called.join(table, on="district", how="anti", maintain_order="left")["district"]
    notes = [_ONE_NUMBER] if table["state_error"].count() else [_ONE_NUMBER, _NO_STATES]
    return Postmortem(
        title=f"Post-mortem: {forecast.title}",
        table=table,
        seats=_seats(forecast, table),
        wrong_calls=wrong.select("district", "dem_name", "rep_name", "winner", why=reasons),
        errors=error_sizes(table),
        states=_states(table),
        candidates=_candidates(table),
        expected_wrong=table.select(pl.min_horizontal(_CHANCE, 1 - _CHANCE).sum()).item(),
        national_error=table.select(pl.mean("error")).item(),
        dropped=pl.concat(
            [
                dropped("race", unscored, "it has no result"),
                dropped("race", redrawn, REDRAWN),
            ]
        ),
        notes=(*notes, *forecast.notes),
        publishers=tuple(forecast.sources()),
    )


def _with_leans(races: pl.DataFrame, forecast: Forecast, year: int) -> pl.DataFrame:
    """Where a chamber has no leans in ``year``, the forecast's normal votes stand in for them."""
    if races.filter(year=year)["lean"].count() or "lean" not in forecast.table.columns:
        return races
    leans = forecast.table.select("district", "lean")
    return races.filter(year=year).drop("lean").join(leans, "district", maintain_order="left")


def _seats(forecast: Forecast, judged: pl.DataFrame) -> pl.DataFrame:
    """Only the races that were ``judged`` count, on both sides of the comparison."""
    rows = []
    for chamber in forecast.chambers:
        weights = pl.Series(chamber.weights or [1] * chamber.races)
        up = forecast.table[chamber.places].select("district", weight=weights)
        races, weight = up.join(judged, on="district"), pl.col("weight")
        sums = races.select(
            up=weight.sum(), expected=(weight * _CHANCE).sum(), won=weight.filter(winner="D").sum()
        )
        if races.height:
            unit = "electoral votes" if chamber.popular_vote else chamber.unit
            rows.append(("" if chamber.popular_vote else chamber.name, unit, *sums.row(0)))
    names = ("chamber", "unit", "judged", "expected_seats", "dem_seats")
    return pl.DataFrame(rows, names, orient="row")


def _winners_chance(race: dict[str, Any]) -> str:
    party = race["winner"]
    if party not in SIGN:
        return "A candidate of neither side won, which the forecast does not allow for"
    name = race[f"{SIDES[party]}_name"] or _NOMINEES[party]
    odds = race["dem_win_prob"] if party == "D" else 1 - race["dem_win_prob"]
    return f"{name[0].upper()}{name[1:]} won with a chance of {chance(odds)}"


def _why(race: dict[str, Any]) -> str:
    """How likely the winner was thought, and what carried them past the forecast."""
    line = _winners_chance(race)
    if (sign := SIGN.get(race["winner"])) is None:
        return f"{line}."
    if race["error"] is None:
        return f"{line}. There is no two-party share to compare."
    gains = {part: 100 * sign * race[key] for key, part in PARTS.items() if race[key] is not None}
    lacked = 100 * abs(race["forecast_share"] - 0.5)
    main = max(gains, key=lambda part: gains[part])
    line += (
        f", and beat the forecast by {_points(sum(gains.values()))} points where {_points(lacked)} "
        f"would do. The largest part came from {_SOURCES[main]}."
    )
    if main != "nation" and gains["nation"] >= lacked:
        line += " The nation's part alone was enough."
    return line


def _points(size: float) -> str:
    return f"{size:.1f}" if round(size, 1) else "under 0.1"


def _states(table: pl.DataFrame) -> pl.DataFrame:
    states = table.drop_nulls("error").group_by("state")
    means = states.agg(pl.mean("error", "state_error"), races=pl.len().cast(pl.Int64))
    return means.sort(pl.coalesce("state_error", "error").abs(), "state", descending=[True, False])


def _candidates(table: pl.DataFrame) -> pl.DataFrame:
    sides = [
        table.select(
            "district",
            party=pl.when(independent=party).then(pl.lit("I")).otherwise(pl.lit(party)),
            name=f"{side}_name",
            above_replacement=SIGN[party] * pl.col("above_replacement"),
            share=0.5 + SIGN[party] * (pl.col("dem_share") - 0.5),
            incumbent=pl.col("incumbent") == SIGN[party],
            won=pl.col("winner") == party,
        )
        for party, side in SIDES.items()
    ]
    candidates = pl.concat(sides).drop_nulls("above_replacement")
    return candidates.sort("above_replacement", "district", descending=[True, False])
