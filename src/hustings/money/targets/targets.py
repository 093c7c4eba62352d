"""``hustings.targets``: load a forecast, and sort its seats into tiers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from hustings.core.parties import party_code
from hustings.data.cache.store import Store
from hustings.errors import check_choice
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day, day
from hustings.forecasting.forecaster import Choices
from hustings.money.autumn import days_to_autumn
from hustings.money.plans.load import latest_day, load_outlook
from hustings.money.targets.tiers import Targets, target_list


@accounted
def targets(
    forecast: Source | None = None,
    *,
    party: Literal["D", "R"],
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
) -> Targets:
    """Sort seats into tiers of defence and offence, by their chance of being in play in the autumn.

    Args:
        forecast: A forecast, a saved .forecast, or a table of district and dem_share.
        party: D or R.
        year: Forecast this election, by default the next; or the year of a table's races.
        as_of: The day of the forecast.
        district_sd: For a table, each race's own error; by default 0.03.
        national_sd: For a table, the error that all races share; by default 0.02.
        office: house, senate, governor, president, several such as house,senate (or congress), or
            your own chamber's name. By default that of the forecast, or the House.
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

    Examples:
        >>> import hustings, polars as pl
        >>> mine = pl.DataFrame({"district": ["PA-07", "NY-19"], "dem_share": [0.49, 0.7]})
        >>> hustings.targets(mine, party="D").table["tier"].to_list()
        ['offence 1', 'safe']
    """
    store, side = Store(), party_code(party)
    check_choice("party", side, ("D", "R"))
    date = None if as_of is None else day("as_of", as_of)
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
    year = outlook.year or year
    days = days_to_autumn(year, outlook.as_of or date or latest_day(year))
    made = target_list(outlook, side, year, days)
    return store.credited(replace(made, dropped=outlook.dropped))
