"""``hustings.wnominate``, ``hustings.dwnominate`` and ``hustings.nokken_poole``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.options import takes
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import RollCalls, pool
from hustings.data.cache.store import Store, find
from hustings.data.publishers import voteview
from hustings.errors import InputError
from hustings.files.reading.own import accounted
from hustings.files.typed import number_list
from hustings.files.votes import voteview_layout
from hustings.files.votes.points import read_points
from hustings.folders import offline
from hustings.scaling.nominate.dwnominate import fit_dwnominate
from hustings.scaling.nominate.nokken_poole import fit_nokken_poole
from hustings.scaling.nominate.options import (
    DwNominateOptions,
    NokkenPooleOptions,
    WNominateOptions,
)
from hustings.scaling.nominate.wnominate import fit_wnominate
from hustings.scaling.options import WhichVotes
from hustings.scaling.roll_calls import chosen_votes
from hustings.scaling.scores import RollCallScores

_SMALL_GAP = 0.1  # the share of the sessions asked for that a fit may go on without


@accounted
@takes(WNominateOptions)
def wnominate(options: WNominateOptions) -> RollCallScores:
    """W-NOMINATE scores in the unit circle. Several sessions give one point per member."""
    store = Store()
    return store.credited(
        replace(fit_wnominate(pool(chosen_votes(store, options)), options), unit_circle=True)
    )


@accounted
@takes(DwNominateOptions)
def dwnominate(options: DwNominateOptions) -> RollCallScores:
    """DW-NOMINATE: many sessions and bodies on one scale, a row per member and session."""
    store = Store()
    sessions, starts = _sessions(store, options), options.starts
    points = None if starts is None else read_points(starts, "The starts table", sessions)
    published = None if options.congress is None else _voteview_members(store, sessions)
    return store.credited(
        replace(fit_dwnominate(sessions, options, points, published), unit_circle=True)
    )


@accounted
@takes(NokkenPooleOptions)
def nokken_poole(options: NokkenPooleOptions) -> RollCallScores:
    """Nokken-Poole scores: members free to move from session to session, on one scale."""
    store = Store()
    sessions, given, points = _sessions(store, options), options.career_points, None
    if str(given).lower() == "voteview":
        given = _voteview_members(store, sessions)
    if given is not None:
        points = read_points(given, "The career points table", sessions, in_unit_ball=True)
    published = None if options.congress is None else _voteview_members(store, sessions)
    return store.credited(
        replace(fit_nokken_poole(sessions, options, points, published), unit_circle=True)
    )


def _sessions(store: Store, options: WhichVotes) -> list[RollCalls]:
    """The chosen votes, but a long run of Congresses goes on across a file that cannot be had."""
    if options.congress is not None and not options.sources() and offline():
        chamber, numbers = (
            (options.chamber or "").lower(),
            number_list("congress", options.congress),
        )
        chambers = [name for name in voteview.CHAMBERS if chamber in (name, "both")]
        wanted = [(name, number) for number in numbers for name in chambers]
        absent = [key for key in wanted if find(voteview.votes_entry(*key)) is None]
        if 0 < len(absent) <= _SMALL_GAP * len(wanted):
            first, *rest = (
                part
                for name, number in wanted
                if (name, number) not in absent
                for part in chosen_votes(store, replace(options, chamber=name, congress=number))
            )
            reason = "its votes are not on this machine, and HUSTINGS_OFFLINE forbids downloads"
            gaps = dropped("session", [f"{name} {number}" for name, number in absent], reason)
            return [replace(first, dropped=pl.concat([gaps, first.dropped])), *rest]
    return chosen_votes(store, options)


def _voteview_members(store: Store, sessions: Sequence[RollCalls]) -> pl.DataFrame:
    if not all(part.congress and part.body in voteview.CHAMBERS for part in sessions):
        raise InputError(
            "Voteview's career points need votes that name their Congress and chamber. "
            "For other votes, give a file of id and score."
        )
    entries = [voteview.members_entry(str(part.body), int(str(part.session))) for part in sessions]
    return pl.concat([voteview_layout.read_members(path) for path in store.locate(entries)])
