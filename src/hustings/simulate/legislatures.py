"""The returns of a made-up legislature, with a row for each candidate."""

from collections.abc import Sequence

import numpy as np
import polars as pl

_LEAN_SD, _DRIFT_SD, _NOISE_SD, _SWING_SD = 0.13, 0.02, 0.03, 0.02
_INCUMBENCY, _RETIREMENT, _CANDIDATE_SD = 0.025, 0.2, 0.03
_HOPELESS, _STAYS_HOME = 0.68, 0.5  # where a party would get so little, it runs half of the time
_VOTERS = 40_000


def simulate_returns(
    districts: int, years: Sequence[int], *, seats: int = 1, precincts: int = 1, seed: int = 0
) -> pl.DataFrame:
    """``year, district, name, party, votes``, with ``seats`` and ``precinct`` if there are several.

    Each district's normal vote drifts, the state swings, and members run a little ahead.
    """
    random = np.random.default_rng(seed)
    normal = 0.5 + random.normal(0, _LEAN_SD, districts)
    members: list[list[tuple[str, str]]] = [[] for _ in range(districts)]
    rows = []
    for year in years:
        normal += random.normal(0, _DRIFT_SD, districts)
        shares = normal + random.normal(0, _SWING_SD) + random.normal(0, _NOISE_SD, districts)
        for number, share in enumerate(shares.clip(0.12, 0.88)):
            running = [each for each in members[number] if random.random() > _RETIREMENT]
            ballot = _ballot(float(share), float(normal[number]), running, seats, random)
            members[number] = [(name, party) for name, party, _ in ballot[:seats]]
            rows += [(year, number + 1, *candidate) for candidate in ballot]
    returns = pl.DataFrame(rows, ["year", "district", "name", "party", "votes"], orient="row")
    if seats > 1:
        returns = returns.with_columns(seats=seats)
    return returns if precincts == 1 else _by_precinct(returns, precincts)


def _ballot(
    share: float,
    normal: float,
    members: list[tuple[str, str]],
    seats: int,
    random: np.random.Generator,
) -> list[tuple[str, str, int]]:
    """``name, party, votes`` of one district's candidates, with the leader first."""
    ballot = []
    for party, own, usual in (("D", share, normal), ("R", 1 - share, 1 - normal)):
        names = [name for name, side in members if side == party]
        sitting = len(names)
        if not names and 1 - usual > _HOPELESS and random.random() < _STAYS_HOME:
            continue
        names += [_name(random) for _ in range(seats - sitting)]
        for place, name in enumerate(names):
            ahead = 2 * _INCUMBENCY * (place < sitting) + random.normal(0, _CANDIDATE_SD)
            ballot.append((name, party, round(_VOTERS * max(own + ahead, 0.05))))
    return sorted(ballot, key=lambda candidate: -candidate[2])


def _name(random: np.random.Generator) -> str:
    consonants, vowels = random.choice(list("bdfgklmnprstvz"), 7), random.choice(list("aeiou"), 7)
    letters = "".join(one + other for one, other in zip(consonants, vowels, strict=True))
    return f"{letters[:6]} {letters[6:]}".title()


def _by_precinct(returns: pl.DataFrame, precincts: int) -> pl.DataFrame:
    """The same votes, spread evenly."""
    rows = returns.with_columns(precinct=pl.int_ranges(precincts)).explode("precinct")
    votes, precinct = pl.col("votes"), pl.col("precinct")
    return rows.with_columns(
        votes=votes // precincts + (precinct < votes % precincts),
        precinct=pl.format("Ward {}-{}", "district", precinct),
    )
