"""Whole-cycle totals, which stand in for transactions that are not at hand."""

import datetime as dt
from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, Office
from hustings.core.tables.transactions import KEPT
from hustings.data.cache.store import Store
from hustings.data.money.federal import runs_for
from hustings.data.money.rules import LATE
from hustings.data.money.sides import OTHER_OFFICE, not_nominee
from hustings.data.publishers import district_totals
from hustings.data.publishers.fec_reports import deadline

CANDIDATE_TOTALS = "FEC candidate totals"
COORDINATED_TOTALS = "Coordinated totals"
INDEPENDENT_TOTALS = "Independent totals"

_RECEIPTS = {"individual": "individual", "other_pac": "pac", "party_connected": "party_gifts"}
_REFUNDS = {"individual": "individual_refunds", "other_pac": "committee_refunds"}


def of_nominees(
    totals: pl.DataFrame,
    nominees: pl.DataFrame,
    as_of: dt.date | None,
    offices: Sequence[Office] = (HOUSE,),
) -> pl.DataFrame:
    """``weball`` with each row's ``district, side`` and ``outcome``.

    Only a nominee's main id counts, since one campaign's totals can stand under several.
    """
    seats = nominees.select("fec_id", "district", side="party").unique("fec_id", keep="first")
    late = pl.lit(False) if as_of is None else (deadline(pl.col("through")) > as_of).fill_null(True)
    outcome = (
        pl.when(~runs_for(pl.col("fec_id"), offices))
        .then(pl.lit(OTHER_OFFICE))
        .when(pl.col("district").is_null())
        .then(pl.lit(not_nominee(offices)))
        .when(late)
        .then(pl.lit(LATE))
        .otherwise(pl.lit(KEPT))
    )
    joined = totals.drop("district").join(seats, on="fec_id", how="left", maintain_order="left")
    return joined.with_columns(outcome=outcome)


def receipts(totals: pl.DataFrame, donor_type: str) -> pl.DataFrame:
    """One type of donor's gifts, less refunds, from :func:`of_nominees`."""
    amount = pl.col(_RECEIPTS[donor_type]).fill_null(0)
    if donor_type in _REFUNDS:
        amount -= pl.col(_REFUNDS[donor_type]).fill_null(0)
    rows = totals.select("district", "side", "outcome", amount=amount)
    return _labelled(rows.filter(pl.col("amount") != 0), CANDIDATE_TOTALS, donor_type, "direct")


def coordinated(store: Store, year: int, as_of: dt.date | None) -> pl.DataFrame:
    """The DCCC's and NRCC's coordinated spending."""
    rows = _by_district(store, ("dccc", "nrcc"), year, as_of)
    return _labelled(rows, COORDINATED_TOTALS, "national_party", "coordinated")


def independent(store: Store, year: int, as_of: dt.date | None) -> pl.DataFrame:
    """All independent spending. It ranks districts roughly, and understates Republicans'."""
    rows = _by_district(store, ("independent",), year, as_of)
    return _labelled(rows, INDEPENDENT_TOTALS, None, "independent")


def _by_district(
    store: Store, spenders: tuple[str, ...], year: int, as_of: dt.date | None
) -> pl.DataFrame:
    paths = store.locate(district_totals.totals_entry(spender, year) for spender in spenders)
    seat = pl.col("district").str.contains(r"^[A-Z]{2}-\d\d$") & pl.col("side").is_in(["D", "R"])
    counted = LATE if as_of is not None and as_of.year <= year else KEPT
    outcome = pl.when(seat).then(pl.lit(counted)).otherwise(pl.lit(OTHER_OFFICE))
    return pl.concat(map(district_totals.read_totals, paths)).with_columns(outcome=outcome)


def _labelled(rows: pl.DataFrame, source: str, donor_type: str | None, kind: str) -> pl.DataFrame:
    return rows.with_columns(
        source=pl.lit(source),
        donor_type=pl.lit(donor_type, pl.String),
        kind=pl.lit(kind),
        date=pl.lit(None, pl.Date),
        count=pl.lit(1, pl.UInt32),
    )
