"""One simulated country: every file that a user could bring, and the truth behind them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.tables.fundamentals import PREDICTORS, UNCONTESTED_SHARE
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import SIDES, SIGN
from hustings.simulate import citizens, money, placements
from hustings.simulate.elections import SimulatedElections, simulate_elections
from hustings.simulate.rollcalls import questionnaire, voting

YEAR = 2026

_EARLIER_ELECTIONS = 9
_RATED_DISTRICTS = 40


@dataclass(frozen=True, eq=False)
class Country:
    """Simulated data.

    Attributes:
        files: Tables in the layouts that users supply, by file name.
        candidates: ``id, name, party, district``, the true ``score``, and who is ``sitting``.
        results: ``district, dem_share, winner``: how the election of ``YEAR`` will end.
    """

    files: dict[str, pl.DataFrame]
    candidates: pl.DataFrame
    results: pl.DataFrame


def country(seed: int = 0) -> Country:
    """435 districts with a history of elections, a sitting House, and a campaign under way."""
    random = np.random.default_rng([seed, 7])
    elections = simulate_elections(year=YEAR, earlier=_EARLIER_ELECTIONS, seed=seed)
    races = elections.races.filter(year=YEAR)
    candidates = _candidates(races, random)
    house = candidates.filter("sitting")
    people, positions = house.select("id", "name", "party"), house.select("score").to_numpy()
    rated = candidates.filter(
        pl.col("district").is_in(races["district"].head(_RATED_DISTRICTS).implode())
    )
    closeness = np.exp(-0.5 * ((races["lean"] + 0.025 * races["incumbent"]).to_numpy() / 0.05) ** 2)
    spending = money.spending(races["district"].to_list(), closeness + 0.02, seed=seed)
    outside = spending.pivot("side", index="district", values="amount", aggregate_function="sum")
    names = candidates.pivot("party", index="district", values="name").with_columns(
        year=pl.lit(YEAR, pl.Int64)
    )
    guess = pl.col("score") + pl.Series(random.normal(0, 0.25, candidates.height))
    files = {
        "votes": voting(people, positions, 300, seed=seed).wide(),
        "candidates": candidates.select("id", "name", "party", "district"),
        "questionnaire": questionnaire(people, positions, 20, seed=seed),
        "gifts": citizens.gifts(house, 8000, seed=seed).rows,
        "follows": citizens.follows(house.head(120), 1500, seed=seed).rows,
        "placements": placements.survey(rated, 2000, seed=seed).rows,
        "experts": placements.expert_panel(rated, 400, seed=seed).rows,
        "positions": candidates.select(
            "district", "party", "name", score=(0.42 * guess).round(3), se=0.105
        ),
        "races": elections.races.join(
            names.rename({"D": "dem_name", "R": "rep_name"}),
            on=["year", "district"],
            how="left",
            maintain_order="left",
        ),
        "fundamentals": _fundamentals(elections, random),
        "polls": elections.polls,
        "spending": spending.with_columns(pl.col("amount").round()),
        "spent": races.join(outside, on="district", maintain_order="left").select(
            "district",
            *(
                (pl.col(f"{side}_receipts") + pl.col(party)).round().alias(f"{side}_spent")
                for party, side in SIDES.items()
            ),
        ),
    }
    return Country(files, candidates, elections.results.drop("year"))


def _candidates(races: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    """A nominee of each party, drawn toward the district. The stronger one sits in the House."""
    holder = pl.when(pl.col("incumbent") != 0).then("incumbent").otherwise(pl.col("lean").sign())
    nominees = pl.concat(
        races.select(
            "district",
            party=pl.lit(party),
            score=-0.75 * sign
            - 1.3 * pl.col("lean")
            + pl.Series(random.normal(0, 0.22, races.height)),
            sitting=(holder >= 0) == (sign > 0),
        )
        for party, sign in SIGN.items()
    ).sort("district", "party")
    number = pl.int_range(1, pl.len() + 1).cast(pl.String)
    return nominees.select(
        pl.format("C{}", number).alias("id"),
        pl.format("Simulated {}", number).alias("name"),
        pl.all(),
    )


def _fundamentals(elections: SimulatedElections, random: np.random.Generator) -> pl.DataFrame:
    """The nine predictors. Those that the simulated voters ignore are noise."""
    races = elections.races
    last = pl.col("dem_share").fill_null(
        pl.col("winner").replace_strict(UNCONTESTED_SHARE, default=None)
    )
    before = races.select(pl.col("year") + 2, "district", last_share=last)
    summer = elections.polls.filter(pl.col("district") == NATION, pl.col("end_date").dt.month() < 9)
    national = summer.group_by(pl.col("year").cast(pl.Int64), maintain_order=True).agg(
        generic_ballot=(pl.col("dem") / (pl.col("dem") + pl.col("rep"))).mean().round(3)
    )
    national = national.with_columns(net_approval=random.normal(0, 0.15, national.height).round(2))
    table = races.join(before, on=["year", "district"], maintain_order="left").join(
        national, on="year", maintain_order="left"
    )
    return table.with_columns(
        pres_lean="lean",
        freshman=pl.col("freshman") * pl.col("incumbent"),
        relative_nominate=(
            -0.4 * pl.col("incumbent") + pl.Series(random.normal(0, 0.15, table.height))
        ).round(2),
        office_holder=pl.Series(random.choice([-1, 0, 0, 0, 1], table.height)),
        midterm=pl.col("president").replace_strict(SIGN) * (pl.col("year") % 4 == 2),
    ).select("year", "district", "dem_share", "certain", *PREDICTORS)
