"""How well a measure predicts roll calls, beyond party (Tausanovitch and Warshaw 2016, eq. 5)."""

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats, Ints
from hustings.tables.rollcalls import RollCalls
from hustings.validation.logits import fit_logits


def divided_votes(votes: RollCalls) -> RollCalls:
    """Without the roll calls on which the whole chamber agreed: the paper's only screen."""
    divided = (votes.votes > 0).any(axis=0) & (votes.votes < 0).any(axis=0)
    return votes.keep_items(divided, "unanimous")


def count_errors(votes: Ints, scores: Floats, parties: pl.Series) -> dict[str, int]:
    """``choices, errors, party_errors`` of these members; both models are fitted on them alone."""
    errors = fit_logits(votes, scores).errors(votes, scores)
    return {
        "choices": int(np.count_nonzero(votes)),
        "errors": int(np.count_nonzero(errors)),
        "party_errors": party_errors(votes, parties),
    }


def party_errors(votes: Ints, parties: pl.Series) -> int:
    """The errors of predicting each party's majority, which is what a logit on party does."""
    labels = parties.fill_null("").to_numpy()
    blocs = (votes[labels == party] for party in set(labels))
    return sum(
        int(np.minimum((bloc > 0).sum(axis=0), (bloc < 0).sum(axis=0)).sum()) for bloc in blocs
    )


def accuracy() -> list[pl.Expr]:
    """``pcp, pcp_party, improvement, n``, pooled over rows of :func:`count_errors` and ``n``."""
    choices, errors, party = (pl.col(name).sum() for name in ("choices", "errors", "party_errors"))
    return [
        (1 - errors / choices).alias("pcp"),
        (1 - party / choices).alias("pcp_party"),
        pl.when(party > 0).then(1 - errors / party).alias("improvement"),
        pl.col("n").sum(),
    ]


def within_party_r2(members: pl.DataFrame) -> pl.DataFrame:
    """``measure, party, r2, n`` of ``score`` against ``benchmark``, both centred by ``session``."""
    group = ("measure", "party", "session")
    centred = members.drop_nulls(["benchmark", "party"]).with_columns(
        pl.col(name) - pl.col(name).mean().over(group) for name in ("score", "benchmark")
    )
    fits = centred.group_by("measure", "party", maintain_order=True).agg(
        r2=(pl.corr("score", "benchmark") ** 2).fill_nan(None), n=pl.len()
    )
    return fits.filter(pl.col("n") >= 3).sort("measure", "party")
