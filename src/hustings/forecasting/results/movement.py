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
from hustings.forecasting.results.findings import Odds
from hustings.forecasting.results.reasons import main_causes, news, seats_by_cause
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

    ``details`` has the change in each of a race's ``causes``, the ``seats_by_cause`` of each
    chamber, the ``new_polls``, and the seats and chances of the ``chambers``. ``diagnostics`` has
    the last of a single chamber.

    Attributes:
        since: The earlier forecast's day, if it has one.
        odds: How each chamber stands in the later one.
        news: What the later one knows that the earlier did not.
    """

    chambers: pl.DataFrame = detail()
    seats_by_cause: pl.DataFrame | None = detail(optional=True)
    new_polls: pl.DataFrame | None = detail(optional=True)
    since: dt.date | None
    odds: tuple[Odds, ...]
    news: tuple[str, ...]
    national_vote_before: float = diagnostic()
    national_vote: float = diagnostic()

    def moves(self) -> list[str]:
        """A sentence on each chamber."""
        lines = []
        for row, odds in zip(self.chambers.iter_rows(named=True), self.odds, strict=True):
            seats = f"from {row['dem_seats_before']:.1f} to {row['dem_seats']:.1f}"
            before, after = row["dem_majority_prob_before"], row["dem_majority_prob"]
            if before is None or after is None:
                lines.append(f"Expected Democratic {odds.counted} went {seats}.")
            else:
                lines.append(
                    f"Democrats' chance of winning {odds.prize} went from {percent(before)} to "
                    f"{percent(after)}, and their {odds.chamber.unit} {seats}."
                )
        return lines

    def explained(self) -> list[str]:
        """The same, each followed by its main causes."""
        if (parts := self.seats_by_cause) is None:
            return self.moves()
        return [
            " ".join([move, *main_causes(parts.filter(name=odds.chamber.name), odds.chamber.unit)])
            for move, odds in zip(self.moves(), self.odds, strict=True)
        ]

    def vote_line(self) -> str:
        """How the national vote moved."""
        return (
            f"The Democratic national vote went from {self.national_vote_before:.1%} to "
            f"{self.national_vote:.1%}."
        )

    def headline(self) -> list[str]:
        return [*(self.moves() if len(self.odds) > 1 else self.explained()), self.vote_line()]

    def remarks(self) -> list[str]:
        return [*(self.explained() if len(self.odds) > 1 else []), *self.news]

    def preview(self) -> pl.DataFrame:
        return self.table.head(15).drop("dem_share_before", "dem_win_prob_before")

    def plot(self) -> Any:
        """The races that moved most."""
        from hustings.forecasting.charts.forecast import largest_moves

        return largest_moves(self.table, self.title, self.moves()[0])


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
    details, by_cause, new = {}, None, None
    repolled = _differing(before.polls, after.polls, _SURVEY)
    refunded = _differing(before.money, after.money, _RECEIPTS)
    if before.causes is not None and after.causes is not None:
        causes = moves(before.causes, after.causes, repolled, refunded)
        details["causes"] = causes = causes.remove(pl.col("district").is_in(apart))
        by_cause = seats_by_cause(before, after, causes)
        main = causes.group_by("district")
        main_cause = main.agg(main_cause=pl.col("cause").get(pl.col("change").abs().arg_max()))
        table = table.join(main_cause, on="district", how="left", maintain_order="left")
    if before.polls is not None and after.polls is not None:
        new = _only_in(after.polls, before.polls, _SURVEY)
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
        seats_by_cause=by_cause,
        new_polls=new,
        since=before.as_of,
        odds=after.odds,
        news=tuple(news(before, after, new, len(refunded))),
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
    for now in after.odds:
        [then] = (before.office(now.chamber.office) if len(after.odds) > 1 else before).odds
        rows.append(
            {
                "name": now.chamber.name,
                "dem_seats_before": then.dem_seats,
                "dem_majority_prob_before": then.control.get("D"),
                "dem_seats": now.dem_seats,
                "dem_majority_prob": now.control.get("D"),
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
