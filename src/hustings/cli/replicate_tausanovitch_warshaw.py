"""``hustings replicate tausanovitch-warshaw``."""

from pathlib import Path

import hustings


def tausanovitch_warshaw(*, out: Path | None = None, seed: int = 0) -> None:
    """Rebuild Tausanovitch and Warshaw (2016), each published figure beside ours.

    Args:
        out: Write every table and chart to this folder, with a README.md that shows them.
        seed: The same seed gives the same intervals.
    """
    from hustings.progress import say

    result = hustings.replicate_tausanovitch_warshaw(seed=seed)
    if out is None:
        print(result)
    else:
        result.save_all(out)
        say("\n".join([result.title, *result.headline(), f"Wrote {out / 'README.md'}."]))
