"""Measures against two benchmarks

Each published measure is tested on the House by `validate`, first against DW-NOMINATE and then
with `--benchmark unfolding`. The 112th is the Congress for which Tausanovitch and Warshaw have the
most measures. These are later editions of their measures, and most draw on whole careers.
Each result gives the verdict, the held-out improvement over party, and the R² among Democrats and
among Republicans. The rows for first terms are prospective.
"""

import hustings
from benchmarks.harness import Measurement

HEADINGS = ("Measure", "Against DW-NOMINATE", "Against unfolding", "Verdict", "")
CASES = (
    ("112", "cfscore,twitter_2015,voter_perceptions,voter_ratings", False),
    ("116-117", "cfscore,twitter_2018,voter_perceptions,voter_ratings,shor_mccarty", False),
    ("112-117", "voter_ratings", True),
    ("116-117", "shor_mccarty_2018", True),
)


def _figures(row):
    return (
        f"{row['verdict']}: {row['cv_improvement']:.1%}; {row['r2_dem']:.2f}, {row['r2_rep']:.2f}"
    )


def run():
    for congress, measures, prospective in CASES:
        plain, unfolded = (
            hustings.validate(
                measures,
                chamber="house",
                congress=congress,
                benchmark=benchmark,
                prospective=prospective,
                ceilings=False,
            ).table.iter_rows(named=True)
            for benchmark in ("nominate", "unfolding")
        )
        for before, after in zip(plain, unfolded, strict=True):
            who = "first terms" if prospective else "members"
            yield Measurement(
                f"`{before['measure']}`, {before['n']} {who}, House {congress}",
                _figures(before),
                _figures(after),
                "same" if before["verdict"] == after["verdict"] else "changes",
            )
