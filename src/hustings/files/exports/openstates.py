"""Open States' session exports, in CSV or JSON."""

import os
from pathlib import Path

import polars as pl

from hustings.core.districts import state_code
from hustings.core.spelling import one_spelling
from hustings.core.tables.rollcalls import RollCalls, with_dropped
from hustings.errors import InputError
from hustings.files.exports.bundle import Bundle, as_published, beside
from hustings.files.exports.rolls import COUNTS, by_chamber, checked, identify
from hustings.files.reading.bad_cells import without_bad_rows
from hustings.files.reading.own import Source
from hustings.files.reading.schema import ID, INTEGER, TEXT, WORDS, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.votes.vote_codes import VoteCodes
from hustings.files.votes.vote_tables import from_long

_VOTERS = "_vote_people.csv"
_BESIDE_THE_VOTERS = ("votes", "organizations", "vote_counts")
_CHAMBERS = ("lower", "upper", "legislature")
UNNAMED = "unnamed-"
"""With a number, what a body is called if the export does not say which chamber it is."""

_EVENT = Column("vote_event_id", ID, "The roll call.", required=True, filled=True)
_VOTE_PEOPLE = Schema(
    "Open States' voters",
    (
        _EVENT,
        Column("option", TEXT, "The vote, such as yes, no or absent.", required=True),
        Column("voter_name", TEXT, "The voter, as the journal names them.", required=True),
        Column("voter_id", ID, "The voter, where Open States knows who it is."),
    ),
)
_VOTE_COUNTS = Schema(
    "Open States' counts",
    (
        _EVENT,
        Column("option", WORDS, "A vote, such as yes or no.", required=True),
        Column("value", INTEGER, "How many the clerk counted.", required=True),
    ),
)
_VOTES = Schema(
    "Open States' roll calls",
    (
        Column("id", ID, "The roll call.", required=True, filled=True),
        Column("organization_id", ID, "The body that voted.", required=True, filled=True),
        Column("start_date", TEXT, "The day, and perhaps the time.", required=True),
        Column("motion_text", TEXT, "The motion.", required=True),
    ),
)
_ORGANIZATIONS = Schema(
    "Open States' organizations",
    (
        Column("id", TEXT, "The body.", required=True),
        Column("classification", TEXT, "Its kind, such as lower or committee.", required=True),
        Column("parent_id", TEXT, "The body that it belongs to.", required=True),
    ),
)


def read(bundle: Bundle, known: pl.DataFrame | None) -> list[RollCalls]:
    """Every session in a zip or folder. ``known`` is the user's members file, if any."""
    sessions = []
    stems = [name.removesuffix(_VOTERS) for name in bundle.names if name.endswith(_VOTERS)]
    for stem in stems:
        bodies, counts = (
            bundle.table(name) if name in bundle.names else None
            for name in (f"{stem}_organizations.csv", f"{stem}_vote_counts.csv")
        )
        events = _events(bundle.table(f"{stem}_votes.csv"), bodies)
        voters = bundle.table(stem + _VOTERS)
        sessions += _session(voters, events, _counts(counts), Path(stem).name, known)
    for match in bundle.matching(r"(.*)_bills\.json"):
        if match[1] not in stems:
            sessions += _session(*_from_json(bundle, match[0]), Path(match[1]).name, known)
    return sessions


def is_votes_layout(table: Table) -> bool:
    """Whether a table is an export's ``vote_people.csv``."""
    return all(column.find(table) for column in _VOTE_PEOPLE.columns if column.required)


def from_votes(voters: Table, source: Source, known: pl.DataFrame | None) -> list[RollCalls]:
    """``vote_people.csv``, with the files beside it. Alone, it does not tell chambers apart."""
    as_published(voters)
    if isinstance(source, str | os.PathLike) and Path(source).name.endswith(_VOTERS):
        stem = Path(source).name.removesuffix(_VOTERS)
        calls, bodies, counts = (beside(source, f"{stem}_{end}.csv") for end in _BESIDE_THE_VOTERS)
        if calls is not None:
            return _session(voters, _events(calls, bodies), _counts(counts), stem, known)
    rows, left_out = checked(without_bad_rows(voters, _cast), _counts(None), known, voters.origin)
    rows, unlinked = identify(rows.with_columns(chamber=pl.lit("")), known)
    votes = from_long(rows.drop("row"), rows["row"], voters.origin)
    return [with_dropped(votes, pl.concat([left_out.drop("item"), unlinked.drop("chamber")]))]


def _cast(voters: Table) -> pl.DataFrame:
    """``row, id, name, item, vote``."""
    cast = _VOTE_PEOPLE.read(voters)
    decoded = VoteCodes().decode(cast["option"])
    problem = "is not one of Open States' vote options."
    _VOTE_PEOPLE["option"].reject_where(voters, decoded.is_null(), problem)
    return cast.select(
        row=voters.rows,
        id="voter_id",
        name=one_spelling(cast["voter_name"]),
        item="vote_event_id",
        vote=decoded,
    )


def _counts(table: Table | None) -> pl.DataFrame:
    """``item, yeas, nays`` from ``vote_event_id, option, value``."""
    if table is None:
        return COUNTS.to_frame()
    value = pl.col("value")
    return (
        without_bad_rows(table, _VOTE_COUNTS.read)
        .group_by(item="vote_event_id")
        .agg(yeas=value.filter(option="yes").max(), nays=value.filter(option="no").max())
        .fill_null(0)
    )


def _events(votes: Table, organizations: Table | None) -> pl.DataFrame:
    """``item, chamber, committee, date, description``."""
    events = _VOTES.read(votes)
    body = events["organization_id"]
    parents: dict[str, tuple[str, str | None]] = {}
    if organizations is not None:
        listed = _ORGANIZATIONS.read(organizations).iter_rows()
        parents = {id_: (kind, parent) for id_, kind, parent in listed}
    distinct = body.unique().sort().to_list()
    chambers = {id_: _chamber(id_, parents) for id_ in distinct}
    unknown = [id_ for id_ in distinct if chambers[id_] is None]
    chambers |= {id_: f"{UNNAMED}{number}" for number, id_ in enumerate(unknown, 1)}
    kinds = {id_: parents.get(id_, (None, None))[0] for id_ in distinct}
    events = events.select(
        item="id",
        chamber=body.replace_strict(chambers),
        committee=body.is_in([id_ for id_ in distinct if kinds[id_] == "committee"]),
        date=_days(events["start_date"]),
        description="motion_text",
    )
    return events.unique("item", keep="first")


def _chamber(id_: str, parents: dict[str, tuple[str, str | None]]) -> str | None:
    """The chamber that a body is or belongs to, if the export says."""
    current: str | None = id_
    for _ in parents:
        kind, current = parents.get(current or "", ("", None))
        if kind in _CHAMBERS:
            return kind
        if current is None:
            break
    return None


def _days(stamps: pl.Series) -> pl.Series:
    return stamps.str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False)


def _from_json(bundle: Bundle, name: str) -> tuple[Table, pl.DataFrame, pl.DataFrame]:
    """The JSON export names voters but gives neither them nor the votes an id."""
    events, cast, counts = [], [], []
    try:
        for bill in bundle.json(name):
            for number, vote in enumerate(bill["votes"], 1):
                item = f"{bill['identifier']} #{number}"
                kind = vote["organization__classification"]
                events.append((item, kind, vote["start_date"], vote["motion_text"]))
                cast += [(item, one["option"], one["voter_name"]) for one in vote["votes"]]
                counted = {one["option"]: one["value"] for one in vote.get("counts") or ()}
                counts.append((item, counted.get("yes") or 0, counted.get("no") or 0))
        stated = pl.DataFrame(counts, COUNTS, orient="row").unique("item", keep="first")
        texts = dict.fromkeys(("item", "chamber", "date", "description"), pl.String)
        items = pl.DataFrame(events, texts, orient="row")
        texts = dict.fromkeys(("vote_event_id", "option", "voter_name"), pl.String)
        voters = pl.DataFrame(cast, texts, orient="row")
    except (KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{bundle.origin(name)} is not Open States' list of bills ({error}). Download it again."
        ) from error
    committee = ~pl.col("chamber").is_in(_CHAMBERS).fill_null(False)
    items = items.unique("item", keep="first").with_columns(
        chamber=pl.when(committee).then(pl.lit("other")).otherwise("chamber"),
        committee=committee,
    )
    items = items.with_columns(date=_days(items["date"]))
    return bundle.part(voters, name), items, stated


def _session(
    voters: Table, events: pl.DataFrame, counts: pl.DataFrame, stem: str, known: pl.DataFrame | None
) -> list[RollCalls]:
    def described(table: Table) -> pl.DataFrame:
        rows = _cast(table).join(
            events.select("item", "chamber"), on="item", how="left", maintain_order="left"
        )
        remedy = "is not in the export's votes file. Use the files of one download."
        _EVENT.reject_where(table, rows["chamber"].is_null(), remedy)
        return rows

    rows, left_out = checked(without_bad_rows(voters, described), counts, known, voters.origin)
    rows, unlinked = identify(rows, known)
    place, _, session = stem.partition("_")
    state = state_code(place) or place.upper()
    parts = []
    for part in by_chamber(
        rows, events, left_out, origin=voters.origin, state=state, session=session
    ):
        own = unlinked.filter(chamber=str(part.body).split()[1]).drop("chamber")
        parts.append(with_dropped(part, own))
    return parts
