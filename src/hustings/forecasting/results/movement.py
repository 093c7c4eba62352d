"""How a forecast moves: day by day, and between two days."""

import datetime as dt
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.result import Result, detail, diagnostic, dropped
from hustings.core.tables.polls import NATION
from hustings.errors import InputError, some
from hustings.forecasting.causes import moves
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.summary import Summary, percent
from hustings.output.figures import long_date

_MOST_APART = 0.25  # of the races; a few come and go with special elections and new maps
_RACE = ("district", "dem_share", "dem_win_prob")
_RECEIPTS = ("district", "dem_receipts", "rep_receipts")
_SURVEY = ("district", "pollster", "start", "end")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Series(Result):
    """A forecast over time.

    ``table`` has ``date, dem_seats``, its 80% interval ``lower80, upper80``, ``dem_majority_prob``
    and ``national_vote``. ``details["districts"]`` has every race on every day. Of several
    chambers, each day has a row for each ``office``.

    Attributes:
        chambers: Those of the last day.
    """

    chambers: tuple[Chamber, ...]

    def of_chamber(self, chamber: Chamber) -> pl.DataFrame:
        """One chamber's rows."""
        return self.table.filter(office=chamber.office) if len(self.chambers) > 1 else self.table

    def headline(self) -> list[str]:
        lines = []
        for chamber in self.chambers:
            first, last = (self.of_chamber(chamber).row(index, named=True) for index in (0, -1))
            lines.append(
                f"{_prefix(chamber, self.chambers)}Expected Democratic {chamber.unit} went from "
                f"{first['dem_seats']:.1f} on {long_date(first['date'])} to "
                f"{last['dem_seats']:.1f} on {long_date(last['date'])}."
            )
        return lines

    def preview(self) -> pl.DataFrame:
        """Evenly spaced days, ending with the last."""
        step = self.table.height // 15 + 1
        return pl.concat(
            self.of_chamber(chamber).reverse().gather_every(step).reverse()
            for chamber in self.chambers
        )

    def plot(self) -> Any:
        """Seats and the chance of a majority, day by day."""
        from hustings.forecasting.charts.forecast import over_time

        chambers = [(chamber, self.of_chamber(chamber)) for chamber in self.chambers]
        return over_time(chambers, self.title, " ".join(self.headline()))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Changes(Result):
    """Each race on two days, the largest move in its win probability first.

    ``details`` has the change in each of a race's ``causes``, the ``new_polls``, and the seats and
    chances of the ``chambers``. ``diagnostics`` has the same of a single chamber.
    """

    chambers: pl.DataFrame = detail()
    units: tuple[str, ...]
    national_vote_before: float = diagnostic()
    national_vote: float = diagnostic()

    def headline(self) -> list[str]:
        vote = f"from {self.national_vote_before:.1%} to {self.national_vote:.1%}."
        several, lines = self.chambers.height > 1, []
        for row, unit in zip(self.chambers.iter_rows(named=True), self.units, strict=True):
            prefix = f"{row['name']}: " if several else ""
            lines.append(
                f"{prefix}Expected Democratic {unit} went from {row['dem_seats_before']:.1f} to "
                f"{row['dem_seats']:.1f}" + ("." if several else f", and the national vote {vote}")
            )
            before, after = row["dem_majority_prob_before"], row["dem_majority_prob"]
            if before is not None and after is not None:
                lines.append(
                    f"{prefix}The chance of a Democratic majority went from {percent(before)} to "
                    f"{percent(after)}."
                )
        return [*lines, f"The national vote went {vote}"] if several else lines

    def preview(self) -> pl.DataFrame:
        return self.table.head(15).drop("dem_share_before", "dem_win_prob_before")

    def plot(self) -> Any:
        """The races that moved most."""
        from hustings.forecasting.charts.forecast import largest_moves

        return largest_moves(self.table, self.title, self.headline()[-1])


def series(forecasts: Iterable[tuple[dt.date, Summary]]) -> Series:
    """Summarise forecasts as they come, oldest first, keeping only the last one whole."""
    rows, races = [], []
    for date, last in forecasts:
        for chamber in last.chambers:
            alone = last.office(chamber.office)
            low, high = alone.seat_interval()
            rows.append(
                {
                    "date": date,
                    "dem_seats": alone.expected_seats,
                    "lower80": low,
                    "upper80": high,
                    "dem_majority_prob": alone.majority_probability,
                    "national_vote": alone.national_vote,
                    **({"office": chamber.office} if len(last.chambers) > 1 else {}),
                }
            )
        races.append(last.table.select(pl.lit(date).alias("date"), *_RACE, "lower80", "upper80"))
    return Series(
        title=f"{last.title}: over time",
        table=pl.DataFrame(rows, schema_overrides={"dem_majority_prob": pl.Float64}),
        details={"districts": pl.concat(races), "inputs": last.tables()["inputs"]},
        settings={"model": last.model, **last.settings},
        dropped=last.dropped,
        notes=last.notes,
        chambers=last.chambers,
    )


def changes(before: Summary, after: Summary) -> Changes:
    """What differs between two forecasts of the same election."""
    then, now = (set(each.table["district"]) for each in (before, after))
    apart = sorted(then ^ now)
    if len(apart) > _MOST_APART * len(then | now):
        raise InputError(f"The forecasts must be of the same election; only one has {some(apart)}.")
    table = (
        after.table.select(_RACE)
        .join(before.table.select(_RACE), on="district", suffix="_before", maintain_order="left")
        .with_columns(
            share_change=pl.col("dem_share") - pl.col("dem_share_before"),
            win_prob_change=pl.col("dem_win_prob") - pl.col("dem_win_prob_before"),
        )
    )
    details = {}
    repolled = _differing(before.polls, after.polls, _SURVEY)
    if before.causes is not None and after.causes is not None:
        refunded = _differing(before.money, after.money, _RECEIPTS)
        causes = moves(before.causes, after.causes, repolled, refunded)
        details["causes"] = causes = causes.remove(pl.col("district").is_in(apart))
        main = causes.group_by("district")
        main_cause = main.agg(main_cause=pl.col("cause").get(pl.col("change").abs().arg_max()))
        table = table.join(main_cause, on="district", how="left", maintain_order="left")
    if before.polls is not None and after.polls is not None:
        details["new_polls"] = new = _only_in(after.polls, before.polls, _SURVEY)
        counts = new.remove(district=NATION).group_by("district").len("new_polls")
        table = table.join(counts, on="district", how="left", maintain_order="left")
        table = table.with_columns(pl.col("new_polls").fill_null(0))
    chambers = _chamber_changes(before, after)
    since = long_date(before.as_of) if before.as_of else "the earlier forecast"
    return Changes(
        title=f"{after.title}: what moved since {since}",
        table=table.sort(pl.col("win_prob_change").abs(), descending=True, maintain_order=True),
        details=details,
        chambers=chambers,
        units=tuple(chamber.unit for chamber in after.chambers),
        diagnostics=chambers.drop("name").row(0, named=True) if chambers.height == 1 else {},
        national_vote_before=before.national_vote,
        national_vote=after.national_vote,
        settings=after.settings,
        dropped=pl.concat(
            [dropped("race", apart, "only one of the forecasts has it"), after.dropped]
        ),
        notes=after.notes,
    )


def _chamber_changes(before: Summary, after: Summary) -> pl.DataFrame:
    rows = []
    for chamber in after.chambers:
        then = before.office(chamber.office) if len(after.chambers) > 1 else before
        now = after.office(chamber.office)
        rows.append(
            {
                "name": chamber.name,
                "dem_seats_before": then.expected_seats,
                "dem_majority_prob_before": then.majority_probability,
                "dem_seats": now.expected_seats,
                "dem_majority_prob": now.majority_probability,
            }
        )
    return pl.DataFrame(rows).with_columns(pl.exclude("name").cast(pl.Float64))


def _prefix(chamber: Chamber, chambers: Sequence[Chamber]) -> str:
    return f"{chamber.name}: " if len(chambers) > 1 else ""


def _only_in(rows: pl.DataFrame, others: pl.DataFrame, key: tuple[str, ...]) -> pl.DataFrame:
    return rows.join(others, on=key, how="anti", nulls_equal=True, maintain_order="left")


def _differing(
    one: pl.DataFrame | None, other: pl.DataFrame | None, key: tuple[str, ...]
) -> pl.Series:
    """The races that have a row in only one of two tables."""
    if one is None or other is None:
        return pl.Series("district", dtype=pl.String)
    apart = [_only_in(one, other, key)["district"], _only_in(other, one, key)["district"]]
    races = pl.concat(apart).unique()
    return races.filter(races != NATION)
