"""The commands that write a folder: ``hustings demo`` and ``hustings replicate``."""

from pathlib import Path
from typing import TYPE_CHECKING

import hustings
from hustings.cli.output import Output
from hustings.progress import say

if TYPE_CHECKING:
    from hustings.replication.result import Replication


def demo(*, out: Path = Path("demo"), seed: int = 0) -> None:
    """Run everything on a simulated country, and leave template files.

    Args:
        out: The folder for inputs, results, truth and report.html. It must be new, empty or an
            earlier demo's; an input there that has been edited is never replaced.
        seed: Another seed gives another country.
    """
    print(hustings.demo(out, seed=seed).summary("terminal"))


def incerti(*, out: Path | None = None, table: str | None = None, seed: int = 0) -> None:
    """Rebuild the tables and figures of Incerti (2015), each published figure beside ours.

    Args:
        out: Write every table and chart to this folder, with a README.md that shows them.
        table: Print this table in place of the summary: notes, or another that the summary names.
        seed: The same seed gives the same intervals.
    """
    _deliver(hustings.replicate_incerti(seed=seed), out, table)


def tausanovitch_warshaw(
    *, out: Path | None = None, table: str | None = None, seed: int = 0
) -> None:
    """Rebuild Tausanovitch and Warshaw (2016), each published figure beside ours.

    Args:
        out: Write every table and chart to this folder, with a README.md that shows them.
        table: Print this table in place of the summary: notes, or another that the summary names.
        seed: The same seed gives the same intervals.
    """
    _deliver(hustings.replicate_tausanovitch_warshaw(seed=seed), out, table)


def _deliver(result: "Replication", out: Path | None, table: str | None) -> None:
    if out is None or table:
        Output(table=table).show(result)
    if out is not None:
        result.save_all(out)
        say("\n".join([result.title, *result.headline(), f"Wrote {out / 'README.md'}."]))
