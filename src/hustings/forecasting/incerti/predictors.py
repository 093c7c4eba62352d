"""The six district predictors of Incerti's (2015) section 5.1."""

from collections.abc import Mapping

import polars as pl

from hustings.core.calendar import congress_elected_in
from hustings.core.means import steady_mean
from hustings.core.tables.fundamentals import UNCONTESTED_SHARE
from hustings.core.tables.races import SIGN, Races

FIRST_YEAR = 1980

# The ICPSR ids of the Democratic and Republican nominees; None has no score.
_NOMINEES = {
    1976: ("99906", "99905"),
    1980: ("99906", "99907"),
    1984: ("10813", "99907"),
    1988: (None, "99908"),
    1992: ("99909", "99908"),
    1996: ("99909", "10513"),
    2000: ("14423", "99910"),
    2004: ("14920", "99910"),
    2008: ("99911", "15039"),
    2012: ("99911", None),
}


def table_predictors(races: Races, year: int, jacobson: pl.DataFrame | None) -> pl.DataFrame:
    """From the table of races, for any year.

    An incumbent's last vote follows them to a new map, moved by the change in lean. A redrawn
    open seat's is its lean plus the last election's mean margin over lean. Positions are
    Nokken-Poole scores, and each party's mean stands for its presidential nominee and, in an
    open seat that it held, for the last member. ``office_holder`` is null after 2016.
    """
    table = pl.concat([races.before(year), races.of(year)])
    share = pl.coalesce(
        "dem_share", pl.col("winner").replace_strict(UNCONTESTED_SHARE, default=None)
    )
    last = table.select(pl.col("year") + 2, seat="district", share=share, old_lean="lean")
    level = last.group_by("year").agg(level=steady_mean(pl.col("share") - pl.col("old_lean")))
    incumbent, score, lean = pl.col("incumbent"), pl.col("incumbent_score"), pl.col("lean")
    table = (
        table.with_columns(
            seat=pl.coalesce("last_district", pl.when(~pl.col("redrawn")).then("district"))
        )
        .join(last, on=["year", "seat"], how="left", maintain_order="left")
        .join(level, on="year", how="left", maintain_order="left")
    )
    moved = pl.when("redrawn").then(lean - pl.col("old_lean")).fill_null(0)
    last_share = pl.coalesce(pl.col("share") + moved, pl.col("level") + lean).clip(0, 1)
    # A Congress that is still sitting has no scores yet; the one before it stands in.
    dem, rep = (
        steady_mean(score.filter(incumbent == SIGN[party])).over("year").forward_fill()
        for party in "DR"
    )
    holder = pl.when(incumbent != 0).then(incumbent).otherwise((pl.col("share") - 0.5).sign())
    typical = pl.when(holder > 0).then(dem).when(holder < 0).then(rep).otherwise((dem + rep) / 2)
    predictors = table.select(
        *("year", "district", "certain", "dem_share", "incumbent", "president"),
        freshman=incumbent * pl.col("freshman"),
        last_share=last_share,
        pres_lean=lean,
        relative_nominate=pl.coalesce(score, typical) - (0.5 + lean) * dem - (0.5 - lean) * rep,
    )
    if jacobson is None:
        return predictors.with_columns(office_holder=pl.lit(None, pl.Int64))
    quality = jacobson.select("year", "district", "office_holder").unique(
        ["year", "district"], keep="first"
    )
    return predictors.filter(pl.col("year") >= FIRST_YEAR).join(
        quality, on=["year", "district"], how="left", maintain_order="left"
    )


def paper_predictors(
    jacobson: pl.DataFrame, scores: pl.DataFrame, presidential_votes: Mapping[int, float]
) -> pl.DataFrame:
    """From the paper's own sources, which end in 2016 and have no lags on a new map."""
    score = steady_mean(pl.col("dwnom1"))
    members = scores.filter(pl.col("chamber") == "house")
    seat = members.group_by("congress", "district").agg(nominate=score)
    side = pl.col("party").replace_strict({"D": 1, "R": -1}, default=None)
    held = members.group_by("congress", "district", incumbent=side).agg(own=score)
    party = members.group_by("congress", incumbent=side).agg(typical=score)
    sitting = {year: congress_elected_in(year) - 1 for year in jacobson["year"].unique()}
    races = (
        jacobson.filter(pl.col("year") >= FIRST_YEAR)
        .with_columns(
            congress=pl.col("year").replace_strict(sitting),
            pres_year=(pl.col("year") - 1) // 4 * 4,
        )
        .join(seat, on=["congress", "district"], how="left")
        .join(held, on=["congress", "district", "incumbent"], how="left")
        .join(party, on=["congress", "incumbent"], how="left")
        .join(_nominee_scores(scores), on="pres_year")
    )
    incumbent, pres = pl.col("incumbent"), pl.col("pres_share")
    district_ideology = pres * pl.col("dem_nominee") + (1 - pres) * pl.col("rep_nominee")
    # On a redrawn map the incumbent's party is a surer guide than the district's number.
    last_winner = incumbent.replace_strict({1: "D", -1: "R"}, default=pl.col("last_winner"))
    return races.select(
        "year",
        "district",
        "certain",
        "incumbent",
        "freshman",
        "office_holder",
        dem_share=pl.when(~pl.col("odd")).then("dem_share"),
        last_share=pl.col("last_share").fill_null(
            last_winner.replace_strict(UNCONTESTED_SHARE, default=0.5)
        ),
        pres_lean=pres - pl.col("pres_year").replace_strict(presidential_votes),
        relative_nominate=(pl.coalesce("own", "typical", "nominate") - district_ideology).fill_null(
            0
        ),
    )


def _nominee_scores(scores: pl.DataFrame) -> pl.DataFrame:
    """Each nominee's last score. One who has none gets the mean of their party's nominees."""
    last = dict(scores.sort("congress").select("id", "dwnom1").iter_rows())
    rows = [(year, *(last.get(id_) for id_ in ids)) for year, ids in _NOMINEES.items()]
    table = pl.DataFrame(rows, ["pres_year", "dem_nominee", "rep_nominee"], orient="row")
    return table.with_columns(pl.col("dem_nominee", "rep_nominee").fill_null(strategy="mean"))
