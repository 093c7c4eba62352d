"""What parties and outside groups spend on a race, estimated from its nominees' money.

Outside money goes to close races between two strong campaigns, and each side's is met by the
other's. With D and R the nominees' own spending and c = 4p(1 − p), each side gets

    rate · √(D·R) · c^0.75

``python -m benchmarks prices`` derives the rates from the FEC's records and scores the formula.
"""

import polars as pl

from hustings.core.offices import HOUSE, SENATE

RATES = {HOUSE.key: 1.3, SENATE.key: 1.9}
"""Outside dollars in a toss-up for each of a nominee's own: the mean of 2016 to 2024.

Single cycles ran from 0.9 to 1.8 in the House, and from 1.5 to 2.5 in the Senate.
A cycle's total is what the chamber's two party committees and two leading super PACs reported,
times the ratio of all outside money to theirs in the transactions of 2016.
"""

# Against the record by race, 0.75 and 1 fit alike and 0.5 fits worse. The lower of the two is the
# less likely to make a long shot look cheap.
_CLOSENESS_POWER = 0.75


def closeness() -> pl.Expr:
    """1 for a toss-up and 0 for a certain seat, from a side's ``win_prob``."""
    return (4 * pl.col("win_prob") * (1 - pl.col("win_prob"))).clip(0)


def outside_money(own: pl.Expr, rate: float) -> pl.Expr:
    """Each side's outside dollars, given its nominee's ``own``. A ``district`` has two rows."""
    return rate * own.product().over("district").sqrt() * closeness() ** _CLOSENESS_POWER
