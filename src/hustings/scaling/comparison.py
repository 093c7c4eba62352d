"""Whether one member is left of another, or of where they were."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import polars as pl

from hustings.core.result import Result
from hustings.errors import InputError
from hustings.output.figures import chance_phrase
from hustings.scaling.orientation import rows_of
from hustings.scaling.questions import TIMES

_SAID = 3  # pairs that are put in words


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Comparison(Result):
    """A row for each pair: the ``gap`` from one to the other, and ``p_left``, that it is over 0."""

    def headline(self) -> list[str]:
        return sentences(self.table.tail(_SAID))

    def preview(self) -> pl.DataFrame:
        shown = [name for name in TIMES if name in self.table.columns]
        return self.table.select(
            pl.coalesce("name", "id"),
            *shown,
            pl.coalesce("other_name", "other_id"),
            *("gap", "lower", "upper", "p_left"),
        ).tail(20)


def chosen_pairs(members: pl.DataFrame, named: Sequence[str | int]) -> list[tuple[int, int]]:
    """Pairs of rows: each two of those ``named``, or one member's first row and last.

    Members with a row for each session are compared in each that they share.
    """
    rows = [rows_of(members, str(member), "The member") for member in named]
    if len(rows) == 1 and len(rows[0]) > 1:
        return [(rows[0][0], rows[0][-1])]
    if len({own[0] for own in rows}) < max(len(rows), 2):
        raise InputError("Name two or more different members to compare.")
    keys = [name for name in TIMES if name in members.columns and name != "body"]
    when = members.select(keys).rows() if keys else [()] * members.height
    pairs = []
    for one, other in combinations(rows, 2):
        shared = [(a, b) for a, b in product(one, other) if when[a] == when[b]]
        pairs += shared or [(one[-1], other[-1])]
    return pairs


def sentences(pairs: pl.DataFrame) -> list[str]:
    """Each row of a table of pairs, in words."""
    lines = []
    for pair in pairs.to_dicts():
        side, chance = (
            ("left", pair["p_left"]) if pair["gap"] >= 0 else ("right", 1 - pair["p_left"])
        )
        one, other = _who(pair, ""), _who(pair, "other_")
        if one == other:
            one, other = pair["id"], pair["other_id"]
        low, high = sorted(pair[end] * (1 if side == "left" else -1) for end in ("lower", "upper"))
        lines.append(
            f"There is {chance_phrase(chance)} that {one} is {side} of {other}: "
            f"by {abs(pair['gap']):.2f} (95% interval {low:.2f} to {high:.2f})."
        )
    return lines


def _who(pair: dict[str, Any], prefix: str) -> str:
    party = pair[f"{prefix}party"]
    times = [name for name in TIMES if name in pair and name != "body"]
    when = f" in {pair[prefix + times[0]]}" if times else ""
    return f"{pair[f'{prefix}name'] or pair[f'{prefix}id']}{f' ({party})' if party else ''}{when}"
