"""Members' positions from their own votes: past Congresses, and the sitting one so far."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import Service
from hustings.core.tables.rollcalls import RollCalls
from hustings.numerics.arrays import Floats
from hustings.prediction.ridge import Block, regress

_RECENT_YEARS = 10  # of changes, to learn how much scores move
_MOVERS_YEARS = 30  # of moves from the House to the Senate, of which a party has two or so a year
_WHOLE = 0.5  # of the usual votes: a shorter score is not used to learn how much scores move
_FEWEST_VOTES = 25
_FEWEST_ANCHORS = 20
_LEAST_VARIANCE = 1e-4
_VAGUE = 1e6  # the variance of a position before its first score
_RECORD = pl.Schema(
    {"person": pl.String, "level": pl.Float64, "variance": pl.Float64, "year": pl.Int64}
)


@dataclass(frozen=True, eq=False)
class Records:
    """One party's members.

    Attributes:
        table: ``person, level, variance, year``: the position in the Congress chosen in ``year``,
            the last on record, with the variance of that estimate.
        drift: The variance of a true position's change from one Congress to the next.
        noise: The variance of a whole Congress's score about the true position.
        shared: The variance of the change that the whole party has in common.
        carried: Those in ``table`` who have a record only from the House.
    """

    table: pl.DataFrame
    drift: float
    noise: float
    shared: float
    carried: frozenset[str] = frozenset()


def records(service: Service, party: str, house: Records | None = None) -> Records:
    """Filter each member's scores as a random walk seen with noise, then add the latest votes.

    A score's noise is in inverse proportion to the votes that it rests on. A senator's walk starts
    from their record in the ``house``.

    The sitting Congress has no score yet. Its votes are put on the scale by regressing returning
    members' positions on them, which also places those in their first term.
    """
    terms = service.terms.filter(party=party)
    scored = terms.drop_nulls("score")
    years = np.array(HOUSE.elections(min(scored["year"]), max(scored["year"])))
    recent = years >= years[-1] - _RECENT_YEARS
    usual = scored.filter(pl.col("year") >= years[recent][0])["votes"].median()
    scored = scored.with_columns(length=(pl.col("votes").clip(1) / usual).fill_null(1))
    people, row = np.unique(scored["person"].to_numpy().astype(str), return_inverse=True)
    scores, length = np.full((2, len(people), len(years)), np.nan)
    cell = row, np.searchsorted(years, scored["year"].to_numpy())
    scores[cell], length[cell] = scored["score"].to_numpy(), scored["length"].to_numpy()
    drift, noise, shared = _movement(np.where(length >= _WHOLE, scores, np.nan)[:, recent])

    start = pl.DataFrame(schema=_RECORD)
    if house is not None:
        start = _carried_over(house.table, scored, drift, noise)
    table = pl.DataFrame({"person": people}).join(
        start, on="person", how="left", maintain_order="left"
    )
    level, variance, last = (
        table[name].fill_null(vague).to_numpy(writable=True)
        for name, vague in (("level", 0), ("variance", _VAGUE), ("year", 0))
    )
    # The Kalman filter for a local level.
    for year, score, error in zip(years, scores.T, (noise / length).T, strict=True):
        seen = ~np.isnan(score)
        ahead = variance[seen] + drift * (year - last[seen]) / HOUSE.term
        gain = ahead / (ahead + error[seen])
        level[seen] += gain * (score[seen] - level[seen])
        variance[seen], last[seen] = gain * error[seen], year
    table = pl.DataFrame({"person": people, "level": level, "variance": variance, "year": last})
    carried = start.join(table, on="person", how="anti")
    table = pl.concat([table, carried])
    if service.votes is not None:
        table = _with_votes(table, party, service.votes, max(terms["year"]), drift)
    carried = carried.join(table, on=list(_RECORD), how="semi")
    return Records(table.sort("person"), drift, noise, shared, frozenset(carried["person"]))


def _carried_over(
    house: pl.DataFrame, scored: pl.DataFrame, drift: float, noise: float
) -> pl.DataFrame:
    """House records, each less sure by as much as earlier movers changed on entering the Senate."""
    first = scored.sort("year").unique("person", keep="first")
    first = first.select("person", "score", "length", entered="year")
    rows = house.join(first, on="person", how="left", maintain_order="left")
    rows = rows.filter((pl.col("year") <= pl.col("entered")).fill_null(True))
    movers = rows.filter(pl.col("entered") >= max(scored["year"]) - _MOVERS_YEARS)
    away = (pl.col("entered") - pl.col("year")) / HOUSE.term
    expected = pl.col("variance") + drift * away + noise / pl.col("length")
    excess = ((pl.col("score") - pl.col("level")) ** 2 - expected).filter(
        pl.col("length") >= _WHOLE
    )
    move = max(movers.select(excess.mean()).item() or 0.0, drift)
    return rows.with_columns(pl.col("variance") + move).select(*_RECORD)


def _movement(scores: Floats) -> tuple[float, float, float]:
    """A change over k Congresses has variance k·drift + 2·noise."""
    changes = [scores[:, lag:] - scores[:, :-lag] for lag in (1, 2)]
    one, two = (float(np.nanmean(change**2)) for change in changes)
    drift = float(np.clip(two - one, one / 10, one))
    measured = ~np.isnan(changes[0]).all(axis=0)
    shared = float(np.mean(np.nanmean(changes[0][:, measured], axis=0) ** 2))
    return max(drift, _LEAST_VARIANCE), max((one - drift) / 2, _LEAST_VARIANCE), shared


def _with_votes(
    past: pl.DataFrame, party: str, votes: RollCalls, year: int, drift: float
) -> pl.DataFrame:
    voted = np.count_nonzero(votes.votes, axis=1) >= _FEWEST_VOTES
    rows = voted & votes.members["party"].eq_missing(party).to_numpy()
    rows &= votes.members["person"].is_first_distinct().to_numpy()  # a new independent has two
    sitting = votes.members.filter(rows).select("person")
    sitting = sitting.join(past, on="person", how="left", maintain_order="left")
    if sitting["level"].count() < _FEWEST_ANCHORS:
        return past
    cast = votes.votes[rows].astype(np.float64)
    present = cast != 0
    centred = present * (cast - cast.sum(axis=0) / present.sum(axis=0).clip(1))
    centred /= max(np.sqrt((centred**2).sum(axis=1).mean()), 1e-9)
    fit = regress(
        [Block(centred, present.mean(axis=1) < 0.5)],
        sitting["level"].to_numpy(),
        (sitting["variance"] + drift * (year - sitting["year"]) / HOUSE.term).to_numpy(),
    )
    now = sitting.select(
        "person", level=fit.mean, variance=fit.variance, year=pl.lit(year, pl.Int64)
    )
    return pl.concat([past.join(now, on="person", how="anti"), now])
