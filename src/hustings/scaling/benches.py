"""Who sat together. A session's members include some who died or left, and their successors."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.districts import STATES
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Bools, Floats
from hustings.scaling.blocks import vote_spans

_TERRITORIES = ("AS", "DC", "GU", "MP", "PR", "VI")


@dataclass(frozen=True, eq=False)
class Bench:
    """Members who sat together, or all who were scored at one time.

    Attributes:
        labels: The session and body, as far as they are known.
        members: ``id, name, party``, and their ``row`` in the main table if they are its rows.
        draws: (draws, members), on the first dimension.
        vote: The roll call at which they all held their seats.
    """

    labels: dict[str, str]
    members: pl.DataFrame
    draws: Floats
    vote: str | None = None


@dataclass(frozen=True, eq=False)
class Sitting:
    """The ``ids`` of those who held seats at one ``vote`` of the session with these ``labels``."""

    labels: dict[str, str]
    ids: pl.Series
    vote: str | None


def sittings(votes: RollCalls) -> list[Sitting]:
    """Each session's chamber when it was last at its fullest. Pooled votes hold several sessions.

    A member holds a seat from their first vote to their last. Delegates to Congress hold none.
    """
    items = votes.items.with_row_index("column")
    if "date" in items.columns and not items["date"].has_nulls():
        items = items.sort("date", maintain_order=True)
    own = {"session": votes.session, "body": votes.body}
    keys = [name for name in own if name in items.columns]
    found = []
    for part in items.partition_by(keys) if keys else [items]:
        voted = votes.votes[:, part["column"].to_numpy()] != 0
        voted[_delegates(votes.members)] = False
        if "answers" in items.columns:  # questions are in no order of time
            seated, vote = voted.any(axis=1), None
        else:
            seated, column = _at_fullest(voted)
            vote = part["item"][column]
        labels = own | {name: part[name][0] for name in keys}
        known = {name: label for name, label in labels.items() if label}
        found.append(Sitting(known, votes.members["id"].filter(seated), vote))
    return found


def _at_fullest(voted: Bools) -> tuple[Bools, int]:
    """Who held a seat at the last vote at which most did, and that vote's column."""
    count, present = voted.shape[1], voted.any(axis=1)
    first, after = vote_spans(voted).T
    arrivals, departures = (np.bincount(at[present], minlength=count + 1) for at in (first, after))
    seats = (arrivals - departures).cumsum()[:count]
    column = int(np.flatnonzero(seats == seats.max())[-1])
    return present & (first <= column) & (column < after), column


def _delegates(members: pl.DataFrame) -> Bools:
    state = members.get_column("state", default=None)
    if state is None or state.dtype != pl.String or not state.is_in(list(STATES)).any():
        return np.zeros(members.height, bool)
    return np.asarray(state.is_in(_TERRITORIES).fill_null(False))
