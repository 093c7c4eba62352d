"""The full model, once it has learnt from earlier elections: call it with an as-of day."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import polars as pl
import scipy

from hustings.core.calendar import vice_president
from hustings.core.notes import ROUTINE, Note
from hustings.core.offices import joint_name, tie_breakers
from hustings.core.tables.polls import NATION
from hustings.core.tables.races import Races
from hustings.forecasting.chamber import Chamber, race_names, with_tie_breaks
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.full.belief import Belief
from hustings.forecasting.full.election import ElectionData, history_of
from hustings.forecasting.full.estimate import Estimate, OfficeToday, estimate, learn_link
from hustings.forecasting.full.explanation import (
    approval_notes,
    national_parameters,
    office_notes,
    office_parameters,
)
from hustings.forecasting.full.nation import POLL_YEARS, NationalModel
from hustings.forecasting.full.nationwide import learn_coattail
from hustings.forecasting.full.office_model import OfficeModel
from hustings.forecasting.full.outcomes import outcomes_of
from hustings.forecasting.full.trend import NO_HOUSE_EFFECTS, NO_TREND
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.polls import known_polls
from hustings.forecasting.results.forecast import Forecast
from hustings.numerics.threads import serial_blas
from hustings.wording import option

_CARRIED = ("district", "lean", "incumbent", "dem_name", "rep_name", "certain", "office", "state")
_PRESUMED = pl.when(pl.col("assumed").is_not_null().any()).then(pl.col("assumed").is_not_null())
_CARRIED_IF_KNOWN = ("independent", "voters", "weight", "presumed", "ballot")
_MONEY = ("district", "dem_receipts", "rep_receipts", "through")
_POLLING_GAP = dt.timedelta(days=14)


class FullModel:
    """One election's model. It learns from earlier elections once, and then forecasts any day."""

    @serial_blas()
    def __init__(self, data: ElectionData) -> None:
        self.data = data
        self._undecided = [
            [FullModel(earlier)(earlier.eve) for earlier in office.undecided]
            for office in data.offices
        ]
        last = [
            earlier[-1] if earlier and office.specification.carried else None
            for office, earlier in zip(data.offices, self._undecided, strict=True)
        ]
        self.national = _national_model(data, last[0])
        self.offices = [
            OfficeModel(office, data, self.national, forecast)
            for office, forecast in zip_longest((*data.offices, *data.unseen), last)
        ]
        self._state_links = [_state_link(self.offices[0], other) for other in self.offices[1:]]
        self._generic = data.polls.filter(district=NATION, year=data.nation.table["year"][-1])
        self._coattails = _coattails(self.offices)

    @serial_blas()
    def __call__(self, as_of: dt.date) -> Forecast:
        year, tables = self.data.year, [model.data.races for model in self.offices]
        offices = [races.office for races in tables]
        modelled = [
            model.on(as_of).named(race_names(office, offices))
            for model, office in zip(self.offices, offices, strict=True)
        ]
        today = modelled[: len(self.data.offices)]
        generic = known_polls(self._generic, as_of)
        polls = pl.concat([generic.table, *(each.polls for each in today)])
        # Once the generic ballot stops, the election gets no nearer to what it measured.
        polled = min(as_of, max(generic.table["published"], default=as_of) + _POLLING_GAP)
        day = tables[0].of(year)["election"].sort()[-1]
        environment = self.national.environment(generic.table, as_of, polled, day)
        found = estimate(modelled, environment, self._state_links, self._coattails)
        alone = [found] if len(modelled) == 1 else [estimate([each], environment) for each in today]

        chambers = chambers_of(tables, year, self._undecided)
        races = _asked_for(modelled, [chamber.races for chamber in chambers])
        outcomes, chambers, mean_district = _joint(found.belief, modelled, races["race"], chambers)
        shown = chambers[: len(today)]
        races = races.head(sum(chamber.races for chamber in shown))
        races = races.with_columns(pl.concat(x.defenders(year) for x in tables[: len(today)]))
        if races["weight"].count():
            races = races.with_columns(pl.col("weight").fill_null(1).cast(pl.Int64))
        nation = shown[0].popular_vote or _beside(mean_district, self.national.popular_gap)
        causes = found.causes.join(races, on="race", how="semi", maintain_order="left").drop("race")
        causes = causes.unpivot(index="district", variable_name="cause", value_name="effect")
        return Forecast.of(
            races.select(*_CARRIED, *(x for x in _CARRIED_IF_KNOWN if races[x].count()), "holder"),
            outcomes.of_races(slice(0, races.height)),
            chambers=shown,
            title=f"{joint_name(offices[: len(today)])} forecast for {year} (full model)",
            model="full",
            year=year,
            as_of=as_of,
            nation=nation,
            causes=causes.drop_nulls("effect").sort("district", maintain_order=True),
            trend=environment.trend.table() if environment.trend else NO_TREND,
            house_effects=environment.trend.house_effects()
            if environment.trend
            else NO_HOUSE_EFFECTS,
            polls=polls.sort("district", maintain_order=True),
            money=races.select(*_MONEY, chamber_win_prob=_chances(alone).gather(races["race"])),
            details={"parameters": self._parameters(modelled)},
            own_national_vote=nation.mean,
            national_sd=float(np.sqrt(found.belief.shared_variance[-1])),
            mean_district_share=mean_district.mean,
            diagnostics={
                "mean_district_share_without_polls": environment.nation.cycle_mean,
                "generic_ballot_weight": environment.nation.poll_weight,
                "net_approval": environment.approval,
                "uses_money": any(each.districts.uses_money for each in today),
            },
            dropped=pl.concat([*(each.dropped for each in modelled), generic.dropped]),
            notes=[
                *office_notes(self.data.offices, [each.districts for each in today], as_of),
                *(_unseen_note(outcomes, chamber) for chamber in chambers[len(today) :]),
                *approval_notes(self.national.approval, environment.approval, as_of),
            ],
        )

    def _parameters(self, today: list[OfficeToday]) -> pl.DataFrame:
        links = [0.0, *self._state_links]
        parts = [
            pl.concat([office_parameters(each, link), _coattail_row(coattail)]).with_columns(
                office=pl.lit(model.data.races.office.key)
            )
            for each, link, coattail, model in zip(
                today, links, self._coattails, self.offices, strict=True
            )
        ]
        return pl.concat([*parts, national_parameters(self.national)], how="diagonal")


def _national_model(data: ElectionData, last: Forecast | None) -> NationalModel:
    """``last`` is the forecast of the nation's election before, if its result is not known."""
    office, cycle = data.offices[0].races.office, data.nation.table["year"][-1]
    # Governors are elected between House elections, so part of this cycle may be in their past.
    before = (office.previous_election(data.year), data.nation.office.previous_election(cycle))
    settled = office.election_day(max(before))
    past = data.polls.filter(
        pl.col("year") >= cycle - POLL_YEARS, pl.col("published") <= settled, district=NATION
    )
    history, _ = history_of(data.nation, cycle)
    return NationalModel(
        history,
        data.nation.office,
        known_polls(past, pl.col("election")).table,
        data.approval,
        None if last is None else (last.mean_district_share or 0.5, (last.national_sd or 0) ** 2),
    )


def _state_link(first: OfficeModel, other: OfficeModel) -> float:
    """How far an office's races have followed the first's in their state.

    Only an office whose own races make up the nation has enough in a state to be followed.
    """
    if first.data.specification.nation is not None or other.data.races.office.nationwide:
        return 0.0
    return learn_link(first.fits.earlier, other.fits.earlier, other.fits.plain.fit.coefficients)


def _coattails(offices: Sequence[OfficeModel]) -> list[float]:
    """How far each office's races have followed a nationwide one's in their state; else zero."""
    top = next((model for model in offices if model.data.races.office.nationwide), None)
    return [0.0 if top in (None, x) else learn_coattail(top.fits, x.fits) for x in offices]


def _coattail_row(slope: float) -> pl.DataFrame:
    """For the table of parameters; it is empty if the office has no coattails."""
    row = pl.select(
        part=pl.lit("state"), name=pl.lit("coattails"), value=slope, se=pl.lit(None, pl.Float64)
    )
    return row.filter(pl.col("value") != 0)


def _joint(
    belief: Belief, offices: Sequence[OfficeToday], races: pl.Series, chambers: Sequence[Chamber]
) -> tuple[Outcomes, list[Chamber], LinkedShare]:
    """The outcomes of some ``races``, their chambers tied to those, and the mean district."""
    ends = np.cumsum([office.districts.races.height for office in offices])
    wholes = [end - 1 for end, office in zip(ends, offices, strict=True) if office.nationwide]
    outcomes, (*popular, mean_district) = outcomes_of(
        belief.of(np.array([*races, *wholes, -1])),
        [chamber.worth.astype(float) for chamber in chambers],
        offices[0].districts.best.fit.shape,
    )
    linked = []
    for chamber, office in zip(chambers, offices, strict=True):
        if earlier := chamber.tie_break:  # an earlier contest, which shares no shock with these
            loadings = np.zeros_like(mean_district.loadings)
            chamber = replace(chamber, tie_break=replace(earlier, loadings=loadings))
        linked.append(replace(chamber, popular_vote=popular.pop(0) if office.nationwide else None))
    return outcomes, list(with_tie_breaks(outcomes, linked)), mean_district


def _unseen_note(outcomes: Outcomes, chamber: Chamber) -> Note:
    control = chamber.control(outcomes, chamber.seat_counts(outcomes))
    assert control is not None
    text = (
        "A tie goes with the race for {office}, which is forecast beside these. Democrats have a "
        "chance of {chance:.0%} in it."
    )
    remedy = f"To see it, add it to {option('office')}."
    chance = float(outcomes.weights @ control.dem)
    return Note("tie-break", ROUTINE, text, remedy, office=chamber.office, chance=chance)


def _asked_for(today: list[OfficeToday], counts: list[int]) -> pl.DataFrame:
    """The races to show, each with its place ``race`` among those that were modelled."""
    parts = [
        each.districts.races.with_columns(presumed=_PRESUMED)
        .select(
            *_CARRIED,
            *_CARRIED_IF_KNOWN,
            *_MONEY[1:],
            shown=pl.int_range(pl.len()) < count,
        )
        .with_columns(pl.col("incumbent").cast(pl.Int64))
        for each, count in zip(today, counts, strict=True)
    ]
    return pl.concat(parts).with_row_index("race").filter("shown")


def _chances(alone: list[Estimate]) -> pl.Series:
    """Each modelled race's chance on its own office's polls, taking its error as normal."""
    mean = np.concatenate([each.belief.mean[:-1] for each in alone])
    variance = np.concatenate([each.belief.variance[:-1] for each in alone])
    with np.errstate(divide="ignore"):  # a certain seat has no error
        return pl.Series(scipy.special.ndtr((mean - 0.5) / np.sqrt(variance)))


def _beside(linked: LinkedShare, gap: tuple[float, float]) -> LinkedShare:
    """A share that lies an independent normal ``gap`` (mean, variance) from another."""
    mean, variance = gap
    return replace(linked, mean=linked.mean + mean, sd=float(np.sqrt(linked.sd**2 + variance)))


def chambers_of(
    tables: Sequence[Races], year: int, undecided: Sequence[Sequence[Forecast]]
) -> list[Chamber]:
    """A chamber for each office's races of ``year``.

    Args:
        undecided: For each office, the forecasts of its elections that left seats undecided.
    """
    chambers: list[Chamber] = []
    for races, earlier in zip_longest(tables, undecided):
        chamber = _chamber(races, year, earlier or ())
        chambers.append(replace(chamber, first=sum(each.races for each in chambers)))
    return chambers


def _earlier_tie_break(earlier: Sequence[Forecast]) -> LinkedShare | None:
    """In a midterm, ties follow the contest of the election before, if that is still undecided."""
    for forecast in reversed(earlier):
        if forecast.chamber.tie_follows:
            chance = forecast.outcomes.weights @ forecast.chamber.tie_chance(forecast.outcomes)
            return LinkedShare.with_chance(float(chance))
    return None


def _chamber(races: Races, year: int, earlier: Sequence[Forecast]) -> Chamber:
    office, up = races.office, races.of(year)
    chamber = Chamber(
        office=office.key, name=office.name, races=up.height, has_majority=office.has_majority
    )
    if up["weight"].count():
        chamber = replace(chamber, weights=tuple(up["weight"].fill_null(1)))
    if not office.has_majority or races.omitted.height:  # some races alone make no majority
        return chamber
    dem_held, rep_held = races.held(year)
    chamber = replace(chamber, dem_held=dem_held, rep_held=rep_held)
    if earlier and chamber.size > chamber.seats_up:
        chamber = _with_undecided(chamber, races.undecided(year), earlier)
    half, odd = divmod(chamber.size, 2)
    needed = half + 1 - chamber.dem_held
    if odd:
        return replace(chamber, needed=needed)
    if not (office.tie_to_vice_president and races.public):
        return replace(chamber, needed=needed, can_tie=True)
    match vice_president(year):
        case "D":
            return replace(chamber, needed=needed - 1)
        case "R":
            return replace(chamber, needed=needed)
    chamber = replace(chamber, needed=needed, can_tie=True)
    for breaker in tie_breakers([office], year):
        return replace(chamber, tie_follows=breaker.key)
    return replace(chamber, tie_break=_earlier_tie_break(earlier))


def _with_undecided(chamber: Chamber, seats: pl.DataFrame, earlier: Sequence[Forecast]) -> Chamber:
    """Count the undecided ``seats`` by their forecasts, and not for the parties that held them."""
    chances, dem_held, rep_held = np.ones(1), chamber.dem_held, chamber.rep_held
    for forecast in earlier:
        places = forecast.table.select("district").with_row_index("place")
        races = places.join(seats.filter(year=forecast.year), "district", maintain_order="left")
        if races.height:
            outcomes = forecast.outcomes.of_races(races["place"].to_numpy())
            chances = np.convolve(chances, outcomes.seat_probability())
            dem_held -= races.filter(party="D").height
            rep_held -= races.filter(party="R").height
    chamber = replace(chamber, undecided=tuple(chances))
    fewest, most = map(int, chamber.held_changes[[0, -1]])
    return replace(chamber, dem_held=dem_held - fewest, rep_held=rep_held + most)
