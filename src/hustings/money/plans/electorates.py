"""Each race's office, state and size, which decide its legal limits and what a dollar does."""

import numpy as np
import polars as pl

from hustings.core.districts import parse_district, parse_statewide
from hustings.core.offices import HOUSE, OFFICES, Office, own_office
from hustings.core.voting_age import voting_age_population
from hustings.forecasting.chamber import Chamber
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.names import candidate
from hustings.numerics.arrays import Floats

# Four times the voters take twice the money, as in the full model. Nominees' spending in close
# Senate races grows with the power 0.33, and the cost of reaching every voter with the power 1.
_MONEY_POWER = 0.5


def party_races(forecast: Forecast, party: str) -> pl.DataFrame:
    """The :func:`electorates`, with the party's ``win_prob`` and ``recipient``.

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


def electorates(forecast: Forecast) -> pl.DataFrame:
    """``district, office, federal, statewide, nationwide, state, voters, size``, in order.

    ``office`` is null where it is not known, and so is ``federal``: whether the race's money is
    reported to the FEC. ``state`` is that of a statewide race. ``voters`` is null if the forecast
    does not say. ``size`` is what a campaign there costs, beside one in the chamber's median race.
    """
    return pl.concat(
        _of_chamber(forecast.table[chamber.places], chamber) for chamber in forecast.chambers
    )


def offices_of(forecast: Forecast) -> tuple[Office, ...]:
    """Whose rows to read from a user's tables.

    A lone chamber of the user's is read as the House is, from a table of any one office.
    """
    if len(forecast.chambers) == 1:
        return (OFFICES.get(forecast.chamber.office, HOUSE),)
    return tuple(
        OFFICES.get(chamber.office) or own_office(chamber.office) for chamber in forecast.chambers
    )


def usual_money(voters: Floats) -> Floats:
    """How campaigns for so many ``voters`` compare in the money that they spend."""
    return voters**_MONEY_POWER


def states_of(names: pl.Series) -> pl.Series:
    """The state of each statewide race; null for any other name."""
    races = map(parse_statewide, names)
    return pl.Series("state", [race.state if race else None for race in races], pl.String)


def _of_chamber(races: pl.DataFrame, chamber: Chamber) -> pl.DataFrame:
    names, office = races["district"], OFFICES.get(chamber.office)
    keys = [chamber.office or (HOUSE.key if parse_district(name) else None) for name in names]
    states = states_of(names)
    voters = races.get_column("voters", default=pl.repeat(None, races.height, eager=True))
    if office is not None and not office.statewide:
        size = np.ones(races.height)  # districts are drawn to be equal
    elif not voters.has_nulls():
        size = voters.to_numpy().astype(float)
    elif office is not None and not office.nationwide and not states.has_nulls():
        size = np.array([voting_age_population(state) for state in states])
    else:
        size = chamber.worth.astype(float)
    size = size / np.median(size)
    # The parts of one national campaign have no overheads of their own, and pay by the voter.
    cost = size if office is not None and office.nationwide else usual_money(size)
    offices = pl.Series(keys, dtype=pl.String)
    return races.select(
        "district",
        office=offices,
        federal=offices.is_in(
            [key for key, each in OFFICES.items() if each.fec_letter or each.nationwide]
        ),
        statewide=pl.lit(office is not None and office.statewide),
        nationwide=pl.lit(office is not None and office.nationwide),
        state=states,
        voters=voters.cast(pl.Float64),
        size=pl.Series(cost),
    )
