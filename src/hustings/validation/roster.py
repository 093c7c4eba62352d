"""Who sat in the sessions that a measure is tested on, and what is known of their seats."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from hustings.core.calendar import election_day, first_year_of_congress, president_elected_before
from hustings.core.districts import STATES
from hustings.core.offices import HOUSE
from hustings.core.tables.rollcalls import RollCalls
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import medsl, voteview
from hustings.data.publishers.voteview_history import ALL_MEMBERS
from hustings.data.record.history import history
from hustings.errors import InputError
from hustings.files.votes import voteview_layout
from hustings.scaling.nominate.dwnominate import fit_dwnominate
from hustings.scaling.nominate.options import DwNominateOptions

_LAST_LEGACY_CONGRESS = 113
_LAST_SETTLED = 117  # later Congresses come from their own members files
_FIRST_YEAR_OF_LEANS = 1976
_OPENING = 0.05  # a member who cast none of this first share of the votes joined mid-term
_TEXTS = ("label", "body", "session", "id", "name", "party", "state", "district")


@dataclass(frozen=True)
class Roster:
    """Members by session.

    Attributes:
        seats: ``label, body, session, year, seat, id, person, name, party, state, district``, in
            order of time. ``year`` is the session's first, where that is known, and ``seat`` a row
            of its votes. In Congress, independents count as Democrats.
        aliases: ``id, person``. A party switcher is one person with two ids.
        served: Voteview's members of every Congress, if the sessions are Voteview's.
        congress: Whether sessions are numbered Congresses.
    """

    seats: pl.DataFrame
    aliases: pl.DataFrame
    served: pl.DataFrame | None
    congress: bool


def first_year(session: pl.Expr, congress: bool) -> pl.Expr:
    """A session's first year, from a Congress's number or a label that starts with a year."""
    year = session.str.extract(r"^(1[789]\d\d|20\d\d)(?:\D|$)").cast(pl.Int64)
    number = session.str.extract(r"^(\d{1,3})$").cast(pl.Int64)
    return pl.coalesce(year, first_year_of_congress(number)) if congress else year


def roster(store: Store, sessions: Sequence[RollCalls], public: bool) -> Roster:
    """The members of ``sessions``. ``public`` says that they are Voteview's."""
    congress = all(part.congress for part in sessions)
    seats = pl.concat(
        [
            part.members.with_row_index("seat").with_columns(
                label=pl.lit(part.label),
                body=pl.lit(part.body, pl.String),
                session=pl.lit(part.session, pl.String),
            )
            for part in sessions
        ],
        how="diagonal",
    )
    seats = seats.with_columns(
        pl.lit(None, pl.String).alias(name) for name in _TEXTS if name not in seats.columns
    ).select("seat", *_TEXTS, year=first_year(pl.col("session"), congress))
    if congress:
        seats = seats.with_columns(pl.col("party").replace("I", "D"))
    served = None
    if public:
        last = max(int(str(part.session)) for part in sessions)
        served = _served(store, seats["body"].unique().sort().to_list(), last)
    aliases = _aliases(seats["id"].unique().sort(), served, congress)
    seats = seats.join(aliases, on="id", how="left", maintain_order="left")
    return Roster(seats.sort("year", maintain_order=True), aliases, served, congress)


def congress_roster(store: Store, chamber: str, congresses: Sequence[int]) -> Roster:
    """Those whom Voteview lists, with ``benchmark``, and without reading their votes."""
    served = _served(store, [chamber], max(congresses))
    listed = served.filter(pl.col("chamber") == chamber, pl.col("congress").is_in(list(congresses)))
    seats = listed.filter(pl.col("state").is_in(list(STATES))).select(
        *("id", "name", "state", "district", pl.col("party").replace("I", "D")),
        label=pl.format("{} {}", "chamber", "congress"),
        body="chamber",
        session=pl.col("congress").cast(pl.String),
        year=first_year_of_congress(pl.col("congress")),
        person="bioguide",
    )
    aliases = _aliases(seats["id"].unique(), served, congress=True)
    return with_benchmark(store, Roster(seats.sort("year", "id"), aliases, served, True), ())[0]


def with_benchmark(
    store: Store, members: Roster, sessions: Sequence[RollCalls]
) -> tuple[Roster, str]:
    """Add DW-NOMINATE as ``benchmark``, and say which scores those are."""
    keys = ["body", "session", "id"]
    if members.served is None:
        bodies = dict.fromkeys(part.body for part in sessions)
        scores = pl.concat(_own([p for p in sessions if p.body == body]) for body in bodies)
        keys, source = ["label", "id"], "fitted to these votes"
    else:
        legacy = (members.seats["session"].cast(pl.Int64) <= _LAST_LEGACY_CONGRESS).all()
        scores = (voteview.legacy_scores(store) if legacy else members.served).select(
            "id",
            body="chamber",
            session=pl.col("congress").cast(pl.String),
            benchmark="dwnom1" if legacy else "nominate_dim1",
        )
        source = "the legacy scores, as in the paper" if legacy else "Voteview's career scores"
    seats = members.seats.join(scores.unique(keys), on=keys, how="left", maintain_order="left")
    return replace(members, seats=seats), source


def newcomers(
    members: Roster, sessions: Sequence[RollCalls], elected: pl.DataFrame
) -> pl.DataFrame:
    """The seats of first terms, with the ``election`` day and whether they began ``midterm``.

    ``elected`` has ``person, elected`` where the user gave the day. Without it, a term must start
    after the first session on record.
    """
    seats = members.seats.join(elected, on="person", how="left", maintain_order="left")
    first = pl.col("label") == pl.col("label").first().over("person", "body")
    if members.served is not None:
        earliest = members.served.group_by(body="chamber", person="bioguide").agg(
            since=pl.col("congress").min().cast(pl.String)
        )
        seats = seats.join(earliest, on=["body", "person"], how="left", maintain_order="left")
        new = pl.col("session") == pl.col("since")
    else:
        opening = pl.col("label") == pl.col("label").first().over("body")
        long_ago = (pl.col("elected").dt.year() < pl.col("year") - 1).fill_null(False)
        new = pl.when(pl.col("elected").is_null()).then(~opening).otherwise(~long_ago)
    years = seats["year"].drop_nulls().unique()
    days = {y: election_day(y - 1) if members.congress else dt.date(y - 1, 12, 31) for y in years}
    general = pl.col("year").replace_strict(days, default=None, return_dtype=pl.Date)
    late = pl.concat(map(_late_arrivals, sessions))
    seats = seats.filter(first & new).with_columns(election=pl.coalesce("elected", general))
    if seats.drop_nulls("election").is_empty():
        raise InputError(
            "These votes do not show who is in a first term, or when they were elected. Add an "
            "elected column of dates to the scores, or give several sessions labelled by year."
        )
    seats = seats.join(late, on=["label", "id"], how="left", maintain_order="left")
    midterm = pl.col("midterm").is_not_null() & pl.col("elected").is_null()
    return seats.drop_nulls("election").select(*members.seats.columns, "election", midterm=midterm)


def presidential_vote(store: Store, seats: pl.DataFrame) -> pl.DataFrame:
    """``label, id, rep_pres`` for the House: the latest Republican share, less the nation's."""
    house = seats.filter(pl.col("body") == "house", pl.col("year") > _FIRST_YEAR_OF_LEANS)
    if house.is_empty():
        return house.select("label", "id", rep_pres=pl.lit(None, pl.Float64))
    races = history(store, min(int(house["year"].to_numpy().max()) + 1, medsl.LAST_YEAR))
    # The next election's lean is this one's presidential vote, unless the lines moved.
    after_presidential = pl.col("year") - HOUSE.interval == president_elected_before(pl.col("year"))
    following = races.filter(after_presidential, ~pl.col("redrawn")).select(
        pl.col("year") - HOUSE.interval, "district", following="lean"
    )
    leans = races.join(following, on=["year", "district"], how="left").select(
        pl.col("year") + 1, "district", rep_pres=-pl.coalesce("lean_after", "following", "lean")
    )
    seats = house.select("label", "id", "year", "district")
    return seats.join(leans, on=["year", "district"]).drop("year", "district")


def _served(store: Store, chambers: Sequence[str], last: int) -> pl.DataFrame:
    later = range(_LAST_SETTLED + 1, last + 1)
    settled, *recent = store.locate(
        [ALL_MEMBERS, *(voteview.members_entry(body, n) for n in later for body in chambers)]
    )
    past = derived("voteview-members", [settled], lambda: voteview_layout.read_members(settled))
    served = [
        past.filter(pl.col("congress") <= _LAST_SETTLED),
        *map(voteview_layout.read_members, recent),
    ]
    return pl.concat(served).with_columns(bioguide=pl.coalesce("bioguide", "id"))


def _aliases(ids: pl.Series, served: pl.DataFrame | None, congress: bool) -> pl.DataFrame:
    own = ids.to_frame("id").with_columns(person="id")
    if served is not None:
        known = [served.select(id=name, person="bioguide") for name in ("id", "bioguide")]
        return pl.concat([*known, own]).unique("id", keep="first")
    if not congress:
        return own
    # After a switch of party, the first digit of an ICPSR number becomes a 9.
    before = {id_[1:]: id_ for id_ in ids if len(id_) == 5 and id_[0] != "9"}
    switched = [id_ for id_ in ids if len(id_) == 5 and id_[0] == "9" and id_.isdecimal()]
    pairs = [(id_, before.get(id_[1:], id_)) for id_ in switched]
    pairs += [(d + id_[1:], id_) for id_ in switched if id_[1:] not in before for d in "12"]
    return pl.concat([pl.DataFrame(pairs, own.schema, orient="row"), own]).unique(
        "id", keep="first"
    )


def _own(sessions: Sequence[RollCalls]) -> pl.DataFrame:
    try:
        fit = fit_dwnominate(sessions, DwNominateOptions())
    except InputError:  # as when sessions share no members; the votes can still be predicted
        return pl.DataFrame(schema={"id": pl.String, "label": pl.String, "benchmark": pl.Float64})
    seats = pl.concat(part.members.select("id", label=pl.lit(part.label)) for part in fit.sessions)
    return seats.with_columns(benchmark=fit.table["score"])


def _late_arrivals(votes: RollCalls) -> pl.DataFrame:
    opening = votes.votes[:, : int(np.ceil(_OPENING * votes.items.height))]
    late = votes.members.filter((np.count_nonzero(opening, axis=1) == 0) & votes.congress)
    return late.select("id", label=pl.lit(votes.label), midterm=True)
