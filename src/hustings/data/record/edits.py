"""A user's edits of the public races."""

import polars as pl

from hustings.core.offices import Office
from hustings.core.tables.races import PLACE, conformed
from hustings.data.record.assumptions import still_assumed
from hustings.data.record.sources import SOURCES
from hustings.errors import InputError, some
from hustings.wording import option

_ROUNDING = 1e-4  # of a share that was written to a file and read back

ABOUT_INCUMBENT = (
    *("freshman", "appointed", "last_district"),
    *("incumbent_icpsr", "incumbent_score", "may_retire"),
)
"""The columns that describe a race's incumbent, and go with them."""


def filled(races: pl.DataFrame, *, has_last_district: bool | None = None) -> pl.DataFrame:
    """Defaults for what a user's table leaves unsaid.

    Without a column ``last_district``, an incumbent won the same seat unless it was redrawn.
    """
    if has_last_district is None:
        has_last_district = "last_district" in races.columns
    running = pl.col("incumbent") != 0
    stayed = pl.when(~pl.col("redrawn"), ~pl.col("appointed")).then(pl.coalesce("seat", "district"))
    return (
        conformed(races)
        .with_columns(
            pl.col("incumbent").fill_null(0),
            pl.col("freshman", "appointed", "redrawn", "holder_unknown").fill_null(False),
            pl.col("may_retire", "may_redraw").fill_null(False),
        )
        .with_columns(
            pl.col("holder_unknown") & ~running,
            pl.col("appointed", "may_retire") & running,
            pl.col("may_redraw") & ~pl.col("redrawn"),
        )
        .with_columns(
            last_district=pl.when(running).then("last_district" if has_last_district else stayed)
        )
    )


def laid_over(own: pl.DataFrame, public: pl.DataFrame, office: Office) -> pl.DataFrame:
    """A user's rows of one year, with the ``public`` values of the columns that they lack."""
    _check_names(own, public, office)
    own = own.drop(*PLACE, "special", strict=False)
    lacking = [name for name in public.columns if name not in own.columns and name != "assumed"]
    known = public.select("district", *lacking, held=pl.col("incumbent"))
    rows = own.join(known, on="district", how="left", maintain_order="left")
    # What the record says of a member does not hold for someone whom the user puts in their place.
    same = pl.col("incumbent") == pl.col("held")
    rows = rows.with_columns(pl.when(same).then(x) for x in ABOUT_INCUMBENT if x in lacking)
    if "assumed" in own.columns:  # a user clears it once a race is settled
        presumed = pl.col("assumed").is_not_null()
        rows = rows.with_columns(pl.when(presumed).then(pl.col("^may_(retire|redraw)$")))
    rows = still_assumed(filled(rows))
    return rows.with_columns(pl.col("president").fill_null(public["president"][0]))


def changed_results(own: pl.DataFrame, public: pl.DataFrame) -> pl.DataFrame:
    """Those of a user's rows whose result is not the ``public`` one.

    A row without a ``decided`` day keeps the public one, so that a runoff stays hidden before it.
    """
    rows = conformed(own).drop_nulls("winner")
    recorded = public.select("year", "district", "winner", "dem_share", "decided")
    rows = rows.join(
        recorded, on=["year", "district"], how="left", suffix="_public", maintain_order="left"
    )
    share, public_share = pl.col("dem_share"), pl.col("dem_share_public")
    same_share = share.is_null() | ((share - public_share).abs() < _ROUNDING).fill_null(False)
    same = pl.col("winner").eq_missing(pl.col("winner_public")) & same_share
    rows = rows.filter(~same).with_columns(pl.coalesce("decided", "decided_public"))
    return conformed(rows)


def _check_names(own: pl.DataFrame, public: pl.DataFrame, office: Office) -> None:
    sources, year = SOURCES[office.key], own["year"][0]
    unknown = set(own["district"]) - set(public["district"])
    if sources.last_known_map is not None and year > sources.last_known_map:
        unknown = {name for name in unknown if not sources.has_race(name, year)}
    if not unknown:
        return
    special = ", or GA-special to add a special election" if sources.with_specials else ""
    example = "GA" if office.statewide else "PA-07"
    raise InputError(
        f"{year} has no {office.name} race named {some(sorted(unknown))}. Write races like "
        f"{example}{special}, or choose another {option('office')}. For your own chamber, give its "
        "name there, and earlier years with their dem_share for the model to learn from."
    )
