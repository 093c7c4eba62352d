"""Which of a person's scores stands for them in a session, and whether it came in time."""

import polars as pl

from hustings.errors import InputError, some

LATE = "dated after the member's first election"
MIDTERM = "its member joined mid-term, on a day that is not known, and it postdates the election"

_SEAT = ("measure", "label", "id")


def contemporaneous(offers: pl.DataFrame) -> pl.DataFrame:
    """One score per measure and seat: the session's own, or else a general one.

    ``offers`` pairs each seat with each of its person's scores, whose columns end in ``_given``.
    Among dated scores, the last before the session's end is taken, or else the earliest.
    """
    fits = pl.col("session_given").is_null() | pl.col("session").is_null()
    fits |= pl.col("session_given").str.to_lowercase() == pl.col("session").str.to_lowercase()
    later = (pl.col("as_of").dt.year() > pl.col("year") + 1).fill_null(False)
    day = pl.col("as_of").cast(pl.Int64)
    general = pl.col("session_given").is_null()
    return _best(offers.filter(fits), general, later, pl.when(later).then(day).otherwise(-day))


def prospective(offers: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each newcomer's last score up to their ``election``; and the ``row, reason`` refused.

    A measure with no score in time is an error.
    """
    if (undated := offers.filter(pl.col("as_of").is_null())).height:
        raise InputError(
            f"A prospective test needs each score's date, and row {undated['row'].min()!s} has "
            "none. Add an as_of column, or give --as-of: the last day whose data shaped the scores."
        )
    late = pl.col("as_of") > pl.col("election")
    labelled_later = pl.col("year_given") > pl.col("year") + 1
    timely = offers.filter(~late, ~labelled_later.fill_null(False))
    if refused := sorted(set(offers["measure"]) - set(timely["measure"])):
        first = offers.filter(measure=refused[0]).sort("as_of").row(0, named=True)
        raise InputError(
            f"No score of {some(refused)} is known to predate its member's first election: "
            f"that of {first['name'] or first['id']} is dated {first['as_of']}, and the election "
            f"was by {first['election']}. A prospective test needs scores from earlier data only."
        )
    chosen = _best(timely, -pl.col("as_of").cast(pl.Int64), -pl.col("year_given"))
    lost = _best(offers.filter(late), pl.col("as_of")).join(chosen, on=_SEAT, how="anti")
    in_term = pl.col("as_of").dt.year() <= pl.col("year")
    reason = pl.when(pl.col("midterm") & in_term).then(pl.lit(MIDTERM)).otherwise(pl.lit(LATE))
    return chosen, lost.select("row", reason=reason).unique("row").sort("row")


def _best(offers: pl.DataFrame, *preferences: pl.Expr) -> pl.DataFrame:
    """The first by ``preferences``. A switcher's own id and the seat's own body break ties."""
    same_body = pl.col("body_given").is_null() | pl.col("body").is_null()
    same_body |= pl.col("body").str.to_lowercase().str.ends_with(pl.col("body_given"))
    other_id = pl.col("id_given").ne_missing(pl.col("id"))
    ranked = offers.filter(same_body).sort(
        *preferences, other_id, pl.col("body_given").is_null(), -pl.col("row"), nulls_last=True
    )
    return ranked.unique(_SEAT, keep="first")
