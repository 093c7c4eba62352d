"""Fundraising as a predictor, when some candidates' reports are missing."""

from typing import NamedTuple

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats

_FLOOR = 0.15  # of a typical campaign's receipts; below it, a few dollars more mean nothing
_CEILING = 1.5  # in logs above the mean; past it, money is raised for reasons beyond the race
_HOPELESS = 0.1
_ENOUGH = 0.3


class Money(NamedTuple):
    """Each (races,).

    Attributes:
        lead: The Democrat's log receipts less the Republican's.
        incumbent: The incumbent's own log receipts, signed by party.
        no_report: Signed against a newcomer with no report, by how hostile the district is.
        gap: Whether either candidate's receipts are unknown.
    """

    lead: Floats
    incumbent: Floats
    no_report: Floats
    gap: Floats


def has_money(races: pl.DataFrame) -> bool:
    """Whether enough of one year's opposed candidates have reported for money to be compared."""
    opposed = races.filter(pl.col("certain").is_null())
    raised = (opposed.select("dem_receipts", "rep_receipts").to_numpy() > 0).sum()
    return bool(raised > _ENOUGH * 2 * opposed.height)


def money_terms(races: pl.DataFrame, lean: Floats, incumbent: Floats) -> Money:
    """Log receipts relative to the year's mean, so that inflation and the date drop out.

    Missing receipts are predicted from the same year's other candidates: by party, incumbency,
    the district's lean and the opponent's money.
    """
    count = races.height
    if not has_money(races):
        return Money(*np.zeros((4, count)))
    dollars = np.concatenate([races[f"{side}_receipts"].to_numpy() for side in ("dem", "rep")])
    missing = np.isnan(dollars)
    seen = ~missing & np.tile(races["certain"].is_null().to_numpy(), 2)
    raised = np.log(dollars.clip(0) + _FLOOR * np.median(dollars[seen & (dollars > 0)]))
    raised = np.minimum(raised - raised[seen].mean(), _CEILING)
    favour, status = np.concatenate([lean, -lean]), np.concatenate([incumbent, -incumbent])
    rival = np.roll(raised, count)
    member, open_seat, challenger = status == 1, status == 0, status == -1
    design = np.column_stack(
        [
            *(kind * term for kind in (member, open_seat, challenger) for term in (1, favour)),
            *(kind * np.abs(favour) for kind in (open_seat, challenger)),
            *(kind * np.nan_to_num(rival) for kind in (challenger, ~challenger)),
            np.isnan(rival),
            np.repeat([1, -1], count),
        ]
    )
    gram = design[seen].T @ design[seen] + 0.01 * np.eye(design.shape[1])
    raised = np.where(
        missing, design @ np.linalg.solve(gram, design[seen].T @ raised[seen]), raised
    )

    def signed(each: Floats) -> Floats:
        return each[:count] - each[count:]

    unreported = missing * ~member * np.clip(-favour / _HOPELESS, 0, 1)
    gap = missing[:count] | missing[count:]
    return Money(signed(raised), signed(raised * member), -signed(unreported), gap.astype(float))
