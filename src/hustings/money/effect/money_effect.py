"""``hustings.money_effect``."""

import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.result import Result
from hustings.core.tables.races import SIDES
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk, medsl
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import race_table
from hustings.money.effect.estimates import LEAST_SPENT, money_effects

_YEARS = HOUSE.elections(2000, medsl.LAST_YEAR)
_NOTES = (
    "None of these is an experiment. Donors give to candidates who are doing well, which "
    "inflates θ, and incumbents spend when they are in trouble, which deflates it.",
    f"Only races where both nominees spent ${LEAST_SPENT:,} or more count. Outside money is left "
    "out, and spending covers the whole cycle, primaries included.",
)


def money_effect() -> Result:
    """Estimate θ, the effect of money that plans assume, from House races since 2000."""
    store = Store()
    entries = [fec_bulk.totals_entry(year) for year in _YEARS]
    totals = pl.concat(
        entry.read(path).select("fec_id", "spent", year=pl.lit(year, pl.Int64))
        for year, entry, path in zip(_YEARS, entries, store.locate(entries), strict=True)
    )
    people = nominees(store, _YEARS).filter("lead").join(totals, on=["year", "fec_id"])
    races = race_table(store, HOUSE.following_election(_YEARS[-1])).table
    for party, side in SIDES.items():
        own = {f"{side}_spent": "spent", f"{side}_id": "fec_id"}
        races = races.join(
            people.filter(party=party).select("year", "district", **own), on=["year", "district"]
        )
    title = "The effect of money: vote share per unit of log(Democratic / Republican spending)"
    return store.credited(
        Result(
            title=title,
            table=money_effects(races),
            notes=_NOTES,
        )
    )
