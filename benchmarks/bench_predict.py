"""Predicting candidates' positions

Whole processes with the cache of derived tables filled, and the Python call beside them. No peer
does this job. The individuals' gifts are simulated, in the FEC's layout, to the real nominees of
2016. The backtest is that of `predict.md`.
"""

import tempfile
from pathlib import Path

import hustings
from benchmarks import harness
from benchmarks.harness import Measurement
from hustings.data.cache.store import Store
from hustings.data.record.nominees import nominees
from tests.simulated_gifts import individual_gifts

GIFTS = 2_000_000


def _command(case, *arguments, repeats=3):
    seconds, peak = harness.command(*arguments, repeats=repeats)
    return Measurement(case, harness.seconds(seconds), "", harness.memory(peak))


def run():
    for year, sources in ((2016, "with gifts"), (2026, "nominees presumed")):
        seconds, _ = harness.timed(lambda year=year: hustings.predict(year), repeats=3)
        yield Measurement(f"predict {year}, {sources}, call", harness.seconds(seconds))
        yield _command(f"predict {year}, command", "predict", "--year", year)
    forecast, positions = hustings.forecast(2026), hustings.predict(2026)
    seconds, _ = harness.timed(lambda: hustings.next_house(forecast=forecast, positions=positions))
    yield Measurement("next_house, 10,000 chambers, call", harness.seconds(seconds))
    yield _command("next-house 2026, from the public files", "next-house", "--year", 2026)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "itcont.txt"
        running = nominees(Store(), [2016]).drop_nulls("committee")
        running = running.select("district", "party", "fec_id", "committee")
        gifts = individual_gifts(running, GIFTS, people=GIFTS // 4, year=2016)
        gifts.file.write_csv(path, separator="|", include_header=False, quote_style="never")
        case = f"predict 2016 with {GIFTS:,} individuals' gifts, command"
        yield _command(case, "predict", "--year", 2016, "--gifts", path, repeats=1)
    yield _command("backtest 2010-2022, command", "predict", "--backtest", "2010-2022", repeats=1)
