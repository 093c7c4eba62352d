"""``hustings.district_bias``."""

import polars as pl

from hustings.core.options import takes
from hustings.core.result import dropped
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading.own import accounted
from hustings.scaling.roll_calls import chosen_votes
from hustings.validation.options import ScoresAndVotes
from hustings.validation.result import DistrictBias
from hustings.validation.roster import presidential_vote, roster, with_benchmark
from hustings.validation.score_join import join_scores
from hustings.validation.score_sources import load_scores
from hustings.validation.statistics.district_bias import FEWEST_PEOPLE, bias_regressions


@accounted
@takes(ScoresAndVotes)
def district_bias(options: ScoresAndVotes) -> DistrictBias:
    """Regress each measure on DW-NOMINATE, the presidential vote and their product, by party.

    The Republican presidential share is the ``rep_pres`` column of the scores; for the House it
    is looked up if that is absent.
    """
    store = Store()
    table, sessions = (
        load_scores(store, options.scores, options.measure),
        chosen_votes(store, options),
    )
    public = options.congress is not None
    seated, source = with_benchmark(store, roster(store, sessions, public), sessions)
    joined = join_scores(table, seated, sessions, overrides=options.overrides)
    rows = with_presidential_vote(store, joined.scored, public)
    fits = bias_regressions(rows)
    if fits.is_empty():
        raise InputError(
            f"No party has {FEWEST_PEOPLE} scored members whose presidential votes are known and "
            "differ. Add party, and rep_pres: the Republican presidential share in each district."
        )
    left_out = [joined.dropped]
    for column, what in (("rep_pres", "presidential vote"), ("benchmark", "DW-NOMINATE score")):
        lacking = rows.filter(pl.col(column).is_null()).unique(["label", "id"], maintain_order=True)
        names = (
            f"{label}: {id_}".removeprefix(": ") for label, id_ in lacking["label", "id"].rows()
        )
        left_out.append(dropped("member", names, f"has no {what}"))
    unfitted = rows.join(fits, on=["measure", "party"], how="anti")["measure", "party"]
    names = (
        f"{name}, {party or 'no party'}"
        for name, party in unfitted.unique(maintain_order=True).rows()
    )
    left_out.append(dropped("group", names, "too few members, or all alike"))
    return store.credited(
        DistrictBias(
            title="District bias",
            table=fits,
            details={
                "members": rows[
                    "measure", "session", "id", "name", "party", "score", "benchmark", "rep_pres"
                ],
                "unmatched": joined.unsettled,
            },
            settings={"dwnominate": source},
            dropped=pl.concat(left_out),
        )
    )


def with_presidential_vote(store: Store, scored: pl.DataFrame, public: bool) -> pl.DataFrame:
    """Fill ``rep_pres`` from the public record, unless the user gave it."""
    if not public or scored["rep_pres"].count():
        return scored
    votes = presidential_vote(store, scored.unique(["label", "id"]))
    return scored.drop("rep_pres").join(
        votes, on=["label", "id"], how="left", maintain_order="left"
    )
