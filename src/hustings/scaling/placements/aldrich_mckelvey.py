"""``hustings.aldrich_mckelvey``."""

from hustings.core.options import takes
from hustings.files.citizens.placements import read_placements
from hustings.files.reading.own import accounted
from hustings.scaling.candidates import listed, named
from hustings.scaling.placements.estimate import fit_bayesian, fit_classical
from hustings.scaling.placements.options import PlacementOptions
from hustings.scaling.scores import Scores


@accounted
@takes(PlacementOptions)
def aldrich_mckelvey(options: PlacementOptions) -> Scores:
    """Positions of candidates from voters' placements. The table ``raters`` has the raters'."""
    needed = "a file of placements, with the columns rater, id and placement"
    ties = read_placements(listed(options.placements, needed), options.missing)
    ties = named(ties, options.members)
    if options.bayes:
        return fit_bayesian(ties, draws=options.draws, anchor=options.anchor, seed=options.seed)
    return fit_classical(ties, all_raters=options.all_raters, anchor=options.anchor)
