"""The earlier races of a district's nominees who are not its members."""

import polars as pl

from hustings.core.names import likeness, readable
from hustings.core.tables.races import SIDES, SIGN
from hustings.forecasting.full.records import fading_mean

_YEARS = 12  # an older race would count for under a fifth, and a namesake grows likelier
_SUFFIX = r"[\s,]+(jr|sr|ii|iii|iv)\.?$"


def with_recruits(races: pl.DataFrame) -> pl.DataFrame:
    """Add what each nominee's earlier races in the same state and for the same party say.

    ``challenger_record`` sums how far they ran ahead, and ``former_member``
    is signed for one who has won. The last election's winners are members, and so are left out.
    """
    races = races.with_row_index("row")
    runs = pl.concat(_runs(races, party) for party in SIDES)
    person = ("state", "sign", "surname")
    past = runs.select(*person, "won", "ahead", then="year", name_then="name")
    pairs = (
        runs.filter(~pl.col("sitting"))
        .join(past, on=person, suffix="_then", maintain_order="left_right")
        .filter((pl.col("year") - pl.col("then")).is_between(1, _YEARS))
    )
    same = [likeness(*names) > 0 for names in pairs.select("name", "name_then").iter_rows()]
    won = pl.col("won_then")
    recruits = (
        pairs.filter(pl.Series(same, dtype=pl.Boolean))
        .group_by("row", "sign", maintain_order=True)
        .agg(
            ahead=fading_mean("ahead_then"),
            won=won.any(),
            member=(won & (pl.col("then") >= pl.col("previous_year"))).any(),
        )
        .filter(~pl.col("member"))
        .group_by("row")
        .agg(
            challenger_record=pl.sum("ahead"), former_member=(pl.col("sign") * pl.col("won")).sum()
        )
    )
    return races.join(recruits, on="row", how="left", maintain_order="left").drop("row")


def _runs(races: pl.DataFrame, party: str) -> pl.DataFrame:
    """One party's named candidates. The ``surname`` only narrows the search for their races."""
    runs = races.select(
        *("row", "year", "previous_year", "state", "ahead"),
        name=f"{SIDES[party]}_name",
        sign=SIGN[party],
        sitting=pl.col("incumbent") * SIGN[party] > 0,
        won=pl.col("winner").eq_missing(party),
    ).drop_nulls("name")
    backwards = runs.filter(pl.col("name").str.contains(","))["name"].unique()
    plain = pl.col("name").replace({name: readable(name) for name in backwards})
    letters = plain.str.normalize("NFKD").str.to_lowercase().str.strip_chars()
    last_word = letters.str.replace(_SUFFIX, "").str.extract(r"([^\s-]+)$")
    return runs.with_columns(surname=last_word.str.replace_all(r"\W|\p{M}", ""))
