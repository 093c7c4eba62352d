"""``hustings.allocate``: load a forecast, others' money and the limits, and then plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from hustings.core.offices import HOUSE
from hustings.core.parties import party_code
from hustings.core.tables.limits import Limits
from hustings.data.cache.store import Store
from hustings.data.publishers.returns import last_counted
from hustings.errors import InputError
from hustings.files.plans.plan_files import read_plan
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day, Dollars, day, dollars
from hustings.forecasting.forecaster import Choices
from hustings.forecasting.results.forecast import Forecast
from hustings.money.autumn import days_to_autumn
from hustings.money.objective.contest import SENATE_WEIGHT, Aim, Contest
from hustings.money.plans.base import FLOOR, Base, nominal_base
from hustings.money.plans.electorates import offices_of, party_races
from hustings.money.plans.gifts import (
    beside_waiting,
    by_election,
    in_round_gifts,
    to_people,
    viable_limits,
    without_placeholders,
)
from hustings.money.plans.limits import GIVERS, Donor, elections_ahead, with_least_chance
from hustings.money.plans.load import (
    latest_day,
    load_base,
    load_channels,
    load_limits,
    load_outlook,
    load_positions,
    read_weights,
)
from hustings.money.plans.load_projection import projected_base
from hustings.money.plans.plan import plan
from hustings.money.plans.request import Opponent, Response
from hustings.money.plans.reserve import EARLY_PREMIUM
from hustings.money.plans.result import Plan
from hustings.money.projection import RATES
from hustings.wording import option


@accounted
def allocate(
    forecast: Source | None = None,
    *,
    party: Literal["D", "R"],
    budget: Dollars,
    goal: str | None = None,
    seats_needed: int | None = None,
    majority_weight: float = 20.0,
    senate_weight: float = SENATE_WEIGHT,
    weights: str | Mapping[str, float] | None = None,
    positions: Source | None = None,
    sensitivity: bool = True,
    year: int | None = None,
    as_of: Day | None = None,
    district_sd: float | None = None,
    national_sd: float | None = None,
    office: str | None = None,
    term: int | None = None,
    model: Literal["full", "incerti", "incerti-polls"] = "full",
    seed: int = 0,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
    spent: Source | None = None,
    whole_budget: bool = False,
    theta: float = 0.01,
    curve: Literal["log", "sqrt", "linear"] | None = None,
    floor: Dollars | None = None,
    max_growth: float | None = None,
    early_premium: float = EARLY_PREMIUM,
    opponent_budget: Dollars | None = None,
    opponent_plan: Source | None = None,
    compare: Source | None = None,
    donor: Donor | None = None,
    channels: Source | None = None,
    cap: Dollars | None = None,
    minimum: Dollars = 0,
    most_races: int | None = None,
    round_to: Dollars = 0,
    exclude: str | Sequence[str] = (),
    min_chance: float | None = None,
    limits: Source | None = None,
) -> Plan:
    """Turn a budget into dollars per race.

    With ``spent``, ``as_of`` or ``donor``, or for an election whose result is not on record, the
    budget is added to what others will spend. Otherwise it is a party's whole budget, split by
    Incerti's equation 15. The amounts add up to the budget; an early plan splits each into what
    to commit now and what to hold until the autumn.

    Args:
        forecast: A forecast, a saved .forecast, or a table of district and dem_share.
        party: D or R.
        budget: Dollars, such as 5e6, 5m or 5,000,000.
        goal: seats, majority, blend (of those two) or median (the next chamber's median member).
            For several chambers also: one office's majority (such as senate), that of all of them
            (both, or trifecta), that of any one (either), deny-trifecta, or majorities (their
            expected number). By default seats; but majority for president and trifecta for federal.
        seats_needed: How many of a table's races, or of their weights, the party must win; by
            default 218 of the House's 435, or 270 of 538.
        majority_weight: For blend, how many seats a certain majority is worth.
        senate_weight: For several chambers, how many House seats a Senate seat is worth.
        weights: For majorities, what each counts for, such as house=1,senate=2,president=4.
        positions: For median, a table of district, party, score and se; by default from predict.
        sensitivity: Also plan at other budgets, score an equal split over toss-ups, and judge a
            named curve's plan under the others.
        year: Forecast this election, by default the next; or the year of a table's races.
        as_of: The day of the forecast, of the FEC's records and of the legal limits.
        district_sd: For a table, each race's own error; by default 0.03.
        national_sd: For a table, the error that all races share; by default 0.02.
        office: house, senate, governor, president, several such as house,senate (or congress, or
            federal), or your own chambers' names. By default that of the forecast, or the House.
        term: The years in a term of your own chamber, if its history does not show them.
        model: The model that forecasts the year.
        seed: The same seed and inputs give the same forecast.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        spent: What others will spend: district, dem_spent and rep_spent, or as spending gives it.
            By default it is projected from the FEC's records.
        whole_budget: Split a whole budget where it would be added money.
        theta: The rise in vote share from multiplying a toss-up's money by e. An assumption.
        curve: Plan for these returns alone. By default added money is planned to do well under
            all three, at theta, half of it and twice it.
        floor: The base of a race with no money in spent, in place of similar races' money; and
            the least projected base, by default $100,000.
        max_growth: The most that a race's base may be multiplied by: 2, or 5 with a curve.
        early_premium: How much more a race's first dollar does if it is committed early. An
            assumption, which decides how much of an early plan is held back.
        opponent_budget: Find the equilibrium against an opponent with this much.
        opponent_plan: Find the best response to this table of district and amount.
        compare: Score this table of district and amount beside the plan.
        donor: Add to others' money within the legal limits of this kind of donor.
        channels: A table of channel, cap and price that overrides those.
        cap: The most for any one race.
        minimum: A race gets nothing or at least this.
        most_races: Fund no more races than this.
        round_to: Give in multiples of this.
        exclude: Races to leave out, such as PA-07,NY-19.
        min_chance: Leave out races that the party has less than this chance of winning.
            By default none, but 0.2 on a person's or a PAC's list.
        limits: A table of district with any of minimum, cap, locked, cost and exclude.

    Examples:
        >>> import hustings, polars as pl
        >>> mine = pl.DataFrame({"district": ["PA-07", "NY-19"], "dem_share": [0.5, 0.7]})
        >>> spent = mine.select("district", dem_spent=2e6, rep_spent=2e6)
        >>> plan = hustings.allocate(mine, spent=spent, party="D", budget="1m")
        >>> plan.table["district"][0], round(plan.placed)
        ('PA-07', 1000000)
    """
    store = Store()
    aim = Aim(
        party_code(party),
        goal,
        seats_needed=seats_needed,
        majority_weight=majority_weight,
        senate_weight=senate_weight,
        weights=None if weights is None else read_weights(weights),
    )
    response = Response(
        theta=theta, curve=curve, max_growth=max_growth, early_premium=early_premium
    )
    to_spend = dollars("budget", budget)
    least_base = None if floor is None else dollars("floor", floor, 1)
    date = None if as_of is None else day("as_of", as_of)
    donor_kind = donor.lower() if donor else None
    if whole_budget and spent is not None:
        raise InputError(
            f"A whole budget starts from nothing. Leave out {option('spent')} or "
            f"{option('whole_budget')}."
        )
    if opponent_budget is not None and opponent_plan is not None:
        raise InputError("Give the opponent's budget or the opponent's plan, not both.")

    choices = Choices(
        term=term,
        model=model,
        seed=seed,
        races=races,
        polls=polls,
        add_polls=add_polls,
        results=results,
        ratings=ratings,
        events=events,
        returns=returns,
    )
    outlook = load_outlook(store, forecast, office, year, date, choices, (district_sd, national_sd))
    to_come = _is_to_come(year, None if forecast is None else outlook)
    adds_money = not whole_budget and (spent is not None or bool(date or donor) or to_come)
    year, date = outlook.year or year, date or outlook.as_of
    plan_day = date or latest_day(year)
    year_planned = year or HOUSE.next_election(plan_day)

    def projected(part: Forecast) -> Base:
        return projected_base(store, part, year_planned, plan_day, least_base or FLOOR)

    if not adds_money:
        base = nominal_base(outlook, least_base or FLOOR)
    elif spent is not None:
        base = load_base(spent, outlook, aim.party, least_base, projected if outlook.year else None)
    else:
        base = projected(outlook)

    sides, offices = party_races(outlook, aim.party), offices_of(outlook)
    gift_list = adds_money and donor_kind in GIVERS
    elections = elections_ahead(year_planned, plan_day) if gift_list and channels is None else 1
    routes, limit_notes = load_channels(donor_kind, channels, sides, plan_day, elections)
    allowed, theirs = load_limits(
        limits,
        sides["district"],
        offices,
        channels=routes,
        cap=cap,
        minimum=minimum,
        most_races=most_races,
        round_to=round_to,
        exclude=exclude,
    )
    if gift_list:
        viable, rule = viable_limits(allowed, sides, min_chance, short=not curve)
        allowed, unnamed = to_people(viable, sides)
        limit_notes = unnamed + limit_notes + rule
    else:
        viable = allowed = with_least_chance(allowed, sides, min_chance or 0)

    def for_budget(limits: Limits, dollars: float) -> Limits:
        return in_round_gifts(limits, dollars) if gift_list and not curve else limits

    opponent = None
    if opponent_plan is not None:
        amounts = read_plan(opponent_plan, sides["district"], offices)
        opponent = Opponent(budget=float(amounts.sum()), limits=theirs, amounts=amounts)
    elif opponent_budget is not None:
        their_budget = dollars("opponent_budget", opponent_budget, 0 if adds_money else 1)
        opponent = Opponent(budget=their_budget, limits=theirs)
    compared = None if compare is None else read_plan(compare, sides["district"], offices)
    if aim.goal == "median":
        scores, position_notes = load_positions(store, positions, outlook, year, date)
        aim, limit_notes = replace(aim, positions=scores), limit_notes + position_notes

    contest = Contest.of(outlook, aim)
    planned = partial(
        plan, outlook, to_spend, contest=contest, base=base, response=response, opponent=opponent
    )
    made = planned(
        for_budget(allowed, to_spend),
        compare=compared,
        sensitivity=sensitivity,
        days_to_autumn=None if gift_list else days_to_autumn(year, plan_day),
        limits_at=partial(for_budget, allowed),
    )
    if (viable.most > allowed.most).any():
        later = planned(for_budget(viable, to_spend), sensitivity=False)
        made = beside_waiting(made, later, sides)
    if gift_list:
        made = without_placeholders(made, sides)
    if elections > 1:
        made = by_election(made, sides["district"], routes[0].cap / elections)
    made = replace(
        made,
        notes=(*limit_notes, *made.notes),
        donor=donor_kind,
        as_of=str(date) if date else None,
        dropped=outlook.dropped,
        gift_list=gift_list,
    )
    return store.credited(made)


def _is_to_come(year: int | None, given: Forecast | None) -> bool:
    """Whether the election is one whose result is not in the catalogue. No clock is read.

    A forecast that the user gave counts only if others' money can be had for it: its races of
    Congress are from the public record, so that the FEC's reports are theirs.
    """
    if given is None:
        return year is None or year > last_counted()
    in_congress = any(chamber.office in RATES for chamber in given.chambers)
    return (bool(given.sources()) or not in_congress) and (given.year or 0) > last_counted()
