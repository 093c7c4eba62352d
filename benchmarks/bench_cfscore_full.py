"""Campaign-finance scores at full size.

100 million simulated gifts from 10 million donors to 20,000 candidates, in random order and with
text ids. Each time is the whole command, from the file to the saved table, on all cores.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.citizens import agreement, full_size
from benchmarks.harness import command
from hustings.simulate import citizens


def run():
    field = citizens.field(20_000, np.random.default_rng(1))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write(field, folder)
        for kind in ("csv", "parquet"):
            arguments = folder / f"gifts.{kind}", "--out", folder / "scores.csv"
            measured = command("scale", "cfscore", *arguments, repeats=1)
            yield full_size(f"From {kind}", measured, 180, 6)
        yield agreement("Against the truth", pl.read_csv(folder / "scores.csv"), field)


def _write(field, folder):
    compact = {"donor": pl.UInt32, "id": pl.Enum(field["id"]), "amount": pl.UInt16}
    parts = [
        citizens.gifts(field, 1_000_000, per_donor=10, seed=seed)
        .rows.cast(compact)
        .with_columns(pl.col("donor") + seed * 1_000_000)
        for seed in range(10)
    ]
    rows = pl.concat(parts).sample(fraction=1, shuffle=True, seed=0).lazy()
    rows = rows.with_columns(pl.col("id").cast(pl.String), donor=pl.format("D{}", "donor"))
    rows.sink_csv(folder / "gifts.csv")
    rows.sink_parquet(folder / "gifts.parquet")
