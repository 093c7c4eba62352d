"""What a forecast holds, and the figures that follow from it."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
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
from hustings.forecasting.results.findings import Odds, listed, verdict
from hustings.forecasting.results.names import with_marked_names
from hustings.output.figures import chance
from hustings.version import __version__

_ELECTORS = 538
_CONTROL = {"D": "Democratic", "R": "Republican", TIE: "Tied"}
_FEWEST_ROWS, _MOST_ROWS = 5, 15
_LONG_ODDS, _RARE_TIE = 0.05, 0.001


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
        not_up: ``office, seat, party, name`` of the seats that are not up, if there are any.
        count: On election night, the ``status`` and any ``winner`` of each race that has reported.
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
    not_up: pl.DataFrame | None = detail(optional=True)
    count: pl.DataFrame | None = detail(optional=True)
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
        held = None if self.not_up is None else self.not_up.filter(office=key)
        alone = replace(
            self,
            not_up=held if held is not None and held.height else None,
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
        return None if self.control is None else self.sweep_chance("D")

    @property
    def national_vote(self) -> float:
        """The expected Democratic national vote: the model's own, else the mean district's."""
        return float(self.own_national_vote or self.outcomes.expected.mean())

    @property
    def decided(self) -> int:
        """How many races have been called or finished on election night."""
        return 0 if self.count is None else self.count["winner"].count()

    def seat_interval(self, level: float = 0.8) -> tuple[int, int]:
        """The central interval for Democratic seats."""
        below = self.seats["probability"].cum_sum().to_numpy()
        low, high = np.searchsorted(below, [(1 - level) / 2, (1 + level) / 2])
        fewest = self.chamber.dem_held + self.chamber.held_changes[0]
        return int(fewest + low), int(fewest + high)

    @cached_property
    def odds(self) -> tuple[Odds, ...]:
        """How each chamber stands."""
        if len(self.chambers) > 1:
            return tuple(self.office(chamber.office).odds[0] for chamber in self.chambers)
        control = {} if self.control is None else dict(self.control.rows())
        return (Odds(self.chamber, self.expected_seats, self.seat_interval(), control),)

    def headline(self) -> list[str]:
        first, *others = self.odds
        lines = [f"{verdict(sorted(self.odds, key=lambda x: not x.chamber.popular_vote))}."]
        if not others:
            return [*lines, first.range_line(), *first.standing_lines(), *self._vote_lines()]
        lines += self.sweep_lines()
        if any(odds.control for odds in self.odds):
            seats = [f"{odds.expected('D')} {odds.counted}" for odds in self.odds]
            lines.append(f"Democrats can expect {listed(seats)}.")
        not_up = [odds.standing_lines() for odds in self.odds if odds.standing_lines()]
        return lines + (not_up[0] if len(not_up) == 1 else [])

    def remarks(self) -> list[str]:
        lines, several = [], len(self.odds) > 1
        for odds in self.odds:
            chamber = odds.chamber
            lines.append(
                f"Democrats can expect {odds.dem_seats:.1f} of {chamber.size} {odds.counted}, and "
                f"Republicans {chamber.size - odds.dem_seats:.1f}."
            )
            if several:
                lines.append(" ".join([odds.range_line(), *odds.standing_lines()]))
            if undecided := len(chamber.undecided) - 1:
                lines.append(
                    f"No result is known yet for {undecided} of the {odds.counted} not up, so each "
                    "counts by its chance in the forecast of that race."
                )
            if chamber.popular_vote is not None:
                alone = self.office(chamber.office)
                lines += alone._vote_lines() if several else []
                lines += alone._popular_lines(chamber.popular_vote)
        return lines + (self._vote_lines() if several else [])

    def _vote_lines(self) -> list[str]:
        """The national vote at the forecast's centre, unless a scenario supposes one."""
        first = self.chambers[0]
        if not self.nation or self.supposed_vote or first.office not in OFFICES:
            return []
        vote = self.nation.as_race(self.outcomes)
        mean, low, high = (
            f"{'D' if share >= 0.5 else 'R'}+{200 * abs(share - 0.5):.1f}"
            for [share] in (vote.expected, vote.quantile(0.1), vote.quantile(0.9))
        )
        kind = "popular vote" if first.popular_vote else "national House vote"
        return [f"The forecast centres on a {kind} of {mean} (80% interval {low} to {high})."]

    def _popular_lines(self, popular: LinkedShare) -> list[str]:
        outcomes, chamber = self.outcomes, self.chamber
        control = chamber.control(outcomes, chamber.seat_counts(outcomes))
        if control is None:
            return []
        ahead = popular.win_chance(outcomes.shocks)
        dem, rep = (control.dem * (1 - ahead), control.rep * ahead)
        return [
            f"The chance of winning the {chamber.prize} without the popular vote is "
            f"{percent(float(outcomes.weights @ dem))} for Democrats and "
            f"{percent(float(outcomes.weights @ rep))} for Republicans.",
            f"The chance of a tie at {chamber.size // 2} is "
            f"{percent(float(outcomes.weights @ control.tie))}. The House would then choose, with "
            "one vote for each state, which is not forecast.",
        ]

    def sweep_lines(self) -> list[str]:
        """A line on each party's chance of winning everything, if there are several prizes."""
        prizes = 0 if self.control is None else self.control.width - 1
        if prizes < 2:
            return []
        dem, rep = (chance(self.sweep_chance(party)) for party in "DR")
        what = {2: "winning both", 3: "a trifecta"}.get(prizes, "winning them all")
        return [f"Chance of {what}: Democrats {dem}, Republicans {rep}."]

    def sweep_chance(self, party: str) -> float:
        """The chance that ``D`` or ``R`` wins every prize. Control must be defined."""
        assert self.control is not None
        everywhere = pl.all_horizontal(pl.exclude("probability") == party)
        return float(self.control.filter(everywhere)["probability"].sum())

    def splits(self) -> pl.DataFrame | None:
        """``control`` in words, likeliest first, if there are several prizes to split.

        The many ways of having a tie are listed only where they are likely enough to show.
        """
        if self.control is None or self.control.width <= 2:
            return None
        parties, likelihood = pl.exclude("probability"), pl.col("probability")
        splits = self.control.remove(pl.any_horizontal(parties == TIE), likelihood < _RARE_TIE)
        splits = splits.sort(likelihood, descending=True, maintain_order=True)
        return splits.with_columns(parties.replace(_CONTROL))

    def closest(self) -> pl.DataFrame:
        """``table``, with the closest races first."""
        return self.table.sort((pl.col("dem_win_prob") - 0.5).abs(), maintain_order=True)

    def preview(self) -> pl.DataFrame:
        """The splits of control if there are several prizes, or else the closest races."""
        if (splits := self.splits()) is not None:
            shown = pl.col("probability").map_elements(percent, pl.String)
            return splits.with_columns(shown.str.pad_start(shown.str.len_chars().max()))
        in_doubt = pl.col("dem_win_prob").is_between(_LONG_ODDS, 1 - _LONG_ODDS)
        closest = self.closest().filter(in_doubt | (pl.int_range(pl.len()) < _FEWEST_ROWS))
        closest = with_marked_names(closest.head(_MOST_ROWS))
        about = [name for name in ("dem_name", "rep_name") if closest[name].count()]
        if all(chamber.popular_vote for chamber in self.chambers):  # one ticket runs everywhere
            closest, about = closest.rename({"weight": "electoral_votes"}), ["electoral_votes"]
        return closest.select("district", *about, "dem_share", "lower80", "upper80", "dem_win_prob")

    def under_rows(self, shown: pl.DataFrame) -> list[str]:
        if self.splits() is None:
            return super().under_rows(shown)
        lines = []
        for chamber in self.chambers:
            races = self.table[chamber.places].sort((pl.col("dem_win_prob") - 0.5).abs())
            closest = ", ".join(
                f"{name.removesuffix(f'-{chamber.office}')} {chance(dem)}"
                for name, dem in races.head(_FEWEST_ROWS)["district", "dem_win_prob"].rows()
            )
            lines.append(f"{chamber.name}, closest races (Dem. chance): {closest}.")
        return lines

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


def percent(value: float) -> str:
    """A chance as a percentage that never rounds to a certainty."""
    return "under 0.1%" if value < 0.001 else "over 99.9%" if value > 0.999 else f"{value:.1%}"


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
