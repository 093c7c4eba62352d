"""A forecast under a supposition: a fixed national vote, or races called or finished."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.parties import party_code
from hustings.errors import InputError, check_choice, check_range, some
from hustings.forecasting.conditioning import LinkedShare, given_share
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.summary import Summary
from hustings.forecasting.updating import given_results
from hustings.numerics.arrays import Floats
from hustings.wording import option

Kind = TypeVar("Kind", bound=Summary)

Call = str | float
"""A race's winner, ``D`` or ``R``; or the Democrat's final share of the two parties' vote."""

NATIONAL_VOTES = (0.3, 0.7)
"""The least and the most that a scenario may suppose."""
_SUFFIX = ": a scenario"

_WILD = 5  # standard deviations from its forecast, past which a result is more likely a slip


def scenario(base: Kind, national_vote: float | None, called: Iterable[tuple[str, Call]]) -> Kind:
    """``base`` given the national vote and then the calls; see :meth:`Forecast.given`."""
    calls = _calls(base, called)
    if national_vote is None and not calls:
        return base
    outcomes, supposed = base.outcomes, []
    nation = base.nation or mean_race(base)
    if national_vote is not None:
        check_range("national_vote", national_vote, *NATIONAL_VOTES)
        outcomes = given_share(outcomes, nation, national_vote)
        nation = LinkedShare(national_vote, 0.0, np.zeros_like(nation.loadings))
        if base.chambers[0].popular_vote is not None:  # which is then the nation's vote
            first, *others = base.chambers
            base = replace(base, chambers=(replace(first, popular_vote=nation), *others))
        supposed.append(f"a Democratic national vote of {national_vote:.1%}")
    outcomes, doubts = _updated(outcomes, base.table["district"], calls)
    if calls:
        shown = (f"{n} {x}" if isinstance(x, str) else f"{n} {x:.1%}" for n, x in calls.items())
        supposed.append(f"the calls {some(shown)}")
    text = "This is a scenario, not a forecast. It supposes {supposed}."
    note = Note("scenario", CHANGES, text, supposed=" and ".join(supposed))
    vote = float(outcomes.weights @ nation.at(outcomes.shocks))
    listed = [base.called, *(f"{name}={call}" for name, call in calls.items())]
    return replace(
        base.with_outcomes(outcomes),
        title=base.title.removesuffix(_SUFFIX) + _SUFFIX,
        causes=_causes(base, outcomes.expected - base.outcomes.expected),
        nation=base.nation and nation,
        own_national_vote=base.own_national_vote and vote,
        settings={**base.settings, "national_vote": None, "called": None},
        supposed_vote=national_vote or base.supposed_vote,
        called=",".join(filter(None, listed)) or None,
        notes=(note, *doubts, *base.notes),
    )


def mean_race(base: Summary) -> LinkedShare:
    """The national vote of a model that gives none apart from its races.

    A model's own figure moves as the uncertain races do. The plain mean over all races is diluted
    by the certain ones.
    """
    outcomes = base.outcomes
    counted = (outcomes.total_sd > 0) | (base.own_national_vote is None)
    loadings = outcomes.loadings[counted].sum(axis=0) / max(int(counted.sum()), 1)
    mean = base.national_vote - outcomes.weights @ outcomes.shocks @ loadings
    return LinkedShare(float(mean), 0.0, loadings)


def winner_of(call: Call) -> str:
    """``D`` or ``R``."""
    return call if isinstance(call, str) else "D" if call > 0.5 else "R"


def _calls(base: Summary, called: Iterable[tuple[str, Call]]) -> dict[str, Call]:
    """One call for each race, under its name in the table. A share says more than its winner."""
    calls: dict[str, Call] = {}
    names = set(base.table["district"])
    for typed, call in called:
        name = typed if typed in names else base.race(typed)
        if isinstance(call, str):
            call = party_code(call.strip())
            check_choice(f"The winner of {name}", call, ("D", "R"))
        elif not 0 < call < 1 or call == 0.5:
            raise InputError(
                f"The final share in {name} must be between 0 and 1, and not a tie; got {call}."
            )
        earlier = calls.setdefault(name, call)
        if winner_of(earlier) != winner_of(call):
            raise InputError(f"{name} is called for both parties. Keep one call.")
        if isinstance(earlier, str):
            calls[name] = call
        elif not isinstance(call, str) and call != earlier:
            raise InputError(f"{name} has two final shares, {earlier} and {call}. Keep one.")
    return calls


def _updated(
    outcomes: Outcomes, names: pl.Series, calls: dict[str, Call]
) -> tuple[Outcomes, list[Note]]:
    """The outcomes given the calls, and a note on any that are hard to believe."""
    listed = [calls.get(name) for name in names]
    sides = np.array([0 if x is None else 1 if winner_of(x) == "D" else -1 for x in listed], float)
    shares = np.array([np.nan if x is None or isinstance(x, str) else x for x in listed])
    certain = outcomes.sd == 0
    if (impossible := certain & (sides * (outcomes.expected - 0.5) < 0)).any():
        raise InputError(
            f"The other party is certain to win {some(names.filter(impossible))} in this "
            f"forecast. Remove the call, or mark the race as contested in {option('races')}."
        )
    sides[certain], reach = 0, np.where(certain, np.inf, _WILD * outcomes.total_sd)
    wild = np.abs(shares - outcomes.expected) > reach
    upset = ~wild & (sides * (0.5 - outcomes.expected) > reach)
    notes = []
    if wild.any():
        text = "The share in {races} is so far from the forecast that it moves no other race."
        remedy = "Check that the parties' votes are not swapped or mistyped."
        notes.append(Note("wild-shares", CHANGES, text, remedy, races=some(names.filter(wild))))
    if upset.any():
        text = "The call of {races} is so surprising that it alone moves other races far."
        remedy = "Check the party."
        notes.append(
            Note("surprising-calls", CHANGES, text, remedy, races=some(names.filter(upset)))
        )
    return given_results(outcomes.settled(wild, shares), sides * ~wild, shares), notes


def _causes(base: Summary, moves: Floats) -> pl.DataFrame | None:
    """The causes, with the scenario's own effect added."""
    if base.causes is None:
        return None
    effects = base.table.select("district", cause=pl.lit("scenario"), effect=pl.Series(moves))
    known = effects.join(base.causes, on="district", how="semi", maintain_order="left")
    return pl.concat([base.causes, known], how="diagonal_relaxed")
