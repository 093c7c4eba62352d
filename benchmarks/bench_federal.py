"""The speed of the federal forecast and its plan.

Each row is a whole command, with the public files read and the numeric code compiled beforehand.
A plan learns how late money arrives from the last complete election, as it stood equally far
ahead. That is kept for the day, and that election's forecast for four weeks. The simulated polls
are about ten times as many as the campaign of 2024 had.
"""

import datetime as dt
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Measurement, command, memory, seconds
from hustings.core.districts import STATES
from hustings.folders import cache_folder

HEADINGS = ("Command", "Time", "Memory", "", "Target")
_FORECAST = ("forecast", "--office", "federal")
_PLAN = ("allocate", "--office", "federal", "--party", "D", "--budget", "50m")
_POLLS, _POLLSTERS, _DAYS = 16_000, 200, 180
_LAST_DAY = dt.date(2028, 11, 1)


def run():
    command(*_PLAN, repeats=1)
    yield _row("Forecast, today", command(*_FORECAST), 4)
    yield _row("Plan for a trifecta, today", command(*_PLAN), 6)
    derived = cache_folder() / "derived"
    for kept in derived.glob("precedent-*"):
        shutil.rmtree(kept)
    yield _row("The day's first plan", command(*_PLAN, repeats=1), 6)
    for kept in [*derived.glob("precedent-*"), *derived.glob("chances-*")]:
        shutil.rmtree(kept)
    yield _row("The first plan in four weeks", command(*_PLAN, repeats=1), 6)
    command(*_FORECAST, "--year", 2024, repeats=1)
    yield _row("Forecast, eve of 2024", command(*_FORECAST, "--year", 2024), 4)
    with tempfile.TemporaryDirectory() as folder:
        _simulated_polls().write_csv(path := Path(folder, "polls.csv"))
        polled = command(*_FORECAST, "--as-of", _LAST_DAY, "--add-polls", path, repeats=1)
    yield _row(f"Forecast with {_POLLS:,} simulated polls of 2028", polled)


def _row(case, measured, limit=None):
    took, peak = measured
    if limit is None:
        return Measurement(case, seconds(took), memory(peak))
    met = took < limit and peak < 1e9
    return Measurement(case, seconds(took), memory(peak), "", f"under {limit} s and 1 GB", met)


def _simulated_polls():
    random = np.random.default_rng(0)
    dem = random.normal(48, 2, _POLLS).round()
    polls = pl.DataFrame(
        {
            "office": "president",
            "state": random.choice(["National", *STATES], _POLLS),
            "pollster": [f"Firm {n}" for n in random.integers(_POLLSTERS, size=_POLLS)],
            "end_date": np.datetime64(_LAST_DAY) - random.integers(1, _DAYS, _POLLS),
            "sample_size": 800,
            "dem": dem,
            "rep": 96 - dem,
        }
    )
    return polls.unique(["state", "pollster", "end_date"], maintain_order=True)
