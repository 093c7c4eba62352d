"""Goals that turn on who controls each chamber: every one, any one, or as many as may be.

Given a node, chambers are independent. With c the chance of control of each, every such goal is a
sum of terms

    weight · Π c · Π (1 − c)

in which no chamber comes twice. The goal is therefore linear in each c, and so in each race.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hustings.forecasting.chamber import Chamber
from hustings.money.objective.prospects import Standing
from hustings.numerics.arrays import Floats


@dataclass(frozen=True)
class Term:
    """What it is worth that some chambers are ``won`` and others are ``lost``."""

    weight: float
    won: tuple[Chamber, ...] = ()
    lost: tuple[Chamber, ...] = ()

    def at_nodes(self, standing: Standing, without: Chamber | None = None) -> Floats:
        """(nodes,): its weight times its chance, perhaps ``without`` one chamber's factor."""
        value = np.full_like(standing.weights, self.weight)
        for chamber in (*self.won, *self.lost):
            if chamber is not without:
                control = standing.control(chamber)
                value *= control if chamber in self.won else np.maximum(1 - control, 0)
        return value


@dataclass(frozen=True)
class Majorities:
    """A sum of ``terms``. Each maker takes the chambers ``sought`` from ``among`` a forecast's."""

    terms: tuple[Term, ...]

    @classmethod
    def of_every(cls, sought: Sequence[Chamber], among: Sequence[Chamber]) -> "Majorities":
        """The chance of control of them all."""
        return cls._of([Term(1, won=tuple(sought))], among)

    @classmethod
    def of_any(cls, sought: Sequence[Chamber], among: Sequence[Chamber]) -> "Majorities":
        """The chance of control of at least one."""
        return cls._of([Term(1), Term(-1, lost=tuple(sought))], among)

    @classmethod
    def denying_every(cls, sought: Sequence[Chamber], among: Sequence[Chamber]) -> "Majorities":
        """The chance that the other party lacks at least one. A tie that nobody breaks will do."""
        unbroken = [
            _winning_ties(each) if each.tie_break is None and not _leader(each, among) else each
            for each in sought
        ]
        return cls.of_any(unbroken, among)

    @classmethod
    def counting(
        cls, sought: Sequence[Chamber], among: Sequence[Chamber], weights: Sequence[float]
    ) -> "Majorities":
        """The expected number of majorities, each counting for its weight."""
        terms = [Term(weight, won=(each,)) for each, weight in zip(sought, weights, strict=True)]
        return cls._of([term for term in terms if term.weight], among)

    @classmethod
    def _of(cls, terms: Sequence[Term], among: Sequence[Chamber]) -> "Majorities":
        return cls(tuple(part for term in terms for part in _with_ties_broken(term, among)))

    def value(self, standing: Standing) -> float:
        """Its expected value: a chance, unless it counts majorities."""
        at_nodes = np.sum([term.at_nodes(standing) for term in self.terms], axis=0)
        return float(standing.weights @ at_nodes)

    def decisive(self, standing: Standing) -> Floats:
        """(nodes, races): its value if a race is won, less that if the race is lost."""
        chambers = dict.fromkeys(each for term in self.terms for each in (*term.won, *term.lost))
        within = [standing.decisive(chamber) for chamber in chambers]  # control then comes free
        decisive = np.zeros_like(standing.chances.win)
        for chamber, own in zip(chambers, within, strict=True):
            won = [term.at_nodes(standing, chamber) for term in self.terms if chamber in term.won]
            lost = [term.at_nodes(standing, chamber) for term in self.terms if chamber in term.lost]
            slope = np.sum(won, axis=0) - np.sum(lost, axis=0)
            decisive[:, chamber.places] += own * slope[:, None]
        return decisive


def chance_of_control(
    standing: Standing, chamber: Chamber, among: Sequence[Chamber]
) -> float | None:
    """One chamber's, if it is known what gives control."""
    if chamber.needed is None:
        return None
    return min(Majorities.of_every([chamber], among).value(standing), 1.0)


def _with_ties_broken(term: Term, among: Sequence[Chamber]) -> Iterator[Term]:
    """The same value, from chambers that are independent given a node.

    A chamber whose tie goes to the winner of another needs one seat fewer where that is won.
    """
    follower = next((each for each in (*term.won, *term.lost) if _leader(each, among)), None)
    leader = follower and _leader(follower, among)
    if follower is None or leader is None:
        yield term
        return
    won, lost = ({each.office for each in side} for side in (term.won, term.lost))
    if leader.office in won | lost:
        settled = _winning_ties(follower) if leader.office in won else _losing_ties(follower)
        sides = [tuple(settled if x is follower else x for x in s) for s in (term.won, term.lost)]
        parts = [Term(term.weight, *sides)]
    else:  # if the leader is itself tied, each party has half a chance
        parts = []
        for decided in (leader, _winning_ties(leader)):
            parts.append(Term(term.weight / 2, (*term.won, decided), term.lost))
            parts.append(Term(term.weight / 2, term.won, (*term.lost, decided)))
    for part in parts:
        yield from _with_ties_broken(part, among)


def _leader(chamber: Chamber, among: Sequence[Chamber]) -> Chamber | None:
    """The chamber whose winner breaks this one's tie, if it is in the forecast."""
    if not (chamber.can_tie and chamber.tie_follows):
        return None
    leaders = (each for each in among if each.needed is not None)
    return next((each for each in leaders if each.office == chamber.tie_follows), None)


# Seats are counted once for each distinct chamber, so each of these gives the same one every time.
@lru_cache
def _winning_ties(chamber: Chamber) -> Chamber:
    if not chamber.can_tie or chamber.needed is None:
        return chamber
    return replace(chamber, needed=chamber.needed - 1, can_tie=False, tie_break=None)


@lru_cache
def _losing_ties(chamber: Chamber) -> Chamber:
    return replace(chamber, can_tie=False, tie_break=None)
