"""Every nominee's position: by their record, or else by what members like them have done."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from hustings.core.offices import HOUSE
from hustings.core.tables.evidence import RECENT_YEARS, CandidateEvidence, holder
from hustings.core.tables.races import SIGN
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.prediction.predictors import (
    FEWEST,
    campaign,
    context,
    describe_people,
    donor_blocks,
    reliability,
    slope,
)
from hustings.prediction.records import records
from hustings.prediction.result import INTERVALS
from hustings.prediction.ridge import Block, RidgeFit, regress

RECORD = "record"

_LIKELY_TO_MATTER = 3.0  # a column this many times as large has a weaker penalty to start from
_TRUSTED = 0.5  # of the precision that a source gains on members, whose votes it has already seen


class Placed(NamedTuple):
    """What :func:`place` finds.

    Attributes:
        nominees: The year's campaigns, with ``score, se, party_se, sources``, the
            intervals, and for those without a record ``lean_only``, the score from lean alone.
        held_out: ``party, sources, person, score, benchmark``: each sitting member's prediction
            when left out, and their record, as sources are added.
        unused: ``party, source`` where too few members have it, or nobody without a record.
    """

    nominees: pl.DataFrame
    held_out: pl.DataFrame
    unused: list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class _Belief:
    """Each (people,). A member's ``mean`` is made without their own record."""

    level: Floats
    error: Floats
    mean: Floats
    variance: Floats

    def refined(self, blocks: list[Block], weight: Floats) -> "_Belief":
        """Fit what is left over, among those whose ``weight`` for a further source is above 0."""
        has = weight > 0
        known = ~np.isnan(self.level[has])
        left = (self.level - self.mean)[has]
        so_far = slope(pl.Series(self.mean[has]), known, _LIKELY_TO_MATTER)
        fit = regress(
            [*so_far, *blocks], left, self.error[has], float(np.median(self.variance[has]))
        )
        mean, variance = self.mean.copy(), self.variance.copy()
        mean[has] += weight[has] * fit.held_out
        gain = variance[has] - fit.held_out_variance
        variance[has] -= weight[has] * _TRUSTED * gain
        return replace(self, mean=mean, variance=variance)


@serial_blas()
def place(evidence: CandidateEvidence) -> Placed:
    """Fit each party on its own."""
    parts = [_place_party(evidence, party) for party in SIGN]
    nominees = pl.concat(part.nominees for part in parts).sort("district", "party", "name")
    return Placed(
        _with_intervals(nominees),
        pl.concat(part.held_out for part in parts),
        [pair for part in parts for pair in part.unused],
    )


def _place_party(evidence: CandidateEvidence, party: str) -> Placed:
    record = records(evidence.terms.filter(party=party), evidence.votes)
    people = describe_people(evidence, party, record.table)
    level, error = people["level"].to_numpy(), people["variance"].to_numpy()
    known = ~np.isnan(level)
    lean_only = regress(slope(people["lean"], known), level, error).held_out
    seats = context(people)
    plain, fit = regress(seats, level, error), regress(seats + campaign(people), level, error)
    gain = plain.held_out_variance - fit.held_out_variance
    belief = _Belief(level, error, fit.held_out, plain.held_out_variance - _TRUSTED * gain)
    unforeseen = max(record.noise, _first_term_excess(people, plain, evidence.year))
    steps = {"lean alone": lean_only, "district, ratings and reports": belief.mean}
    used = {"district": np.ones(people.height, bool)}
    for source, column in (("ratings", "rating"), ("reports", "raised")):
        if slope(people[column], known):
            used[source] = people[column].is_not_null().to_numpy()

    unused = []
    if evidence.gifts is not None:
        weight = reliability(evidence.gifts, people["holder"])
        if (known & (has := weight > 0)).sum() >= FEWEST:
            blocks = donor_blocks(evidence.gifts, party, people["holder"].filter(has), known[has])
            belief = belief.refined(blocks, weight)
            steps["with gifts"], used["gifts"] = belief.mean, has
        if not ("gifts" in used and (has & ~known).any()):
            unused.append((party, "gifts"))
    scores = [] if evidence.scores is None else evidence.scores.partition_by("measure")
    for given in scores:
        name = given["measure"][0]
        values = people["holder"].replace_strict(given["holder"], given["score"], default=None)
        has = values.is_not_null().to_numpy()
        if blocks := slope(values.filter(has), known[has], _LIKELY_TO_MATTER):
            belief = belief.refined(blocks, has.astype(np.float64))
            steps[f"with {name}"], used[name] = belief.mean, has
        if not (blocks and (has & ~known).any()):
            unused.append((party, name))

    sources = [", ".join(name for name in used if used[name][row]) for row in range(len(level))]
    outsiders = people.select(
        "holder",
        score=belief.mean,
        variance=belief.variance + unforeseen,
        sources=pl.Series(sources),
        lean_only=lean_only,
    ).filter(~known)
    members = record.table.select(
        holder="person",
        score="level",
        variance=pl.col("variance")
        + record.drift * (evidence.year - pl.col("year")) / HOUSE.term
        + record.noise,
        sources=pl.lit(RECORD),
    )
    running = evidence.campaigns.filter(year=evidence.year, party=party).with_columns(
        holder=holder()
    )
    placed = pl.concat([members, outsiders], how="diagonal")
    nominees = running.join(placed, on="holder", how="left", maintain_order="left").with_columns(
        pl.col("score").clip(-1, 1),
        se=pl.col("variance").sqrt(),
        party_se=np.sqrt(record.shared),
    )
    sitting = known & (people["last_year"] == evidence.terms["year"].max()).to_numpy()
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
    return Placed(nominees, held_out, unused)


def _first_term_excess(people: pl.DataFrame, fit: RidgeFit, year: int) -> float:
    """How much further recent first terms fell from their held-out predictions than it expects."""
    since = HOUSE.previous_election(year) - RECENT_YEARS
    recent = (people["entered"] >= since) & people["first_term"].is_not_null()
    excess = (people["first_term"].to_numpy() - fit.held_out) ** 2 - fit.held_out_variance
    return float(excess[recent.to_numpy()].mean()) if recent.sum() >= FEWEST else 0.0


def _with_intervals(nominees: pl.DataFrame) -> pl.DataFrame:
    """Add normal intervals, which end where the scale does."""
    return nominees.with_columns(
        (pl.col("score") + NormalDist().inv_cdf(level) * pl.col("se")).clip(-1, 1).alias(name)
        for name, level in INTERVALS.items()
    )
