"""``hustings.followers``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from hustings.core.options import takes
from hustings.core.spelling import spelt_as
from hustings.errors import InputError
from hustings.files.citizens.fitted import read_fitted
from hustings.files.citizens.networks import read_follows
from hustings.files.reading.own import Source, accounted
from hustings.scaling.candidates import Candidates, listed, named
from hustings.scaling.followers.model import FITTED_COLUMNS, fit_followers, score_users
from hustings.scaling.scores import Scores


@dataclass(frozen=True)
class FollowerOptions(Candidates):
    """Which follows to scale.

    Attributes:
        follows: Long (user, id) or wide (a row per user, 1 for a follow).
        onto: An earlier result or its saved table. The users are then scored against its
            accounts, and are the main table.
    """

    follows: Source | Sequence[Source]
    _: KW_ONLY
    onto: Scores | Source | None = None


@accounted
@takes(FollowerOptions)
def followers(options: FollowerOptions) -> Scores:
    """Positions of accounts from who follows them. The table ``users`` has the users'."""
    onto, members, anchor = options.onto, options.members, options.anchor
    sources = listed(options.follows, "a file of follows, with the columns user and id")
    if onto is None:
        return fit_followers(named(read_follows(sources), members), anchor=anchor)
    if anchor is not None or members is not None:
        raise InputError("The fitted accounts fix the scale. Leave out anchor and members.")
    accounts = read_fitted(onto, {"id": FITTED_COLUMNS})
    ties = read_follows(sources)
    accounts = accounts.with_columns(spelt_as(accounts["id"], ties.candidates["id"]))
    return score_users(ties, accounts)
