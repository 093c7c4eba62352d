"""``hustings.aldrich_mckelvey`` and ``hustings.experts``."""

from collections.abc import Sequence

from hustings.files.citizens.placements import Missing, read_placements
from hustings.files.reading.own import Source, accounted
from hustings.scaling.load_ties import listed, named
from hustings.scaling.placements.experts import fit_experts
from hustings.scaling.scores import Scores


@accounted
def aldrich_mckelvey(
    placements: Source | Sequence[Source],
    *,
    members: Source | None = None,
    anchor: str | None = None,
    missing: Missing = None,
    bayes: bool = False,
    all_raters: bool = False,
    draws: int = 4000,
    seed: int = 0,
) -> Scores:
    """Positions of candidates from voters' placements. The table ``raters`` has the raters'.

    Args:
        placements: Long (rater, id, placement), wide (a row per rater, with their own position in
            self), or the 2018 CCES.
        members: The candidates' id, name and party, joined by id.
        anchor: The id or name of a candidate to put on the positive side.
        missing: The codes for no answer, such as 8,9; or none.
        bayes: Fit the model in which each rater and candidate has their own error variance.
        all_raters: Have the classical solution use raters with gaps, even where most have none.
        draws: The fewest posterior draws; more are taken if the chains have not converged.
        seed: For the posterior.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.placements import survey
        >>> fit = hustings.aldrich_mckelvey(survey(candidates=6, raters=200).rows)
        >>> scores = dict(fit.table.select("id", "score").rows())
        >>> scores["Democrats"] < scores["Court"] < scores["Republicans"]
        True
    """
    # This imports the compiler, which experts can do without.
    from hustings.scaling.placements.aldrich_mckelvey import fit_bayesian, fit_classical

    sources = listed(placements, "a file of placements, with the columns rater, id and placement")
    ties = named(read_placements(sources, missing), members)
    if bayes:
        return fit_bayesian(ties, draws=draws, anchor=anchor, seed=seed)
    return fit_classical(ties, all_raters=all_raters, anchor=anchor)


@accounted
def experts(
    ratings: Source | Sequence[Source],
    *,
    members: Source | None = None,
    anchor: str | None = None,
    missing: Missing = None,
) -> Scores:
    """Mean ratings, corrected for the raters' parties. The table ``biases`` has the corrections.

    Args:
        ratings: Long (rater, id, placement, rater_party), wide (a row per rater), or the 2018 CCES.
        members: The candidates' id, name and party, joined by id.
        anchor: The id or name of a candidate to put on the positive side.
        missing: The codes for no answer, such as 8,9; or none.

    Examples:
        >>> import hustings
        >>> from hustings.simulate.placements import expert_panel
        >>> made_up = expert_panel(candidates=10, raters=100)
        >>> fit = hustings.experts(made_up.rows, members=made_up.candidates)
        >>> fit.details["biases"].select("rater_party", "candidate_party").rows()
        [('D', 'D'), ('D', 'R'), ('R', 'D'), ('R', 'R')]
    """
    sources = listed(ratings, "a file with the columns rater, id, placement and rater_party")
    return fit_experts(named(read_placements(sources, missing), members), anchor=anchor)
