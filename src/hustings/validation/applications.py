"""Two uses of a measure, after Tausanovitch and Warshaw (2016).

Polarization (their Figure 3) is the gap between the party means over time. District bias (their
Tables 6 and 7) is whether a measure bends with the district:

    score = a + b·benchmark + c·rep_pres + d·benchmark·rep_pres + error

within each party, with the three variables standardised. A measure of roll-call behaviour alone
has c = d = 0.
"""

import numpy as np
import polars as pl

from hustings.errors import InputError
from hustings.numerics.least_squares import least_squares
from hustings.validation.summaries import Bootstrap, estimate, frame, groups

_SERIES = ("measure", "group", "body")

TERMS = ("benchmark", "rep_pres", "interaction", "constant")
FEWEST_PEOPLE = 10

_VARIABLES = ["score", "benchmark", "rep_pres"]


def two_parties(scores: pl.DataFrame) -> tuple[str, str]:
    """Democrats and Republicans if both are there, or else the two largest parties."""
    sizes = (
        scores["party"].drop_nulls().value_counts().sort("count", "party", descending=[True, False])
    )
    if {"D", "R"} <= set(sizes["party"]):
        return "D", "R"
    if sizes.height < 2:
        raise InputError("This needs scores from two parties. Add a party column.")
    largest = scores.filter(pl.col("party").is_in(sizes["party"].head(2).implode()))
    means = largest.filter(measure=largest["measure"][0]).group_by("party").agg(pl.mean("score"))
    order = means.sort("score", "party")["party"].to_list()
    left, right = dict.fromkeys([*order, *sizes["party"].head(2)])
    return left, right


def party_means(scores: pl.DataFrame) -> pl.DataFrame:
    """Each period's two means and their ``gap``, with its standard error.

    ``scores`` has ``measure, group, body, period, party, score``, in order of time.
    """
    left, right = two_parties(scores)
    sides = {
        side: pl.col("score").filter(pl.col("party") == party)
        for side, party in (("left", left), ("right", right))
    }
    table = scores.group_by(*_SERIES, "period", maintain_order=True).agg(
        left_party=pl.lit(left),
        left_mean=sides["left"].mean(),
        right_party=pl.lit(right),
        right_mean=sides["right"].mean(),
        gap=sides["right"].mean() - sides["left"].mean(),
        se=pl.sum_horizontal(
            *(own.var() / own.len() for own in sides.values()), ignore_nulls=False
        ).sqrt(),
        left_n=sides["left"].len(),
        right_n=sides["right"].len(),
    )
    return pl.concat(table.partition_by(_SERIES))


@np.errstate(divide="ignore", invalid="ignore")
def party_parts(scores: pl.DataFrame, means: pl.DataFrame, bootstrap: Bootstrap) -> pl.DataFrame:
    """The ``change`` in the gap from the first period to the last, and each party's part in it.

    ``left_part`` is the left party's move leftward, so the two parts add up to the change.
    """
    records = []
    for labels, series in groups(means.drop_nulls("gap"), _SERIES):
        if series.height < 2:
            continue
        ends, parties = (series["period"][0], series["period"][-1]), series.row(0, named=True)
        cells = {
            f"{side}{end}": (pl.col("period") == period)
            & (pl.col("party") == parties[f"{side}_party"]).fill_null(False)
            for side in ("left", "right")
            for end, period in enumerate(ends)
        }
        own = scores.filter(*(pl.col(k).eq_missing(v) for k, v in labels.items()))
        terms = own.filter(pl.any_horizontal(cells.values())).select(
            "person",
            *((cell * pl.col("score")).alias(name) for name, cell in cells.items()),
            *(cell.alias(f"n {name}") for name, cell in cells.items()),
        )
        totals = bootstrap.totals(terms, terms.columns[1:])
        left_then, left_now, right_then, right_now = totals[:4] / totals[4:]
        left, right = left_then - left_now, right_now - right_then
        records.append(
            labels
            | {"first": ends[0], "last": ends[1]}
            | estimate("change", left + right, "")
            | estimate("left_part", left, "left_")
            | estimate("right_part", right, "right_")
        )
    return frame(records)


def bias_regressions(members: pl.DataFrame) -> pl.DataFrame:
    """A row per measure, party and term. A group too small or uniform to fit has none.

    ``se`` and ``p`` allow for a person's repeated sessions and for unequal variances, by the
    jackknife over people. ``ols_se`` is the textbook error that the paper prints.
    """
    from scipy.special import stdtr

    records = []
    known = members.drop_nulls([*_VARIABLES, "party"])
    for labels, group in groups(known, ("measure", "party")):
        people = np.unique(group["person"].rank("dense").to_numpy(), return_inverse=True)[1]
        values, count = group.select(_VARIABLES).to_numpy(), int(people.max()) + 1
        if count < FEWEST_PEOPLE or not np.ptp(values, axis=0).all():
            continue
        y, x, z = ((values - values.mean(axis=0)) / values.std(axis=0, ddof=1)).T
        design = np.column_stack([x, z, x * z, np.ones_like(x)])
        if np.linalg.matrix_rank(design, tol=1e-6) < len(TERMS):
            continue
        fit = least_squares(design, y)
        estimates, se, ols_se = fit.estimate, fit.jackknife_errors(people), fit.textbook_errors()
        p = 2 * stdtr(count - 1, -np.abs(estimates) / np.maximum(se, 1e-9))
        shared = {"n": len(y), "r2": 1 - fit.residual @ fit.residual / (len(y) - 1)}
        records += [
            labels | {"term": term, "estimate": b, "se": s, "p": chance, "ols_se": ols} | shared
            for term, b, s, chance, ols in zip(TERMS, estimates, se, p, ols_se, strict=True)
        ]
    return frame(records)
