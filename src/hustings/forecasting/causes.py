"""The causes into which a share is split, and how a move between two forecasts is laid to them."""

import polars as pl

NATION, MONEY, ADJUSTMENT = "nation", "money", "your adjustment"
OWN_POLLS, OTHER_POLLS, OTHER_MONEY = "district polls", "other races' polls", "other races' money"

_NOTHING = 1e-9
_RACE_CAUSE = ("district", "cause")


def moves(
    before: pl.DataFrame, after: pl.DataFrame, repolled: pl.Series, refunded: pl.Series
) -> pl.DataFrame:
    """``district, cause, change``: each race's move, laid to the inputs that changed.

    Polls that were already known hold a race back when anything else moves it. That is no news
    from them, so it is taken off the causes that did move, in proportion to their sizes. Money
    moves a race whose own receipts are the same only by comparison with other races'.

    Args:
        before: ``district, cause, effect`` on the earlier day; ``after`` has the later day's.
        repolled: The races whose polls differ between the two days.
        refunded: Those whose receipts differ.
    """
    cause, change, district = pl.col("cause"), pl.col("change"), pl.col("district")
    changes = (
        pl.concat([after, before.with_columns(-pl.col("effect"))])
        .group_by(_RACE_CAUSE, maintain_order=True)
        .agg(change=pl.sum("effect"))
        .filter(change.abs() > _NOTHING)
    )
    own_news = district.is_in(repolled.implode())
    other_news = repolled.n_unique() - own_news.cast(pl.Int64) > 0
    stale = ((cause == OWN_POLLS) & ~own_news) | ((cause == OTHER_POLLS) & ~other_news)
    held_back = (change * stale).sum().over("district")
    size = change.abs() * ~stale
    spillover = (cause == MONEY) & ~district.is_in(refunded.implode())
    # With no other cause, old polls moved a race only because the election came nearer.
    alone = stale.all().over("district")
    return (
        changes.with_columns(
            change=pl.when(alone)
            .then(change)
            .when(~stale)
            .then(change + held_back * size / size.sum().over("district")),
            cause=pl.when(alone)
            .then(pl.lit(NATION))
            .when(spillover)
            .then(pl.lit(OTHER_MONEY))
            .otherwise(cause),
        )
        .drop_nulls("change")
        .group_by(_RACE_CAUSE, maintain_order=True)
        .agg(change.sum())
    )
