"""The FEC's transactions, online

A loopback server has made-up files of 2024 in the FEC's layouts: `pas2` with its real number of
rows, a notice for each independent expenditure, and the list of committees. Each figure is one
whole process. A first run downloads the files, and a second has them. The sums by race, side and
kind must be those that were put in.
"""

import sys
import tempfile
import threading
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

from benchmarks.harness import Measurement, memory, process, seconds
from hustings.core.offices import HOUSE, SENATE
from hustings.data.cache.store import Store
from hustings.data.record.nominees import nominees

YEAR, ROWS = 2024, 703_163
KEYS = ["district", "side", "kind"]
ON_LOOPBACK = """
import sys, pooch
from hustings.cli.main import main
fetch, site = pooch.HTTPDownloader.__call__, sys.argv[1]
pooch.HTTPDownloader.__call__ = lambda self, url, *rest: fetch(
    self, site + url.removeprefix("https:/"), *rest
)
main(sys.argv[2:])
"""
PLAN = ("allocate", "--office", "congress", "--party", "D", "--budget", "5m")


def run():
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from loopback import Site
    from simulated_transactions import committees_money, serve

    made = committees_money(
        pl.concat(nominees(Store(), [YEAR], office=o) for o in (HOUSE, SENATE)), ROWS
    )
    site = Site()
    site.files = serve(made, YEAR)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "spent.parquet")
        online = {"HUSTINGS_OFFLINE": "", "HUSTINGS_CACHE": folder, "NO_PROXY": "127.0.0.1"}
        spending = ("spending", "--year", YEAR, "--office", "congress", "--by", "kind")
        cases = {
            "A plan for Congress, first run": (*PLAN, "--year", YEAR, "--as-of", "2024-10-10"),
            "A plan for Congress": (*PLAN, "--year", YEAR, "--as-of", "2024-10-10"),
            "`spending`, first run": (*spending, "--out", out),
            "`spending`": spending,
            "`spending --as-of`, with notices": (*spending, "--as-of", "2024-10-10"),
            "`audit`": ("audit", "--year", YEAR),
        }
        for case, arguments in cases.items():
            before = site.requests
            took, peak = process("-c", ON_LOOPBACK, site.url, *arguments, env=online)
            sent = sum(len(site.files.get(path, b"")) for path in site.asked[before:])
            result = f"{memory(peak)}; {sent / 1e6:.0f} MB downloaded"
            yield Measurement(case, seconds(took), "", result, "under 2 GB", peak < 2e9)
        found = pl.read_parquet(out).filter(pl.col("donor_type") != "individual")
        assert_frame_equal(found.group_by(KEYS).agg(pl.col("amount").sum()).sort(KEYS), made.truth)
    site.shutdown()
