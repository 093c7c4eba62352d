"""Who was scaled: names and parties, from the input itself or from a members file."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.errors import InputError, some
from hustings.sources.files import values
from hustings.sources.files.formats import ROW_LABELS
from hustings.sources.files.table import Source, Table, read_table
from hustings.tables.rollcalls import RollCalls

ID_COLUMNS = ("id", "icpsr", "member_id", "legislator_id", "people_id", "member", "legislator")
NAME_COLUMNS = ("name", "bioname", "member_name", "full_name")
UNNAMED_COLUMNS = (ROW_LABELS, "Unnamed: 0")  # row names, as R writes and as pandas reads them
PARTY_COLUMNS = ("party", "party_code", "party_name", "current_party")
SESSION_COLUMNS = ("session", "congress", "year")
BODY_COLUMNS = ("body", "chamber", "legislature")
PLACE_COLUMNS = {"state": ("state", "state_abbrev"), "district": ("district", "district_code")}


def id_column(table: Table) -> str:
    """The column that identifies members: an id, a name, or unnamed row labels."""
    return table.require(*ID_COLUMNS, *NAME_COLUMNS, *UNNAMED_COLUMNS)


def describe(table: Table) -> pl.DataFrame:
    """``id, name, party`` for each row, with ``state`` and ``district`` if the table has them."""
    name, party = table.find(*NAME_COLUMNS), table.find(*PARTY_COLUMNS)
    unknown = pl.lit(None, pl.String)
    places = {key: table.find(*names) for key, names in PLACE_COLUMNS.items()}
    return pl.DataFrame({"id": values.ids(table, id_column(table))}).with_columns(
        name=values.text(table, name) if name else unknown,
        party=values.parties(table, party) if party else unknown,
        **{key: values.ids(table, found, required=False) for key, found in places.items() if found},
    )


def read_members(source: Source) -> pl.DataFrame:
    """A members file: as :func:`describe`, with ``session`` where rows are by session."""
    table = read_table(source, expect=(*ID_COLUMNS, *NAME_COLUMNS), name="The members table")
    members, keys = describe(table), ["id"]
    for key, names in {"session": SESSION_COLUMNS, "body": BODY_COLUMNS}.items():
        if column := table.find(*names):
            members = members.with_columns(values.ids(table, column, required=False).alias(key))
            keys.append(key)
    distinct = members.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table.filter(distinct).reject_repeats(members.filter(distinct).select(keys), "member")
    return members.filter(distinct).drop("body", strict=False)


def with_members(
    own: pl.DataFrame, members: pl.DataFrame, session: str | None = None
) -> pl.DataFrame:
    """Join a members file onto ``own`` by id. What the file says comes first."""
    _require_a_match(own["id"], members)
    return _joined(own, members, session)


def with_known(sessions: Sequence[RollCalls], members: pl.DataFrame) -> list[RollCalls]:
    """Join a members file onto each session. It need not cover them all."""
    _require_a_match(pl.concat([part.members["id"] for part in sessions]), members)
    return [replace(one, members=_joined(one.members, members, one.session)) for one in sessions]


def _require_a_match(ids: pl.Series, members: pl.DataFrame) -> None:
    if not ids.is_in(members["id"].implode()).any():
        raise InputError(
            f"No id in the members file ({some(members['id'].sort(), 3)}) matches the input's "
            f"({some(ids, 3)}). Use the same ids in both."
        )


def _joined(own: pl.DataFrame, members: pl.DataFrame, session: str | None) -> pl.DataFrame:
    if "session" in members.columns:
        current = pl.col("session").eq_missing(pl.lit(session, pl.String))
        members = members.sort(current, maintain_order=True).drop("session")
    members = members.unique("id", keep="last")
    shared = [name for name in members.columns if name != "id" and name in own.columns]
    joined = own.join(members, on="id", how="left", suffix=" given", maintain_order="left")
    joined = joined.with_columns(pl.coalesce(f"{name} given", name).alias(name) for name in shared)
    return joined.drop(f"{name} given" for name in shared)
