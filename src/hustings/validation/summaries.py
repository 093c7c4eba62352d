"""Pooled accuracy and within-party R², with intervals from resampling people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hustings.errors import check_range
from hustings.numerics.arrays import Floats

_FEWEST = 3
_MOST_DRAWS = 100_000
COUNTS = ("choices", "errors", "party_errors", "cv_errors", "cv_party_errors")


@dataclass(frozen=True)
class Bootstrap:
    """Draws of whole people, so that a member's sessions stay together."""

    draws: int
    seed: int

    def __post_init__(self) -> None:
        check_range("draws", self.draws, 0, _MOST_DRAWS)
        check_range("seed", self.seed, 0)

    def totals(self, rows: pl.DataFrame, columns: Sequence[str]) -> Floats:
        """(columns, 1 + draws): the sums as they are, then in each resample of ``person``."""
        sums = rows.group_by("person").agg(pl.col(columns).cast(pl.Float64).sum()).sort("person")
        values, people = sums.drop("person").to_numpy(), sums.height
        random = np.random.default_rng(self.seed)
        totals = [values.sum(axis=0)[None]]
        batch = max(1, 1_000_000 // people)
        for done in range(0, self.draws if people >= _FEWEST else 0, batch):
            size = min(batch, self.draws - done)
            picks = random.integers(people, size=(size, people)) + people * np.arange(size)[:, None]
            totals.append(np.bincount(picks.ravel(), None, picks.size).reshape(size, -1) @ values)
        return np.concatenate(totals).T


def estimate(name: str, values: Floats, prefix: str | None = None) -> dict[str, float | None]:
    """The first value as ``name``, and the middle 95% of the others as ``lower`` and ``upper``."""
    draws = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]):
        draws = draws[:0]
    lower, upper = np.quantile(draws, [0.025, 0.975]).tolist() if len(draws) else (None, None)
    prefix = f"{name}_" if prefix is None else prefix
    point = float(values[0]) if np.isfinite(values[0]) else None
    return {name: point, f"{prefix}lower": lower, f"{prefix}upper": upper}


def groups(rows: pl.DataFrame, by: Sequence[str]) -> Iterator[tuple[dict[str, Any], pl.DataFrame]]:
    """Each group's labels and rows, in order of first appearance."""
    for key, group in rows.group_by(by, maintain_order=True):
        yield dict(zip(by, key, strict=True)), group


def frame(records: Sequence[dict[str, Any]]) -> pl.DataFrame:
    """Records as a table, in which a figure that never exists is still a column of numbers."""
    table = pl.DataFrame(records, infer_schema_length=None)
    return table.with_columns(pl.col(pl.Null).cast(pl.Float64))


@np.errstate(divide="ignore", invalid="ignore")
def accuracy(members: pl.DataFrame, by: Sequence[str], bootstrap: Bootstrap) -> pl.DataFrame:
    """``pcp, pcp_party, improvement, n``, and the same cross-validated, for each group."""
    records = []
    for labels, group in groups(members, by):
        choices, errors, party, cv_errors, cv_party = bootstrap.totals(group, COUNTS)
        fitted = estimate("improvement", 1 - errors / party, "")
        records.append(
            labels
            | {"pcp": 1 - errors[0] / choices[0], "pcp_party": 1 - party[0] / choices[0]}
            | {"improvement": fitted["improvement"], "n": group.height}
            | fitted
            | {
                "cv_pcp": 1 - cv_errors[0] / choices[0],
                "cv_pcp_party": 1 - cv_party[0] / choices[0],
            }
            | estimate("cv_improvement", 1 - cv_errors / cv_party, "cv_")
        )
    return frame(records).fill_nan(None)


@np.errstate(divide="ignore", invalid="ignore")
def paired(pairs: pl.DataFrame, bootstrap: Bootstrap) -> pl.DataFrame:
    """Two measures' improvements over party on the members who have both, and their difference."""
    records = []
    for labels, group in groups(pairs, ("measure", "versus")):
        ours, theirs, party = bootstrap.totals(group, ("errors", "versus_errors", "party_errors"))
        gains = {
            "improvement": 1 - ours[0] / party[0],
            "versus_improvement": 1 - theirs[0] / party[0],
        }
        records.append(
            labels
            | {name: gain if np.isfinite(gain) else None for name, gain in gains.items()}
            | estimate("difference", (theirs - ours) / party, "")
            | {"n": group.height}
        )
    return frame(records)


@np.errstate(divide="ignore", invalid="ignore")
def within_party(members: pl.DataFrame, by: Sequence[str], bootstrap: Bootstrap) -> pl.DataFrame:
    """The correlation ``r`` of ``score`` with ``benchmark``, and ``r2``, pooled over sessions.

    Bodies have separate scales, so each is centred on its own means.
    """
    records = []
    for labels, group in groups(members.drop_nulls(["benchmark", "party"]), by):
        x, y = (pl.col(name) - pl.col(name).mean().over("body") for name in ("score", "benchmark"))
        terms = group.select("person", n=1, x=x, y=y, xx=x * x, yy=y * y, xy=x * y)
        n, sx, sy, xx, yy, xy = bootstrap.totals(terms, terms.columns[1:])
        r = np.clip((n * xy - sx * sy) / np.sqrt((n * xx - sx * sx) * (n * yy - sy * sy)), -1, 1)
        if group.height < _FEWEST or min(group[c].n_unique() for c in ("score", "benchmark")) < 2:
            r[:] = np.nan
        figures = estimate("r2", r * r, "")
        if figures["lower"] is not None and np.nanquantile(r[1:] * np.sign(r[0]), 0.025) < 0:
            figures["lower"] = 0.0  # the interval for r spans zero
        records.append(labels | {"r": estimate("r", r[:1])["r"]} | figures | {"n": group.height})
    return frame(records)


def coverage(population: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """By measure and party: the share who have a score, and how they differ from the rest."""
    measures = members.select(pl.col("measure").unique(maintain_order=True))
    scored = members.select("measure", "label", "id", scored=True)
    everyone = measures.join(population, how="cross", maintain_order="left").join(
        scored, on=["measure", "label", "id"], how="left", maintain_order="left"
    )
    has = pl.col("scored").is_not_null()
    return everyone.group_by("measure", "party", maintain_order=True).agg(
        members=pl.len(),
        scored=has.sum(),
        coverage=has.mean(),
        benchmark_scored=pl.col("benchmark").filter(has).mean(),
        benchmark_unscored=pl.col("benchmark").filter(~has).mean(),
    )
