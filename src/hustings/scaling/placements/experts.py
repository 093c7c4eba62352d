"""``hustings.experts``."""

from hustings.core.options import takes
from hustings.files.citizens.placements import read_placements
from hustings.files.reading.own import accounted
from hustings.scaling.candidates import listed, named
from hustings.scaling.placements.options import ExpertOptions
from hustings.scaling.placements.ratings import fit_experts
from hustings.scaling.scores import Scores


@accounted
@takes(ExpertOptions)
def experts(options: ExpertOptions) -> Scores:
    """Mean ratings, corrected for the raters' parties. The table ``biases`` has the corrections."""
    needed = "a file with the columns rater, id, placement and rater_party"
    ties = read_placements(listed(options.ratings, needed), options.missing)
    return fit_experts(named(ties, options.members), anchor=options.anchor)
