"""What a user assumes of positions and items, and the plan of priors that follows from it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.errors import InputError
from hustings.numerics.arrays import Bools, Floats, Ints
from hustings.scaling.irt.normals import NormalTerms
from hustings.scaling.irt.priors import (
    VOTE_VARIANCE,
    CovariatePrior,
    Given,
    ItemSpreads,
    Learner,
    Mixture,
    PriorPlan,
)
from hustings.scaling.irt.responses import Responses
from hustings.scaling.irt.walk import USUAL_STEP_VARIANCE, Walk
from hustings.scaling.orientation import rows_of
from hustings.scaling.sessions import SeatIndex
from hustings.wording import option

_QUESTION_VARIANCE = 2.0  # questions divide people less sharply; a vaguer prior overfits them
_DYNAMIC_VARIANCE = 1.0  # Martin and Quinn's, on whose scale a step variance is usually given

# How much a mixture needs to be learned from.
_FEWEST_ITEMS = 40
_MOST_ITEM_KINDS, _ITEMS_A_KIND, _VOTERS_A_KIND = 6, 60, 6
_POSITION_KINDS, _MEMBERS_FOR_KINDS = 3, 30
_ITEMS_FOR_KINDS = 400  # on fewer votes, kinds of position draw their members together


@dataclass(frozen=True, kw_only=True, eq=False)
class Assumptions:
    """By default, pscl's priors on one point for each member.

    Attributes:
        learn: Learn the priors where the record is long enough.
        item_variance: Of the items' prior, if it is not learned.
        step_variance: Of the walk, if there is one and it is not estimated.
        covariates: ``id``, and columns of numbers or of categories that predict positions.
        position_priors: ``id, prior_mean, prior_variance, step_variance``, each number optional.
        fixed: ``id, score, score2, ...``, where an id may be a name.
    """

    learn: bool = False
    item_variance: float | None = None
    step_variance: float | None = None
    covariates: pl.DataFrame | None = None
    position_priors: pl.DataFrame | None = None
    fixed: pl.DataFrame | None = None

    def plan(
        self, responses: Responses, seats: SeatIndex | None, used: Bools, dims: int
    ) -> PriorPlan:
        """``seats`` says who holds each row of ``responses``, and when, if members move."""
        members = responses.votes.members
        stated = self._stated(members["id" if seats is None else "member"])
        precisions = 1 / np.nan_to_num(stated["prior_variance"], nan=1.0)
        walk, steps = None, stated["step_variance"]
        if self.step_variance is not None:
            steps = np.nan_to_num(steps, nan=self.step_variance)
        steps_given = not np.isnan(steps).all()
        if seats is not None:
            if steps_given and np.isnan(steps).any():
                raise InputError(
                    f"Some members have no step variance. Give {option('step_variance')} for them."
                )
            walk = (
                Walk.of(seats, 1.0, steps) if steps_given else Walk.of(seats, USUAL_STEP_VARIANCE)
            )
            # The prior is for the session before a member's first.
            first = np.isin(np.arange(members.height), walk.first_seats())
            precisions = first / (1 / precisions + np.nan_to_num(steps))
        means = np.nan_to_num(stated["prior_mean"])[:, None]
        positions = Given(NormalTerms.independent(np.tile(precisions[:, None], dims), means))
        if learned := self._learners(responses, used, dims, moving=walk is not None):
            of_positions, of_items = learned
            return PriorPlan(
                of_positions or positions,
                of_items,
                walk=walk,
                learns_step=walk is not None,
                standardised=True,
            )
        usual = VOTE_VARIANCE if responses.ordered is None else _QUESTION_VARIANCE
        variance = self.item_variance or (_DYNAMIC_VARIANCE if steps_given else usual)
        items = Given(NormalTerms.independent(used / variance))
        return PriorPlan(positions, items, variance, walk, walk is not None and not steps_given)

    def _learners(
        self, responses: Responses, used: Bools, dims: int, *, moving: bool
    ) -> tuple[Learner | None, Learner] | None:
        """Of the positions, unless they walk, and of the items; None if nothing is learned."""
        votes = responses.votes.votes
        size, count = votes.shape
        long = responses.ordered is None and not responses.short and count >= _FEWEST_ITEMS
        if not self.learn or not (long or moving or self.covariates is not None):
            return None
        items: Learner = ItemSpreads(dims, used)
        if long:
            voters = np.count_nonzero(votes) // count
            kinds = min(_MOST_ITEM_KINDS, count // _ITEMS_A_KIND, voters // _VOTERS_A_KIND)
            items = Mixture(max(int(kinds), 1), of_items=True)
        if self.covariates is not None:
            return _regression(responses.votes.members["id"], self.covariates), items
        if moving or size < _MEMBERS_FOR_KINDS or count < _ITEMS_FOR_KINDS:
            return None, items
        return Mixture(_POSITION_KINDS, of_items=False), items

    def _stated(self, ids: pl.Series) -> dict[str, Floats]:
        """Each row's entries in ``position_priors``, not a number where there is none."""
        names = ("prior_mean", "prior_variance", "step_variance")
        if self.position_priors is None:
            return {name: np.full(len(ids), np.nan) for name in names}
        rows = _in_order(ids, self.position_priors)
        return {name: rows[name].to_numpy() for name in names}

    def fixed_rows(self, members: pl.DataFrame, dims: int) -> tuple[Ints, Floats] | None:
        """The rows whose positions are fixed, and their (rows, dims) scores."""
        if self.fixed is None:
            return None
        targets = self.fixed.drop("id").to_numpy()
        if targets.shape[1] != dims:
            raise InputError(
                f"Each fixed position needs one number for each dimension: {dims} here; got "
                f"{targets.shape[1]}."
            )
        rows = np.array([rows_of(members, who, "The fixed member")[0] for who in self.fixed["id"]])
        if len(set(rows)) < len(rows):
            raise InputError("A member is fixed twice. Give each one position.")
        if np.linalg.matrix_rank(targets - targets[0]) < dims:
            raise InputError(
                f"To set the scale, fix at least {dims + 1} members at positions that differ in "
                "every dimension. To set only its direction, give an anchor."
            )
        return rows, targets


def _in_order(ids: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    return ids.to_frame("id").join(table, on="id", how="left", maintain_order="left").drop("id")


def _regression(ids: pl.Series, covariates: pl.DataFrame) -> CovariatePrior:
    """A blank is a category of its own, or a number's mean. The first categories set variances."""
    columns, groups = [np.ones((len(ids), 1))], []
    for covariate in _in_order(ids, covariates):
        if covariate.dtype.is_numeric():
            standard = (covariate - covariate.mean()) / (covariate.std() or 1.0)
            columns.append(standard.fill_null(0.0).to_numpy()[:, None])
        else:
            groups.append(np.unique(covariate.fill_null("").to_numpy(), return_inverse=True)[1])
            columns.append(groups[-1][:, None] == np.arange(groups[-1].max() + 1))
    return CovariatePrior(np.hstack(columns), groups[0] if groups else np.zeros(len(ids), int))
