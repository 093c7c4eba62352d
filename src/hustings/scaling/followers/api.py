"""``hustings.followers``."""

from collections.abc import Sequence

from hustings.core.spelling import spelt_as
from hustings.errors import InputError
from hustings.files.citizens.networks import read_fitted, read_follows
from hustings.files.reading.own import Source, accounted
from hustings.scaling.followers.model import FITTED_COLUMNS, fit_followers, score_users
from hustings.scaling.load_ties import listed, named
from hustings.scaling.scores import Scores


@accounted
def followers(
    follows: Source | Sequence[Source],
    *,
    members: Source | None = None,
    anchor: str | None = None,
    onto: Scores | Source | None = None,
) -> Scores:
    """Positions of accounts from who follows them. The table ``users`` has the users'.

    Args:
        follows: Long (user, id) or wide (a row per user, 1 for a follow).
        members: The candidates' id, name and party, joined by id.
        anchor: The id or name of a candidate to put on the positive side.
        onto: An earlier result or its saved table. The users are then scored against its
            accounts, and are the main table.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.citizens import follows
        >>> made_up = follows(candidates=20, users=400)
        >>> fit = hustings.followers(made_up.rows, members=made_up.candidates)
        >>> fit.table.sort("score")["party"].gather([0, -1]).to_list()
        ['D', 'R']
    """
    sources = listed(follows, "a file of follows, with the columns user and id")
    if onto is None:
        return fit_followers(named(read_follows(sources), members), anchor=anchor)
    if anchor is not None or members is not None:
        raise InputError("The fitted accounts fix the scale. Leave out anchor and members.")
    accounts = read_fitted(onto, {"id": FITTED_COLUMNS})
    ties = read_follows(sources)
    accounts = accounts.with_columns(spelt_as(accounts["id"], ties.candidates["id"]))
    return score_users(ties, accounts)
