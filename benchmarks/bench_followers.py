"""Positions from followers.

Calls run on one thread from a table in memory; ours includes standard errors, which networkIRT
does not give. Commands are whole processes on all cores, from a CSV file.
"""

import tempfile
from pathlib import Path

import polars as pl

import hustings
from benchmarks.citizens import agreement, full_size, lone_peer
from benchmarks.harness import (
    Measurement,
    command,
    data_folder,
    memory,
    one_thread,
    seconds,
    speedup,
    timed,
)
from hustings.simulate import citizens


def run():
    path = data_folder() / "reference/ustweet/follows.csv.gz"
    frame = pl.read_csv(path)
    with one_thread():
        took, fit = timed(lambda: hustings.followers(frame))
    theirs = lone_peer("followers.R", "networkirt", path, packages=["emIRT"])
    yield speedup("ustweet, 10,000 x 176", took, theirs and theirs["seconds"], "networkIRT", 20)
    if theirs:
        yield agreement("ustweet, against networkIRT", fit.table, theirs, 0.98)
    took, peak = command("scale", "followers", path)
    yield Measurement("ustweet, command", seconds(took), "", memory(peak))

    truth = citizens.follows(600, 300_000, seed=1)
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name) / "follows.csv", Path(name) / "scores.csv"
        truth.rows.write_csv(source)
        measured = command("scale", "followers", source, "--out", out, repeats=1)
        case = f"Simulated, 300,000 x 600, {truth.rows.height / 1e6:.0f} million follows"
        yield full_size(case, measured, 60, 2)
        yield agreement("Simulated, against the truth", pl.read_csv(out), truth.candidates)
