"""Every nominee's position, from their record and from what members like them have done."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence
from hustings.core.tables.races import SIGN
from hustings.numerics.arrays import Bools, Floats
from hustings.numerics.threads import serial_blas
from hustings.prediction.predictors import (
    FEWEST,
    campaign_blocks,
    describe_people,
    district_blocks,
    donor_blocks,
    linear_block,
    reliability,
)
from hustings.prediction.records import Records, records
from hustings.prediction.result import HOUSE_RECORD, INTERVALS, RECORD
from hustings.prediction.ridge import Block, RidgeFit, regress

_LIKELY_TO_MATTER = 3.0  # a column this many times as large has a weaker penalty to start from
_SHARE_OF_GAIN = (
    0.5  # of the precision that a source gains on members, whose votes it has already seen
)


class Placed(NamedTuple):
    """What :func:`place` finds.

    Attributes:
        nominees: The year's campaigns, with ``score, se, party_se, sources, record_weight``, the
            intervals, ``lean``, and ``lean_only``, the score from lean alone.
        others: The same for the evidence's other contenders.
        held_out: ``party, sources, person, score, benchmark``: each sitting member's prediction
            when left out, and their record, as sources are added.
        unused: ``party, source`` where too few members have it, or nobody without a record.
    """

    nominees: pl.DataFrame
    others: pl.DataFrame
    held_out: pl.DataFrame
    unused: list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class _Posterior:
    """The positions of one party's people, given the sources so far. Arrays are (people,).

    Attributes:
        level: The position from a member's own record; NaN for someone with no record.
        error: The variance of that position.
        mean: The prediction. A member's is made without their own record.
        variance: The variance of the prediction.
    """

    level: Floats
    error: Floats
    mean: Floats
    variance: Floats

    @property
    def known(self) -> Bools:
        """Who has a record."""
        return ~np.isnan(self.level)

    def updated(self, blocks: list[Block], weight: Floats) -> "_Posterior":
        """Regress the residuals on a further source, among those whose ``weight`` is above 0."""
        has = weight > 0
        residual = (self.level - self.mean)[has]
        so_far = linear_block(pl.Series(self.mean[has]), self.known[has], _LIKELY_TO_MATTER)
        fit = regress(
            [*so_far, *blocks], residual, self.error[has], float(np.median(self.variance[has]))
        )
        mean, variance = self.mean.copy(), self.variance.copy()
        mean[has] += weight[has] * fit.held_out
        gain = variance[has] - fit.held_out_variance
        variance[has] -= weight[has] * _SHARE_OF_GAIN * gain
        return replace(self, mean=mean, variance=variance)


class _Source(NamedTuple):
    """Gifts or a measure, which only some people have.

    Attributes:
        name: What the result calls it.
        weight: (people,): how far it counts for each person; 0 for those without it.
        blocks: Its columns for those who have it; ``None`` if too few members do.
    """

    name: str
    weight: Floats
    blocks: list[Block] | None


@serial_blas()
def place(evidence: CandidateEvidence) -> Placed:
    """Fit each party on its own."""
    parts = [_place_party(evidence, party) for party in SIGN]
    order = ("district", "party", "name")
    return Placed(
        pl.concat(part.nominees for part in parts).sort(order),
        pl.concat(part.others for part in parts).sort(order),
        pl.concat(part.held_out for part in parts),
        [pair for part in parts for pair in part.unused],
    )


def _place_party(evidence: CandidateEvidence, party: str) -> Placed:
    house = None if evidence.house is None else records(evidence.house, party)
    record = records(evidence.service, party, house)
    people = describe_people(evidence, party, record.table)
    level, error = people["level"].to_numpy(), people["variance"].to_numpy()
    known = ~np.isnan(level)

    lean_only = regress(linear_block(people["lean"], known), level, error).held_out
    seats = district_blocks(people)
    plain = regress(seats, level, error)
    fit = regress(seats + campaign_blocks(people), level, error)
    gain = plain.held_out_variance - fit.held_out_variance
    variance = plain.held_out_variance - _SHARE_OF_GAIN * gain
    posterior = _Posterior(level, error, fit.held_out, variance)
    steps = {"lean alone": lean_only, "district, ratings and reports": posterior.mean}
    covered = {"district": np.ones(people.height, bool)}
    for name, column in (("ratings", "rating"), ("reports", "raised")):
        if linear_block(people[column], known):
            covered[name] = people[column].is_not_null().to_numpy()

    unused = []
    for source in _further_sources(evidence, party, people["holder"], known):
        has = source.weight > 0
        if source.blocks is not None:
            posterior = posterior.updated(source.blocks, source.weight)
            steps[f"with {source.name}"] = posterior.mean
            covered[source.name] = has
        if source.blocks is None or not (has & ~known).any():
            unused.append((party, source.name))

    unforeseen = max(record.noise, _first_term_excess(people, plain, evidence.year))
    sources = [
        ", ".join(name for name, has in covered.items() if has[row]) for row in range(people.height)
    ]
    expected = people.select(
        "holder",
        prior=posterior.mean,
        prior_variance=posterior.variance,
        sources=pl.Series(sources),
        lean_only=lean_only,
    )
    placed = _with_intervals(
        _contenders(evidence, party, record, expected, unforeseen), evidence.limit
    )
    sitting = known & (people["last_year"] == evidence.service.terms["year"].max()).to_numpy()
    held_out = pl.concat(
        people.select(
            party=pl.lit(party),
            sources=pl.lit(step),
            person="holder",
            score=mean,
            benchmark="level",
        ).filter(sitting)
        for step, mean in steps.items()
    )
    return Placed(placed.filter("nominee"), placed.remove("nominee"), held_out, unused)


def _further_sources(
    evidence: CandidateEvidence, party: str, holders: pl.Series, known: Bools
) -> Iterator[_Source]:
    """Gifts, and then each measure, in the order in which they are added."""
    if evidence.gifts is not None:
        weight = reliability(evidence.gifts, holders)
        has, blocks = weight > 0, None
        if (known & has).sum() >= FEWEST:
            blocks = donor_blocks(evidence.gifts, party, holders.filter(has), known[has])
        yield _Source("gifts", weight, blocks)
    if evidence.scores is not None:
        for given in evidence.scores.partition_by("measure"):
            scores = holders.replace_strict(given["holder"], given["score"], default=None)
            has = scores.is_not_null().to_numpy()
            blocks = linear_block(scores.filter(has), known[has], _LIKELY_TO_MATTER)
            yield _Source(given["measure"][0], has.astype(np.float64), blocks or None)


def _contenders(
    evidence: CandidateEvidence,
    party: str,
    record: Records,
    expected: pl.DataFrame,
    unforeseen: float,
) -> pl.DataFrame:
    """The party's contenders, each at the precision-weighted mean of a record and a prior.

    The prior is what is ``expected`` of someone like them. It decides for those with no record, and
    matters for those whose record is short or old. ``unforeseen`` is the further variance of a
    first term.
    """
    absent = (HOUSE.previous_election(evidence.year) - pl.col("year")) / HOUSE.term
    members = record.table.select(
        "level", holder="person", variance=pl.col("variance") + record.drift * absent
    )
    leans = evidence.seats.filter(year=evidence.year)
    rows = (
        evidence.contenders()
        .filter(party=party)
        .join(expected, on="holder", how="left", maintain_order="left")
        .join(members, on="holder", how="left", maintain_order="left")
    )
    prior, weight = pl.col("prior_variance"), pl.col("record_weight")
    rows = rows.with_columns(record_weight=(prior / (prior + pl.col("variance"))).fill_null(0))
    variance = (1 - weight) * (prior + unforeseen) + weight * (record.drift + record.noise)
    return rows.with_columns(
        score=(1 - weight) * pl.col("prior") + weight * pl.col("level").fill_null(0),
        se=variance.sqrt(),
        party_se=np.sqrt(record.shared),
        sources=pl.when(pl.col("holder").is_in(record.carried))
        .then(pl.lit(HOUSE_RECORD))
        .when(weight > 0)
        .then(pl.lit(RECORD))
        .otherwise("sources"),
        lean=evidence.constituency.replace_strict(leans["district"], leans["lean"], default=None),
    )


def _first_term_excess(people: pl.DataFrame, fit: RidgeFit, year: int) -> float:
    """How much further recent first terms fell from their held-out predictions than it expects."""
    since = HOUSE.previous_election(year) - RECENT_YEARS
    recent = (people["entered"] >= since) & people["first_term"].is_not_null()
    excess = (people["first_term"].to_numpy() - fit.held_out) ** 2 - fit.held_out_variance
    return float(excess[recent.to_numpy()].mean()) if recent.sum() >= FEWEST else 0.0


def _with_intervals(placed: pl.DataFrame, limit: float) -> pl.DataFrame:
    """Add normal intervals. They and the scores end where the scale does."""
    score = pl.col("score").clip(-limit, limit)
    return placed.with_columns(
        score,
        *(
            (score + NormalDist().inv_cdf(level) * pl.col("se")).clip(-limit, limit).alias(name)
            for name, level in INTERVALS.items()
        ),
    )
