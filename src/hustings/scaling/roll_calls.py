"""The votes that a job is about: the user's files, or Congress from Voteview."""

from hustings.core.options import takes
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, check_choice
from hustings.files.read_votes import read_votes
from hustings.files.reading.own import accounted
from hustings.files.typed import number_list
from hustings.files.votes.members import read_members, with_known
from hustings.scaling.options import WhichVotes


@accounted
@takes(WhichVotes)
def roll_calls(options: WhichVotes) -> list[RollCalls]:
    """Read roll calls: one ``RollCalls`` for each session and body."""
    store = Store()
    return chosen_votes(store, options)


def chosen_votes(store: Store, options: WhichVotes) -> list[RollCalls]:
    """The same, from the options of any job on votes."""
    sources, members = options.sources(), options.members
    if bool(sources) == (options.congress is not None):
        raise InputError("Give either files of votes, or a chamber and a congress.")
    chamber = options.chamber and options.chamber.lower()
    if options.congress is None:
        return read_votes(
            sources,
            chamber=chamber,
            members=members,
            yea=options.yea,
            nay=options.nay,
            transpose=options.transpose,
        )
    check_choice("chamber", chamber, (*voteview.CHAMBERS, "both"))
    chambers = [name for name in voteview.CHAMBERS if chamber in (name, "both")]
    sessions = voteview.congress_votes(store, chambers, number_list("congress", options.congress))
    return sessions if members is None else with_known(sessions, read_members(members))
