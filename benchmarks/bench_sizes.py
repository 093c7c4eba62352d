"""Unfolding, legislatures, events and targets at two sizes.

Simulated inputs on which nothing was tuned, read from CSV, at a usual size and at ten times that.
Each figure follows a run that is not timed. Jobs on public data have one size.
"""

import tempfile
from pathlib import Path

import polars as pl

import hustings
from benchmarks.bench_features import SEED, as_flags, own_history, own_votes, saved
from benchmarks.harness import Measurement, command, memory, seconds, timed
from hustings.simulate.legislatures import simulate_returns

HEADINGS = ("Feature", "Usual: call, command, peak", "Ten times: call, command, peak", "", "")


def _returns(size):
    returns = simulate_returns(100 * size, range(2016, 2027, 2), seed=SEED)
    return [], {"returns": returns, "office": "Ohio House"}


def _with_events(size):
    options = own_history(size)[1]
    held = options["races"].filter(pl.col("year") == pl.max("year"), pl.col("incumbent") != 0)
    events = held.head(10 * size).select("district", event=pl.lit("retires"))
    return [], options | {"events": events}


_FEW_DRAWS = {"draws": 100, "max_draws": 100, "chains": 2}
SIMULATED = (
    ("scale unfolding", own_votes, {}, "150 × 400 votes"),
    ("scale unfolding", own_votes, _FEW_DRAWS, "the same, and 100 draws"),
    ("forecast", _with_events, {}, "your own 100 seats, and 10 events"),
    ("targets", own_history, {"party": "D", "as_of": "2025-01-06"}, "your own 100 seats"),
    ("forecast", _returns, {}, "the returns of 100 districts"),
)
PUBLIC = (
    ("predict", {"year": 2024, "office": "senate"}),
    ("next-house", {"year": 2026}),
    ("targets", {"party": "D"}),
    ("forecast", {"office": "president"}),
)


def run():
    with tempfile.TemporaryDirectory() as name:
        for number, (words, inputs, extra, size) in enumerate(SIMULATED):
            jobs = (
                saved(inputs(times), extra, Path(name, f"{number}-{times}")) for times in (1, 10)
            )
            usual, larger = jobs
            figures = _figures(words, *usual), _figures(words, *larger, warm=False)
            yield Measurement(f"`{words}`, {size}", *figures)
    for words, options in PUBLIC:
        yield Measurement(
            f"`{' '.join([words, *as_flags(options)])}`", _figures(words, [], options)
        )


def _figures(words, files, options, warm=True):
    function = getattr(hustings, words.split()[-1].replace("-", "_"))
    call = timed(lambda: function(*files, **options), repeats=1, warm=warm)[0]
    whole, peak = command(*words.split(), *files, *as_flags(options), repeats=1)
    return f"{seconds(call)}, {seconds(whole)}, {memory(peak)}"
