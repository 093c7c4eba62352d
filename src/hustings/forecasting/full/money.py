"""Fundraising as a predictor, when some candidates' reports are missing."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.calendar import election_day
from hustings.core.tables.filings import Filings, money_as_of
from hustings.core.tables.races import SIDES
from hustings.forecasting.full.records import stretch, with_previous
from hustings.numerics.arrays import Bools, Floats

_FLOOR = 0.15  # of a typical campaign's receipts; below it, a few dollars more mean nothing
_CEILING = 1.5  # in logs above the mean; past it, money is raised for reasons beyond the race
_HOPELESS_LEAN = 0.1  # where a newcomer with no report has surely raised next to nothing
_ENOUGH_REPORTS = 0.3  # the part of the candidates who must have reported
_RIDGE = 0.01  # lets the imputation run when a kind of candidate is absent
_TERMS = ("money_lead", "incumbent_money", "no_report", "money_unknown")


@dataclass(frozen=True, eq=False)
class Fundraising:
    """What one election's candidates filed.

    Attributes:
        candidates: ``district, party`` of each person in ``filings``.
        filings: Their reports.
        stage_days: For each of the cycle's reports, the day by which the record shows it.
    """

    candidates: pl.DataFrame
    filings: Filings
    stage_days: Sequence[dt.date]


def with_receipts(races: pl.DataFrame, raised: Fundraising | None, day: dt.date) -> pl.DataFrame:
    """One year's ``races``, with each party's largest receipts by ``day``, and ``through`` when.

    A user's own figures stand.
    """
    if raised is None:
        return races.with_columns(through=pl.lit(None, pl.Date))
    receipts = pl.col("receipts")
    largest = [
        receipts.filter(pl.col("party") == party).max().alias(side) for party, side in SIDES.items()
    ]
    reported = raised.candidates.hstack(money_as_of(raised.filings, day))
    by_race = reported.group_by("district").agg(*largest, pl.col("through").max())
    return (
        races.join(by_race, on="district", how="left", maintain_order="left")
        .with_columns(pl.col(f"{side}_receipts").fill_null(pl.col(side)) for side in SIDES.values())
        .drop(SIDES.values())
    )


def period_ends(year: int) -> list[dt.date]:
    """The last days of a cycle's seven quarterly reports, and of its pre-general one."""
    starts = (dt.date(year - 1 + n // 4, 1 + 3 * (n % 4), 1) for n in range(1, 8))
    quarters = [start - dt.timedelta(days=1) for start in starts]
    return [*quarters, election_day(year) - dt.timedelta(days=20)]


def stage_of(races: pl.DataFrame, as_of: dt.date) -> int:
    """Which of the cycle's reports most candidates in ``races`` had last filed, from 0."""
    year, through = races["year"][0], races["through"].drop_nulls().sort()
    reached = through[len(through) // 2] if len(through) else as_of
    return max(0, sum(end <= reached for end in period_ends(year)) - 1)


def has_money(races: pl.DataFrame) -> bool:
    """Whether enough of one year's opposed candidates have reported for money to be compared."""
    opposed = races.filter(pl.col("certain").is_null())
    raised = (opposed.select("dem_receipts", "rep_receipts").to_numpy() > 0).sum()
    return bool(raised > _ENOUGH_REPORTS * 2 * opposed.height)


def with_money(races: pl.DataFrame) -> pl.DataFrame:
    """Add each year's :func:`money_terms`, and a member's ``last_money_lead`` when last opposed."""
    years = races.partition_by("year", maintain_order=True)
    races = pl.concat(rows.hstack(money_terms(rows)) for rows in years)
    opposed_then = pl.when(pl.col("last_ahead").is_not_null()).then("last_district")
    return with_previous(races, opposed_then, last_money_lead="money_lead")


def money_terms(races: pl.DataFrame) -> pl.DataFrame:
    """One year's log receipts relative to their mean, so that inflation and the date drop out.

    - ``money_lead``: the Democrat's less the Republican's.
    - ``incumbent_money``: the incumbent's own, signed by party.
    - ``no_report``: signed against a newcomer with no report, by how hostile the district is.
    - ``money_unknown``: whether either candidate's receipts are unknown.
    """
    if not has_money(races):
        return pl.DataFrame(np.zeros((races.height, len(_TERMS))), _TERMS, orient="row")
    # Each array is (2, races): the Democrats, then the Republicans.
    party = np.array([[1.0], [-1.0]])
    dollars = races.select("dem_receipts", "rep_receipts").to_numpy().T
    favour = party * races.select(stretch(0.5 + pl.col("lean"))).to_series().to_numpy()
    status = party * races["incumbent"].to_numpy().round()
    missing = np.isnan(dollars)
    seen = ~missing & races["certain"].is_null().to_numpy()
    raised = np.log(dollars.clip(0) + _FLOOR * np.median(dollars[seen & (dollars > 0)]))
    raised = np.minimum(raised - raised[seen].mean(), _CEILING)
    raised = np.where(missing, _imputed(raised, seen, favour, status, party), raised)
    unreported = missing * (status != 1) * np.clip(-favour / _HOPELESS_LEAN, 0, 1)
    return pl.DataFrame(
        {
            "money_lead": (party * raised).sum(axis=0),
            "incumbent_money": (party * raised * (status == 1)).sum(axis=0),
            "no_report": -(party * unreported).sum(axis=0),
            "money_unknown": missing.any(axis=0).astype(float),
        }
    )


def _imputed(raised: Floats, seen: Bools, favour: Floats, status: Floats, party: Floats) -> Floats:
    """Log receipts as the year's other candidates predict: by party, status, lean and opponent."""
    rival = raised[::-1]
    member, open_seat, challenger = status == 1, status == 0, status == -1
    columns = [
        *(kind * term for kind in (member, open_seat, challenger) for term in (1, favour)),
        *(kind * np.abs(favour) for kind in (open_seat, challenger)),
        *(kind * np.nan_to_num(rival) for kind in (challenger, ~challenger)),
        np.isnan(rival),
        party * np.ones_like(raised),
    ]
    design = np.stack(columns, axis=-1)
    gram = design[seen].T @ design[seen] + _RIDGE * np.eye(len(columns))
    predicted: Floats = design @ np.linalg.solve(gram, design[seen].T @ raised[seen])
    return predicted
