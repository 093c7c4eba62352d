"""How far one poll moves the other races.

One made-up poll at a time is added to the public record. It is of the two closest races or of a
party's safest, for either party, and is 5 points from the forecast share, 12 points away and from
that party's campaign, or 40 points away with 100,000 people. Its pollster is the year's busiest.
Each row gives the largest change in the other races' expected seats.
"""

import copy
import datetime as dt
import itertools

import polars as pl

from benchmarks.harness import Measurement
from hustings.core.offices import offices_named
from hustings.core.tables.polls import NATION
from hustings.data.cache.store import Store
from hustings.data.record.polls import poll_rows
from hustings.data.record.race_table import race_table
from hustings.forecasting.full.model import FullModel
from hustings.forecasting.load import load_election

HEADINGS = ("Forecast", "Chamber", "The poll that moves it most", "Seats moved", "Target")
_LIMITS = {"house": 1.5, "senate": 0.3, "governor": 0.3}
_DAYS = {
    2028: ("2027-01-04", "2028-10-20"),
    2026: ("2025-11-03", "2026-10-20"),
    2024: ("2023-11-05", "2024-10-25"),
    2018: ("2017-11-06", "2018-09-01"),
}
# The distance from the forecast share, the sample, and whether the favoured party paid for it.
_POLLS = ((0.05, 800, False), (0.12, 600, True), (0.4, 100_000, False))


def run():
    for office, year in itertools.product(("senate", "governor", "house", "congress"), _DAYS):
        offices, days = offices_named(office), list(map(dt.date.fromisoformat, _DAYS[year]))
        tables = [race_table(Store(), year, office=each, as_of=days[0]) for each in offices]
        model = FullModel(
            load_election(Store(), year, tables, poll_rows(Store(), year, offices=offices), days[0])
        )
        for day in days:
            for chamber, (seats, poll) in _largest_moves(model, day).items():
                case, limit = f"{office} {year}, on {day}", _LIMITS[chamber]
                yield Measurement(case, chamber, poll, f"{seats:.2f}", str(limit), seats <= limit)


def _largest_moves(model, day):
    """For each chamber, the most seats that a poll moved, and which poll."""
    before, largest = model(day), {}
    pollsters = before.polls.filter(pl.col("district") != NATION)["pollster"].drop_nulls()
    pollster = min(pollsters.mode(), default="Acme")
    for race, sign, kind in itertools.product(_races(before), (1, -1), _POLLS):
        distance, sample, sponsored = kind
        share = min(max(race["dem_share"] + sign * distance, 0.02), 0.98)
        sponsor = ("D" if sign > 0 else "R") if sponsored else None
        poll = {"district": race["district"], "end_date": day, "pollster": pollster}
        poll |= {"dem": 100 * share, "rep": 100 - 100 * share, "sample_size": sample}
        after = _with_poll(model, race["office"], poll | {"partisan": sponsor})(day)
        assert after.polls.height >= before.polls.height
        moves = before.table.with_columns(move=after.table["dem_win_prob"] - pl.col("dem_win_prob"))
        others = moves.remove(district=race["district"]).group_by("office", maintain_order=True)
        words = f"{race['district']} at {share:.0%}, of {sample:,}{', partisan' * sponsored}"
        for chamber, seats in others.agg(pl.sum("move").abs()).rows():
            largest[chamber] = max(largest.get(chamber, (0, "")), (seats, words))
    return largest


def _races(forecast):
    for races in forecast.table.filter(pl.col("sd") > 0).partition_by("office"):
        by_share = races.sort("dem_share")
        yield from races.sort((pl.col("dem_share") - 0.5).abs()).head(2).to_dicts()
        yield from by_share[[0, -1]].to_dicts()


def _with_poll(model, key, poll):
    """The model with one more poll, without learning from earlier elections again."""
    offices = [copy.copy(office) for office in model.offices]
    [office] = (each for each in offices if each.data.races.office.key == key)
    own = {"public": False, "offices": [office.data.races.office]}
    added = poll_rows(Store(), office.year, add_polls=pl.DataFrame([poll]), **own)
    office._polls = pl.concat([office._polls, added])
    model = copy.copy(model)
    model.offices = offices
    return model
