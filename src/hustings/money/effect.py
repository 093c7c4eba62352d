"""``hustings.money_effect``: how much money moves the vote.

The effect, θ, is estimated from changes within districts:

Δshare = θ·Δlog(e_D / e_R) + γ·Δincumbent + β·Δlean + a swing for each year
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE
from hustings.core.result import Result
from hustings.core.tables.races import SIDES
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk, medsl
from hustings.data.record.nominees import nominees
from hustings.data.record.race_table import race_table
from hustings.numerics.least_squares import least_squares

_YEARS = HOUSE.elections(2000, medsl.LAST_YEAR)

LEAST_SPENT = 100_000
"""Below this on either side, a log ratio says more about a token campaign than about money."""

_CONTROLS = ("incumbent", "lean")
_FEWEST_RACES = 20
_RECENT_YEARS = 8  # the last four elections

_NOTES = (
    Note(
        "not-an-experiment",
        ASSUMPTION,
        "None of these is an experiment. Donors give to candidates who are doing well, which "
        "inflates θ, and incumbents spend when they are in trouble, which deflates it.",
    ),
    Note(
        "funded-races-only",
        ASSUMPTION,
        "Only races where both nominees spent ${least:,} or more count. Outside money is left "
        "out, and spending covers the whole cycle, primaries included.",
        least=LEAST_SPENT,
    ),
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MoneyEffect(Result):
    """A row for each design, from the least to the most credible."""

    def headline(self) -> list[str]:
        design, theta, lower, upper = self.table["design", "theta", "lower", "upper"].row(-1)
        points, low, high = (100 * np.log(2) * figure for figure in (theta, lower, upper))
        return [
            f"By the most credible design ({design}), doubling one side's spending goes with "
            f"{points:.1f} more points of the vote (95% interval {low:.1f} to {high:.1f})."
        ]


def money_effect() -> MoneyEffect:
    """Estimate θ, the effect of money that plans assume, from House races since 2000.

    Examples:
        >>> import hustings
        >>> estimates = hustings.money_effect().table
        >>> estimates.filter(design="within districts")["theta"].round(3).item()
        0.016
    """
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
    return store.credited(MoneyEffect(title=title, table=money_effects(races), notes=_NOTES))


def money_effects(races: pl.DataFrame) -> pl.DataFrame:
    """``design, years, theta, lower, upper, n``, from the least to the most credible design.

    ``races`` has ``year, seat, previous_year, dem_share, dem_spent, rep_spent, incumbent, lean,
    redrawn, dem_id, rep_id``.
    """
    funded = races.filter(pl.min_horizontal("dem_spent", "rep_spent") >= LEAST_SPENT)
    funded = funded.drop_nulls(["dem_share", "dem_spent", "rep_spent", *_CONTROLS])
    funded = funded.with_columns(ratio=(pl.col("dem_spent") / pl.col("rep_spent")).log())
    pairs = funded.filter(~pl.col("redrawn")).join(
        funded, left_on=["previous_year", "seat"], right_on=["year", "seat"], suffix="_before"
    )
    changes = pairs.with_columns(
        pl.col(name) - pl.col(f"{name}_before") for name in ("dem_share", "ratio", *_CONTROLS)
    )
    rematch = [pl.col(name) == pl.col(f"{name}_before") for name in ("dem_id", "rep_id")]
    recent = pl.col("year") > pl.col("year").max() - _RECENT_YEARS
    designs = (
        ("across districts, no controls", funded, ()),
        ("across districts", funded, _CONTROLS),
        ("within districts", changes, _CONTROLS),
        ("within districts, recent", changes.filter(recent), _CONTROLS),
        ("rematches", changes.filter(rematch), _CONTROLS),
    )
    rows = [_estimate(*design) for design in designs if design[1].height >= _FEWEST_RACES]
    return pl.DataFrame(rows, ["design", "years", "theta", "lower", "upper", "n"], orient="row")


def _estimate(
    name: str, rows: pl.DataFrame, controls: tuple[str, ...]
) -> tuple[str, str, float, float, float, int]:
    columns = pl.col("dem_share", "ratio", *controls)
    centred = rows.select(columns - columns.mean().over("year")).to_numpy()
    years = np.unique(rows["year"].to_numpy())
    fit = least_squares(centred[:, 1:], centred[:, 0], len(years))
    theta, error = fit.estimate[0], fit.robust_errors()[0]
    return (
        name,
        f"{years[0]}-{years[-1]}",
        theta,
        theta - 1.96 * error,
        theta + 1.96 * error,
        len(centred),
    )
