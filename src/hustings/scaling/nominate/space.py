"""From the kernels' coordinates to scores in the unit ball, and the result built on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.result import Value
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, check_choice
from hustings.numerics.arrays import Floats
from hustings.scaling.fit import SessionFit, cutting_lines, measure_fit, numbered
from hustings.scaling.nominate.likelihood import (
    DW_NOMINATE,
    Configuration,
    Variant,
    slices,
    utility_gap,
)
from hustings.scaling.nominate.posterior import RADIUS
from hustings.scaling.orientation import Anchors, Orientation, orient
from hustings.scaling.screening import require_room_for

_COLLAPSED = 0.02  # an SD in radii: only a dimension that no vote supports shrinks this far


@dataclass(frozen=True)
class Space:
    """A point in the kernels' coordinates is ``score * units``.

    Attributes:
        units: (dims,): each dimension's weight, negative where its sign is reversed.
    """

    model: Variant
    units: Floats

    @classmethod
    def around(
        cls,
        sessions: Sequence[RollCalls],
        points: Floats,
        anchor: Anchors,
    ) -> tuple[Space, Orientation]:
        """DW-NOMINATE's own units: each dimension as wide, the farthest member on the edge."""
        centred = (points - points.mean(axis=0)) / np.sqrt(len(points))
        if np.linalg.svd(centred, compute_uv=False)[-1] < _COLLAPSED * RADIUS:
            dims = points.shape[1]
            problem = "no second dimension. Ask for one" if dims > 1 else "no pattern to scale"
            raise InputError(f"These votes hold {problem}.")
        extent = np.abs(points).max(axis=0)
        units = extent * np.linalg.norm(points / extent, axis=1).max()
        members = pl.concat([part.members.select("id", "name", "party") for part in sessions])
        orientation = orient(members, points, anchor)
        return cls(DW_NOMINATE, units * orientation.signs), orientation

    def scores(self, points: Floats) -> Floats:
        """(..., dims) from (..., 2)."""
        return points[..., : len(self.units)] / self.units

    def parameters(self, beta: float) -> dict[str, Value]:
        """β and the weights, as the model's published formula takes them."""
        weights = np.abs(self.units) / np.sqrt(self.model.exponent)
        named = numbered("weight", weights[None])
        return {"beta": beta, **{name: float(weight[0]) for name, weight in named.items()}}

    def session_fits(
        self, sessions: Sequence[RollCalls], fitted: Configuration
    ) -> list[SessionFit]:
        """Each session's scores, fit, and votes' midpoints, spreads and cutting lines."""
        seats = slices([part.members.height for part in sessions])
        votes = slices([part.items.height for part in sessions])
        fits = []
        for part, rows, columns in zip(sessions, seats, votes, strict=True):
            points, outcomes = fitted.points[rows], fitted.outcomes[columns]
            yea, nay = self.scores(outcomes[:, :2]), self.scores(outcomes[:, 2:])
            midpoint, toward_yea = (yea + nay) / 2, (yea - nay) * self.units**2
            items = cutting_lines(toward_yea, -(toward_yea * midpoint).sum(axis=1))
            items |= numbered("midpoint", midpoint) | numbered("spread", (nay - yea) / 2)
            gap = utility_gap(points, outcomes, fitted.beta)
            fit = measure_fit(part.votes, gap, self.model.link)
            fits.append(SessionFit(part, fit, numbered("score", self.scores(points)), items))
        return fits


def check_dims(dims: int, sessions: Sequence[RollCalls]) -> None:
    """Refuse more dimensions than the methods or the votes have."""
    check_choice("dims", dims, (1, 2))
    require_room_for(dims, sessions)
