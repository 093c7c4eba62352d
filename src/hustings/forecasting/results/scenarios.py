"""A forecast under a supposition: a fixed national vote, or races called."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from hustings.core.notes import CHANGES, Note
from hustings.core.parties import party_code
from hustings.errors import InputError, check_choice, check_range, some
from hustings.forecasting.conditioning import (
    LinkedShare,
    effective_nodes,
    given_share,
    given_winners,
)
from hustings.forecasting.results.summary import Summary
from hustings.numerics.arrays import Floats
from hustings.wording import option

Kind = TypeVar("Kind", bound=Summary)

_FEW_NODES = 20
_SUFFIX = ": a scenario"


def scenario(base: Kind, national_vote: float | None, called: Mapping[str, str]) -> Kind:
    """``base`` given the national vote and then the winners; see :meth:`Forecast.given`."""
    if national_vote is None and not called:
        return base
    outcomes, supposed = base.outcomes, []
    nation = base.nation or _mean_race(base)
    if national_vote is not None:
        check_range("national_vote", national_vote, 0.3, 0.7)
        outcomes = given_share(outcomes, nation, national_vote)
        nation = LinkedShare(national_vote, 0.0, np.zeros_like(nation.loadings))
        if base.chambers[0].popular_vote is not None:  # which is then the nation's vote
            first, *others = base.chambers
            base = replace(base, chambers=(replace(first, popular_vote=nation), *others))
        supposed.append(f"a Democratic national vote of {national_vote:.1%}")
    calls = _calls(base, called)
    if calls:
        outcomes = given_winners(outcomes, _sides(base, calls))
        supposed.append(f"the calls {some(f'{name} {party}' for name, party in calls.items())}")
    text = "This is a scenario, not a forecast. It supposes {supposed}."
    notes = [Note("scenario", CHANGES, text, supposed=" and ".join(supposed))]
    nodes = effective_nodes(outcomes)
    if nodes < _FEW_NODES:
        text = (
            "The calls are so surprising that only about {nodes:.0f} of the model's simulated "
            "national outcomes fit them. The figures for the other races are rough."
        )
        notes.append(Note("surprising-calls", CHANGES, text, nodes=nodes))
    vote = float(outcomes.weights @ nation.at(outcomes.shocks))
    listed = [base.called, *(f"{name}={party}" for name, party in calls.items())]
    return replace(
        base.with_outcomes(outcomes),
        title=base.title.removesuffix(_SUFFIX) + _SUFFIX,
        causes=_causes(base, outcomes.expected - base.outcomes.expected),
        nation=base.nation and nation,
        own_national_vote=base.own_national_vote and vote,
        diagnostics={**base.diagnostics, "effective_nodes": nodes},
        settings={**base.settings, "national_vote": None, "called": None},
        supposed_vote=national_vote or base.supposed_vote,
        called=",".join(filter(None, listed)) or None,
        notes=(*notes, *base.notes),
    )


def _mean_race(base: Summary) -> LinkedShare:
    """The national vote of a model that gives none apart from its races.

    A model's own figure moves as the uncertain races do. The plain mean over all races is diluted
    by the certain ones.
    """
    outcomes = base.outcomes
    counted = (outcomes.total_sd > 0) | (base.own_national_vote is None)
    loadings = outcomes.loadings[counted].sum(axis=0) / max(int(counted.sum()), 1)
    mean = base.national_vote - outcomes.weights @ outcomes.shocks @ loadings
    return LinkedShare(float(mean), 0.0, loadings)


def _calls(base: Summary, called: Mapping[str, str]) -> dict[str, str]:
    calls: dict[str, str] = {}
    for typed, party in called.items():
        name, code = base.race(typed), party_code(party.strip())
        check_choice(f"The winner of {name}", code, ("D", "R"))
        if calls.setdefault(name, code) != code:
            raise InputError(f"{name} is called for both parties. Keep one call.")
    return calls


def _sides(base: Summary, calls: Mapping[str, str]) -> Floats:
    """(races,): 1 or −1 where an uncertain race is called for a Democrat or a Republican."""
    names = base.table["district"]
    sides = np.array([{"D": 1.0, "R": -1.0, None: 0.0}[calls.get(name)] for name in names])
    certain = base.outcomes.sd == 0
    impossible = certain & (sides * (base.outcomes.expected - 0.5) < 0)
    if impossible.any():
        raise InputError(
            f"The other party is certain to win {some(names.filter(impossible))} in this "
            f"forecast. Remove the call, or mark the race as contested in {option('races')}."
        )
    return np.where(certain, 0.0, sides)


def _causes(base: Summary, moves: Floats) -> pl.DataFrame | None:
    """The causes, with the scenario's own effect added."""
    if base.causes is None:
        return None
    effects = base.table.select("district", cause=pl.lit("scenario"), effect=pl.Series(moves))
    known = effects.join(base.causes, on="district", how="semi", maintain_order="left")
    return pl.concat([base.causes, known], how="diagonal_relaxed")
