"""``hustings.irt``."""

from dataclasses import replace

from hustings.core.options import takes
from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls, require_bridges
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.reading.own import accounted
from hustings.files.votes import prior_tables
from hustings.scaling.irt import seats
from hustings.scaling.irt.assumptions import Assumptions
from hustings.scaling.irt.estimate import fit_irt
from hustings.scaling.irt.inputs import votes_or_answers
from hustings.scaling.irt.options import IrtOptions
from hustings.scaling.irt.responses import Responses, screened
from hustings.scaling.irt.results import IrtScores
from hustings.scaling.screening import pool_divided, screen_each


@accounted
@takes(IrtOptions)
def irt(options: IrtOptions) -> IrtScores:
    """Probit ideal points from votes or a questionnaire, at the mode or from the posterior.

    Several sessions give one point per member, or with ``dynamic`` one per member and session.
    """
    store = Store()
    sampling = options.sampling()
    found = votes_or_answers(
        store, options, by_session=options.dynamic and options.sessions is None
    )
    if options.dynamic:
        responses = _by_seat(found, options)
    else:
        data = found if isinstance(found, Answers) else pool_divided(found, options.lop)
        responses = screened(data, lop=options.lop, min_votes=options.min_votes)
    return store.credited(
        fit_irt(
            responses,
            dims=options.dims,
            anchor=options.anchor,
            dynamic=options.dynamic,
            assumed=_assumptions(options, responses.votes),
            sampling=sampling,
        )
    )


def _by_seat(found: list[RollCalls] | Answers, options: IrtOptions) -> Responses:
    """One vote places a member in a session, since their other sessions help."""
    lop, fewest = options.lop, 1 if options.min_votes is None else options.min_votes
    table = None
    if options.sessions is not None:
        if not isinstance(found, Answers) and len(found) > 1:
            raise InputError("The votes already have sessions or bodies. Leave out sessions.")
        items = (found if isinstance(found, Answers) else found[0]).items["item"]
        table = prior_tables.read_item_sessions(options.sessions, items)
    if isinstance(found, Answers):
        responses = screened(seats.answers_by_seat(found, table), lop=lop, min_votes=fewest)
        return replace(responses, notes=(*responses.notes, *seats.repeated_items(responses.votes)))
    sessions = found if table is None else seats.split_by_items(found[0], table)
    sessions = screen_each(sessions, lop=lop, min_votes=fewest)
    require_bridges(sessions)
    return screened(seats.stacked(sessions), lop=lop, min_votes=fewest)


def _assumptions(options: IrtOptions, votes: RollCalls) -> Assumptions:
    ids = votes.members["member" if options.dynamic else "id"].unique(maintain_order=True)
    covariates = position_priors = None
    if names := options.covariate_names():
        covariates = prior_tables.read_covariates(names, votes.members, options.members)
    if options.position_priors is not None:
        position_priors = prior_tables.read_position_priors(options.position_priors, ids)
        if position_priors["step_variance"].count() and not options.dynamic:
            raise InputError("position_priors has step variances. Add dynamic, or remove them.")
    return Assumptions(
        learn=options.learns(),
        item_variance=options.item_variance,
        step_variance=options.step_variance,
        covariates=covariates,
        position_priors=position_priors,
        fixed=prior_tables.read_fixed(options.fixed, ids),
    )
