"""``hustings validate``."""

from pathlib import Path

import hustings
from hustings.cli.common import PRINT, Output
from hustings.cli.vote_options import VOTES, VoteOptions


def validate(
    scores: str,
    /,
    *,
    votes: tuple[Path, ...] = (),
    measure: tuple[str, ...] = (),
    options: VoteOptions = VOTES,
    output: Output = PRINT,
) -> None:
    """Test scores against roll calls.

    Args:
        scores: A file of id, optionally congress, and a column per measure; or dwnominate-legacy.
        votes: A file of votes, in place of --chamber and --congress. May be repeated.
        measure: A column to test; by default all that hold numbers. May be repeated.
    """
    output.deliver(lambda: hustings.validate(scores, votes=votes, measure=measure, **vars(options)))
