"""The options of the jobs on placements and ratings."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from hustings.files.citizens.placement_scale import Missing
from hustings.files.reading.own import Source
from hustings.scaling.candidates import Candidates


@dataclass(frozen=True, kw_only=True)
class Rated(Candidates):
    """Candidates whom raters place on a scale.

    Attributes:
        missing: The codes for no answer, such as 8,9; or none.
    """

    missing: Missing = None


@dataclass(frozen=True)
class ExpertOptions(Rated):
    """Which ratings to average.

    Attributes:
        ratings: Long (rater, id, placement, rater_party), wide (a row per rater), or the 2018 CCES.
    """

    ratings: Source | Sequence[Source]


@dataclass(frozen=True)
class PlacementOptions(Rated):
    """Which placements to scale, and how.

    Attributes:
        placements: Long (rater, id, placement), wide (a row per rater, with their own position in
            self), or the 2018 CCES.
        bayes: Fit the model in which each rater and candidate has their own error variance.
        all_raters: Have the classical solution use raters with gaps, even where most have none.
        draws: The fewest posterior draws; more are taken if the chains have not converged.
        seed: For the posterior.
    """

    placements: Source | Sequence[Source]
    _: KW_ONLY
    bayes: bool = False
    all_raters: bool = False
    draws: int = 4000
    seed: int = 0
