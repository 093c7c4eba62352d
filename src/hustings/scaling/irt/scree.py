"""The scree: how many dimensions predict votes that the fit has not seen."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from hustings.core.result import Result, diagnostic
from hustings.errors import check_choice, check_range
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.point import MAX_DIMS
from hustings.scaling.irt.responses import Responses
from hustings.scaling.irt.updates import vote_updates
from hustings.scaling.irt.variational import variational_fit
from hustings.scaling.screening import require_connected
from hustings.scaling.starts import spectral_start

_CLEAR_GAIN = 2.0  # in standard errors across the folds
_TOLERANCE = 0.03  # predictions settle long before positions do


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scree(Result):
    """For each number of dimensions, the fit to held-out votes.

    ``table`` has ``dims, correct, apre, gmp``; the ``gain`` in GMP over one dimension fewer, with
    its ``gain_se``; and ``gmp_fitted``, on the votes that each fit saw.

    Attributes:
        suggested: The last of the dimensions that each clearly improve on the one before.
    """

    suggested: int = diagnostic()

    def headline(self) -> list[str]:
        gains = self.table.filter(pl.col("dims").is_between(1, self.suggested))["gain"]
        if not self.suggested:
            return ["No dimension predicts held-out votes better than each vote's margin does."]
        last = " That is the most tried." if self.suggested == self.table["dims"].max() else ""
        return [
            f"Held-out votes are predicted better up to dimension {self.suggested}.{last}",
            "What each adds to their mean probability (GMP): "
            f"{', '.join(f'{gain:.3f}' for gain in gains)}.",
        ]

    def plot(self) -> Any:
        """The scree plot."""
        from hustings.scaling.charts import scree_chart

        return scree_chart(self.table, self.title)


@serial_blas()
def fit_scree(responses: Responses, *, dims: int, folds: int, seed: int) -> Scree:
    """Hold out each of ``folds`` shares of the votes in turn, in up to ``dims`` dimensions."""
    check_choice("dims", dims, range(1, MAX_DIMS + 1))
    check_range("folds", folds, 2, 20)
    check_range("seed", seed, 0)
    votes = responses.votes
    require_connected([votes])
    most = min(dims, votes.members.height - 1, votes.items.height)
    cells = np.flatnonzero(votes.votes)
    check_range("folds", folds, 2, len(cells))
    fold = np.random.default_rng(seed).permutation(len(cells)) % folds
    runs = list(product(range(most + 1), range(folds)))
    tasks = [(responses, cells, fold == number, tried) for tried, number in runs]
    scores = np.array(run_jobs(_held_out, tasks, "Predicting held-out votes"))
    errors, held, fitted = scores.reshape(most + 1, folds, 3).transpose(2, 0, 1)
    gains = np.diff(np.exp(held), axis=0, prepend=np.nan)
    table = pl.DataFrame(
        {
            "dims": range(most + 1),
            "correct": 1 - errors.mean(axis=1),
            "apre": 1 - errors.mean(axis=1) / errors[0].mean(),
            "gmp": np.exp(held.mean(axis=1)),
            "gain": gains.mean(axis=1),
            "gain_se": gains.std(axis=1, ddof=1) / np.sqrt(folds),
            "gmp_fitted": np.exp(fitted.mean(axis=1)),
        }
    ).fill_nan(None)
    clear = (table["gain"] > _CLEAR_GAIN * table["gain_se"])[1:].to_numpy()
    return Scree(
        title=votes.titled("Held-out fit by dimension"),
        table=table,
        suggested=int(clear.cumprod().sum()),
        settings={"folds": folds, "lop": responses.lop, "seed": seed},
        dropped=votes.dropped,
        notes=(*votes.notes, *responses.notes),
        publishers=votes.publishers,
    )


def _held_out(task: tuple[Responses, Ints, Any, int]) -> tuple[float, float, float]:
    """The share of held-out votes in error, and the mean log probability of held and of fitted."""
    from scipy.special import log_ndtr

    responses, cells, held, dims = task
    votes = responses.votes.votes
    seen = votes.copy()
    seen.flat[cells[held]] = 0
    training = replace(responses, votes=replace(responses.votes, votes=seen))
    margins = votes.flat[cells] * _predicted(training, cells, dims)
    logs = log_ndtr(margins)
    errors = np.mean((1 - np.sign(margins[held])) / 2)
    return float(errors), float(logs[held].mean()), float(logs[~held].mean())


def _predicted(training: Responses, cells: Ints, dims: int) -> Floats:
    """Φ⁻¹ of each cell's chance of a yea, which is E[z] / √(1 + var z) for a normal index z."""
    from scipy.special import ndtri

    votes = training.votes.votes
    member, item = np.divmod(cells, votes.shape[1])
    if dims == 0:
        shares = (np.count_nonzero(votes > 0, axis=0) + 0.5) / (np.count_nonzero(votes, axis=0) + 1)
        return np.asarray(ndtri(shares)[item])
    updates = vote_updates(votes, dims)
    plan = Assumptions(learn=True).plan(training, None, updates.used, dims)
    fit = variational_fit(updates, plan, spectral_start(votes, dims), tolerance=_TOLERANCE)
    design, items = fit.positions.padded(), fit.items
    mean = _cell_products(design.mean, items.mean, member, item)
    square = _cell_products(design.second_moment(), items.second_moment(), member, item)
    return np.asarray(mean / np.sqrt(1 + square - mean**2))


def _cell_products(of_members: Floats, of_items: Floats, member: Ints, item: Ints) -> Floats:
    total = np.zeros(len(member))
    columns = (rows.reshape(len(rows), -1).T for rows in (of_members, of_items))
    for ours, theirs in zip(*columns, strict=True):
        total += ours[member] * theirs[item]
    return total
