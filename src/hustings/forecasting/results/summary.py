"""What a forecast holds, and the figures that follow from it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl

from hustings.core.districts import parse_district, parse_statewide
from hustings.core.notes import Note
from hustings.core.offices import HOUSE, OFFICES
from hustings.core.result import Result, detail, diagnostic, setting
from hustings.core.tables.polls import NATION, NATIONWIDE
from hustings.errors import InputError, check_choice
from hustings.forecasting.chamber import TIE, Chamber, race_summaries, seat_tables, with_tie_breaks
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.names import with_marked_names
from hustings.version import __version__

_ELECTORS = 538
_PARTIES = {"D": "Democrats", "R": "Republicans", TIE: "a tie"}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Summary(Result):
    """Democratic two-party shares and what follows from them. Make one with :meth:`of`.

    ``table`` has ``district, dem_share, dem_win_prob, sd``, the 80% interval ``lower80, upper80``,
    the 95% interval ``lower, upper``, and whatever the model adds.

    Attributes:
        outcomes: The joint distribution, with races in the order of ``table``.
        model: The model's name.
        year: The election's year, if known.
        as_of: The last day whose information was used, if known.
        chambers: The runs of races whose seats are counted together; mostly one.
        nation: How the national vote moves with the races, if the model says.
        inputs: The SHA-256 of each file that was read, by name.
        version: The release of hustings that made it.
        seats: ``dem_seats, probability``, and ``office`` if there are several chambers.
        control: The ``probability`` of each party's control of each chamber, if that is defined.
        money: The receipts that were used.
        causes: ``district, cause, effect``: each share's distance from one half, in parts.
        polls: The polls that were used.
        trend: The generic ballot, day by day.
        house_effects: Each pollster's lean.
        coefficients: Those of Incerti's model of fundamentals.
        poll_weights: How far each race rests on its polls.
        own_national_vote: The model's forecast of the national vote, if it has one.
        mean_district_share: The same for the mean district, uncontested ones included.
        national_sd: That forecast's error.
        supposed_vote: The national vote that a scenario supposes.
        called: The winners that it supposes, as ``PA-07=D,NY-17=R``.
        asked_office: With ``term``, ``seed``, ``step_days`` and ``use_fundamentals``, the options
            that a rerun needs.
    """

    outcomes: Outcomes
    model: str
    year: int | None = None
    as_of: dt.date | None = None
    chambers: tuple[Chamber, ...]
    nation: LinkedShare | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    version: str = __version__

    causes: pl.DataFrame | None = detail(optional=True)
    trend: pl.DataFrame | None = detail(optional=True)
    house_effects: pl.DataFrame | None = detail(optional=True)
    polls: pl.DataFrame | None = detail(optional=True)
    poll_weights: pl.DataFrame | None = detail(optional=True, name="weights")
    money: pl.DataFrame | None = detail(optional=True)
    coefficients: pl.DataFrame | None = detail(optional=True)
    seats: pl.DataFrame = detail()
    control: pl.DataFrame | None = detail(optional=True)
    own_national_vote: float | None = diagnostic(optional=True, name="national_vote")
    national_sd: float | None = diagnostic(optional=True)
    mean_district_share: float | None = diagnostic(optional=True)
    asked_office: str | None = setting(optional=True, name="office")
    term: int | None = setting(optional=True)
    seed: int | None = setting(optional=True)
    step_days: int | None = setting(optional=True)
    use_fundamentals: bool | None = setting(optional=True)
    supposed_vote: float | None = setting(optional=True, name="national_vote")
    called: str | None = setting(optional=True)

    @classmethod
    def of(
        cls,
        races: pl.DataFrame,
        outcomes: Outcomes,
        *,
        chambers: Sequence[Chamber] = (),
        seats_needed: int | None = None,
        notes: Sequence[Note] = (),
        **others: Any,
    ) -> Self:
        """Summarise ``outcomes``. ``races`` has ``district`` and any columns to carry along.

        Without ``chambers`` the races are one, of which ``seats_needed`` are a majority.
        """
        chambers = tuple(chambers) or (plain_chamber(races, seats_needed),)
        seats, control = seat_tables(outcomes, chambers)
        return cls(
            table=race_summaries(races, outcomes),
            seats=seats,
            control=control,
            outcomes=outcomes,
            chambers=chambers,
            notes=tuple(notes),
            **others,
        )

    def with_outcomes(self, outcomes: Outcomes) -> Self:
        """The same races under other outcomes."""
        moved = replace(self, outcomes=outcomes, table=race_summaries(self.table, outcomes))
        return moved.with_chambers(*with_tie_breaks(outcomes, self.chambers))

    def with_chambers(self, *chambers: Chamber) -> Self:
        """The same races, counted otherwise."""
        seats, control = seat_tables(self.outcomes, chambers)
        return replace(self, chambers=chambers, seats=seats, control=control)

    def office(self, key: str) -> Self:
        """One chamber of a forecast of several, as a forecast of its own."""
        chambers = {chamber.office: chamber for chamber in self.chambers}
        check_choice("office", key, chambers)
        if len(chambers) == 1:
            return self
        chamber = chambers[key]
        table = self.table[chamber.places]
        whole = [NATIONWIDE, f"{NATIONWIDE}-{key}"] if chamber.popular_vote else []
        mine = pl.col("district").is_in([NATION, *whole, *table["district"]])
        causes, polls, money = (
            None if part is None else part.filter(mine)
            for part in (self.causes, self.polls, self.money)
        )
        alone = replace(
            self,
            title=f"{self.title}: the {chamber.prize}",
            table=table,
            outcomes=self.outcomes.of_races(chamber.places),
            causes=causes,
            polls=polls,
            money=money,
        )
        if chamber.popular_vote is not None:
            vote = float(self.outcomes.weights @ chamber.popular_vote.at(self.outcomes.shocks))
            alone = replace(alone, nation=chamber.popular_vote, own_national_vote=vote)
        return alone.with_chambers(replace(chamber, first=0))

    @property
    def chamber(self) -> Chamber:
        """The one chamber. A forecast of several must be asked for an :meth:`office` first."""
        if len(self.chambers) > 1:
            offices = " or ".join(chamber.office for chamber in self.chambers)
            raise InputError(f"This forecast has several chambers. Choose the office: {offices}.")
        return self.chambers[0]

    @property
    def seats_needed(self) -> int | None:
        """How many of these races give Democrats a majority, if known."""
        return self.chamber.needed

    @property
    def expected_seats(self) -> float:
        """The mean number of Democratic seats, with any that are not up."""
        return float(self.chamber.dem_seats(self.table["dem_win_prob"].to_numpy()))

    @property
    def majority_probability(self) -> float | None:
        """The chance that Democrats have control; of every chamber, if there are several."""
        return None if self.control is None else self._sweep("D")

    @property
    def national_vote(self) -> float:
        """The expected Democratic national vote: the model's own, else the mean district's."""
        return float(self.own_national_vote or self.outcomes.expected.mean())

    def seat_interval(self, level: float = 0.8) -> tuple[int, int]:
        """The central interval for Democratic seats."""
        below = self.seats["probability"].cum_sum().to_numpy()
        low, high = np.searchsorted(below, [(1 - level) / 2, (1 + level) / 2])
        fewest = self.chamber.dem_held + self.chamber.held_changes[0]
        return int(fewest + low), int(fewest + high)

    def headline(self) -> list[str]:
        if len(self.chambers) > 1:
            return self._joint_headline()
        return self._chamber_lines(self._nation_lines())

    def _nation_lines(self) -> list[str]:
        """The national vote at the centre, unless it is supposed or has a line of its own."""
        first = self.chambers[0]
        if (
            not self.nation
            or self.supposed_vote
            or first.popular_vote
            or first.office not in OFFICES
        ):
            return []
        vote = self.nation.as_race(self.outcomes)
        mean, low, high = (
            f"{'D' if share >= 0.5 else 'R'}+{200 * abs(share - 0.5):.1f}"
            for [share] in (vote.expected, vote.quantile(0.1), vote.quantile(0.9))
        )
        return [f"This centres on a national House vote of {mean} (80% interval {low} to {high})."]

    def _chamber_lines(self, nation: Sequence[str] = ()) -> list[str]:
        (low, high), chamber = self.seat_interval(), self.chamber
        verb = "hold" if chamber.size > chamber.seats_up else "win"
        lines = [
            f"Democrats are expected to {verb} {self.expected_seats:.1f} of {chamber.size} "
            f"{chamber.unit} (80% interval {low} to {high}), Republicans "
            f"{chamber.size - self.expected_seats:.1f}."
        ]
        if chamber.size > chamber.seats_up:
            lines.append(
                f"That counts {chamber.dem_held} Democratic and {chamber.rep_held} Republican "
                f"seats that are not up; {chamber.seats_up} are."
            )
        if undecided := len(chamber.undecided) - 1:
            lines.append(
                f"No result is known yet for {undecided} of those not up, so each counts by its "
                "chance in the forecast of that race."
            )
        lines += nation
        if chamber.popular_vote is not None:
            lines += self._popular_lines(chamber.popular_vote)
        if self.control is not None:
            chances = [f"{_PARTIES[who]} {percent(chance)}" for who, chance in self.control.rows()]
            prize = f"{chamber.needed} or more" if chamber.popular_vote else "a majority"
            lines.append(f"Chance of {prize}: {', '.join(chances)}.")
        return lines

    def _popular_lines(self, popular: LinkedShare) -> list[str]:
        outcomes, chamber = self.outcomes, self.chamber
        vote = popular.as_race(outcomes)
        [mean], [low], [high] = vote.expected, vote.quantile(0.1), vote.quantile(0.9)
        lines = [
            f"Democrats are expected to win {mean:.1%} of the two-party popular vote "
            f"(80% interval {low:.1%} to {high:.1%})."
        ]
        if (control := chamber.control(outcomes, chamber.seat_counts(outcomes))) is not None:
            ahead = popular.win_chance(outcomes.shocks)
            dem = float(outcomes.weights @ (control.dem * (1 - ahead)))
            rep = float(outcomes.weights @ (control.rep * ahead))
            lines.append(
                f"Chance of winning without it: Democrats {percent(dem)}, "
                f"Republicans {percent(rep)}."
            )
        return lines

    def _joint_headline(self) -> list[str]:
        lines = [
            f"{chamber.name}: {' '.join(self.office(chamber.office)._chamber_lines())}"
            for chamber in self.chambers
        ]
        lines += self._nation_lines()
        words = {"D": "Democratic", "R": "Republican", TIE: "tied"}
        bodies = [chamber for chamber in self.chambers if chamber.needed is not None]
        if self.control is None or len(bodies) == 1:
            return lines
        splits = self.control
        if len(bodies) > 2:  # there are too many ties to list
            splits = splits.remove(pl.any_horizontal(pl.exclude("probability") == TIE))
        for *parties, chance in splits.rows():
            *parts, last = (f"{words[p]} {x.name}" for p, x in zip(parties, bodies, strict=True))
            lines.append(f"{', '.join(parts)} and {last}: {percent(chance)}.")
        return [*lines, *self.sweep_lines(percent)]

    def sweep_lines(self, worded: Callable[[float], str]) -> list[str]:
        """A line on each party's chance of winning everything, if there are over two prizes."""
        prizes = 0 if self.control is None else self.control.width - 1
        if prizes <= 2:
            return []
        dem, rep = (worded(self._sweep(party)) for party in "DR")
        what = "a trifecta" if prizes == 3 else "a sweep"
        return [f"Chance of {what}: Democrats {dem}, Republicans {rep}."]

    def _sweep(self, party: str) -> float:
        assert self.control is not None
        everywhere = pl.all_horizontal(pl.exclude("probability") == party)
        return float(self.control.filter(everywhere)["probability"].sum())

    def preview(self) -> pl.DataFrame:
        """The closest races."""
        closest = self.table.sort((pl.col("dem_win_prob") - 0.5).abs(), maintain_order=True)
        closest = with_marked_names(closest)
        names = [name for name in ("dem_name", "rep_name") if closest[name].count()]
        return closest.head(15).select(
            "district", *names, "dem_share", "lower", "upper", "dem_win_prob"
        )

    def tables(self) -> dict[str, pl.DataFrame]:
        schema = {"name": pl.String, "sha256": pl.String}
        inputs = pl.DataFrame(list(self.inputs.items()), schema, orient="row")
        return {**super().tables(), "inputs": inputs}

    def race(self, typed: str) -> str:
        """The name in ``table`` of a district, however it is typed."""
        names, statewide = self.table["district"], parse_statewide(typed)
        offices = [OFFICES[x.office] for x in self.chambers if x.office in OFFICES]
        meant = [typed]
        if statewide:
            meant += [f"{statewide.name}-{statewide.office}", statewide.name]
        meant.append(parse_district(typed) or "")
        for office in offices:
            if place := office.other_place(typed):
                meant += [f"{place}-{office.key}", place]
        if found := [name for name in meant if name in names]:
            return found[0]
        alike = names.filter(names.str.starts_with(f"{statewide and statewide.state}-"))
        example = alike[-1] if len(alike) else names[0]
        raise InputError(f"The forecast has no race {typed!r}. Write it like {example}.")


def percent(chance: float) -> str:
    """A chance as a percentage that never rounds to a certainty."""
    return "under 0.1%" if chance < 0.001 else "over 99.9%" if chance > 0.999 else f"{chance:.1%}"


def plain_chamber(races: pl.DataFrame, seats_needed: int | None) -> Chamber:
    """All of some races as one chamber, each worth its ``weight`` if they have one.

    A list of every House district needs the House's majority, and 538 votes the Electoral
    College's.
    """
    weights = tuple(races["weight"]) if "weight" in races.columns else ()
    chamber = Chamber(races=races.height, weights=weights if set(weights) != {1} else ())
    to_win = _ELECTORS // 2 + 1
    if chamber.weights and chamber.size == _ELECTORS and seats_needed in (None, to_win):
        return replace(chamber, name="Electoral College", needed=to_win, can_tie=True)
    if seats_needed is not None:
        return chamber.needing(seats_needed)
    districts = {parse_district(name) for name in races["district"]} - {None}
    is_house = not chamber.weights and len(districts) == races.height == HOUSE.seats
    return replace(chamber, needed=HOUSE.majority) if is_house else chamber
