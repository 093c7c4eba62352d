"""What an item response job is about: roll calls, or a questionnaire."""

from hustings.core.tables.answers import Answers
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.store import Store
from hustings.errors import InputError
from hustings.files.votes.answers import read_answers
from hustings.scaling.irt.options import IrtOptions, ScreeOptions
from hustings.scaling.roll_calls import chosen_votes


def votes_or_answers(
    store: Store, options: IrtOptions | ScreeOptions, *, by_session: bool = False
) -> list[RollCalls] | Answers:
    """A table that is not votes is read as answers if it is plainly a questionnaire."""
    sources, members = options.sources(), options.members
    about_votes = (options.chamber, options.congress, options.yea, options.nay)
    alone = len(sources) == 1 and not options.transpose and all(x is None for x in about_votes)
    if options.describes_answers():
        if not alone:
            raise InputError(
                "answers, missing and items describe one questionnaire. Give one file, and no "
                "chamber, congress, yea, nay or transpose."
            )
        return read_answers(
            sources[0],
            answers=options.answers,
            missing=options.missing,
            items=options.items,
            members=members,
            by_session=by_session,
        )
    try:
        return chosen_votes(store, options)
    except InputError as not_votes:
        if not alone:
            raise
        try:
            return read_answers(sources[0], members=members, certain=False, by_session=by_session)
        except (InputError, OSError):
            raise not_votes from None
