"""Experts' mean ratings, corrected for each rater's party (Joesten and Stone 2014)."""

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.tables.ties import Ties, scores_table
from hustings.errors import InputError
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.least_squares import group_sums, least_squares
from hustings.scaling.orientation import orient_placements
from hustings.scaling.scores import Scores

MAX_PARTIES = 30

_PRIOR_RATERS = 4.0  # a candidate's spread of ratings leans on everyone's as if by this many more


def fit_experts(ties: Ties, *, anchor: str | None = None) -> Scores:
    """rating = position + bias(rater's party, candidate's party) + error, by least squares.

    Independents have no bias. Where no independent can be compared with partisans, the parties'
    biases sum to zero. Biases come only from raters of different parties on the same candidate.
    """
    from scipy.special import stdtrit

    counts = np.bincount(ties.matrix.indices, minlength=ties.candidates.height)
    ties = ties.keep_candidates(counts > 0, "has no rating")
    ties = ties.keep_citizens(np.diff(ties.matrix.indptr) > 0, "rates nobody")
    counts, rating, candidate = counts[counts > 0], ties.matrix.data, ties.matrix.indices
    pairs, design = _design(ties)
    known = ties.citizens["party"].is_not_null().to_numpy()[ties.citizen_of]
    bias, covariance, estimable = _biases(
        design[known], rating[known], candidate[known], ties.citizen_of[known]
    )

    corrected = rating - design @ bias
    score = np.bincount(candidate, corrected) / counts
    squares = np.bincount(candidate, (corrected - score[candidate]) ** 2)
    freedom = len(rating) - len(counts) - estimable
    pooled = squares.sum() / freedom if freedom > 0 else np.nan
    variance = (squares + _PRIOR_RATERS * pooled) / (counts - 1 + _PRIOR_RATERS)
    mix = group_sums(candidate, design) / counts[:, None]
    se = np.sqrt(variance / counts + np.maximum((mix @ covariance * mix).sum(axis=1), 0))
    margin = se * stdtrit(np.minimum(counts - 1 + 3 * _PRIOR_RATERS, max(freedom, 1)), 0.975)

    orientation = orient_placements(ties.candidates, score, anchor)
    notes = list(orientation.notes)
    if orientation.signs[0] < 0:
        score = rating.min() + rating.max() - score
        turned = "The raters' scale is turned round, so that {rule}."
        notes.append(Note("scale-reversed", ASSUMPTION, turned, rule=orientation.rule))
    if not known.any():
        plain = "No rater has a party (the column rater_party), so these are plain means."
        notes.append(Note("no-rater-parties", CHANGES, plain))
    elif not estimable:
        plain = "No candidate has raters of two parties, so these are plain means."
        notes.append(Note("biases-not-estimable", CHANGES, plain))
    elif not known.all():
        partly = "{count:,} raters have no party, and their ratings are not corrected."
        unknown = ties.citizens["party"].null_count()
        notes.append(Note("raters-without-party", ASSUMPTION, partly, count=unknown))
    figures = {"score": score, "se": se, "lower": score - margin, "upper": score + margin}
    figures |= {"raters": counts, "uncorrected": np.bincount(candidate, rating) / counts}
    biases = pairs.with_columns(bias=bias, se=np.sqrt(np.abs(covariance.diagonal())))
    return Scores(
        title="Experts' ratings, corrected for party",
        table=scores_table(ties.candidates, figures),
        details={"biases": biases},
        diagnostics={"raters": ties.citizens.height, "ratings": len(rating)},
        settings={"method": "experts", "sign": orientation.rule},
        dropped=ties.dropped,
        notes=tuple(notes),
    )


def _design(ties: Ties) -> tuple[pl.DataFrame, Floats]:
    """The pairs of parties that occur, and (ratings, pairs) indicators of them."""
    if ties.citizens["party"].n_unique() > MAX_PARTIES:
        raise InputError(f"The raters have more than {MAX_PARTIES} parties. Check rater_party.")
    party = ties.candidates["party"]
    sides = pl.select(pl.when(party.is_in(["D", "R"])).then(party)).to_series()
    rows = pl.DataFrame(
        {
            "rater_party": ties.citizens["party"].gather(ties.citizen_of),
            "candidate_party": sides.gather(ties.matrix.indices),
        }
    )
    pairs = rows.filter(pl.col("rater_party") != "I").unique().sort(pl.all(), nulls_last=True)
    found = rows.join(
        pairs.with_row_index(), on=rows.columns, how="left", nulls_equal=True, maintain_order="left"
    )
    return pairs, (found["index"].to_numpy()[:, None] == np.arange(pairs.height)).astype(float)


def _biases(
    design: Floats, rating: Floats, candidate: Ints, rater: Ints
) -> tuple[Floats, Floats, int]:
    """The smallest biases that fit within candidates, their covariance by rater, and its rank."""
    if not design.size:
        terms = design.shape[1]
        return np.zeros(terms), np.zeros((terms, terms)), 0
    counts = np.bincount(candidate)[candidate]
    design = design - group_sums(candidate, design)[candidate] / counts[:, None]
    rating = rating - np.bincount(candidate, rating)[candidate] / counts
    fit = least_squares(design, rating, len(np.unique(candidate)), negligible=1e-6)
    return fit.estimate, fit.robust_covariance(rater), fit.rank
