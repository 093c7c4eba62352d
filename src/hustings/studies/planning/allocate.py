"""``hustings.allocate``."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

import hustings
from hustings.allocation.contest import GOAL_UNITS, Contest
from hustings.allocation.plans import Request, added_money_plan, whole_budget_plan
from hustings.allocation.spender import CURVES, Spender
from hustings.errors import InputError, check_choice, check_range
from hustings.numerics.arrays import Floats
from hustings.sources.files.table import Source
from hustings.sources.plans.plan_files import read_plan, read_positions
from hustings.studies.forecasts.saved_forecast import load_forecast
from hustings.studies.options import Day, Dollars, day, dollars
from hustings.studies.planning import plan_limits
from hustings.studies.planning.base_money import Base, given_base, projected_base
from hustings.tables.districts import party_code
from hustings.tables.forecast import Forecast
from hustings.tables.limits import Limits
from hustings.tables.plan import Plan

FLOOR = 100_000


def allocate(
    forecast: Source | Forecast | None = None,
    *,
    party: str,
    budget: Dollars,
    goal: str = "seats",
    year: int | None = None,
    model: str | None = None,
    as_of: Day | None = None,
    district_sd: float | None = None,
    national_sd: float | None = None,
    seats_needed: int | None = None,
    majority_weight: float = 20.0,
    positions: Source | None = None,
    spent: Source | None = None,
    whole_budget: bool = False,
    theta: float = 0.01,
    curve: str = "log",
    floor: Dollars = FLOOR,
    max_growth: float = 5.0,
    donor: str | None = None,
    channels: Source | None = None,
    cap: Dollars | None = None,
    minimum: Dollars = 0,
    most_races: int | None = None,
    round_to: Dollars = 0,
    exclude: str | Sequence[str] = (),
    min_chance: float = 0.0,
    limits: Source | None = None,
    opponent_budget: Dollars | None = None,
    opponent_plan: Source | None = None,
    compare: Source | None = None,
    sensitivity: bool = True,
) -> Plan:
    """Turn a budget into dollars per race.

    With ``spent`` or ``as_of`` the budget is added to what others will spend. Otherwise it is a
    party's whole budget, split by Incerti's equation 15.

    Args:
        forecast: A forecast, a saved one, or a table of ``district, dem_share``.
        party: ``D`` or ``R``.
        budget: Dollars.
        goal: ``seats``, ``majority``, ``blend`` or ``median``.
        year: Forecast this election, in place of ``forecast``; or the year of a table's races.
        model: The model for ``year``.
        as_of: The day of the forecast, of the FEC's records and of the legal limits.
        district_sd: For a table, each race's own error.
        national_sd: For a table, the error that all races share.
        seats_needed: How many of the forecast's races the party must win.
        majority_weight: For ``blend``, how many seats a certain majority is worth.
        positions: For ``median``, ``district, party, score, se``; by default from ``predict``.
        spent: What others will spend: ``district, dem_spent, rep_spent``, or as ``spending`` gives.
        whole_budget: Split a whole budget even though ``as_of`` is given.
        theta: The rise in vote share from multiplying a race's money by e. An assumption.
        curve: ``log``, or ``sqrt`` for slower diminishing returns.
        floor: The base of a race with no recorded money.
        max_growth: The most that a race's base may be multiplied by.
        donor: ``individual``, ``pac``, ``party`` or ``super-pac``: sets channels and legal limits.
        channels: A table of ``channel, cap, price`` that overrides those.
        cap: The most for any one race.
        minimum: A race gets nothing or at least this.
        most_races: Fund no more races than this.
        round_to: Give in multiples of this.
        exclude: Races to leave out.
        min_chance: Leave out races that the party has less than this chance of winning.
        limits: A table of ``district`` with any of ``minimum, cap, locked, cost, exclude``.
        opponent_budget: Find the equilibrium against an opponent with this much.
        opponent_plan: Find the best response to this table of ``district, amount``.
        compare: Score this table of ``district, amount`` beside the plan.
        sensitivity: Also plan at other budgets and θ, and score an equal split over toss-ups.
    """
    party, goal = party_code(party), goal.lower()
    check_choice("party", party, ("D", "R"))
    check_choice("goal", goal, GOAL_UNITS)
    check_choice("curve", curve, CURVES)
    check_range("theta", theta, 1e-6, 0.2)
    check_range("max_growth", max_growth, 1, 1e6)
    money, least = dollars("budget", budget), dollars("floor", floor, 1)
    date = None if as_of is None else day("as_of", as_of)
    added = not whole_budget and (spent is not None or date is not None)
    if whole_budget and spent is not None:
        raise InputError("A whole budget starts from nothing. Leave out spent or whole_budget.")
    if compare is not None and not added and opponent_plan is None:
        raise InputError("Plans are compared as added money. Give spent or as_of too.")
    if opponent_budget is not None and opponent_plan is not None:
        raise InputError("Give the opponent's budget or the opponent's plan, not both.")

    outlook = _forecast(forecast, year, model, date, district_sd, national_sd)
    districts, year, date = outlook.table["district"], outlook.year or year, date or outlook.as_of
    base = _base(outlook, party, spent, year, date, least) if added else None
    ways, notes = plan_limits.channels_for(donor, channels, districts, date or dt.date.today())
    general = plan_limits.general_limits(
        len(districts), ways, cap=cap, minimum=minimum, most_races=most_races, round_to=round_to
    )
    check_range("min_chance", min_chance, 0, 1)
    chance = outlook.table["dem_win_prob"].to_numpy()
    likely = (chance if party == "D" else 1 - chance) >= min_chance
    own_limits = plan_limits.with_race_limits(general, districts, limits, exclude)
    wanted = likely | (own_limits.least > 0)
    own_limits = replace(own_limits, most=np.where(wanted, own_limits.most, 0))
    own_limits.check(money, districts.to_list())
    general = replace(general, cost=own_limits.cost)  # a market's prices are the opponent's too
    if not added and donor is not None and donor.lower() != "party":
        notes.append(
            "This splits the money as if nobody else spent any. To add it to what others will "
            "spend, give --as-of or --spent."
        )

    def spender(side: str, amount: float, rules: Limits) -> Spender:
        start = base.dollars[side] if base else np.full(len(districts), least)
        ceiling = (max_growth - 1) * start
        return Spender(
            budget=amount,
            base=start,
            ceiling=ceiling,
            limits=rules,
            theta=theta,
            power=CURVES[curve],
        )

    other, opponent = "R" if party == "D" else "D", None
    theirs = None if opponent_plan is None else read_plan(opponent_plan, districts)
    if theirs is not None:
        opponent = spender(other, float(theirs.sum()), general)
    elif opponent_budget is not None:
        if not added and (curve != "log" or not money):
            raise InputError(
                "An equilibrium of whole budgets needs the log curve, and money on both sides."
            )
        opponent = spender(
            other, dollars("opponent_budget", opponent_budget, 0 if added else 1), general
        )
    placed = _positions(positions, districts, year, date, notes) if goal == "median" else None
    request = Request(
        races=_recipients(outlook, party),
        contest=Contest.of(
            outlook,
            party,
            goal,
            seats_needed=seats_needed,
            majority_weight=majority_weight,
            positions=placed,
        ),
        spender=spender(party, money, own_limits),
        opponent=opponent,
        opponent_plan=theirs,
        compare={} if compare is None else {"your plan": read_plan(compare, districts)},
        growth=max_growth,
        sensitivity=sensitivity,
    )
    plan = added_money_plan(request) if added else whole_budget_plan(request)
    base = base or Base({})
    return replace(
        plan,
        title=f"{plan.title}. {outlook.title}",
        notes=(*plan.notes, *notes, *base.notes, *outlook.notes),
        details={**plan.details, **base.details},
        settings={
            **plan.settings,
            "curve": curve,
            "donor": donor,
            "as_of": str(date) if date else None,
        },
        dropped=base.dropped,
    )


def _forecast(
    source: Source | None,
    year: int | None,
    model: str | None,
    as_of: dt.date | None,
    district_sd: float | None,
    national_sd: float | None,
) -> Forecast:
    if source is None:
        if year is None:
            raise InputError("Give a year to forecast, or a forecast.")
        source = hustings.forecast(year, model=model or "full", as_of=as_of)
    elif model is not None:
        raise InputError("A model applies to a year, and this forecast is already made.")
    outlook = load_forecast(source, district_sd=district_sd, national_sd=national_sd)
    if year is not None and outlook.year not in (None, year):
        raise InputError(f"The forecast is of {outlook.year}, not {year}.")
    if as_of and outlook.as_of and outlook.as_of > as_of:
        raise InputError(
            f"The forecast is as of {outlook.as_of}, later than {as_of}. Forecast again."
        )
    return outlook


def _base(
    forecast: Forecast,
    party: str,
    spent: Source | None,
    year: int | None,
    as_of: dt.date | None,
    floor: float,
) -> Base:
    if spent is not None:
        return given_base(spent, forecast.table["district"], party, floor)
    if year is None or as_of is None:
        raise InputError("To project spending from the FEC's records, give the election's year.")
    return projected_base(forecast, year, as_of, floor)


def _positions(
    source: Source | None,
    districts: pl.Series,
    year: int | None,
    as_of: dt.date | None,
    notes: list[str],
) -> dict[str, Floats]:
    if source is None:
        if year is None:
            raise InputError(
                "The median goal needs --positions (district, party, score, se), or a --year to "
                "predict them for."
            )
        source = hustings.predict(year, as_of=as_of)
    positions, filled = read_positions(source, districts)
    if filled:
        notes.append(f"{filled} nominees have no position, and take their party's mean and spread.")
    return positions


def _recipients(forecast: Forecast, party: str) -> pl.DataFrame:
    name = "dem_name" if party == "D" else "rep_name"
    unnamed = pl.lit("Democratic nominee" if party == "D" else "Republican nominee")
    known = pl.col(name) if name in forecast.table.columns else pl.lit(None, pl.String)
    return forecast.table.select("district", recipient=known.fill_null(unnamed))
