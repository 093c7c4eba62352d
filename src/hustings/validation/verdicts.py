"""Whether a measure passed, by the two standards of Tausanovitch and Warshaw (2016).

It must predict roll calls better than party does, and it must tell a party's members apart.
"""

from collections.abc import Collection, Mapping
from typing import Any

import polars as pl

from hustings.core.parties import party_name
from hustings.errors import some

PASSED, PARTLY, FAILED = "passed", "passed in part", "failed"
CIRCULAR, UNTESTED = "circular", "untested"

# The paper faults measures that "fail to explain even half the variation" within a party.
_ENOUGH_EXPLAINED = 0.5
_FEWEST = 10  # members, for a verdict on a measure or on one of its parties
_MOST_SENTENCES = 2
_MOST_NAMED = 3
_MEANINGS = {
    PASSED: "Passed",
    PARTLY: "Beat party, but explained under half of the differences within one",
    FAILED: "Did not clearly beat party",
    CIRCULAR: "Built from roll calls, so not testable on them",
    UNTESTED: "Too few members or errors to test",
}


def with_verdicts(
    table: pl.DataFrame, within_party: pl.DataFrame, circular: Collection[str]
) -> pl.DataFrame:
    """Add each measure's ``verdict``. The baseline and the ceilings have none."""

    def verdict(row: Mapping[str, Any]) -> str | None:
        if row["role"] != "measure":
            return None
        if row["measure"] in circular:
            return CIRCULAR
        if row["cv_lower"] is None or row["n"] < _FEWEST:
            return UNTESTED
        if row["cv_lower"] <= 0:
            return FAILED
        explained = _explained(within_party, row["measure"]).values()
        return PASSED if all(r2 >= _ENOUGH_EXPLAINED for r2 in explained) else PARTLY

    return table.with_columns(
        verdict=pl.Series(list(map(verdict, table.iter_rows(named=True))), dtype=pl.String)
    )


def findings(measures: pl.DataFrame, within_party: pl.DataFrame) -> list[str]:
    """A sentence on each measure; for more than two, their names under each verdict."""
    if measures.height <= _MOST_SENTENCES:
        return [_finding(row, within_party) for row in measures.iter_rows(named=True)]
    return [
        f"{meaning}: {some(named, _MOST_NAMED)}."
        for verdict, meaning in _MEANINGS.items()
        if (named := measures.filter(verdict=verdict)["measure"].to_list())
    ]


def _finding(row: Mapping[str, Any], within_party: pl.DataFrame) -> str:
    """One measure's verdict, and the figures behind it."""
    name, verdict = f"“{row['measure']}”", row["verdict"]
    if verdict == CIRCULAR:
        return f"The test of {name} is circular: that measure was itself built from roll calls."
    if verdict == UNTESTED:
        return f"{name} cannot be judged: it covers too few members, or party makes no errors."
    gain = row["cv_improvement"]
    errors = f"it makes {abs(gain):.1%} {'fewer' if gain >= 0 else 'more'} errors than party alone"
    if verdict == FAILED:
        return f"{name} failed: {errors}{', which could be chance' if gain > 0 else ''}."
    explained = list(_explained(within_party, row["measure"]).items())
    if not explained:
        return f"{name} {verdict}: {errors}."
    (party, r2), *other = explained
    shares = f"{r2:.0%} of the differences among {party}"
    shares += "".join(f" and {r2:.0%} among {party}" for party, r2 in other)
    link = "and" if verdict == PASSED else "but"
    return f"{name} {verdict}: {errors}, {link} explains {shares}."


def _explained(within_party: pl.DataFrame, measure: str) -> dict[str, float]:
    """The R² in the two largest parties, the lower first.

    Where a measure orders two parties in opposite directions, the weaker order explains nothing.
    """
    if within_party.is_empty():
        return {}
    fits = within_party.filter(pl.col("n") >= _FEWEST, measure=measure)
    fits = fits.sort("n", "party", descending=[True, False]).head(2).fill_null(0)
    direction = pl.col("r").sort_by("r2").last().sign()
    fits = fits.select("party", r2=pl.when(pl.col("r").sign() == direction).then("r2").otherwise(0))
    return {party_name(party): r2 for party, r2 in fits.sort("r2", "party").rows()}
