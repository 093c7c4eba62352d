"""DW-NOMINATE and Nokken-Poole.

The fit call, warm, with linear careers, beside R's dwnominate 1.2 from the same starts (three
passes on the U.S. Senate, five on New Hampshire's). As in the peer, every member is kept, and so
is a minority of exactly 2.5%. Nokken-Poole is compared with Voteview's for the 112th House, among
Democrats and among Republicans.
"""

import polars as pl

import hustings
from benchmarks.harness import (
    Measurement,
    command,
    data_folder,
    memory,
    one_thread,
    peer,
    seconds,
    speedup,
    timed,
)
from hustings.files.votes import voteview_layout
from hustings.files.votes.prior_tables import read_points


def run():
    yield from _beside_peer("senate80_110", "Senates 80-110, 1D", dims=1, niter=2, target=30)
    yield from _beside_peer("nhsenate", "New Hampshire, 2D", dims=2, niter=4, target=10)
    yield from _nokken_poole()
    everything = ("scale", "dwnominate", "--chamber", "both", "--congress", "103-119")
    for dims, threads in ((1, ""), (2, ""), (2, "1")):
        env = {"HUSTINGS_THREADS": threads}
        took, peak = command(*everything, "--dims", dims, repeats=1, env=env)
        case = f"Both chambers, 103-119, {dims}D, the whole command{', one thread' * bool(threads)}"
        met = took < 60 and peak < 2e9
        yield Measurement(case, seconds(took), "", memory(peak), "under 60 s and 2 GB", met)


def _beside_peer(name, case, dims, niter, target):
    folder = data_folder() / "reference" / name
    votes, starts = folder / "votes.csv.gz", folder / f"dwnominate_{dims}d_starts.csv"
    sessions = hustings.roll_calls(votes)
    points = read_points(starts, "starts", sessions)
    theirs = peer("dwnominate.R", votes, starts, dims, niter, packages=["dwnominate"])
    their_time = theirs and theirs["seconds"]

    def fit():
        return hustings.dwnominate(sessions, dims=dims, starts=points, lop=0.02499, min_votes=1)

    took, result = timed(fit, repeats=3)
    yield speedup(case, took, their_time, "dwnominate", target)
    with one_thread():
        took, _ = timed(fit, repeats=3)
    yield speedup(f"{case}, one thread", took, their_time, "dwnominate", target)
    if theirs:
        ours = result.diagnostics
        shown = (f"{fit['gmp']:.4f} on {fit['choices']:,} choices" for fit in (ours, theirs))
        yield Measurement(f"{case}, GMP", *shown, "", "no lower", ours["gmp"] >= theirs["gmp"])
    if (path := folder / "published_dwnominate.csv").exists():
        published = pl.read_csv(path).cast({"id": pl.String, "session": pl.String})
        for how, fitted in (("", result), (", all defaults", hustings.dwnominate(sessions))):
            both = fitted.table.join(published, on=["id", "session"])
            r = abs(both.select(pl.corr("score", "dwnom1d")).item())  # the file names no party
            label = f"{case}, r with published{how}"
            yield Measurement(label, f"{r:.4f}", target="≥ 0.98", met=r >= 0.98)


def _nokken_poole():
    members = voteview_layout.read_members(data_folder() / "positions/members/H112_members.csv")
    house = {"chamber": "house", "congress": 112}
    for how, options in (
        ("given Voteview's career points", house | {"career_points": "voteview"}),
        ("end to end, that House alone, 1D", house),
        ("end to end, that House alone, 2D", house | {"dims": 2}),
        ("end to end, both chambers, 103-119, 1D", {"chamber": "both", "congress": "103-119"}),
    ):
        took, result = timed(lambda options=options: hustings.nokken_poole(**options), repeats=1)
        rows = result.table.filter(congress=112).drop_nulls("district")
        rows = rows.join(members.select("id", "nokken_poole_dim1"), on="id")
        r = [
            rows.filter(party=p).select(pl.corr("score", "nokken_poole_dim1")).item() for p in "DR"
        ]
        target = ("≥ 0.97", min(r) >= 0.97) if "career_points" in options else ()
        shown = f"r = {r[0]:.3f}, {r[1]:.3f}"
        yield Measurement(f"Nokken-Poole, {how}, with reading", seconds(took), "", shown, *target)
