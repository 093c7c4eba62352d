"""The one set of fit statistics of all roll-call methods, and the result built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import Note
from hustings.core.result import Value
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jit import kernel
from hustings.numerics.special import logit, probit
from hustings.scaling.misfit import StrayNays, among_neighbours, badly_fitted_note
from hustings.scaling.scores import RollCallScores

_LEADING = ("id", "name", "party")
_CELLS_AT_ONCE, _FEWEST_ROWS = 200_000, 32


@dataclass(frozen=True)
class VoteFit:
    """Counts for one session.

    Attributes:
        members: (members, 4): choices, errors, errors that are nays, and log-likelihood.
        items: (items, 4): choices, errors, yeas and log-likelihood.
        probabilistic: Whether the method gives probabilities, so that GMP exists.
    """

    members: Floats
    items: Floats
    probabilistic: bool

    def member_table(self) -> pl.DataFrame:
        """``votes, errors, correct`` and ``gmp``."""
        return self._table(self.members)

    def item_table(self) -> pl.DataFrame:
        """``yeas, nays, votes, errors, correct``, ``gmp`` and the reduction in error ``pre``."""
        minority = pl.min_horizontal("yeas", "nays")
        yeas = pl.Series(self.items[:, 2], dtype=pl.Int64)
        table = self._table(self.items).select(
            yeas.alias("yeas"), (pl.col("votes") - yeas).alias("nays"), pl.all()
        )
        return table.with_columns(pre=1 - pl.col("errors") / minority)

    def stray_nays(self, votes: Ints, scores: Floats) -> StrayNays:
        """Of the members who cast ``votes``, with their ``scores`` on the first dimension."""
        error_rates = self.items[:, 1] / np.maximum(self.items[:, 0], 1)
        return among_neighbours(votes, scores, self.members[:, 2], error_rates)

    def _table(self, counts: Floats) -> pl.DataFrame:
        choices, errors, _, likelihood = counts.T
        table = pl.DataFrame({"votes": choices.astype(int), "errors": errors.astype(int)})
        table = table.with_columns(correct=1 - pl.col("errors") / pl.col("votes"))
        gmp = (pl.Series("gmp", likelihood) / table["votes"]).exp()
        return table.with_columns(gmp) if self.probabilistic else table


def measure_fit(votes: Ints, index: Floats, link: str | None) -> VoteFit:
    """Score predictions. ``index`` (members, items) is positive where a yea is predicted.

    ``link`` turns it into P(yea): ``"probit"``, ``"logit"``, or ``None`` for no probability.
    """
    members, items = np.zeros((4, votes.shape[0])), np.zeros((4, votes.shape[1]))
    index = np.ascontiguousarray(index, np.float64)
    _count(np.ascontiguousarray(votes), index, link == "logit", members, items)
    return VoteFit(members.T, items.T, link is not None)


def measure_linear_fit(votes: Ints, scores: Floats, slopes: Floats, intercepts: Floats) -> VoteFit:
    """The same for a probit index ``scores @ slopes.T + intercepts``, a few members at a time."""
    members, items = np.zeros((len(votes), 4)), np.zeros((votes.shape[1], 4))
    design, terms = np.column_stack([scores, np.ones(len(votes))]), np.c_[slopes, intercepts]
    height = max(_FEWEST_ROWS, _CELLS_AT_ONCE // votes.shape[1])
    for start in range(0, len(votes), height):
        rows = slice(start, start + height)
        faced = np.flatnonzero(votes[rows].any(axis=0))
        index = design[rows] @ terms[faced].T
        part = measure_fit(votes[rows].take(faced, axis=1), index, "probit")
        members[rows] = part.members
        items[faced] += part.items
    return VoteFit(members, items, probabilistic=True)


def numbered(name: str, values: Floats) -> dict[str, Floats]:
    """Columns ``name``, ``name2``, ... from (rows, dimensions)."""
    return {f"{name}{d + 1 if d else ''}": values[:, d] for d in range(values.shape[1])}


def cutting_lines(direction: Floats, offset: Floats) -> dict[str, Floats]:
    """Columns ``cutpoint, normal, ...`` for yeas predicted where ``direction · x + offset > 0``."""
    length = np.maximum(np.linalg.norm(direction, axis=1), 1e-12)
    return {"cutpoint": -offset / length, **numbered("normal", direction / length[:, None])}


@dataclass(frozen=True)
class SessionFit:
    """One session's screened votes, its fit, and a method's columns for members and for items."""

    votes: RollCalls
    fit: VoteFit
    members: Mapping[str, Floats]
    items: Mapping[str, Floats]


def roll_call_scores(
    title: str,
    parts: Sequence[SessionFit],
    *,
    diagnostics: Mapping[str, Value],
    settings: Mapping[str, Value],
    notes: Sequence[Note] = (),
    details: Mapping[str, pl.DataFrame] | None = None,
    draws: Floats | None = None,
    monotone: bool = True,
) -> RollCallScores:
    """Assemble a method's result, with one row per member and session.

    A method with typed fields of its own makes its subclass as ``Kind(**vars(result), ...)``.
    If its curves are ``monotone``, a note and the table ``badly_fitted`` name those who defy them.
    """
    members, items = [], []
    for part in parts:
        labels = _session_columns(part.votes, [other.votes for other in parts])
        own = pl.DataFrame(dict(part.members)).with_columns(*labels, *part.fit.member_table())
        extra = part.votes.members.drop(*_LEADING, *own.columns, strict=False)
        members.append(part.votes.members.select(_LEADING).with_columns(*own, *extra))
        own = pl.DataFrame(dict(part.items)).with_columns(*labels, *part.fit.item_table())
        items.append(part.votes.items.with_columns(*own))
    counts = np.concatenate([part.fit.items for part in parts])
    choices, errors, _, likelihood = (float(total) for total in counts.sum(axis=0))
    cast, _, yeas, _ = counts.T
    minority = float(np.minimum(yeas, cast - yeas).sum())
    probabilistic = parts[0].fit.probabilistic
    if monotone and (misfits := _badly_fitted(parts)).height:
        notes = [*notes, badly_fitted_note(misfits)]
        details = {**(details or {}), "badly_fitted": misfits}
    return RollCallScores(
        title=title,
        table=pl.concat(members, how="diagonal_relaxed"),
        items=pl.concat(items, how="diagonal_relaxed"),
        choices=int(choices),
        errors=int(errors),
        correct=1 - errors / choices,
        apre=1 - errors / minority,
        log_likelihood=likelihood if probabilistic else None,
        gmp=float(np.exp(likelihood / choices)) if probabilistic else None,
        details=details or {},
        diagnostics=diagnostics,
        settings=settings,
        dropped=pl.concat([part.votes.dropped for part in parts]),
        notes=(*dict.fromkeys(note for part in parts for note in part.votes.notes), *notes),
        abstentions=sum(part.votes.abstentions for part in parts) or None,
        draws=draws,
        sessions=tuple(part.votes for part in parts),
    )


def _badly_fitted(parts: Sequence[SessionFit]) -> pl.DataFrame:
    """The worst first."""
    tables = []
    for part in parts:
        labels = _session_columns(part.votes, [other.votes for other in parts])
        strays = part.fit.stray_nays(part.votes.votes, np.asarray(part.members["score"]))
        tables.append(strays.badly_fitted(part.votes.members).with_columns(*labels))
    return pl.concat(tables, how="diagonal_relaxed").sort("ratio", "id", descending=[True, False])


def _session_columns(votes: RollCalls, everything: Sequence[RollCalls]) -> list[pl.Expr]:
    columns = []
    if votes.session is not None and all(part.congress for part in everything):
        columns.append(pl.lit(int(votes.session), pl.Int64).alias("congress"))
    elif votes.session is not None:
        columns.append(pl.lit(votes.session).alias("session"))
    if len({part.body for part in everything}) > 1:
        columns.append(pl.lit(votes.body, pl.String).alias("body"))
    return columns


@kernel
def _count(votes: Ints, index: Floats, logistic: bool, members: Floats, items: Floats) -> None:
    choices, errors, yeas, likelihood = items[0], items[1], items[2], items[3]
    value = np.empty(votes.shape[1])
    for i in range(votes.shape[0]):
        vote, z = votes[i], index[i]
        if logistic:
            for j in range(len(vote)):
                value[j] = logit(vote[j] * z[j])[0]
        else:
            for j in range(len(vote)):
                value[j] = probit(vote[j] * z[j])[0]
        cast = wrong = wrong_nays = total = 0.0
        for j in range(len(vote)):
            voted = 1.0 if vote[j] != 0 else 0.0
            missed = voted if (vote[j] > 0) != (z[j] > 0) else 0.0
            choices[j] += voted
            errors[j] += missed
            yeas[j] += 1.0 if vote[j] > 0 else 0.0
            likelihood[j] += voted * value[j]
            cast, wrong, total = cast + voted, wrong + missed, total + voted * value[j]
            wrong_nays += missed if vote[j] < 0 else 0.0
        members[0, i], members[1, i], members[2, i], members[3, i] = cast, wrong, wrong_nays, total
