"""Probit mode and per-vote logits.

The fit call, warm, screening and result tables included. The peers run with their defaults.
"Mode" has pscl's priors, which are binIRT's.
Log posteriors are on all votes, unanimous ones too, under binIRT's priors; higher is better.
"""

import numpy as np
import polars as pl

import hustings
from benchmarks.harness import (
    Measurement,
    command,
    data_folder,
    one_thread,
    peer,
    seconds,
    speedup,
    timed,
)
from hustings.scaling.irt.probit_mode import probit_mode
from hustings.validation.classification import fit_logits

_DEFAULT_TARGET = 50


def run():
    for name, target in (("h112", 30), ("s109", 10)):
        yield from _beside_r(name, target)
    ours = hustings.irt(data_folder() / "reference/s109/votes.csv.gz", priors="pscl").table
    tight = pl.read_csv(data_folder() / "reference/s109/binirt_tight_legislators.csv")
    both = ours.join(tight.with_columns(pl.col("id").cast(pl.String)), on="id")
    r = np.corrcoef(both["score"], both["x"])[0, 1]
    yield Measurement("s109, r with binIRT run to rest", f"{r:.6f}", "", "", "0.999", r >= 0.999)
    took, _ = command("scale", "irt", "--chamber", "house", "--congress", 112)
    yield Measurement("`scale irt`, 112th House, whole process", seconds(took))


def _beside_r(name, target):
    folder = data_folder() / "reference" / name
    [votes] = hustings.roll_calls(folder / "votes.csv.gz")
    r = peer("mode.R", folder, packages=["emIRT"]) or {}
    scores = pl.read_csv(
        folder / "wnominate_1d_legislators.csv", schema_overrides={"id": pl.String}
    )
    x = votes.members.join(scores, on="id", how="left", maintain_order="left")["coord1D"]
    cast, x = votes.votes[x.is_not_null().to_numpy()], x.drop_nulls().to_numpy()
    jobs = (
        ("mode", lambda: hustings.irt(votes, priors="pscl"), r.get("binirt"), "binIRT"),
        ("learned priors", lambda: hustings.irt(votes), r.get("binirt"), "binIRT"),
        ("logits", lambda: fit_logits(cast, x), r.get("glm"), "glm.fit"),
    )
    for label, job, theirs, peer_name in jobs:
        yield speedup(f"{name}, {label}", timed(job, 15)[0], theirs, peer_name, target)
        alone = _DEFAULT_TARGET if (name, label) == ("h112", "learned priors") else target
        with one_thread():
            took = timed(job, 15)[0]
        yield speedup(f"{name}, {label}, one thread", took, theirs, peer_name, alone)
    if r:
        value, other = probit_mode(votes.votes, 1).log_posterior, r["log_posterior"]
        case = f"{name}, log posterior"
        yield Measurement(
            case, f"{value:,.0f}", f"binIRT: {other:,.0f}", "", "no lower", value >= other
        )
