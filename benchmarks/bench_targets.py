"""Target lists, and how early forecasts move.

All are backtests that know only what was known on the day, scored on seats whose lines did not
change; 2022 has too few. The first rows count the House races that ended within 5 points, among
the first 40 targets of 6 January in the odd year and among the 40 closest results of the election
before. Nothing in the ranking was chosen on them. The next rows take the races that were in play
on an early day, in 2014 to 2026. They give the mean squared move to the autumn, and the fall in
the stated variance, as parts of that day's variance; the part that hustings assumes was fitted to
those. The last rows compare the chances of being in play with what the autumn's forecasts said.
"""

import datetime as dt

import polars as pl

import hustings
from benchmarks.harness import Measurement
from hustings.data.cache.store import Store
from hustings.data.record.race_table import race_table
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.money.autumn import autumn_day, days_to_autumn, resolved_share
from hustings.money.projection import IN_PLAY

HEADINGS = ("Case", "hustings", "Beside it", "Out of", "Target")
JUDGED = (2014, 2016, 2018, 2020, 2024)
YEARS = (*JUDGED, 2026)
DAYS = {"January": (-1, 1, 6), "12 months": (-1, 11, 1), "6 months": (0, 5, 1), "August": (0, 8, 1)}
LISTED, CLOSE = 40, 0.025


def run():
    offices = ("house", "senate")
    table = pl.concat(early_lists(office, year) for office in offices for year in YEARS)
    yield from top_targets(table.filter(office="house", day="January"))
    for (office, day), races in table.group_by("office", "day", maintain_order=True):
        yield movement(f"Variance settled: {office}, from {day}", races)
    for (office,), races in table.filter(day="January").group_by("office", maintain_order=True):
        yield from calibration(office, races)


def early_lists(office, year):
    """Each early day's target list, with the autumn's forecast and the last two results."""
    store = Store()
    forecaster = Forecaster(store, year, Choices(office=office))
    autumn = forecaster(autumn_day(year)).table.select(
        "district",
        autumn_share="dem_share",
        autumn_sd="sd",
        in_play=pl.col("dem_win_prob").is_between(IN_PLAY, 1 - IN_PLAY),
    )
    record = race_table(store, year + 2, office=office).table
    margin = (pl.col("dem_share").fill_null(1) - 0.5).abs()
    results = record.filter(~pl.col("redrawn").fill_null(False), year=year).join(
        record.select("seat", previous_year="year", last_margin=margin),
        on=["seat", "previous_year"],
        how="left",
    )
    results = results.select("district", "last_margin", close=margin <= CLOSE).join(
        autumn, "district"
    )
    parts = []
    for name, (years, month, day) in DAYS.items():
        forecast = forecaster(dt.date(year + years, month, day))
        listed = hustings.targets(forecast, party="D").table.select(
            "district",
            "tier",
            "in_play_prob",
            "win_prob",
            "share",
            office=pl.lit(office),
            year=year,
            day=pl.lit(name),
            assumed=resolved_share(days_to_autumn(year, forecast.as_of)),
        )
        for more in (forecast.table.select("district", "sd"), results):
            listed = listed.join(more, "district", maintain_order="left")
        parts.append(listed)
    return pl.concat(parts)


def top_targets(table):
    counts = {}
    for (year,), races in table.group_by("year", maintain_order=True):
        ranked = (races, races.sort("last_margin", "district", nulls_last=True))
        counts[year] = [
            *(each.head(LISTED)["close"].sum() for each in ranked),
            races["close"].sum(),
        ]
        ours, theirs, close = counts[year]
        yield Measurement(
            f"Close races: {year}", str(ours), f"closest last time: {theirs}", str(close)
        )
    ours, theirs, close = map(sum, zip(*(counts[year] for year in JUDGED), strict=True))
    beside = f"closest last time: {theirs}"
    yield Measurement(
        "Close races: 2014 to 2024", str(ours), beside, str(close), "more", ours > theirs
    )


def movement(case, races):
    races = races.filter(
        pl.col("win_prob").is_between(IN_PLAY, 1 - IN_PLAY), pl.col("autumn_sd") > 0
    )
    variance = (races["sd"] ** 2).mean()
    moved = ((races["autumn_share"] - races["share"]) ** 2).mean() / variance
    fall = 1 - (races["autumn_sd"] ** 2).mean() / variance
    beside = f"moved {moved:.0%}, fell {fall:.0%}"
    return Measurement(case, f"{races['assumed'].mean():.0%}", beside, str(races.height))


def calibration(office, races):
    level = pl.col("tier").str.extract(r"(\d)").fill_null("none")
    for (tier,), some in (
        races.with_columns(tier=level).sort("tier").group_by("tier", maintain_order=True)
    ):
        stated, found = some["in_play_prob"].mean(), some["in_play"].mean()
        case = f"In play, from January: {office}, tier {tier}"
        yield Measurement(case, f"{stated:.0%}", f"in fact {found:.0%}", str(some.height))
