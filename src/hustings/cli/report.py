"""``hustings report``."""

from pathlib import Path

from cyclopts import Parameter

import hustings
from hustings.cli.derive import options_of
from hustings.cli.output import Given, Output
from hustings.output.files import PAGE_ENDING, ending_of

SPELT = {
    "budgets": Parameter(name="--budget", consume_multiple=True),
    "forecast": Parameter(consume_multiple=True),
}


@options_of(hustings.report, spelt=SPELT)
def report(given: Given, *, out: Path = Path("report.html")) -> None:
    """Write a forecast as one self-contained web page.

    Args:
        out: The page to write.
    """
    ending_of(out, [PAGE_ENDING])
    Output(out=(out,)).deliver(given, lambda: hustings.report(**given))
