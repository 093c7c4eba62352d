"""What the benchmarks on gifts, follows and placements share."""

import os
from unittest import mock

import numpy as np
import polars as pl

from benchmarks.harness import Measurement, memory, peer, seconds


def lone_peer(script, *arguments, packages):
    """As ``peer``, on one thread."""
    with mock.patch.dict(os.environ, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1"):
        return peer(script, *arguments, packages=packages)


def beside(table, other):
    """Our scores and another table's or a peer's, for the ids in both."""
    theirs = pl.DataFrame({"id": other["id"], "theirs": other["score"]})
    return table.join(theirs, on="id", maintain_order="left").select("score", "theirs").to_numpy().T


def agreement(case, table, other, target=None):
    """A row for the correlation of two sets of scores, whatever their signs."""
    ours, theirs = beside(table, other)
    r = abs(np.corrcoef(ours, theirs)[0, 1])
    shown = f"r = {r:.{6 if r > 0.9999 else 3}f}"
    wanted = (f"{target}", r >= target) if target else ()
    return Measurement(case, f"{len(ours):,} scored", "", shown, *wanted)


def full_size(case, measured, limit, gigabytes):
    """A row for the ``(seconds, peak bytes)`` of a process against limits on both."""
    took, peak = measured
    met = took < limit and peak < gigabytes * 1e9
    return Measurement(case, seconds(took), "", memory(peak), f"{limit} s, {gigabytes} GB", met)
