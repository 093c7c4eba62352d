"""The options of the three NOMINATE methods."""

from dataclasses import dataclass

from hustings.files.reading.own import Source
from hustings.scaling.options import NOMINATE_LOP, Scaling, SpatialOptions, WhichVotes


@dataclass(frozen=True, kw_only=True)
class WNominateOptions(SpatialOptions):
    """Those of W-NOMINATE.

    Attributes:
        trials: Parametric-bootstrap trials, for standard errors and intervals. Try 100.
        seed: For the bootstrap.
    """

    trials: int = 0
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class DwNominateOptions(SpatialOptions):
    """Those of DW-NOMINATE.

    Attributes:
        careers: linear lets members move along a line; constant gives each one point.
        starts: A table of id, score (and score2) to start the search from.
    """

    careers: str = "linear"
    starts: Source | None = None


@dataclass(frozen=True, kw_only=True)
class NokkenPooleOptions(Scaling, WhichVotes):
    """Those of Nokken-Poole scores.

    Attributes:
        dims: 1 or 2. By default 1, or as many as the career points have.
        career_points: voteview, or a table of id, score (and score2), in place of fitting
            DW-NOMINATE with one point per career.
        lop: Drop votes whose minority has this share or less.
    """

    dims: int | None = None
    career_points: Source | None = None
    lop: float = NOMINATE_LOP
