"""``hustings.unfolding``."""

from collections.abc import Sequence

from hustings.data.cache.store import Store
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers
from hustings.files.votes.vote_codes import Codes
from hustings.scaling.chains import Sampling
from hustings.scaling.roll_calls import VoteSources, WhichVotes, chosen_votes
from hustings.scaling.screening import pool_divided
from hustings.scaling.spells import split_records
from hustings.scaling.unfolding.estimate import UnfoldingScores, fit_unfolding


@accounted
def unfolding(
    votes: VoteSources | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    members: Source | None = None,
    yea: Codes = None,
    nay: Codes = None,
    transpose: bool = False,
    anchor: str | None = None,
    min_votes: int | None = None,
    lop: float = 0.0,
    split: str | Sequence[str] | None = None,
    draws: int | None = None,
    max_draws: int | None = None,
    chains: int = 4,
    seed: int = 0,
) -> UnfoldingScores:
    """Ideal points that allow both ends to vote against the middle.

    Each vote's support may rise, fall or have a single peak along the scale. Several sessions
    give one point per member.

    Args:
        votes: One or more files, folders or frames: long (id, item, vote), wide (a row per
            member), or in a publisher's layout.
        chamber: house, senate or both. With files, the body to keep, such as assembly; committee
            votes are read only as committees.
        congress: Read Voteview's votes in place of files: 112, 107-113 or 107,109.
        members: A table of id, name and party, joined by id.
        yea: The codes for a yea, such as 1,2,3, if votes are not 1 and 0 or words.
        nay: The codes for a nay.
        transpose: The table has a row for each vote and a column for each member.
        anchor: The id or name of a member to put on the positive side.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        lop: Drop votes whose minority has this share or less.
        split: Give a member a position before and after a vote or session, as in Jeffords=169; or
            party, for a position in each party that a member sat for. May be repeated.
        draws: Sample the posterior: at least this many draws in all, and more until the chains
            converge. Without it, a quick estimate.
        max_draws: Stop here even if they have not; by default 20,000.
        chains: How many chains share the draws.
        seed: For the chains.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.rollcalls import legislature
        >>> fit = hustings.unfolding(legislature(members=30, items=100).wide())
        >>> fit.table.columns[:5]
        ['id', 'name', 'party', 'score', 'se']
    """
    sampling = Sampling.asked(draws, max_draws, chains, seed)
    store = Store()
    which = WhichVotes(
        votes,
        chamber=chamber,
        congress=congress,
        members=members,
        yea=yea,
        nay=nay,
        transpose=transpose,
    )
    pooled = pool_divided(split_records(chosen_votes(store, which), split), lop)
    fit = fit_unfolding(pooled, anchor=anchor, lop=lop, min_votes=min_votes, sampling=sampling)
    return store.credited(fit)
