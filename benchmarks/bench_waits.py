"""What people wait for, beside the last release.

Each time is that of a whole command, with the public files at hand. A later run follows one that
is not timed, and is the fastest of two. A first run has no compiled code and no cached table, and
its extra is the time that it takes beyond a later run. `HUSTINGS_RELEASE` names a checkout of the
release, which runs on the same interpreter and libraries. `HUSTINGS_CASES` picks the cases whose
names hold its text.
"""

import os
import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Measurement, command, memory, seconds, speedup

HEADINGS = ("Case", "hustings", "Beside it", "Result", "Target")


@dataclass(frozen=True)
class Case:
    """A command, and its target: so many ``times`` as fast as the release, or ``under`` seconds.

    Attributes:
        words: What follows ``hustings``. In it, ``{folder}`` is a new folder.
        inputs: Writes the command's files into that folder.
        first: Whether to measure the extra of a first run.
    """

    name: str
    words: str
    times: float | None = None
    under: float | None = None
    inputs: Callable[[Path], object] | None = None
    first: bool = False


_REPORT = "report --out {folder}/report.html"
CASES = (
    Case("`report`, the House", _REPORT, times=3),
    Case("`report`, both chambers", f"{_REPORT} --office congress", times=3),
    Case("Extra of a first `allocate`", "allocate --party D --budget 5m", times=2, first=True),
    Case("Extra of a first `report`", _REPORT, times=2, first=True),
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
            if case.under:
                target, met = f"under {case.under:g} s", took < case.under
                yield Measurement(case.name, seconds(took), "", memory(peak), target, met)
            else:
                theirs = _wait(case, folder, Path(release))[0] if release else None
                yield speedup(case.name, took, theirs, "the release", case.times)


def _wait(case, folder, checkout):
    """The seconds and the peak bytes of a case, on the source in ``checkout``."""
    arguments = [word.format(folder=folder) for word in shlex.split(case.words)]
    caches = tempfile.mkdtemp(dir=folder)
    env = {"PYTHONPATH": str(checkout / "src"), "HUSTINGS_CACHE": f"{caches}/tables"}
    if case.first:
        env["NUMBA_CACHE_DIR"] = f"{caches}/compiled"
    first, *later = (command(*arguments, repeats=1, env=env) for _ in range(3))
    took, peak = min(later)
    return (first[0] - took, first[1]) if case.first else (took, peak)
