"""What a state's earlier races, for either statewide office, say of its candidates."""

import polars as pl

from hustings.core.tables.races import SIDES, SIGN
from hustings.forecasting.full.records import stretch
from hustings.forecasting.full.specification import Background

_YEARLY_MEMORY = 0.87  # a result counts half after five years
_PRIOR_RACES = 0.3  # of no over-performance, towards which a thin record shrinks
_MOST_AHEAD = 0.2  # a rout of a token opponent says no more than this


def with_statewide_records(races: pl.DataFrame, background: Background) -> pl.DataFrame:
    """Add the predictors of a statewide race. No row reads its own result or a later one.

    A result is ``ahead`` by its distance from the state's lean plus the nation's vote. The
    ``record`` is the incumbent's mean of that over their own earlier races, the
    ``challenger_record`` is everyone else's, and the ``state_record`` that of all the state's.
    ``won_statewide`` is signed for a challenger who has won a statewide race.
    """
    known = pl.concat([races, background.related]).drop_nulls("winner")
    votes = {day: background.national_vote(day) - 0.5 for day in known["election"].unique()}
    national = pl.col("election").replace_strict(votes, default=0.0, return_dtype=pl.Float64)
    lean = stretch(0.5 + pl.coalesce("lean_after", "lean"))
    ahead = (stretch(pl.col("dem_share")) - lean - national).clip(-_MOST_AHEAD, _MOST_AHEAD)
    known = known.with_columns(ahead=ahead, then="year")
    races = races.with_row_index("row").with_columns(nation=national)

    states = _summed(races.select("row", "year", "state"), known.select("state", "then", "ahead"))
    races = races.join(states.rename({"ahead": "state_record"}), on="row", how="left")
    records, challengers, winners = [], [], []
    for party, side in SIDES.items():
        person = f"{side}_person"
        runs = known.select(person, "then", "ahead", won=pl.col("winner") == party)
        past = _summed(races.select("row", "year", person), runs, pl.col("won").any())
        races = races.join(
            past.rename({"ahead": f"{side}_ahead", "won": f"{side}_won"}), on="row", how="left"
        )
        sitting = pl.col("incumbent") == SIGN[party]
        records.append(pl.when(sitting).then(f"{side}_ahead"))
        challengers.append(pl.when(~sitting).then(f"{side}_ahead"))
        winners.append(SIGN[party] * (~sitting & pl.col(f"{side}_won")))
    return races.sort("row").with_columns(
        record=pl.sum_horizontal(records),
        challenger_record=pl.sum_horizontal(challengers),
        won_statewide=pl.sum_horizontal(winners),
        doubt=0.0,
        vote=pl.when(pl.col("lean").is_not_null()).then(stretch(pl.col("dem_share"))),
        lean=pl.col("lean").fill_null(0),
    )


def _summed(races: pl.DataFrame, known: pl.DataFrame, *more: pl.Expr) -> pl.DataFrame:
    """For each ``row``, the fading mean of ``ahead`` in the earlier races that share its key."""
    [key] = set(races.columns) & set(known.columns)
    weight = _YEARLY_MEMORY ** (pl.col("year") - pl.col("then")) * pl.col("ahead").is_not_null()
    return (
        races.join(known, on=key, maintain_order="left_right")
        .filter(pl.col("then") < pl.col("year"))
        .group_by("row")
        .agg(*more, ahead=(weight * pl.col("ahead")).sum() / (weight.sum() + _PRIOR_RACES))
    )
