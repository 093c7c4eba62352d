"""One day's forecast: the nation, each office's races around it, and then their polls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.forecasting.causes import OTHER_POLLS, OWN_POLLS
from hustings.forecasting.full.belief import Belief, side_by_side
from hustings.forecasting.full.components import FittedErrors
from hustings.forecasting.full.district_polls import adjusted
from hustings.forecasting.full.districts import Districts
from hustings.forecasting.full.lessons import Climate
from hustings.forecasting.full.placement import place
from hustings.forecasting.full.poll_update import Prior, update
from hustings.forecasting.full.state_link import linked


@dataclass(frozen=True, eq=False)
class OfficeToday:
    """One office on one day.

    Attributes:
        districts: Its races, and the regression.
        polls: The polls of those races that count.
        poll_error: How such polls have erred.
        composition: How far its races lean from the whole chamber.
        dropped: What was left out.
    """

    districts: Districts
    polls: pl.DataFrame
    poll_error: FittedErrors
    composition: float
    dropped: pl.DataFrame

    def named(self, name: pl.Expr) -> "OfficeToday":
        """With each race, and its polls, under another ``district``."""
        districts = replace(self.districts, races=self.districts.races.with_columns(district=name))
        return replace(self, districts=districts, polls=self.polls.with_columns(district=name))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A ``belief`` about every office's races in turn, and last the mean district's share.

    ``causes`` has ``race, district`` and a column for each cause, for the uncertain races.
    """

    belief: Belief
    causes: pl.DataFrame


def estimate(
    offices: Sequence[OfficeToday], climate: Climate, state_links: Sequence[float] = ()
) -> Estimate:
    """Place the races, tie them together, and bring in their polls.

    Args:
        state_links: How far each office after the first follows that one's races in its state.
    """
    nation = climate.nation
    placed = [place(each.districts, nation.mean, each.composition) for each in offices]
    the_nation = Belief(np.array([nation.mean]), np.zeros((1, 1)), np.zeros(1))
    apart = side_by_side([*(each.belief for each in placed), the_nation])
    if any(state_links):
        apart = linked(apart, [each.districts.races["state"] for each in offices], state_links)
    swing = np.concatenate([*(each.swing for each in placed), [1.0]])

    races = pl.concat(
        each.districts.races.select(
            "district", "state", pl.col("incumbent").cast(pl.Float64), "certain", part=number
        )
        for number, each in enumerate(offices)
    ).with_row_index("race")
    uncertain = races.filter(pl.col("certain").is_null()).drop("certain")
    polls = []
    for number, office in enumerate(offices):
        rows = office.polls.join(uncertain.filter(part=number), "district", maintain_order="left")
        polls.append((adjusted(rows, climate.trend), office.poll_error))
    contested = np.zeros((len(offices), len(swing)), bool)
    contested[uncertain["part"].to_numpy(), uncertain["race"].to_numpy()] = True
    updated = update(Prior(apart, swing, nation, contested), polls)

    shift = (updated.belief.mean - apart.mean)[: races.height]
    own_polls = updated.own_polls[: races.height]
    causes = pl.concat((pl.DataFrame(each.causes) for each in placed), how="diagonal")
    causes = causes.hstack(pl.DataFrame({OWN_POLLS: own_polls, OTHER_POLLS: shift - own_polls}))
    causes = races.select("race", "district").hstack(causes).filter(races["certain"].is_null())
    return Estimate(_with_certain_seats(updated.belief, races["certain"]), causes)


def _with_certain_seats(belief: Belief, certain: pl.Series) -> Belief:
    """A seat with one party on the ballot has a share of 1 or 0, and no error."""
    uncertain = np.append(certain.is_null().to_numpy(), True)
    settled = np.append((certain == "D").fill_null(False).to_numpy(), False)
    return Belief(
        np.where(uncertain, belief.mean, settled),
        belief.shared * np.outer(uncertain, uncertain),
        belief.own * uncertain,
    )
