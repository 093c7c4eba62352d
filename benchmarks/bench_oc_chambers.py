"""Optimal Classification on other chambers

Errors with default settings beside those of R's oc package, on the same screened votes.
"""

import tempfile
from pathlib import Path

import hustings
from benchmarks import harness
from benchmarks.harness import Measurement
from hustings.simulate.rollcalls import Legislature, legislature


def chambers():
    data = harness.data_folder()
    senates = hustings.roll_calls(data / "reference/senate80_110/votes.csv.gz")
    yield "80th Senate", senates[0]
    yield "91st Senate", senates[11]
    yield "97th Senate", senates[17]
    yield "117th Senate", hustings.roll_calls(chamber="senate", congress=117)[0]
    california = data / "positions/state_rollcalls/caleg03-04.zip"
    yield "California Senate, 2003-04", hustings.roll_calls(california, chamber="senate")[0]
    yield (
        "New Hampshire Senate, 1999",
        hustings.roll_calls(data / "reference/nhsenate/votes.csv.gz")[0],
    )
    yield "Supreme Court, 1937-2013", hustings.roll_calls(data / "reference/mq/votes.csv.gz")[0]
    yield "Simulated, no parties", legislature(150, 400, dims=2, polarization=0, seed=1).votes


def run():
    for name, votes in chambers():
        for dims in (1, 2):
            seconds, fit = harness.timed(lambda v=votes, d=dims: hustings.oc(v, dims=d), 3)
            [screened] = fit.sessions
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "votes.csv"
                wide = Legislature(screened, None).wide()
                wide.drop(screened.members.columns[3:]).write_csv(path)
                theirs = harness.peer("oc.R", path, dims, packages=["oc"])
            errors = fit.diagnostics["errors"]
            case, ours = f"{name}, {dims}D", f"{errors:,} errors, {harness.seconds(seconds)}"
            if theirs is None:
                yield Measurement(case, ours, "oc: not installed")
                continue
            assert theirs["choices"] == fit.diagnostics["choices"]
            peer = f"oc: {theirs['errors']:,} errors, {harness.seconds(theirs['seconds'])}"
            ratio = theirs["seconds"] / seconds
            met = errors <= theirs["errors"] and ratio >= 10
            yield Measurement(case, ours, peer, f"{ratio:.1f}x", "10x, no more errors", met)
