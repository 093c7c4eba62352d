"""``hustings demo``."""

from pathlib import Path

import hustings


def demo(*, out: Path = Path("demo"), seed: int = 0) -> None:
    """Run everything on a simulated country, and leave template files.

    Args:
        out: The folder for the inputs, the results and the report.
        seed: Another seed gives another country.
    """
    print(hustings.demo(out, seed=seed))
