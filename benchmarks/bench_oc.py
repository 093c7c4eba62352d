"""Optimal Classification

`hustings.oc` on votes in memory, screening included, beside `oc()` of R's oc package on the
same votes. `h112` is the 112th House with the president's row: 444 members and 1,434 votes.
"""

import hustings
from benchmarks import harness
from benchmarks.harness import Measurement

TARGETS = {1: (100, 39_381), 2: (30, 35_852)}


def run():
    path = harness.data_folder() / "reference/h112/votes.csv.gz"
    [votes] = hustings.roll_calls(path)
    for dims, (ratio, most) in TARGETS.items():
        theirs = harness.peer("oc.R", path, dims, packages=["oc"])
        peer_seconds = theirs and theirs["seconds"]
        case = f"h112, {dims}D"
        seconds, fit = harness.timed(lambda dims=dims: hustings.oc(votes, dims=dims))
        yield harness.speedup(case, seconds, peer_seconds, "oc", ratio)
        with harness.one_thread():
            seconds, _ = harness.timed(lambda dims=dims: hustings.oc(votes, dims=dims))
        yield harness.speedup(f"{case}, one thread", seconds, peer_seconds, "oc", ratio)
        errors = fit.diagnostics["errors"]
        peer = f"oc: {theirs['errors']:,}" if theirs else ""
        yield Measurement(f"{case}, errors", f"{errors:,}", peer, "", f"{most:,}", errors <= most)
        seconds, peak = harness.command("scale", "oc", path, "--dims", dims)
        yield Measurement(f"{case}, command", harness.seconds(seconds), "", harness.memory(peak))
