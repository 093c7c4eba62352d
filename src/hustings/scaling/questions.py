"""What draws say about ranks, parties, pivots and pairs of members.

Each quantity is found in every draw and then summarised, so its interval holds the errors of all
the members who bear on it. All are on the first dimension.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.benches import Bench
from hustings.scaling.pivots import PIVOT_NAMES, pivot_places

TIMES = ("body", "congress", "session", "cycle")
"""The columns that tell one member's rows apart."""

_TAIL = 0.025
_LEAST_CHANCE = 0.0005  # a member whose chance of being a pivot rounds to nothing is not listed
_LOWER_CHAMBERS = ("house", "assembly")
_GAP = "R − D"
_FIGURES = dict.fromkeys(("se", "lower", "upper"), pl.Float64)


def draws_table(members: pl.DataFrame, draws: Floats) -> pl.DataFrame:
    """A row for each draw and member, from (chains, draws, members, dims)."""
    chains, length, size, dims = draws.shape
    number = np.repeat(np.arange(chains * length), size)
    keys = members.select("id", *(name for name in TIMES if name in members.columns))
    scores = draws.reshape(-1, dims)
    return pl.DataFrame({"draw": number + 1, "chain": number // length + 1}).with_columns(
        *keys[np.tile(np.arange(size), chains * length)],
        *(pl.Series(f"score{d + 1 if d else ''}", scores[:, d]) for d in range(dims)),
    )


def rank_columns(members: pl.DataFrame, draws: Floats) -> dict[str, Ints]:
    """The median ``rank`` from the left and its 95% interval, among those scored at one time."""
    count = len(draws)
    tail = int(_TAIL * count)
    places = {"rank": count // 2, "rank_lower": tail, "rank_upper": count - 1 - tail}
    found = np.empty((len(places), members.height), np.int64)
    for _, rows in rows_by_time(members):
        ranks = np.empty((len(rows), count), np.int32)
        for number, draw in enumerate(draws):
            ranks[draw[rows].argsort(), number] = np.arange(1, len(rows) + 1)
        ranks.sort(axis=1)
        found[:, rows] = ranks[:, list(places.values())].T
    return dict(zip(places, found, strict=True))


def rows_by_time(members: pl.DataFrame) -> list[tuple[dict[str, str], Ints]]:
    """The labels and rows of each session or cycle, if any member is scored in more than one."""
    keys = [name for name in TIMES if name in members.columns]
    if not keys or members["id"].is_unique().all():
        return [({}, np.arange(members.height))]
    parts = members.select(keys).with_row_index().partition_by(keys)
    return [({key: str(part[key][0]) for key in keys}, part["index"].to_numpy()) for part in parts]


def party_table(benches: Sequence[Bench]) -> pl.DataFrame:
    """Each party's median member, and the gap from the Democrats' to the Republicans'."""
    rows = []
    for bench in benches:
        parties, medians = bench.members["party"], {}
        for party in parties.drop_nulls().unique().sort():
            among = (parties == party).fill_null(False).to_numpy()
            medians[party] = np.median(bench.draws[:, among], axis=1)
            figures = _summary("score", medians[party])
            rows.append(bench.labels | {"party": party, "members": int(among.sum())} | figures)
        if {"D", "R"} <= medians.keys():
            gap = _summary("score", medians["R"] - medians["D"])
            rows.append(bench.labels | {"party": _GAP} | gap)
    columns = {"party": pl.String, "members": pl.Int64, "score": pl.Float64} | _FIGURES
    return _labelled(rows, benches, columns)


def pivot_table(benches: Sequence[Bench]) -> pl.DataFrame:
    """Where each pivot stands, and who is likeliest to be it."""
    rows = []
    for bench in benches:
        names = bench.members.select(pl.coalesce("name", "id")).to_series()
        for pivot, (positions, chances) in pivot_draws(bench).items():
            who = {"likeliest": names[int(chances.argmax())], "chance": float(chances.max())}
            chamber = {"members": len(names), "at_vote": bench.vote}
            figures = _summary("score", positions)
            rows.append(bench.labels | {"pivot": PIVOT_NAMES[pivot]} | figures | who | chamber)
    columns = {"pivot": pl.String, "score": pl.Float64} | _FIGURES
    columns |= {"likeliest": pl.String, "chance": pl.Float64}
    return _labelled(rows, benches, columns | {"members": pl.Int64, "at_vote": pl.String})


def pivotal_table(benches: Sequence[Bench]) -> pl.DataFrame:
    """Everyone who may be each pivot, the likeliest first."""
    rows = []
    for bench in benches:
        for pivot, (_, chances) in pivot_draws(bench).items():
            likely = bench.members.with_columns(chance=chances).filter(chances >= _LEAST_CHANCE)
            for member in likely.sort("chance", descending=True, maintain_order=True).to_dicts():
                rows.append(bench.labels | {"pivot": PIVOT_NAMES[pivot]} | member)
    columns = dict.fromkeys(("pivot", "id", "name", "party"), pl.String)
    return _labelled(rows, benches, columns | {"chance": pl.Float64})


def pivot_draws(bench: Bench) -> dict[str, tuple[Floats, Floats]]:
    """Each pivot's position in each draw, and each member's chance of being it.

    In a chamber of even size the two middle members are each half the median.
    """
    size, body = bench.members.height, bench.labels.get("body", "").lower().split()
    filibuster = not set(body) & set(_LOWER_CHAMBERS)
    order = bench.draws.argsort(axis=1)
    found: dict[str, tuple[Floats, Floats]] = {}
    for pivot, places in pivot_places(size, filibuster=filibuster).items():
        holders = order[:, places]
        positions = np.take_along_axis(bench.draws, holders, axis=1).mean(axis=1)
        found[pivot] = positions, np.bincount(holders.ravel(), minlength=size) / holders.size
    return found


def pair_table(
    members: pl.DataFrame, draws: Floats, pairs: Sequence[tuple[int, int]]
) -> pl.DataFrame:
    """For each pair of rows: how far right of the first the other is, and the chance that it is."""
    rows = []
    for one, other in pairs:
        gaps = draws[:, other].astype(np.float64) - draws[:, one]
        chance = float(np.mean((gaps > 0) + (gaps == 0) / 2))
        rows.append(_summary("gap", gaps) | {"p_left": chance})
    figures = pl.DataFrame(rows, {"gap": pl.Float64} | _FIGURES | {"p_left": pl.Float64})
    who = members.select("id", "name", "party", "score", *(n for n in TIMES if n in members))
    firsts, others = (who[[pair[side] for pair in pairs], :] for side in (0, 1))
    return pl.DataFrame([*firsts, *others.select(pl.all().name.prefix("other_")), *figures])


def _summary(name: str, draws: Floats) -> dict[str, Any]:
    lower, upper = np.quantile(draws, [_TAIL, 1 - _TAIL]).tolist()
    mean, sd = draws.mean(dtype=np.float64), draws.std(ddof=1, dtype=np.float64)
    return {name: float(mean), "se": float(sd), "lower": lower, "upper": upper}


def _labelled(
    rows: list[dict[str, Any]], benches: Sequence[Bench], columns: dict[str, Any]
) -> pl.DataFrame:
    labels = [name for name in TIMES if any(name in bench.labels for bench in benches)]
    return pl.DataFrame(rows, dict.fromkeys(labels, pl.String) | columns)
