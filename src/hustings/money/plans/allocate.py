"""``hustings.allocate``: from options to a forecast, a base, limits, and then a plan."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np
import polars as pl

import hustings
from hustings.core import clock
from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.options import takes
from hustings.core.tables.limits import Limits
from hustings.data.cache.store import Store
from hustings.errors import InputError, some
from hustings.files.plans.plan_files import read_plan, read_positions
from hustings.files.reading.own import accounted
from hustings.files.typed import dollars
from hustings.forecasting.forecaster import Forecaster
from hustings.forecasting.load import load_forecast
from hustings.forecasting.options import Choices, ModelChoice
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.money.objective.contest import Contest, check_median
from hustings.money.plans.base_money import (
    FLOOR,
    Base,
    completed_base,
    given_base,
    nominal_base,
    projected_base,
)
from hustings.money.plans.electorates import electorates, offices_of
from hustings.money.plans.limits.chosen import plan_limits
from hustings.money.plans.limits.gift_list import GIVERS
from hustings.money.plans.options import PlanOptions
from hustings.money.plans.questions import Request, added_money_plan, whole_budget_plan
from hustings.money.plans.reasons import explained
from hustings.money.plans.result import Plan
from hustings.money.plans.search.assumptions import MIDDLE_CURVE
from hustings.money.plans.search.spender import CURVES, Spender, toss_up_base
from hustings.numerics.arrays import Floats

__all__ = ["FLOOR", "allocate"]


@accounted
@takes(PlanOptions)
def allocate(options: PlanOptions) -> Plan:
    """Turn a budget into dollars per race.

    With ``spent``, ``as_of`` or ``donor``, or for an election still to come, the budget is added
    to what others will spend. Otherwise it is a party's whole budget, split by Incerti's
    equation 15.
    """
    store = Store()
    forecast = _forecast(store, options)
    if not options.adds_money and _is_of_the_coming_congress(forecast):
        options = replace(options, as_of=forecast.as_of)
    year, as_of = forecast.year or options.year, options.date or forecast.as_of
    base = _base(store, options, forecast, year, as_of)
    if options.goal == "median":
        check_median(forecast)
    races, offices = _races(forecast, options.party), offices_of(forecast)
    limits = plan_limits(options, races, offices, as_of or _latest_day(year))
    positions, position_notes = _positions(options, races["district"], year, as_of)

    def spender(party: str, budget: float, allowed: Limits) -> Spender:
        return Spender(
            budget=budget,
            base=base.dollars[party],
            ceiling=(options.growth - 1) * base.dollars[party],
            limits=allowed,
            theta=options.theta,
            power=CURVES[options.one_curve or MIDDLE_CURVE],
            reference=_toss_up_bases(forecast, races, base.dollars[party]),
        )

    their_budget, their_plan = _opponents_money(options, races["district"], offices)
    other = "R" if options.party == "D" else "D"
    compared = {}
    if options.compare is not None:
        compared["your plan"] = read_plan(options.compare, races["district"], offices)
    request = Request(
        races=races,
        contest=Contest.of(
            forecast,
            options.party,
            options.goal,
            seats_needed=options.seats_needed,
            majority_weight=options.majority_weight,
            senate_weight=options.senate_weight,
            positions=positions,
        ),
        spender=spender(options.party, options.budget_dollars, limits.own),
        curve=options.one_curve,
        opponent=None if their_budget is None else spender(other, their_budget, limits.opponent),
        opponent_plan=their_plan,
        compare=compared,
        growth=options.growth,
        sensitivity=options.sensitivity,
    )
    if options.adds_money:
        money = races.select(
            "district",
            "size",
            toss_up_base=pl.Series(np.asarray(request.spender.reference)),
            base_assumed=pl.Series(base.assumed[options.party]),
        )
        plan = explained(added_money_plan(request), money)
    else:
        plan = whole_budget_plan(request)
    return store.credited(
        replace(
            plan,
            title=f"{plan.title}. {forecast.title}",
            notes=(
                *limits.notes,
                *position_notes,
                *_independents(plan, races),
                *plan.notes,
                *base.notes,
                *forecast.notes,
            ),
            base=base.parts,
            donor=options.donor,
            as_of=str(as_of) if as_of else None,
            dropped=forecast.dropped if options.files() else plan.dropped,
            gift_list=options.adds_money and options.donor in GIVERS,
        )
    )


def _forecast(store: Store, options: PlanOptions) -> Forecast:
    source, as_of = options.forecast, options.date
    if source is None:
        chosen = {option.name: getattr(options, option.name) for option in fields(ModelChoice)}
        chosen["office"] = options.office or HOUSE.key
        source = Forecaster(store, options.year, Choices(**chosen), as_of)(as_of)
    office = None if options.forecast is None else options.office
    forecast = load_forecast(
        source, office=office, district_sd=options.district_sd, national_sd=options.national_sd
    )
    if options.year is not None and forecast.year not in (None, options.year):
        raise InputError(f"The forecast is of {forecast.year}, not {options.year}.")
    if as_of and forecast.as_of and forecast.as_of > as_of:
        raise InputError(
            f"The forecast is as of {forecast.as_of}, later than {as_of}. Forecast again."
        )
    return forecast


def _is_of_the_coming_congress(forecast: Forecast) -> bool:
    """Whether a forecast from the public record is of an election whose money can be projected."""
    federal = all(chamber.office in (HOUSE.key, SENATE.key) for chamber in forecast.chambers)
    return (
        federal
        and bool(forecast.sources())
        and (forecast.year or 0) >= HOUSE.next_election(clock.today())
    )


def _base(
    store: Store, options: PlanOptions, forecast: Forecast, year: int | None, as_of: dt.date | None
) -> Base:
    districts, floor = forecast.table["district"], options.floor_dollars
    if not options.adds_money:
        return nominal_base(np.full(len(districts), floor or FLOOR, float))
    if options.spent is not None:
        if floor is None:
            return completed_base(options.spent, forecast, options.party)
        return given_base(options.spent, districts, options.party, floor, offices_of(forecast))
    year = year or HOUSE.next_election(as_of or clock.today())
    return projected_base(store, forecast, year, as_of or _latest_day(year), floor or FLOOR)


def _latest_day(year: int | None) -> dt.date:
    """Today, or the day of an election that is past."""
    return min(clock.today(), HOUSE.election_day(year)) if year else clock.today()


def _toss_up_bases(forecast: Forecast, races: pl.DataFrame, base: Floats) -> Floats:
    """Each chamber's curves are set by its own toss-ups, so that a plan for it alone agrees."""
    chance, size = races["win_prob"].to_numpy(), races["size"].to_numpy()
    places = [chamber.places for chamber in forecast.chambers]
    return np.concatenate([toss_up_base(base[at], chance[at], size[at]) for at in places])


def _races(forecast: Forecast, party: str) -> pl.DataFrame:
    """The electorates, with the party's ``win_prob`` and ``recipient``.

    ``named`` says whether that is a person, and ``independent`` whether they are of no party.
    """
    unnamed = pl.lit("Democratic nominee" if party == "D" else "Republican nominee")
    known = candidate(forecast.table, party)
    side = pl.col("independent") if "independent" in forecast.table.columns else pl.lit(None)
    own = forecast.table.select(
        recipient=known.fill_null(unnamed),
        independent=side.cast(pl.String).eq_missing(party),
        named=known.is_not_null(),
        win_prob=pl.col("dem_win_prob") if party == "D" else 1 - pl.col("dem_win_prob"),
    )
    return electorates(forecast).hstack(own)


def _independents(plan: Plan, races: pl.DataFrame) -> list[str]:
    """A note on any that the plan funds."""
    funded = plan.table.filter(pl.col("amount") > 0).select("district")
    names = races.filter("independent").join(funded, on="district", how="semi")["district"]
    note = (
        f"The plan counts a win by the independent in {some(names)} as the party's. If they may "
        "not side with it, use --exclude."
    )
    return [note] if len(names) else []


def _opponents_money(
    options: PlanOptions, districts: pl.Series, offices: Sequence[Office]
) -> tuple[float | None, Floats | None]:
    """The opponent's budget and its plan, as far as they were given."""
    if options.opponent_plan is not None:
        amounts = read_plan(options.opponent_plan, districts, offices)
        return float(amounts.sum()), amounts
    if options.opponent_budget is not None:
        least = 0 if options.adds_money else 1
        return dollars("opponent_budget", options.opponent_budget, least), None
    return None, None


def _positions(
    options: PlanOptions, districts: pl.Series, year: int | None, as_of: dt.date | None
) -> tuple[dict[str, Floats] | None, list[str]]:
    """The candidates' positions, if the goal needs them, and notes on them."""
    if options.goal != "median":
        return None, []
    source = options.positions
    if source is None:
        if year is None:
            raise InputError(
                "The median goal needs --positions (district, party, score, se), or a --year to "
                "predict them for."
            )
        source = hustings.predict(year, as_of=as_of)
    positions, filled = read_positions(source, districts)
    note = f"{filled} nominees have no position, and take their party's mean and spread."
    return positions, [note] if filled else []
