"""Validation

Whole processes, after one run has filled the cache of derived tables. `validate` includes the
ceilings, five-fold cross-validation, 1,000 bootstrap draws, polarization and district bias.
"""

import tempfile

from benchmarks import harness
from benchmarks.harness import Measurement


def run():
    for congress in ("112", "107-113"):
        job = ("validate", "dwnominate-legacy", "--chamber", "house", "--congress", congress)
        took, peak = harness.command(*job)
        yield Measurement(
            f"`validate`, House {congress}", harness.seconds(took), "", harness.memory(peak)
        )
    with tempfile.TemporaryDirectory() as folder:
        job = ("replicate", "tausanovitch-warshaw", "--out", folder)
        empty = harness.command(*job, repeats=1, env={"HUSTINGS_CACHE": f"{folder}/cache"})
        yield harness.within("`replicate tausanovitch-warshaw`, empty cache", empty, 60)
        full = harness.command(*job, repeats=1, env={"HUSTINGS_CACHE": f"{folder}/cache"})
        yield harness.within("`replicate tausanovitch-warshaw`", full, 60)
