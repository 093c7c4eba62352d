"""Election-day spending, projected from the FEC's records as they stood on a day."""

import datetime as dt
import operator
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import Office
from hustings.core.tables.races import SIGN
from hustings.core.voting_age import voting_age_population
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_reports
from hustings.data.record.finances import finances
from hustings.data.record.race_table import race_table
from hustings.data.remembered import remembered
from hustings.errors import InputError, some
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.money.plans.base import Base, assumed_money, by_side
from hustings.money.plans.electorates import electorates, offices_of, states_of, usual_money
from hustings.money.projection import RATES, LateMoney, in_play, learn_late_money, project
from hustings.money.spending.load import books_close, last_complete_cycle
from hustings.wording import option

_SHORTEST_RECORD = 90  # days: a quarter, the least that one report covers
_SAME_CHANCES = dt.timedelta(weeks=4)
_KEYS = ["district", "side"]
_REPORTED = dict.fromkeys(("receipts", "spent", "cash"), pl.Float64) | {"through": pl.Date}
_NO_FILINGS = pl.DataFrame(
    schema=dict.fromkeys(_KEYS, pl.String) | _REPORTED | {"pace": pl.Float64}
)
_WITHOUT_PROJECTION = (
    f"Give what others will spend with {option('spent')}, or split a whole budget with "
    f"{option('whole_budget', True)}."
)
_DOLLARS = "^(receipts|spent|cash|pace|final_spent|expected_.*|base)$"


def projected_base(
    store: Store, forecast: Forecast, year: int, as_of: dt.date, floor: float
) -> Base:
    """Election-day spending as it could be projected on ``as_of``, and never below ``floor``.

    It is assumed for a chamber whose races file no reports of their own with the FEC.
    """
    places = electorates(forecast)
    if places["office"].has_nulls():
        raise InputError(
            "Spending cannot be projected for races of no known office. Name it with "
            f"{option('office')}. {_WITHOUT_PROJECTION}"
        )
    races, parts, notes = priced_races(forecast), [], []
    places = places.with_columns(forecast.table["dem_win_prob"])
    for chamber, office in zip(forecast.chambers, offices_of(forecast), strict=True):
        if places["office"][chamber.first] in RATES:
            part, its_notes = Projector(store, office)(races[chamber.places], year, as_of, floor)
            part = part.drop("pace", "win_prob", "incumbent")
        else:
            part, note = assumed_money(places[chamber.places], chamber)
            its_notes = [note]
        parts.append(part)
        notes += its_notes
    sides = pl.concat(parts, how="diagonal").sort("side", maintain_order=True)
    return Base(
        by_side(sides["base"].to_numpy()),
        assumed=by_side(sides["imputed"].to_numpy()),
        notes=tuple(dict.fromkeys(notes)),
        parts=of_candidates(sides, forecast).select(*_KEYS, pl.exclude(_KEYS)),
    )


def of_candidates(sides: pl.DataFrame, forecast: Forecast) -> pl.DataFrame:
    """The rows of ``district, side``, less those of a party that has nobody on the ballot."""
    races, is_certain = forecast.table, pl.Series(forecast.outcomes.total_sd == 0)
    loses = {"D": pl.col("dem_win_prob") < 0.5, "R": pl.col("dem_win_prob") > 0.5}
    absent = pl.concat(
        races.filter(is_certain, lost, candidate(races, side).is_null()).select(
            "district", side=pl.lit(side)
        )
        for side, lost in loses.items()
    )
    return sides.join(absent, _KEYS, how="anti", maintain_order="left")


@dataclass(frozen=True)
class Projector:
    """Projects the money of one office's races. It reads nothing about any other office."""

    store: Store
    office: Office

    def __call__(
        self, races: pl.DataFrame, year: int, as_of: dt.date, floor: float
    ) -> tuple[pl.DataFrame, list[Note]]:
        """The :func:`sides_of` some :func:`priced_races`, each with its ``base``; and notes."""
        name, rate = self.office.name, RATES[self.office.key]
        election = self.office.election_day(year)
        precedent = last_complete_cycle(self.store, min(as_of, election))
        filed = self._filed(year, as_of) if year >= min(fec_reports.CYCLES) else _NO_FILINGS
        if filed.is_empty() and precedent is None:
            raise InputError(
                f"No {name} candidate's report for {year} is on file by {as_of}, so spending "
                f"cannot be projected. {_WITHOUT_PROJECTION}"
            )
        late = LateMoney()
        if precedent is not None:
            late = self._late_money(precedent, election - as_of, as_of)
        sides = self._per_size(_with_money(races, filed))
        sides = project(sides, late, self._per_size(filed), rate)
        sides = self._rescaled(sides, operator.mul).with_columns(pl.col("base").clip(floor))
        outside = Note(
            "outside-money-estimated",
            ASSUMPTION,
            "Outside money in {office} races is estimated, not read from filings. In a toss-up, "
            "parties and groups are taken to spend {rate:g} times what the nominees do, split "
            "evenly between the sides, as in the races of 2016 to 2024; in safer races, less.",
            office=name,
            rate=rate,
        )
        if sides["imputed"].all():
            assumed = Note(
                "no-reports-on-file",
                ASSUMPTION,
                "No {office} candidate's report for {year} is on file by {as_of}. What nominees "
                "will spend is assumed from {precedent}: what those with a similar chance at this "
                "point went on to spend, above all in races that ended close.",
                office=name,
                year=year,
                as_of=as_of,
                precedent=precedent,
            )
            return sides, [assumed, outside]
        projected = Note(
            "money-projected",
            ASSUMPTION,
            "{office} nominees' spending is projected to election day: spent and in hand by "
            "{as_of}, with later receipts {basis}. A side's money is at least ${floor:,.0f}.",
            office=name,
            as_of=as_of,
            basis=f"like those of similar nominees in {precedent}"
            if precedent
            else "at their pace",
            floor=floor,
        )
        return sides, [projected, outside, *_assumed_notes(sides)]

    def _late_money(self, year: int, left: dt.timedelta, known_by: dt.date) -> LateMoney:
        """How nominees' money came with this long ``left``."""
        office, closed = self.office, books_close(year, known_by)
        then = max(office.election_day(year) - max(left, dt.timedelta(0)), dt.date(year - 1, 1, 1))

        def job(store: Store) -> dict[str, pl.DataFrame]:
            return {"sides": Projector(store, office)._precedent(year, then, closed)}

        name = f"precedent-{office.key}-{year}-{then}-{closed}"
        [sides] = remembered(self.store, name, job, ["sides"])
        return learn_late_money(sides)

    def _precedent(self, year: int, then: dt.date, closed: dt.date) -> pl.DataFrame:
        """An earlier election's chances and money as they stood ``then``, and how it ended."""
        office = self.office
        races = self._chances(year, then)
        final = _with_money(races, self._filed(year, closed))
        record = race_table(self.store, office.following_election(year), office=office).table
        results = record.filter(year=year).select("district", "dem_share")
        # The Senate's only dated filings are a few saved totals, some a quarter out of date.
        sides = _with_money(races, _NO_FILINGS if office.statewide else self._filed(year, then))
        sides = sides.join(results, "district", "left", maintain_order="left")
        return self._per_size(sides.with_columns(final_spent=final["spent"]))

    def _chances(self, year: int, then: dt.date) -> pl.DataFrame:
        """An earlier election's races by a forecast of the four weeks up to ``then``.

        Chances only say which nominees are alike, so one forecast serves for many days' plans.
        """
        key, eve = self.office.key, self.office.election_day(year) - dt.timedelta(days=1)
        day = max(then - (then - eve) % _SAME_CHANCES, dt.date(year - 1, 1, 1))

        def job(store: Store) -> dict[str, pl.DataFrame]:
            return {"races": priced_races(Forecaster(store, year, Choices(office=key))(day))}

        [races] = remembered(self.store, f"chances-{key}-{year}-{day}", job, ["races"])
        return races

    def _filed(self, year: int, as_of: dt.date) -> pl.DataFrame:
        """Each side's latest figures, and the ``pace`` that they would add by election day."""
        office = self.office
        filed = finances(self.store, year, as_of, office=office).rename({"party": "side"})
        # Of a party's several candidates, the best funded stands for it: who led is not yet known.
        filed = filed.drop_nulls("receipts").sort("receipts", "name")
        filed = filed.unique(_KEYS, keep="last").sort(_KEYS)
        cycle_start = office.election_day(office.previous_election(year))
        elapsed = (pl.col("through") - cycle_start).dt.total_days().clip(_SHORTEST_RECORD)
        left = (office.election_day(year) - pl.col("through")).dt.total_days().clip(0)
        return filed.select(*_KEYS, *_REPORTED, pace=pl.col("receipts").clip(0) * left / elapsed)

    def _per_size(self, sides: pl.DataFrame) -> pl.DataFrame:
        """With each state's dollars as they would be in a state of a million adults."""
        return self._rescaled(sides, operator.truediv)

    def _rescaled(self, sides: pl.DataFrame, by: Callable[..., pl.Expr]) -> pl.DataFrame:
        if not self.office.statewide:
            return sides
        adults = np.array([voting_age_population(state) for state in states_of(sides["district"])])
        return sides.with_columns(by(pl.col(_DOLLARS), pl.Series(usual_money(adults / 1e6))))


def priced_races(forecast: Forecast) -> pl.DataFrame:
    """A forecast's table, with the chances that others' money is taken to follow.

    In a forecast of both chambers, each learns from the other's polls. A race must have one price
    whichever are asked for, so the full model also gives its chance on its own chamber's polls.
    Money follows ratings too, and those chances leave them out.
    """
    money = forecast.money
    if money is None or "chamber_win_prob" not in money.columns or "ratings" in forecast.inputs:
        return forecast.table
    return forecast.table.with_columns(dem_win_prob=money["chamber_win_prob"])


def sides_of(races: pl.DataFrame) -> pl.DataFrame:
    """``district, side, win_prob, incumbent``: Democrats in the forecast's order, then the rest."""
    chances = {"D": pl.col("dem_win_prob"), "R": 1 - pl.col("dem_win_prob")}
    holder = pl.col("incumbent") if "incumbent" in races.columns else pl.lit(0)
    return pl.concat(
        races.select(
            "district", side=pl.lit(side), win_prob=chance, incumbent=holder.eq_missing(SIGN[side])
        )
        for side, chance in chances.items()
    )


def _with_money(races: pl.DataFrame, filed: pl.DataFrame) -> pl.DataFrame:
    """The table that :mod:`hustings.money.projection` works on."""
    return sides_of(races).join(filed, on=_KEYS, how="left", maintain_order="left")


def _assumed_notes(sides: pl.DataFrame) -> list[Note]:
    close = sides.filter("imputed", in_play(sides["win_prob"].to_numpy()))
    if close.is_empty():
        return []
    names = close.select(pl.format("{} ({})", "district", "side")).to_series()
    template = (
        "With no believable report on file, these take the upper quartile of similar "
        "nominees' money: {races}."
    )
    return [Note("money-assumed", ASSUMPTION, template, races=some(names))]
