"""Which of a forecast's races make up a chamber, its seats, and the chances of its control."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hustings.core.offices import OFFICES, Office, marked_offices
from hustings.errors import InputError, check_range
from hustings.forecasting.conditioning import LinkedShare, deciding_share
from hustings.forecasting.outcomes import MAX_RACES, Outcomes, count_seats
from hustings.numerics.arrays import Bools, Floats, Ints

TIE = "tie"

_INTERVALS = {"lower80": 0.1, "upper80": 0.9, "lower": 0.025, "upper": 0.975}
_SUMMARY = ("dem_share", "dem_win_prob", "sd", *_INTERVALS)


class Control(NamedTuple):
    """Each (nodes,): a party's chance of control."""

    dem: Floats
    rep: Floats

    @property
    def tie(self) -> Floats:
        """The chance of an unbroken tie."""
        return np.maximum(1 - self.dem - self.rep, 0)


def race_names(office: Office, offices: Sequence[Office]) -> pl.Expr:
    """An office's ``district`` among ``offices``. After the Senate's GA comes GA-governor.

    Beside others, a legislature's races begin with its name.
    """
    if office.follows_nation and len(offices) > 1:
        return pl.lit(f"{office.name} ") + pl.col("district")
    if office in marked_offices(offices):
        return pl.col("district") + f"-{office.key}"
    return pl.col("district")


@dataclass(frozen=True, kw_only=True, eq=False)
class Chamber:
    """A run of a forecast's races whose seats are counted together.

    Attributes:
        office: The office's key.
        name: Its name in a sentence, such as ``Senate``; empty if it has none.
        first: The place of its first race in the forecast.
        races: How many races it has.
        weights: The seats, or electoral votes, that each is worth; empty if that is one.
        dem_held: Democratic seats that are not up.
        rep_held: Republican ones.
        undecided: If k of those seats have no result yet, the chances that Democrats won 0 to k of
            them, whatever happens in these races. ``dem_held``, ``rep_held`` and ``needed`` count
            them at the whole number nearest to the mean.
        has_majority: Whether it is a body that a party can control, as the governors are not.
        needed: How many of the seats that are up give Democrats control outright, if known.
        can_tie: Whether one fewer than ``needed`` is a tie, and not Republican control.
        tie_break: The contest whose winner breaks a tie, if there is one.
        tie_follows: The office of that contest. If it is one of the forecast's chambers, its
            winner decides, and ``tie_break`` only sums it up for this chamber taken alone.
        popular_vote: The national vote, if its races are one contest for one prize.
    """

    office: str = ""
    name: str = ""
    first: int = 0
    races: int
    weights: tuple[int, ...] = ()
    dem_held: int = 0
    rep_held: int = 0
    undecided: tuple[float, ...] = (1.0,)
    has_majority: bool = True
    needed: int | None = None
    can_tie: bool = False
    tie_break: LinkedShare | None = None
    tie_follows: str = ""
    popular_vote: LinkedShare | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(map(int, self.weights)))
        object.__setattr__(self, "undecided", tuple(map(float, self.undecided)))
        if self.weights and (len(self.weights) != self.races or min(self.weights) < 1):
            raise InputError("Each race needs a weight, which is a whole number from 1.")
        if sum(self.weights) > MAX_RACES:
            raise InputError(
                f"The races' weights may add up to {MAX_RACES:,}; got {sum(self.weights):,}. "
                "Give them in larger units."
            )

    @property
    def places(self) -> slice:
        """Where its races are in the forecast."""
        return slice(self.first, self.first + self.races)

    @property
    def worth(self) -> Ints:
        """(races,): the seats that each race is worth."""
        return np.array(self.weights, np.int64) if self.weights else np.ones(self.races, np.int64)

    @property
    def seats_up(self) -> int:
        """The seats that its races are worth together."""
        return sum(self.weights) or self.races

    @property
    def size(self) -> int:
        """All its seats, up or not."""
        return self.seats_up + self.dem_held + self.rep_held

    @property
    def held_changes(self) -> Ints:
        """What each of the ``undecided`` outcomes adds to ``dem_held``."""
        won = np.arange(len(self.undecided))
        return won - round(float(won @ self.undecided))

    @property
    def unit(self) -> str:
        """What is counted, in a sentence."""
        return "electoral votes" if self.popular_vote else "votes" if self.weights else "seats"

    @property
    def counted(self) -> str:
        """The same beside another chamber's: ``Senate seats``, ``electoral votes``."""
        return self.unit if self.popular_vote else f"{self.name} {self.unit}".strip()

    @property
    def prize(self) -> str:
        """What is won, after "the"; empty if it has no name."""
        return (self.office in OFFICES and OFFICES[self.office].prize) or self.name

    def needing(self, seats: int) -> "Chamber":
        """The same races, of which ``seats`` give Democrats control and fewer give Republicans."""
        check_range("seats_needed", seats, 1, self.seats_up)
        untied = replace(self, can_tie=False, tie_break=None, tie_follows="")
        return replace(untied, needed=seats, undecided=(1.0,))

    def mirrored(self) -> "Chamber":
        """With the parties' places changed, to go with mirrored outcomes."""
        needed = self.needed
        if needed is not None:
            most_to_lose = needed - 2 if self.can_tie else needed - 1
            needed = self.seats_up - most_to_lose
        return replace(
            self,
            dem_held=self.rep_held,
            rep_held=self.dem_held,
            undecided=self.undecided[::-1],
            needed=needed,
            tie_break=self.tie_break and self.tie_break.mirrored(),
            popular_vote=self.popular_vote and self.popular_vote.mirrored(),
        )

    def tie_chance(self, outcomes: Outcomes) -> Floats:
        """(nodes,): the chance that one seat fewer than ``needed`` gives Democrats control."""
        if not self.can_tie or self.tie_break is None:
            return np.zeros_like(outcomes.weights)
        return self.tie_break.win_chance(outcomes.shocks)

    def dem_seats(self, chances: Floats) -> Any:
        """Expected Democratic seats, from each race's chance (..., the forecast's races)."""
        held = self.dem_held + self.held_changes @ self.undecided
        return held + chances[..., self.places] @ self.worth

    def drawn_seats(self, wins: Bools, random: np.random.Generator) -> Ints:
        """(draws,): Democratic seats in simulated elections, from ``wins`` (draws, races)."""
        held = self.dem_held + random.choice(self.held_changes, len(wins), p=self.undecided)
        seats: Ints = held + wins[:, self.places] @ self.worth
        return seats

    def seat_counts(self, outcomes: Outcomes) -> Floats:
        """(nodes, seats_up + 1): the chance that Democrats win each number of seats."""
        return count_seats(outcomes.of_races(self.places).chances(), worth=self.worth).counts

    def control(self, outcomes: Outcomes, counts: Floats) -> Control | None:
        """From its :meth:`seat_counts`; ``None`` if no number of seats is known to be enough."""
        if self.needed is None:
            return None
        won = np.arange(counts.shape[1])[:, None] + self.held_changes
        is_tie = (won == self.needed - 1) & self.can_tie
        cases = (won >= self.needed, is_tie, (won < self.needed) & ~is_tie)
        dem, tie, rep = (counts @ (case @ np.array(self.undecided)) for case in cases)
        if self.tie_break is None:
            return Control(dem, rep)
        chance = self.tie_chance(outcomes)
        return Control(dem + tie * chance, rep + tie * (1 - chance))


def with_tie_breaks(outcomes: Outcomes, chambers: Sequence[Chamber]) -> tuple[Chamber, ...]:
    """The chambers, each with a ``tie_break`` that sums up the one which its ties follow.

    If that one is tied too, either party is as likely to come out ahead.
    """
    leaders = {chamber.office: chamber for chamber in chambers if chamber.needed is not None}

    def summed_up(chamber: Chamber) -> Chamber:
        if not chamber.tie_follows or chamber.tie_follows not in leaders:
            return chamber
        leader, untied = leaders[chamber.tie_follows], replace(chamber, tie_break=None)
        won, own = (x.control(outcomes, x.seat_counts(outcomes)) for x in (leader, untied))
        assert won is not None and own is not None
        chance = (1 + won.dem - won.rep) / 2
        return replace(chamber, tie_break=deciding_share(outcomes, chance, own.tie))

    return tuple(map(summed_up, chambers))


def race_summaries(races: pl.DataFrame, outcomes: Outcomes) -> pl.DataFrame:
    """Each race's share, chance and intervals, then the other columns of ``races``."""
    return races.select(
        "district",
        pl.Series("dem_share", np.clip(outcomes.expected, 0, 1)),
        pl.Series("dem_win_prob", outcomes.win_probability()),
        pl.Series("sd", outcomes.total_sd),
        *(pl.Series(name, outcomes.quantile(level)) for name, level in _INTERVALS.items()),
        pl.exclude("district", *_SUMMARY),
    )


def seat_tables(
    outcomes: Outcomes, chambers: Sequence[Chamber]
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The chance of each number of seats, and that of each split of control, if it is defined.

    The first has ``dem_seats, probability``, with seats that are not up included, and ``office``
    if there are several. The second has a column of ``D``, ``R`` or ``tie`` for each chamber.
    """
    seats, splits = [], []
    offices = {chamber.office for chamber in chambers if chamber.needed is not None} - {""}
    for chamber in chambers:
        counts = chamber.seat_counts(outcomes)
        probability = np.convolve(outcomes.weights @ counts, chamber.undecided)
        totals = chamber.dem_held + chamber.held_changes[0] + np.arange(len(probability))
        table = pl.DataFrame({"dem_seats": totals, "probability": probability})
        seats.append(table.with_columns(office=pl.lit(chamber.office)))
        counted = replace(chamber, tie_break=None) if chamber.tie_follows in offices else chamber
        if (control := counted.control(outcomes, counts)) is not None:
            chances = {"D": control.dem, "R": control.rep}
            if counted.can_tie and counted.tie_break is None:
                chances[TIE] = control.tie
            splits.append(chances)
    table = pl.concat(seats) if len(chambers) > 1 else seats[0].drop("office")
    bodies = [chamber for chamber in chambers if chamber.has_majority or chamber.needed is not None]
    if not bodies or len(splits) < len(bodies):
        return table, None
    return table, _control_table(outcomes.weights, bodies, splits)


def _control_table(
    weights: Floats, chambers: Sequence[Chamber], splits: list[dict[str, Floats]]
) -> pl.DataFrame:
    """Given a node, chambers are independent, so the chances of their parts multiply."""
    rows = []
    for parties in itertools.product(*splits):
        together = np.prod([each[party] for each, party in zip(splits, parties, strict=True)], 0)
        rows.append((*parties, min(1.0, float(weights @ together))))
    names = [chamber.office or "control" for chamber in chambers]
    table = pl.DataFrame(rows, [*names, "probability"], orient="row")
    for chamber in (chamber for chamber in chambers if chamber.tie_follows in names):
        tied, leader = pl.col(chamber.office) == TIE, pl.col(chamber.tie_follows)
        halves = (  # so that where the leader is tied too, each party gets one half
            table.with_columns(
                pl.when(tied)
                .then(leader.replace(TIE, party))
                .otherwise(chamber.office)
                .alias(chamber.office),
                pl.col("probability") / 2,
            )
            for party in "DR"
        )
        table = pl.concat(halves).group_by(names).agg(pl.sum("probability")).sort(names)
    return table
