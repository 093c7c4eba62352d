"""Campaign-finance scores (Bonica 2014): correspondence analysis of capped, binned gifts."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.result import detail
from hustings.core.tables.ties import Ties, scores_table
from hustings.errors import InputError, check_range
from hustings.numerics.arrays import Floats
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.scaling.donors.donor_means import donor_means
from hustings.scaling.fit import numbered
from hustings.scaling.networks.correspondence import Axes, correspondence, row_sums, row_totals
from hustings.scaling.networks.pruning import connected, with_enough_ties
from hustings.scaling.orientation import orient
from hustings.scaling.scores import Scores

CAP, UNIT = 5000, 100  # dollars, as in Bonica (2014)
MAX_DIMS, MAX_BOOTSTRAP = 10, 10_000

_OUTLYING = 7.0  # standard deviations; those beyond can hold no more than 2% of the money


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DonorScores(Scores):
    """Candidates' positions, and in ``donors`` those of the people who gave to them."""

    donors: pl.DataFrame = detail()


def binned(dollars: Ties) -> Ties:
    """Each donor's total to a candidate in a cycle, capped and rounded up to hundreds."""
    matrix = dollars.matrix
    refunded = np.flatnonzero(matrix.data < 0.005)
    donors = dollars.citizens["donor"].gather(np.searchsorted(matrix.indptr, refunded, "right") - 1)
    ids = dollars.candidates["id"].gather(matrix.indices[refunded] // (len(dollars.cycles) or 1))
    units = np.empty(matrix.nnz, np.float32)
    np.clip(matrix.data, 0, CAP, out=units, casting="same_kind")
    units -= np.float32(0.005)  # sums of cents are not exact
    units /= np.float32(UNIT)
    counts = csr_array((np.ceil(units, out=units), matrix.indices, matrix.indptr), matrix.shape)
    if len(refunded):
        counts = counts.copy()
        counts.eliminate_zeros()
    listed = dollars.listing("gift", donors + " to " + ids, "comes to nothing after refunds")
    return replace(dollars, matrix=counts, dropped=listed)


@serial_blas()
def fit_cfscore(
    gifts: Ties,
    *,
    dims: int,
    anchor: str | None,
    dynamic: bool,
    min_donors: int,
    bootstrap: int,
    seed: int,
) -> DonorScores:
    """Score ``binned`` gifts. Donors have mean 0 and SD 1; a candidate is their donors' mean."""
    check_range("dims", dims, 1, MAX_DIMS)
    check_range("min_donors", min_donors, 1)
    check_range("bootstrap", bootstrap or 2, 2, MAX_BOOTSTRAP)
    check_range("seed", seed, 0)
    if dynamic and not gifts.cycles:
        raise InputError("Scores by cycle need a cycle or a date column in the gifts.")
    if dynamic and dims > 1:
        raise InputError("Scores by cycle have one dimension. Leave out dims.")
    core, axes = scalable(gifts.pooled(), dims, per_citizen=2, per_candidate=min_donors)
    orientation = orient(core.candidates, axes.columns, anchor)
    axes = replace(axes, columns=axes.columns * orientation.signs)
    eigenvalue = float(axes.eigenvalues[0])
    donors = _donor_scores(core.matrix, axes)
    scored, counts, scores = core.candidates, core.matrix, donors[:, 0].copy()
    if dynamic:
        scored, counts = _by_cycle(gifts, core)
    means = donor_means(counts, scores, eigenvalue)
    draws = None
    if bootstrap:
        seeds = np.random.SeedSequence(seed).spawn(bootstrap)
        job = partial(_resampled, core.matrix, counts, axes)
        draws = np.array(run_jobs(job, seeds, "Resampling donors"))
        # Resampling n donors gives (n − 1)/(n + 1) of the variance, and none for one donor.
        n = np.maximum(means.effective, 2)
        se = draws.std(axis=0, ddof=1) * np.sqrt((n + 1) / (n - 1))
        means = replace(means, se=np.where(means.effective >= 2, se, means.se))
        draws = draws[None, :, means.donors > 0, None]
    later = {} if dynamic else numbered("score", axes.columns * np.sqrt(axes.eigenvalues))
    table = scores_table(scored, {**later, **means.columns(), "eigenvalue": eigenvalue})
    return DonorScores(
        title="Campaign-finance scores by cycle" if dynamic else "Campaign-finance scores",
        table=table.filter(pl.col("donors") > 0),
        draws=draws,
        donors=_donor_table(core, numbered("score", donors)),
        diagnostics={
            "donors": core.citizens.height,
            "pairs": int(core.matrix.nnz),
            **{f"singular_value{k}": float(v**0.5) for k, v in enumerate(axes.eigenvalues, 1)},
        },
        settings={
            "method": "cfscore",
            "dims": dims,
            "dynamic": dynamic,
            "min_donors": min_donors,
            "bootstrap": bootstrap,
            "seed": seed,
            "sign": orientation.rule,
        },
        dropped=core.dropped,
        notes=orientation.notes,
    )


def scalable(ties: Ties, dims: int, *, per_citizen: int, per_candidate: int) -> tuple[Ties, Axes]:
    """The connected core of a network, and its leading dimensions.

    A few candidates whose citizens choose almost nobody else are nearly an island, and the first
    dimension flings them far out, or does nothing else. They are dropped until that stops.
    """
    while True:
        ties = with_enough_ties(ties, per_citizen, per_candidate)
        if (main := connected(ties)) is not ties:
            ties = with_enough_ties(main, per_citizen, per_candidate)
        axes = correspondence(ties.matrix, dims)
        outlying = np.abs(axes.columns[:, 0]) > _OUTLYING
        if not outlying.any():
            return ties, axes
        reason = f"in a small group whose {ties.role}s choose almost nobody else"
        ties = ties.keep_candidates(~outlying, reason)


def project_gifts(
    gifts: Ties, candidates: pl.DataFrame, donors: pl.DataFrame | None, eigenvalue: float
) -> DonorScores:
    """Put new donors and candidates on the scale of fitted ones, who keep their scores.

    Args:
        gifts: ``binned`` gifts.
        candidates: ``id, score`` of the fitted candidates.
        donors: ``donor, score`` of the fitted donors.
        eigenvalue: That of the fit.
    """
    gifts = gifts.pooled()
    fitted = _looked_up(gifts.candidates["id"], candidates["id"], candidates["score"])
    totals = row_sums(gifts.matrix, (~np.isnan(fitted)).astype(float))
    with np.errstate(invalid="ignore"):
        scores = row_sums(gifts.matrix, np.nan_to_num(fitted)) / totals / eigenvalue
    if donors is not None:
        kept = _looked_up(gifts.citizens["donor"], donors["donor"], donors["score"])
        scores = np.where(np.isnan(kept), scores, kept)
    if np.isnan(scores).all():
        raise InputError("These gifts share no candidate or donor with the fit. Check the ids.")
    gifts = gifts.keep_citizens(~np.isnan(scores), "is not in the fit, nor is any recipient")
    scores, new = scores[~np.isnan(scores)], np.isnan(fitted)
    means = donor_means(gifts.matrix, scores)
    means = replace(
        means, score=np.where(new, means.score, fitted), se=np.where(new, means.se, np.nan)
    )
    table = scores_table(gifts.candidates, {**means.columns(), "projected": pl.Series(new)})
    unscored = table.filter(pl.col("score").is_null())["id"]
    return DonorScores(
        title="Campaign-finance scores, projected onto a fitted scale",
        table=table.drop_nulls("score").with_columns(eigenvalue=eigenvalue),
        donors=_donor_table(gifts, {"score": scores}),
        diagnostics={"projected": int(new.sum()) - len(unscored)},
        settings={"method": "cfscore"},
        dropped=gifts.listing("candidate", unscored, "has no donor with a score"),
    )


def _looked_up(ids: pl.Series, known: pl.Series, scores: pl.Series) -> Floats:
    return ids.replace_strict(known, scores, default=None, return_dtype=pl.Float64).to_numpy()


def _donor_scores(counts: csr_array, axes: Axes) -> Floats:
    sums = np.column_stack([row_sums(counts, column) for column in axes.columns.T])
    return np.asarray(sums / row_totals(counts)[:, None] / np.sqrt(axes.eigenvalues))


def _donor_table(gifts: Ties, scores: dict[str, Floats]) -> pl.DataFrame:
    figures = scores | {"recipients": np.diff(gifts.matrix.indptr)}
    return gifts.citizens.with_columns(pl.Series(name, column) for name, column in figures.items())


def _by_cycle(gifts: Ties, core: Ties) -> tuple[pl.DataFrame, csr_array]:
    """The core's candidates in each cycle, and its donors' gifts to them."""
    donors = gifts.citizens["donor"].is_in(core.citizens["donor"].implode())
    gifts = gifts.keep_citizens(donors.to_numpy(), "")
    ids = gifts.candidates["id"].is_in(core.candidates["id"].implode())
    cycles = pl.DataFrame({"cycle": gifts.cycles})
    rows = core.candidates.join(cycles, how="cross", maintain_order="left_right")
    return rows, gifts.keep_candidates(ids.to_numpy(), "").matrix


def _resampled(
    pooled: csr_array, scored: csr_array, axes: Axes, seed: np.random.SeedSequence
) -> Floats:
    """Refit with exponential weights on donors (Rubin 1981), which never cut the network."""
    weights = np.random.default_rng(seed).standard_exponential(pooled.shape[0])
    first = axes.columns[:, 0]
    again = correspondence(pooled, weights=weights, start=first, tolerance=1e-5)
    donors = _donor_scores(pooled, again)[:, 0] * np.sign(axes.mass * first @ again.columns[:, 0])
    with np.errstate(invalid="ignore"):
        totals = weights.astype(np.float32) @ scored
        return np.asarray(((weights * donors).astype(np.float32) @ scored) / totals, float)
