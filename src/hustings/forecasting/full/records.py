"""What earlier elections say of each race, and the scale on which votes are modelled."""

import numpy as np
import polars as pl

from hustings.core.calendar import CENSUS_YEARS
from hustings.core.tables.races import SIDES, SIGN, TRAITS
from hustings.forecasting.full.specification import Background
from hustings.numerics.arrays import Floats

SAFE_LEAN = 0.2

WINNER = pl.col("winner").replace_strict(SIGN, default=None, return_dtype=pl.Int64)
"""1 where the Democrat won, −1 where the Republican did, else null."""

_NEW_MAP = 2  # seats are numbered anew in the year that ends in 2
_MOST_LOPSIDED = 0.97  # past this share, the logit would make much of a few votes

_YEARLY_MEMORY = 0.87  # a result counts half after five years
_PRIOR_RACES = 0.3  # of no over-performance, towards which a thin record shrinks
_MOST_AHEAD = 0.2  # a rout of a token opponent says no more than this


def stretch(share: pl.Expr) -> pl.Expr:
    """logit(share)/4: the share's distance from one half near a tie, and more further out."""
    share = share.clip(1 - _MOST_LOPSIDED, _MOST_LOPSIDED)
    return (share / (1 - share)).log() / 4


def unstretch(vote: Floats) -> Floats:
    """The inverse of :func:`stretch`."""
    return 0.5 + 0.5 * np.tanh(2 * vote)


def with_records(races: pl.DataFrame) -> pl.DataFrame:
    """Add what earlier elections say of each race. No row reads its own result or a later one.

    A member's ``record`` is how far they ran ahead when last opposed, one or two races ago. One
    who ``beat_member`` last time has no ``older_ahead``, since that race was the loser's. A seat
    has its ``last_ahead``, and the sign of the party that ``held`` it. Where the lean is unknown,
    the seat's last one stands in, and ``doubt`` is the variance of doing so.
    """
    same_lines, member = ~pl.col("redrawn"), pl.col("last_district").is_not_null()
    following = races.select(
        "seat", year="previous_year", next_lean=pl.when(same_lines).then("lean")
    )
    races = races.join(
        following.unique(["year", "seat"], keep="first"),
        on=["year", "seat"],
        how="left",
        maintain_order="left",
    )
    # A result is best judged against the presidential vote of the same day.
    races = races.with_columns(
        against=stretch(0.5 + pl.coalesce("lean_after", "next_lean", "lean"))
    )
    races = pl.concat(map(_with_margins, races.partition_by("year", maintain_order=True)))
    last_race = pl.coalesce("last_district", pl.when(same_lines).then("seat"))
    races = with_previous(races, last_race, last_ahead="ahead", held=WINNER)
    beaten = (pl.col("incumbent") * WINNER < 0).fill_null(False)
    own_record = pl.when(member & ~beaten).then("last_ahead")
    races = with_previous(races, "last_district", older_ahead=own_record, beat_member=beaten)
    races = with_previous(races, pl.coalesce("last_district", "seat"), last_lean="lean")
    redrawing = ((pl.col("lean") - pl.col("last_lean")) ** 2).filter("redrawn").mean()
    doubt = pl.coalesce(
        pl.when(pl.col("last_lean").is_not_null()).then(redrawing),
        pl.col("lean").var(),
        SAFE_LEAN**2,
    )
    return races.with_columns(
        record=pl.when(member).then(pl.coalesce("last_ahead", "older_ahead")),
        doubt=pl.when(pl.col("lean").is_null()).then(doubt).otherwise(0.0),
        vote=pl.when(pl.col("lean").is_not_null()).then(stretch(pl.col("dem_share"))),
        lean=pl.coalesce("lean", "last_lean", 0.0),
    )


def with_previous(
    races: pl.DataFrame, seat: str | pl.Expr, **columns: str | pl.Expr
) -> pl.DataFrame:
    """Add ``columns`` as they were in the race for ``seat`` in each row's ``previous_year``."""
    earlier = races.select(previous_year="year", earlier_seat="seat", **columns)
    return (
        races.with_columns(earlier_seat=seat)
        .join(earlier, on=["previous_year", "earlier_seat"], how="left", maintain_order="left")
        .drop("earlier_seat")
    )


def national_weights(races: pl.DataFrame, contested: pl.Series) -> Floats:
    """(races,): weights on the contested shares that give the mean share over all seats.

    An uncontested seat counts as a regression on lean and incumbency says it would have voted.
    """
    design, seen = _lean_and_incumbent(races, "lean"), contested.to_numpy()
    weights = seen.astype(float)
    gram = design[seen].T @ design[seen] + 1e-6 * np.eye(design.shape[1])  # for a table of one race
    weights[seen] += design[seen] @ np.linalg.solve(gram, design[~seen].sum(axis=0))
    normalised: Floats = weights / weights.sum()
    return normalised


def _with_margins(races: pl.DataFrame) -> pl.DataFrame:
    """Add how far one election's votes lay ``ahead`` of what lean and incumbency would give."""
    design = _lean_and_incumbent(races, "against")
    vote = races.select(stretch(pl.col("expected_share"))).to_series().to_numpy()
    seen = ~np.isnan(vote) & races["against"].is_not_null().to_numpy()
    slopes = np.linalg.lstsq(design[seen], vote[seen])[0]
    ahead = np.where(seen, vote - design @ slopes, np.nan)
    won = races.select(WINNER.fill_null(0)).to_series().to_numpy()
    # Where only the winner of a two-way race is known, its vote lay on their side of a tie.
    named = races.select(pl.all_horizontal(pl.col("dem_name", "rep_name").is_not_null()))
    called = np.isnan(vote) & (won != 0) & named.to_series().to_numpy()
    if called.any() and seen.sum() > len(slopes):
        called &= races["against"].is_not_null().to_numpy()
        sd = float(np.nanstd(ahead))
        ahead[called] = _given_the_winner(design[called] @ slopes, sd, won[called])
    return races.with_columns(ahead=pl.Series(ahead).fill_nan(None))


def _given_the_winner(expected: Floats, sd: float, won: Floats) -> Floats:
    """The mean of a normal error, given that ``expected`` plus it has the sign of ``won``."""
    from scipy.special import erfcx

    lead = won * expected / max(sd, 1e-9)
    inverse_mills_ratio = np.sqrt(2 / np.pi) / erfcx(-lead / np.sqrt(2))
    mean: Floats = won * sd * inverse_mills_ratio
    return mean


def _lean_and_incumbent(races: pl.DataFrame, lean: str) -> Floats:
    columns = (np.ones(races.height), races[lean].fill_null(0), races["incumbent"])
    return np.column_stack(columns).astype(float)


def with_demographics(races: pl.DataFrame, figures: pl.DataFrame) -> pl.DataFrame:
    """Add each trait's share less the year's mean, from the latest ``figures`` on earlier lines.

    A seat that has been redrawn since lies halfway between its old self and its state's mean, and
    after a census, when numbers move, at that mean. What is unknown is average.
    """
    seats = races.select(
        "year", "district", "state", redraws=pl.col("redrawn").cum_sum().over("district")
    )
    then = seats.select("district", "state", lines="year", redraws_then="redraws")
    figures = figures.join(then, on=["lines", "district"])
    maps = figures.select("trait", "lines").unique().sort("lines")
    states = figures.group_by("trait", "lines", "state").agg(
        state_share=pl.col("share").sort().mean()
    )
    decade = [(pl.col(name) - _NEW_MAP) // CENSUS_YEARS for name in ("year", "lines")]
    kept = (
        pl.when(pl.col("redraws") == pl.col("redraws_then"))
        .then(1.0)
        .when(decade[0] == decade[1])
        .then(0.5)
        .otherwise(0.0)
    )
    share = pl.col("state_share") + (kept * (pl.col("share") - pl.col("state_share"))).fill_null(0)
    for trait in TRAITS:
        rows = (
            seats.join_asof(maps.filter(trait=trait), left_on="year", right_on="lines")
            .join(states, on=["trait", "lines", "state"], how="left", maintain_order="left")
            .join(figures, on=["trait", "lines", "district"], how="left", maintain_order="left")
        )
        centred = (share - share.mean().over("year")).fill_null(0).alias(trait)
        races = races.hstack(rows.select(centred))
    return races


# Carrying forward the forecast of an election whose results are not known.
#
# Where nobody knows who won a seat, its incumbent is a Democrat with the forecast's chance p. The
# predictor takes the expected value 2p − 1, the member's record comes from the forecast share, and
# the doubt about both widens the race's own error.


def with_carried(races: pl.DataFrame, year: int, earlier: pl.DataFrame | None) -> pl.DataFrame:
    """Add ``expected_share`` to the election before ``year``, and the holders' chances to ``year``.

    Args:
        earlier: That election's forecast, ``district, dem_share, dem_win_prob, sd``; or ``None``
            if every seat's holder is known.
    """
    races = races.with_columns(pl.col("incumbent").cast(pl.Float64))
    if earlier is None:
        return races.with_columns(expected_share="dem_share", holder_prob=0.0, last_share_sd=0.0)
    forecast = earlier.select("district", share="dem_share", chance="dem_win_prob", sd="sd")
    opposed = (pl.col("year") == races["previous_year"][-1]) & pl.col("certain").is_null()
    unknown = (pl.col("year") == year) & pl.col("holder_unknown") & pl.col("chance").is_not_null()
    return (
        races.join(forecast, on="district", how="left", maintain_order="left")
        .with_columns(
            expected_share=pl.coalesce("dem_share", pl.when(opposed).then("share")),
            incumbent=pl.when(unknown).then(2 * pl.col("chance") - 1).otherwise("incumbent"),
            last_district=pl.when(unknown).then("district").otherwise("last_district"),
            holder_prob=pl.when(unknown).then("chance").otherwise(0.0),
            last_share_sd=pl.when(unknown).then("sd").otherwise(0.0),
        )
        .drop("share", "chance", "sd")
    )


def carried_variance(races: pl.DataFrame, per_incumbent: float, per_record: float) -> Floats:
    """(races,): the variance of ``per_incumbent·sign(s − ½) + per_record·s`` for the last share s.

    For a normal s, the sign has variance 4p(1 − p) and covariance 2·sd·φ(Φ⁻¹(p)) with s.
    """
    from scipy.special import ndtri

    chance, sd = races["holder_prob"].to_numpy(), races["last_share_sd"].to_numpy()
    density = np.exp(-0.5 * ndtri(chance) ** 2) / np.sqrt(2 * np.pi)
    variance: Floats = (
        per_incumbent**2 * 4 * chance * (1 - chance)
        + (per_record * sd) ** 2
        + 2 * per_incumbent * per_record * 2 * sd * density
    )
    return variance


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
    winner = pl.when(winner="D").then("dem_person").when(winner="R").then("rep_person")
    races = with_previous(races, "seat", last_winner=winner)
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
        # A holder whose name a user left beside an open seat is no recruit.
        recruit = ~sitting & pl.col(person).ne_missing(pl.col("last_winner"))
        challengers.append(pl.when(recruit).then(f"{side}_ahead"))
        winners.append(SIGN[party] * (recruit & pl.col(f"{side}_won")))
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
    return (
        races.join(known, on=key, maintain_order="left_right")
        .filter(pl.col("then") < pl.col("year"))
        .group_by("row")
        .agg(*more, ahead=fading_mean("ahead"))
    )


def fading_mean(column: str) -> pl.Expr:
    """The mean of results from ``then``, as they count in ``year``, and shrunk towards zero."""
    weight = _YEARLY_MEMORY ** (pl.col("year") - pl.col("then")) * pl.col(column).is_not_null()
    return (weight * pl.col(column)).sum() / (weight.sum() + _PRIOR_RACES)
