"""The nine predictors of Incerti's (2015) section 5.1, from public data."""

import datetime as dt

import polars as pl

from hustings.errors import InputError
from hustings.forecasting.incerti import forecast_fundamentals
from hustings.sources import store
from hustings.sources.derived import derived
from hustings.sources.publishers import gov1347, jacobson, voteview
from hustings.tables.districts import congress_elected_in, president_party
from hustings.tables.forecast import Forecast
from hustings.tables.fundamentals import PREDICTORS, UNCONTESTED_SHARE

FIRST_YEAR = 1980
HINDSIGHT_NOTE = (
    "As in the paper, the DW-NOMINATE scores reflect votes cast after this election. Nothing "
    "else dated after the as-of day is used."
)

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
_MONTH_DAYS = 31


def incerti_forecast(year: int, *, as_of: dt.date | None = None, seed: int = 0) -> Forecast:
    """The fundamentals forecast of ``year``, as of 31 August or any earlier ``as_of``."""
    as_of = min(as_of or dt.date.max, dt.date(year, 8, 31))
    table = fundamentals(year, as_of)
    return forecast_fundamentals(table, year, as_of=as_of, seed=seed, notes=[HINDSIGHT_NOTE])


def fundamentals(year: int, as_of: dt.date) -> pl.DataFrame:
    """The table of fundamentals up to ``year``, without years on a new map."""
    if year % 2 or year % 10 == 2 or not FIRST_YEAR <= year <= jacobson.LAST_YEAR:
        raise InputError(
            f"The incerti model covers even years up to {jacobson.LAST_YEAR} that do not end in "
            f"2, when every district is redrawn; got {year}."
        )
    sources = (jacobson.HOUSE, voteview.LEGACY_SCORES, gov1347.APPROVAL, gov1347.GENERIC_BALLOT)
    paths = store.locate(sources)
    districts = derived("incerti-districts", paths[:2], _district_predictors)
    approval = gov1347.read_approval(paths[2]).filter(pl.col("end") <= as_of)
    ballot = gov1347.read_generic_ballot(paths[3]).filter(pl.col("end") <= as_of)
    national = pl.DataFrame(
        _national_predictors(earlier, min(as_of, dt.date(earlier, 8, 31)), approval, ballot)
        for earlier in range(FIRST_YEAR, year + 1, 2)
    )
    table = districts.join(national, on="year").filter(pl.col("year") % 10 != 2)
    return table.select("year", "district", "dem_share", "certain", *PREDICTORS)


def _national_predictors(
    year: int, day: dt.date, approval: pl.DataFrame, ballot: pl.DataFrame
) -> dict[str, float]:
    sign = 1 if president_party(year) == "D" else -1
    net = pl.col("approve") - pl.col("disapprove")
    return {
        "year": year,
        "net_approval": sign * _recent_mean(approval, net, day),
        "generic_ballot": _recent_mean(
            ballot, pl.col("dem") / (pl.col("dem") + pl.col("rep")), day
        ),
        "midterm": sign * (year % 4 == 2),
    }


def _recent_mean(polls: pl.DataFrame, value: pl.Expr, day: dt.date) -> float:
    """The mean over the month to ``day``; if it has no poll, over the nearest months that do."""
    months = ((day - pl.col("end")).dt.total_days() // _MONTH_DAYS).abs()
    return float(polls.filter(months == months.min()).select(value.mean()).item())


def _district_predictors() -> pl.DataFrame:
    scores = store.load(voteview.LEGACY_SCORES)
    members = scores.filter(pl.col("chamber") == "house")
    seat = members.group_by("congress", "district").agg(nominate=pl.col("dwnom1").mean())
    side = pl.col("party").replace_strict({"D": 1, "R": -1}, default=None)
    held = members.group_by("congress", "district", incumbent=side).agg(own=pl.col("dwnom1").mean())
    party = members.group_by("congress", incumbent=side).agg(typical=pl.col("dwnom1").mean())
    sitting = {
        year: congress_elected_in(year) - 1 for year in range(FIRST_YEAR, jacobson.LAST_YEAR + 1)
    }
    races = (
        jacobson.house()
        .filter(pl.col("year") >= FIRST_YEAR)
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
        pres_lean=pres - pres.mean().over("year"),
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
