"""Spending, the audit and Incerti's replication

Whole commands on the public files. A first run starts with no tables derived from them, and with
kernels already compiled. By its README, the author's own code takes about 17 hours.
"""

import tempfile
from pathlib import Path

from benchmarks.harness import Measurement, command, memory, seconds, within


def run():
    with tempfile.TemporaryDirectory() as name:
        replicate = ("replicate", "incerti", "--out", Path(name, "paper"))
        command("audit", "--year", 2008, repeats=1)
        cache = {"HUSTINGS_CACHE": str(Path(name, "cache"))}
        for label in ("first run", "later runs"):
            measured = command(*replicate, repeats=1, env=cache)
            yield within(f"`replicate incerti --out DIR`, {label}", measured, 30)
        for job in ("spending --year 2016", "audit --year 2016", "audit --year 2000-2024"):
            command(*job.split(), repeats=1, env=cache)
            took, peak = command(*job.split(), repeats=1, env=cache)
            yield Measurement(f"`{job}`", seconds(took), "", memory(peak))
