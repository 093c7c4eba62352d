"""What people wait for, beside the last release.

Each time is that of a whole command, with the public files at hand. A later run follows one that
is not timed, and a short one is the faster of two. A first run has no compiled code and no cached
table, and its extra is the time that it takes beyond a later run. `HUSTINGS_RELEASE` names a
checkout of the release, which runs on the same interpreter and libraries. `HUSTINGS_CASES` picks
the cases whose names hold its text.
"""

import os
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Measurement, command, data_folder, memory, seconds, speedup
from hustings.simulate.elections import simulate_elections

HEADINGS = ("Case", "hustings", "Beside it", "Result", "Target")


@dataclass(frozen=True)
class Case:
    """A command, and its target: so many ``times`` as fast as the release, or ``under`` seconds.

    Attributes:
        words: What follows ``hustings``. In it, ``{folder}`` is a new folder, and
            ``{data}`` that of the public files.
        inputs: Writes the command's files into that folder.
        first: Whether to measure the extra of a first run.
        beside: Whether to time the release too, where the target is ``under``.
    """

    name: str
    words: str
    times: float | None = None
    under: float | None = None
    inputs: Callable[[Path], object] | None = None
    first: bool = False
    beside: bool = False


def _own_chamber(seats, under=15, beside=False):
    """A forecast from seven simulated elections of so many seats."""

    def write(folder):
        lean = np.random.default_rng(seats).normal(0, 0.13, seats).clip(-0.4, 0.4)
        names = [f"Ward {seat % 20}-{seat}" for seat in range(seats)]
        world = simulate_elections(pl.DataFrame({"district": names, "lean": lean}), seed=seats)
        world.races.write_csv(folder / "races.csv")

    words = "forecast --races {folder}/races.csv --office Assembly"
    name = f"Your own chamber of {seats:,} seats"
    return Case(name, words, under=under, inputs=write, beside=beside)


_LONG = 10  # seconds
_SERIES = "`forecast --series-from`, 100 days"
_REPORT = "report --out {folder}/report.html"
_CALIFORNIA = " ".join(
    f"{{data}}/positions/state_rollcalls/caleg{year:02}-{year + 1:02}.zip"
    for year in range(1, 12, 2)
)
_HOUSE_112 = "scale irt --chamber house --congress 112"
CASES = (
    Case("`report`, the House", _REPORT, times=3),
    Case("`report`, both chambers", f"{_REPORT} --office congress", times=3),
    Case("Extra of a first `allocate`", "allocate --party D --budget 5m", times=2, first=True),
    Case("Extra of a first `report`", _REPORT, times=2, first=True),
    _own_chamber(1000, beside=True),
    _own_chamber(2000, beside=True),
    _own_chamber(3000),
    _own_chamber(10_000),
    Case("`bridge` on California", f"scale bridge {_CALIFORNIA} --anchor McClintock", times=5),
    Case("Bayesian `irt` on the 112th House", f"{_HOUSE_112} --draws 1000", times=2),
    *(
        Case(f"A short command: `{words}`", words, under=0.5, beside=True)
        for words in ("--help", "forecast --help", "data list", "data status", "races --year 2024")
    ),
)


def run():
    release = os.environ.get("HUSTINGS_RELEASE")
    for case in CASES:
        if os.environ.get("HUSTINGS_CASES", "") not in case.name:
            continue
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if case.inputs:
                case.inputs(folder)
            took, peak = _wait(case, folder, Path(__file__).parents[1])
            compared = release and (case.times or case.beside)
            theirs = _wait(case, folder, Path(release))[0] if compared else None
            if case.under:
                target, met = f"under {case.under:g} s", took < case.under
                beside = f"the release: {seconds(theirs)}" if theirs else ""
                yield Measurement(case.name, seconds(took), beside, memory(peak), target, met)
            else:
                yield speedup(case.name, took, theirs, "the release", case.times)
    if os.environ.get("HUSTINGS_CASES", "") in _SERIES:
        yield _series()


def _series():
    """The campaign's last 100 days, beside its eve alone."""
    single = command("forecast", "--year", 2024)[0]
    took = command("forecast", "--year", 2024, "--series-from", "2024-07-28", repeats=2)[0]
    beside, ratio = f"one forecast: {seconds(single)}", took / single
    return Measurement(_SERIES, seconds(took), beside, f"{ratio:.1f}x", "under 10x", ratio < 10)


def _wait(case, folder, checkout):
    """The seconds and the peak bytes of a case, on the source in ``checkout``."""
    arguments = [word.format(folder=folder, data=data_folder()) for word in shlex.split(case.words)]
    caches = tempfile.mkdtemp(dir=folder)
    env = {"PYTHONPATH": str(checkout / "src"), "HUSTINGS_CACHE": f"{caches}/tables"}
    if case.first:
        env["NUMBA_CACHE_DIR"] = f"{caches}/compiled"
    first, *later = (command(*arguments, repeats=1, env=env) for _ in range(2))
    if later[0][0] < _LONG:
        later.append(command(*arguments, repeats=1, env=env))
    took, peak = min(later)
    return (first[0] - took, first[1]) if case.first else (took, peak)
