"""The member-by-session index of every method that lets members move."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.sessions import session_times
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class SeatIndex:
    """A seat is one member in one session. Seats run through each session's members in turn.

    Attributes:
        member: (seats,): who holds each, counting from 0 through the sorted ids.
        time: (seats,): when. Numbered sessions keep their numbers, gaps included; others count
            in the order given.
    """

    member: Ints
    time: Floats

    @classmethod
    def of(cls, sessions: Sequence[RollCalls]) -> "SeatIndex":
        """The seats of ``sessions``."""
        ids = pl.concat([part.members["id"] for part in sessions])
        sizes = [part.members.height for part in sessions]
        labels = pl.Series([part.session or "" for part in sessions])
        return cls.of_seats(ids, labels[np.repeat(np.arange(len(sizes)), sizes)])

    @classmethod
    def of_seats(cls, ids: pl.Series, sessions: pl.Series) -> "SeatIndex":
        """From each seat's member and the label of its session."""
        labels = sessions.unique(maintain_order=True)
        times = [float(place) for place in range(len(labels))]
        if labels.str.contains(r"^[0-9]+$").all() and (known := session_times(labels.to_list())):
            times = [float(known[label][0]) for label in labels]
        member = (ids.rank("dense") - 1).to_numpy().astype(np.int64)
        return cls(member, sessions.replace_strict(labels, times).to_numpy())

    @property
    def step(self) -> float:
        """The usual time from one session to the next; 1 if there is only one."""
        gaps = np.diff(np.unique(self.time))
        return float(np.median(gaps)) if len(gaps) else 1.0
