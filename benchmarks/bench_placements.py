"""Aldrich-McKelvey scaling.

Calls run on one thread from a table in memory. Gaps are between standardised scores. Effective
draws are the median over candidates: JAGS is charged only for the draws it keeps, and hustings
for its whole call. JAGS fits Hare and others' model where everyone places the same few figures,
and the model with a normal prior on stretches where candidates are local, as hustings does.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import hustings
from benchmarks.citizens import agreement, beside, lone_peer
from benchmarks.harness import (
    Measurement,
    command,
    data_folder,
    memory,
    one_thread,
    seconds,
    speedup,
    timed,
    within,
)
from hustings.files.citizens.placements import read_placements
from hustings.numerics.convergence import convergence
from hustings.scaling.placements.aldrich_mckelvey import fit_classical, screened
from hustings.simulate import placements

_NATIONAL = ("Donald Trump", "Democratic Party", "Republican Party", "Supreme Court")


def run():
    anes = data_folder() / "reference/lc1980/placements.csv"
    real = data_folder() / "positions/placements"
    chapel_hill = pl.read_csv(real / "ches_eu_experts.csv.gz", infer_schema_length=None)
    chapel_hill = chapel_hill.select(pl.lit(5).alias("self"), pl.all())
    complete = {
        "lc1980": pl.read_csv(anes).drop("id").drop_nulls(),
        "Chapel Hill, vignettes": chapel_hill.select("self", "a", "b", "c").drop_nulls(),
        "Chapel Hill, Czech parties": chapel_hill.select(r"^(self|[abc]|21\d\d)$").drop_nulls(),
    }
    cces = _long(real / "cces2018_sample_placements.csv.gz")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name) / "placements.csv"
        for case, frame in complete.items():
            yield from _classical(case, frame, scratch)
        yield from _bayesian("lc1980", _long(anes), "flat", 2000, scratch)
        national = _long(cces.filter(pl.col("id").is_in(_NATIONAL)))
        yield from _bayesian("CCES, national figures", national, "flat", 2000, scratch)
        yield from _bayesian("CCES, all candidates", cces, "normal", 8000, scratch)

        for options in ([], ["--bayes"]):
            took, peak = command("scale", "aldrich-mckelvey", anes, *options)
            yield Measurement(
                " ".join(["lc1980, command", *options]), seconds(took), "", memory(peak)
            )
        truth, out = placements.survey(1000, 110_000, seed=1), Path(name) / "scores.csv"
        truth.rows.write_csv(scratch)
        for method, options in {"classical": [], "Bayesian": ["--bayes"]}.items():
            call = "scale", "aldrich-mckelvey", scratch, *options, "--out", out
            case = f"Simulated, 110,000 raters, 1,000 candidates, {method}"
            yield within(f"{case}, command", command(*call, repeats=1), 60)
            yield agreement(f"{case}, against the truth", pl.read_csv(out), truth.candidates)


def _long(source):
    """The placements that count, as a long table."""
    ties = screened(read_placements([source]))
    ids = ties.candidates["id"].gather(ties.matrix.indices)
    return pl.DataFrame({"rater": ties.citizen_of, "id": ids, "placement": ties.matrix.data})


def _gaps(table, theirs):
    ours, other = ((x - x.mean()) / x.std(ddof=1) for x in beside(table, theirs))
    return np.abs(ours - other * np.sign(ours @ other))


def _classical(case, frame, scratch):
    frame.write_csv(scratch)
    with one_thread():
        took, fit = timed(lambda: hustings.aldrich_mckelvey(frame), 50)
        ties = read_placements([frame])
        fitting, _ = timed(partial(fit_classical, ties, all_raters=False, anchor=None), 50)
    theirs = lone_peer("placements.R", "aldmck", scratch, packages=["basicspace"])
    case = f"{case}, {frame.height} complete cases"
    yield speedup(case, took, theirs and theirs["seconds"], "aldmck", 1)
    if theirs:
        yield speedup(f"{case}, without reading", fitting, theirs["seconds"], "aldmck", 1)
        gap = _gaps(fit.table, theirs).max()
        yield Measurement(f"{case}, largest gap", "", "aldmck", f"{gap:.0e}", "1e-06", gap < 1e-6)


def _bayesian(case, rows, prior, draws, scratch):
    rows.write_csv(scratch)
    with one_thread():
        took, fit = timed(lambda: hustings.aldrich_mckelvey(rows, bayes=True), 1)
    theirs = lone_peer("placements.R", prior, scratch, draws, packages=["rjags"])
    effective = convergence(fit.draws).ess[:, 0]
    ours = np.median(effective) / took
    if theirs is None:
        yield Measurement(
            f"{case}, effective draws", f"{ours:,.0f} a second", "JAGS: not installed"
        )
        return
    rate = np.median(theirs["ess"]) / theirs["seconds"]
    shown = f"{ours:,.0f} a second", f"JAGS: {rate:.1f}", f"{ours / rate:.0f}x"
    yield Measurement(f"{case}, effective draws", *shown, "50x", ours >= 50 * rate)
    groups = {"largest gap": fit.table}
    if prior == "normal":
        groups["largest gap, 10 raters or more"] = fit.table.filter(pl.col("raters") >= 10)
        noise = np.array(theirs["sd"]) / np.sqrt(theirs["ess"]) * np.sqrt(2 / np.pi)
        shown = f"JAGS's own error: {noise.mean():.3f}", f"{_gaps(fit.table, theirs).mean():.3f}"
        yield Measurement(f"{case}, mean gap", f"{fit.table.height} scored", *shown)
        errors = {"id": theirs["id"], "score": noise / np.sqrt(2 / np.pi)}
        own = fit.table.with_columns(score=pl.col("sd") / np.sqrt(effective))
        apart = _gaps(fit.table, theirs) / np.hypot(*beside(own, errors))
        shown = f"root mean square {np.sqrt(np.mean(apart**2)):.2f}, largest {apart.max():.1f}"
        yield Measurement(f"{case}, gaps in Monte Carlo errors", "", "JAGS", shown)
    for name, table in groups.items():
        gap = _gaps(table, theirs).max()
        shown = f"{table.height} scored", "JAGS", f"{gap:.3f}"
        yield Measurement(f"{case}, {name}", *shown, "0.02", gap < 0.02)
