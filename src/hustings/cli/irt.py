"""``hustings scale irt``."""

from pathlib import Path

import hustings
from hustings.cli.common import PRINT, Output
from hustings.cli.vote_options import SCALING, VOTES, ScaleOptions, VoteOptions


def irt(
    *files: Path,
    dims: int = 1,
    lop: float = 0.0,
    votes: VoteOptions = VOTES,
    scaling: ScaleOptions = SCALING,
    output: Output = PRINT,
) -> None:
    """Probit ideal points, at the posterior mode.

    Args:
        files: Votes: long (id, item, vote), wide (a row per member), or a publisher's layout.
        dims: The number of dimensions.
        lop: Drop votes whose minority has this share or less.
    """
    output.deliver(lambda: hustings.irt(files, dims=dims, lop=lop, **vars(votes), **vars(scaling)))
