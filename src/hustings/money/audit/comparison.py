"""Did the money go where Q says? Incerti's (2015) comparison, for one election."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.core.tables.transactions import DONOR_TYPES, tally
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.result import SAFE, UNKNOWN
from hustings.money.audit.statistics import FEWEST_DISTRICTS, Resampled, correlation
from hustings.money.objective.contest import Aim, Contest
from hustings.money.objective.marginal import seat_values
from hustings.money.projection import IN_PLAY, doubtful, in_play
from hustings.numerics.arrays import Floats

DATED = "dated"
GOALS = ("seats", "majority")
PARTIES = ("both", "D", "R")
FUNDING_COLUMNS = (
    *("district", "party", "win_probability", "q_seats", "q_majority"),
    *("amount", "optimal", "excess", "note"),
)

POT_ROWS = pl.Schema(
    {"district": pl.String, "side": pl.String, "date": pl.Date, "amount": pl.Float64}
)
IN_FINANCE = pl.col("sector").str.to_lowercase().str.starts_with("finance")

_FOUGHT = 0.5  # of the favourite's money, and of a typical side's in play: a serious challenge
_FIGURES = dict.fromkeys(("correlation", "lower", "upper"), pl.Float64)
_TEXT = pl.String
_CORRELATIONS = {"donor_type": _TEXT, "party": _TEXT, "goal": _TEXT, **_FIGURES, "n": pl.Int64}
_CORRELATIONS |= {"dollars": pl.Float64, "basis": _TEXT, "note": _TEXT}


@dataclass(frozen=True, eq=False)
class Pot:
    """One kind of money: ``rows`` has ``district, side, date, amount``.

    ``basis`` says what it is; or, where there are no rows, why not.
    """

    rows: pl.DataFrame
    basis: str

    def amounts(self, races: pl.DataFrame, party: str = "both") -> Floats:
        """(races,): dollars for one party or for both, zero where there are none."""
        rows = self.rows if party == "both" else self.rows.filter(side=party)
        sums = rows.group_by("district").agg(pl.col("amount").sum().round(2))
        joined = races.select("district").join(sums, "district", "left", maintain_order="left")
        return joined["amount"].fill_null(0).to_numpy()


@dataclass(frozen=True, kw_only=True, eq=False)
class Period:
    """The days whose money counts, where money has dates."""

    first: dt.date | None
    last: dt.date | None

    def pot(self, rows: pl.DataFrame, undated: str, missing: str) -> Pot:
        """The dated rows within the period; if there are none, the undated ones."""
        date, start = pl.col("date"), f" from {self.first}" if self.first else ""
        inside = rows.filter(date.is_between(self.first or dt.date.min, self.last or dt.date.max))
        if inside.height:
            return Pot(inside.select(*POT_ROWS), f"transactions{start}")
        rest = rows.filter(date.is_null()).select(*POT_ROWS)
        why_not = f"no transactions{start}" if rows.height else missing
        return Pot(rest, undated if rest.height else why_not)


@dataclass(frozen=True, kw_only=True, eq=False)
class ElectionMoney:
    """One election's money.

    Attributes:
        pots: By type of donor, then ``all`` and any others.
        finance: Direct gifts from finance, insurance and property.
        office: What the races are for.
        nominees: The public table of nominees, where it applies.
    """

    pots: dict[str, Pot]
    finance: Pot
    office: Office = HOUSE
    nominees: pl.DataFrame | None = None
    reconciliation: pl.DataFrame = field(default_factory=lambda: tally([]))
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: Sequence[Note] = ()


def sums_of(pots: Iterable[Pot], whole: Pot) -> dict[str, Pot]:
    """``all``; and if only some of the ``pots`` have dates, ``dated``, which is their part of it.

    ``whole`` is all of their rows taken together by :meth:`Period.pot`.
    """
    undated = [pot.rows for pot in pots if pot.rows.height and not pot.rows["date"].count()]
    if not undated or not whole.rows["date"].count():
        return {"all": whole}
    basis = f"{whole.basis}, and totals where there are none"
    return {DATED: whole, "all": Pot(pl.concat([whole.rows, *undated]), basis)}


def own_evidence(rows: pl.DataFrame, period: Period) -> ElectionMoney:
    """From a user's table of spending."""
    whole, missing = "your table", "not in your table"
    pots = {name: period.pot(rows.filter(donor_type=name), whole, missing) for name in DONOR_TYPES}
    gifts = rows.filter(IN_FINANCE, pl.col("kind").fill_null("direct") == "direct")
    undated = rows["date"].null_count() if rows["date"].count() else 0
    notes = []
    if undated:
        template = (
            "{rows:,} undated rows are left out wherever other rows of their type have dates."
        )
        notes.append(Note("undated-rows-left-out", CHANGES, template, rows=undated))
    return ElectionMoney(
        pots=pots | sums_of(pots.values(), period.pot(rows, whole, missing)),
        finance=period.pot(gifts, whole, missing),
        notes=notes,
    )


def race_values(forecast: Forecast) -> pl.DataFrame:
    """``district, dem_share, dem_win_prob, q_seats, q_majority, margin`` of contested races.

    Q is the same for both parties. ``margin`` is larger the closer the expected vote is.
    """
    values = pl.DataFrame(Contest.of(forecast, Aim("D", "seats")).race_columns)
    majority = values.get_column("q_majority", default=None)
    return (
        forecast.table.select("district", "dem_share", "dem_win_prob")
        .with_columns(
            q_seats=values["q_seats"],
            q_majority=pl.lit(majority, pl.Float64),
            margin=-(pl.col("dem_share") - 0.5).abs(),
        )
        .filter(forecast.outcomes.total_sd > 0)
    )


def correlations(races: pl.DataFrame, pots: Mapping[str, Pot], seed: int) -> pl.DataFrame:
    """A row for each kind of money, party and goal. One that cannot be filled says why."""
    rows = []
    for name, pot in pots.items():
        for party in PARTIES:
            amounts = pot.amounts(races, party)
            for goal in GOALS:
                found = _against(amounts, races[f"q_{goal}"], seed)
                row = {"donor_type": name, "party": party, "goal": goal, **_figures(found)}
                if pot.rows.height:
                    row |= {"n": races.height, "dollars": amounts.sum(), "basis": pot.basis}
                rows.append(row | {"note": None if found else _why_not(pot, races, goal)})
    return pl.DataFrame(rows, _CORRELATIONS)


def contests(races: pl.DataFrame, pots: Mapping[str, Pot], rival: str, seed: int) -> pl.DataFrame:
    """Q for seats against the column ``rival``, as predictors of each kind of money.

    ``fits`` names the better one if the interval of their ``difference`` leaves out zero.
    """
    label, rows = rival.removeprefix("q_"), []
    for name, pot in pots.items():
        amounts = pot.amounts(races)
        ours, theirs = (_against(amounts, races[column], seed) for column in ("q_seats", rival))
        row: dict[str, Any] = {"donor_type": name, "note": _why_not(pot, races, label)}
        if ours and theirs:
            lower, upper = (ours - theirs).interval(limit=2)
            fits = "seats" if lower > 0 else label if upper < 0 else "cannot tell"
            row = {"donor_type": name, "seats": ours.value, label: theirs.value, "fits": fits}
            row |= {"difference": ours.value - theirs.value, "lower": lower, "upper": upper}
        rows.append(row)
    figures = dict.fromkeys(("seats", label, "difference", "lower", "upper"), pl.Float64)
    return pl.DataFrame(rows, {"donor_type": _TEXT, **figures, "fits": _TEXT, "note": _TEXT})


def by_date(days: Sequence[tuple[dt.date, Forecast, Pot]], whole: Pot, seed: int) -> pl.DataFrame:
    """Each day's Q for seats against the money that came ``later``, and the ``whole`` of it."""

    def rows() -> Iterator[dict[str, Any]]:
        for day, forecast, later in days:
            value = pl.Series(seat_values(forecast.outcomes))
            races = forecast.table.with_columns(q_seats=value).filter(pl.col("sd") > 0)
            for money, pot in (("later", later), ("whole", whole)):
                found = _against(pot.amounts(races), races["q_seats"], seed)
                note = None if found else _why_not(pot, races, "seats")
                basis = pot.basis if found else None
                yield {
                    "as_of": day,
                    "money": money,
                    **_figures(found),
                    "basis": basis,
                    "note": note,
                }

    schema = {"as_of": pl.Date, "money": _TEXT, **_FIGURES, "basis": _TEXT, "note": _TEXT}
    return pl.DataFrame(list(rows()), schema)


def funding(races: pl.DataFrame, pot: Pot, campaigns: Pot | None = None) -> pl.DataFrame:
    """Each side's ``amount`` beside the ``optimal`` one: its total, split as Q is (equation 15).

    A side that cannot be judged has a ``note`` and no ``excess``, and its money and its Q are left
    out of the split. ``campaigns`` is the nominees' own spending, which shows best whose money is
    missing; without it, that is any side with no row in ``pot``.
    """
    judged = pl.col("note").is_null()
    worth = pl.col("q_seats").filter(judged).sum()
    rate = pl.when(worth > 0).then(pl.col("amount").filter(judged).sum() / worth).otherwise(0.0)
    both = pl.concat(
        races.with_columns(
            party=pl.lit(party),
            win_probability=chance,
            amount=pl.Series(pot.amounts(races, party)),
            recorded=pl.col("district").is_in(pot.rows.filter(side=party)["district"].implode()),
        )
        for party, chance in (("D", pl.col("dem_win_prob")), ("R", 1 - pl.col("dem_win_prob")))
    )
    chances, unknown = both["win_probability"].to_numpy(), ~both["recorded"].to_numpy()
    if campaigns is not None:
        spent = np.concatenate([campaigns.amounts(races, party) for party in "DR"])
        unknown = doubtful(spent, chances)
    amounts = both["amount"].to_numpy()
    contenders = amounts[in_play(chances) & ~unknown]
    typical = np.median(contenders) if len(contenders) else np.inf
    is_challenged = np.roll(amounts, races.height) > _FOUGHT * np.maximum(typical, amounts)
    note = (
        pl.when(pl.Series(unknown & in_play(chances)))
        .then(pl.lit(UNKNOWN))
        .when(pl.Series((chances > 1 - IN_PLAY) & ~is_challenged))
        .then(pl.lit(SAFE))
    )
    return (
        both.with_columns(note=note)
        .with_columns(optimal=(pl.col("q_seats") * rate.over("party")).round(2))
        .with_columns(excess=pl.when(judged).then(pl.col("amount") - pl.col("optimal")))
        .select(FUNDING_COLUMNS)
    )


def _against(amounts: Floats, value: pl.Series, seed: int) -> Resampled | None:
    return None if value.has_nulls() else correlation(amounts, np.asarray(value), seed)


def _figures(found: Resampled | None) -> dict[str, float]:
    return dict(zip(_FIGURES, (found.value, *found.interval()), strict=True)) if found else {}


def _why_not(pot: Pot, races: pl.DataFrame, goal: str) -> str:
    if pot.rows.is_empty():
        return pot.basis
    if races.height < FEWEST_DISTRICTS:
        return f"needs at least {FEWEST_DISTRICTS} contested races"
    if goal == "majority" and races["q_majority"].has_nulls():
        return "needs the number of seats that make a majority"
    return "the money, or the worth, is the same in every contested race"
