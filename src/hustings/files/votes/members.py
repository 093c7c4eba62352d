"""Who was scaled: names and parties, from the input itself or from a members file."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.result import OWN, dropped
from hustings.core.spelling import one_spelling, spelt_as
from hustings.core.tables.rollcalls import RollCalls, with_dropped
from hustings.errors import InputError, some
from hustings.files.reading import schema, values
from hustings.files.reading.formats import ROW_LABELS
from hustings.files.reading.own import Source, column_key
from hustings.files.reading.schema import TEXT, CellType, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows


def _spelt_ids(table: Table, column: str) -> pl.Series:
    return one_spelling(values.ids(table, column, required=False))


def _parties(table: Table, column: str) -> pl.Series:
    """Numbers such as 100 and 200 are American parties only beside Voteview's own columns."""
    parties = values.parties(table, column)
    if {column_key(name) for name in table.frame.columns} & _VOTEVIEW_COLUMNS:
        return parties
    typed = values.text(table, column)
    return typed.zip_with(typed.str.contains(r"^[0-9.]+$").fill_null(False), parties)


LABEL = CellType(pl.String, _spelt_ids)
"""An id or a name, in which ``007`` and ``7`` are one and take the first spelling."""

ROW_NAMES = (ROW_LABELS, "Unnamed: 0")  # as R writes them and as pandas reads them

ID = Column(
    "id",
    LABEL,
    "The member's id.",
    also=("icpsr", "member_id", "legislator_id", "people_id", "member", "legislator"),
)
NAME = Column("name", TEXT, "The member's name.", also=("bioname", "member_name", "full_name"))
MEMBER = Column(
    "id",
    LABEL,
    "Who the row is of: an id, or else a name, or else the row's own name.",
    also=(*ID.also, *NAME.names, *ROW_NAMES),
    required=True,
    filled=True,
)
PARTY = Column(
    "party",
    CellType(pl.String, _parties),
    "The member's party.",
    also=("party_name", "party_code", "current_party"),
)
STATE = Column("state", schema.ID, "The member's state.", also=("state_abbrev",))
DISTRICT = Column("district", schema.ID, "The member's district.", also=("district_code",))
SESSION = Column(
    "session", schema.ID, "The session that the row is for.", also=("congress", "year")
)
BODY = Column("body", TEXT, "The chamber that the row is for.", also=("chamber", "legislature"))

HEADERS = (*ID.names, *NAME.names)
"""The names that mark the header of a table with a row for each member."""

MEMBERS = Schema(
    "The members table",
    (MEMBER, NAME, PARTY, STATE, DISTRICT),
    consulted=(SESSION, BODY),
    open_ended=True,  # any other column may be named as a covariate
    headers=HEADERS,
)

TRAITS = {
    column_key(name)
    for name in (
        *("age", "birth_year", "birthyr", "born", "gender", "sex", "female", "male", "race"),
        *("educ", "income", "faminc", "zip", "zip_code", "fips", "pid", "pid3", "pid7"),
        *("weight", "weights", "wt", "commonweight", "incumbent", "freshman", "seniority"),
    )
}
"""Columns that describe a person, though their numbers could pass for answers."""

REPEAT = "it repeats an earlier row"

_VOTEVIEW_COLUMNS = {"icpsr", "icpsrlegis", "bioname", "idno"}
_CHAMBERS = {"lower": "house", "assembly": "house", "representative": "house", "rep": "house"}
_CHAMBERS |= {"upper": "senate", "senator": "senate", "sen": "senate", "h": "house", "s": "senate"}


def label_columns(table: Table) -> list[str]:
    """The columns that say who a row is of, and so where a row may be called a total."""
    found = (ID.find(table), NAME.find(table), table.find(*ROW_NAMES))
    return [column for column in found if column]


def body_column(table: Table) -> str | None:
    """The column of chambers. One named ``office`` is that if it names them."""
    office = table.find("office")
    if office and not BODY.find(table):
        held = table.frame[office].drop_nulls().unique().cast(pl.String)
        words = [set(chamber_words(name).split()) for name in held]
        return office if words and all(one & {"house", "senate"} for one in words) else None
    return BODY.find(table)


def chamber_words(body: str | None) -> str:
    """A body's name in lower case, each word after a space, with one word for each chamber."""
    return "".join(f" {_CHAMBERS.get(word, word)}" for word in (body or "").lower().split())


def same_body(typed: str, body: str | None) -> bool:
    """Whether a name such as ``House`` can mean a session's body, such as ``TX lower``."""
    words, ours = chamber_words(typed), chamber_words(body).removesuffix(" committees")
    return bool(ours) and (ours.endswith(words) or words.endswith(ours))


def describe(table: Table) -> pl.DataFrame:
    """``id, name, party`` for each row, with ``state`` and ``district`` if the table has them."""
    absent = [place.name for place in (STATE, DISTRICT) if not place.find(table)]
    return MEMBERS.read(table).drop(absent)


def read_members(source: Source) -> pl.DataFrame:
    """A members file: as :func:`describe`, with any ``session`` and ``body`` that a row is for."""
    table = MEMBERS.table(source)
    table = without_total_rows(table, *label_columns(table), names=True)
    members, keys = describe(table), ["id"]
    for key, column in (("session", SESSION.find(table)), ("body", body_column(table))):
        if column:
            members = members.with_columns(values.ids(table, column, required=False).alias(key))
            keys.append(key)
    distinct = members.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table, members = table.set_aside(~distinct, REPEAT), members.filter(distinct)
    table.reject_repeats(members.select(keys), "member")
    return members


def with_members(own: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Join a members file onto ``own`` by id. What the file says comes first."""
    _require_a_match(own["id"], members)
    return _joined(own, members, None, None)


def with_known(sessions: Sequence[RollCalls], members: pl.DataFrame) -> list[RollCalls]:
    """Join a members file onto each session. It need not cover them all."""
    _require_a_match(pl.concat([part.members["id"] for part in sessions]), members)
    first, *rest = (
        replace(part, members=_joined(part.members, members, part.session, part.body))
        for part in sessions
    )
    everyone = pl.concat(part.members.select("id", "party") for part in (first, *rest))
    return [with_dropped(first, mismatches(everyone, members)), *rest]


def mismatches(joined: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """A listing of those in a members file whom the input lacks, and those it left partyless."""
    ids = spelt_as(members["id"], joined["id"]).unique(maintain_order=True)
    unused = ids.filter(~ids.is_in(joined["id"].implode()))
    absent = joined.filter(pl.col("party").is_null(), ~pl.col("id").is_in(ids.implode()))
    partyless = absent["id"].unique(maintain_order=True) if members["party"].count() else ()
    return pl.concat(
        [
            dropped(f"{OWN}member", unused, "is in the members file but not in the input"),
            dropped("party", partyless, "is not known, since the members file lacks this id"),
        ]
    )


def _require_a_match(ids: pl.Series, members: pl.DataFrame) -> None:
    if not ids.is_in(spelt_as(members["id"], ids).implode()).any():
        raise InputError(
            f"No id in the members file ({some(members['id'].sort(), 3)}) matches the input's "
            f"({some(ids, 3)}). Use the same ids in both."
        )


def _of_body(members: pl.DataFrame, body: str | None) -> pl.DataFrame:
    """Each id's rows for this body if it has any. Two chambers may number their members alike."""
    same = [name for name in members["body"].drop_nulls().unique() if same_body(name, body)]
    here = pl.col("body").is_in(same).fill_null(False)
    members = members.filter(here | ~here.any().over("id"))
    person = pl.coalesce(pl.col("name").str.to_lowercase(), "party").drop_nulls()
    people = members.group_by("id", "body").agg(people=person.unique().sort())
    unclear = people.filter(pl.col("people").n_unique().over("id") > 1).sort("id", "body")
    if unclear.height:
        first = unclear.filter(id=unclear["id"][0])
        raise InputError(
            f"In the members file, the id {first['id'][0]} is different people in "
            f"{some(first['body'])}. Keep one body's rows, or add a body column to the votes."
        )
    return members.drop("body")


def _joined(
    own: pl.DataFrame, members: pl.DataFrame, session: str | None, body: str | None
) -> pl.DataFrame:
    members = members.with_columns(spelt_as(members["id"], own["id"]))
    members = members.filter(pl.col("id").is_in(own["id"].implode()))
    if "body" in members.columns:
        members = _of_body(members, body)
    if "session" in members.columns:
        current = pl.col("session").eq_missing(pl.lit(session, pl.String))
        members = members.sort(current, maintain_order=True).drop("session")
    members = members.unique("id", keep="last")
    shared = [name for name in members.columns if name != "id" and name in own.columns]
    joined = own.join(members, on="id", how="left", suffix=" given", maintain_order="left")
    joined = joined.with_columns(pl.coalesce(f"{name} given", name).alias(name) for name in shared)
    return joined.drop(f"{name} given" for name in shared)
