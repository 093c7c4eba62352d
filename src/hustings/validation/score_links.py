"""Which member each row of scores is about."""

from dataclasses import dataclass

import polars as pl

from hustings.core import names
from hustings.core.districts import parse_district, state_code
from hustings.errors import InputError, some
from hustings.files import linking, name_overrides
from hustings.files.reading import values
from hustings.files.reading.own import Source

_WHO = ("row", "id", "name", "party", "state", "district", "session")


@dataclass(frozen=True)
class Linked:
    """``people`` has ``row, person``. ``unsettled`` has the other rows, with their ``problem``."""

    people: pl.DataFrame
    unsettled: pl.DataFrame


def link_scores(
    rows: pl.DataFrame, members: pl.DataFrame, aliases: pl.DataFrame, overrides: Source | None
) -> Linked:
    """Link by id, or by name where a row has none or the table's ids are of another kind.

    Args:
        rows: The rows of a ``ScoreTable``.
        members: ``person, id, name, party, state, district, session``.
        aliases: ``id, person`` for every id that these or other members go by.
        overrides: ``name, id``, with ``state``, ``district`` or ``party`` to tell namesakes apart.
    """
    person_of = dict(aliases.select("id", "person").iter_rows())
    people = rows.select(*_WHO, "body", "as_of").unique("row", maintain_order=True)
    people = people.with_columns(person=_persons(pl.coalesce("id", "name"), person_of))
    if _ids_are_foreign(people, members):
        people = people.with_columns(person=pl.lit(None, pl.String), by_name=True)
    else:
        people = people.with_columns(by_name=pl.col("id").is_null() & pl.col("person").is_null())

    left = _placed(people.filter("by_name").drop_nulls("name"))
    first_id = pl.col("id").first().over("person")
    right = _placed(members.with_columns(id=first_id, name=pl.coalesce("name", "id")))
    links = linking.link(left, right, blocks=_blocks(left, right))
    people = (
        people.join(links.matched.select("row", "match"), on="row", how="left")
        .join(links.ambiguous.select("row", "candidates"), on="row", how="left")
        .with_columns(person=pl.coalesce("person", _persons(pl.col("match"), person_of)))
    )
    if overrides is not None:
        people = _overridden(people, overrides, person_of)

    rivals = pl.len().over("person", "session", "body", "as_of") > 1
    contested = pl.col("by_name") & pl.col("person").is_not_null() & rivals
    people = people.sort("row").with_columns(
        problem=pl.when(contested | pl.col("candidates").is_not_null())
        .then(pl.lit("ambiguous"))
        .when(pl.col("person").is_null())
        .then(pl.lit("unmatched")),
        candidates=pl.coalesce("candidates", "match"),
    )
    return Linked(
        people.filter(pl.col("problem").is_null()).select("row", "person"),
        people.drop_nulls("problem").select(*_WHO, "problem", "candidates"),
    )


def _persons(ids: pl.Expr, person_of: dict[str, str]) -> pl.Expr:
    return ids.replace_strict(person_of, default=None, return_dtype=pl.String)


def _ids_are_foreign(people: pl.DataFrame, members: pl.DataFrame) -> bool:
    """Whether no id is a member's, or those that seem to be stand beside other people's names."""
    known = members.unique("person", keep="first").select("person", theirs="name")
    pairs = people.join(known, on="person")
    named = pairs.select("name", "theirs").drop_nulls().unique().sort("name", "theirs").head(200)
    alike = sum(names.likeness(*pair, loose=True) > 0 for pair in named.iter_rows())
    if named.height and not alike and not _some_name_fits(people, members):
        return False  # the two files call people differently, as by name and by handle
    return people["person"].is_null().all() or alike < named.height / 2


def _some_name_fits(people: pl.DataFrame, members: pl.DataFrame) -> bool:
    return linking.link(people.select("name").drop_nulls().head(200), members).matched.height > 0


def _placed(frame: pl.DataFrame) -> pl.DataFrame:
    """``state`` and ``district`` in one spelling, so that ``Ohio, 7`` meets ``OH-07``."""
    places = []
    for state, district in frame.select("state", "district").iter_rows():
        seat = district and (parse_district(district) or parse_district(f"{state} {district}"))
        code = seat[:2] if seat else state and (state_code(state) or state.lower())
        places.append((code, seat or (district and district.lower().lstrip("0"))))
    schema = dict.fromkeys(("state", "district"), pl.String)
    return frame.with_columns(*pl.DataFrame(places, schema, orient="row"))


def _blocks(left: pl.DataFrame, right: pl.DataFrame) -> list[tuple[str, ...]]:
    """From the most particular. A name alone serves only if the two sides share no place."""
    places = [name for name in ("district", "state") if left[name].count() and right[name].count()]
    wheres: list[tuple[str, ...]] = [(name,) for name in places] or [()]
    if "state" not in places:
        wheres = list(dict.fromkeys([*wheres, ()]))
    extras = [("session", "party"), ("session",), ("party",), ()]
    return [(*where, *extra) for where in wheres for extra in extras]


def _overridden(people: pl.DataFrame, overrides: Source, person_of: dict[str, str]) -> pl.DataFrame:
    table = linking.read_overrides(overrides)
    given = values.ids(table, table.require("id"), required=False).drop_nulls()
    if unknown := sorted(set(given) - person_of.keys()):
        raise InputError(f"{table.origin} gives the id {some(unknown)}, which is no member's.")
    named = people.drop_nulls("name")
    left = _placed(named).select("name", "party", "state", "district", "session")
    fits = name_overrides.overridden(left, table, names.normalise)
    rules = [(named["row"][at], next(iter(ids), None), True) for at, ids in fits.items()]
    schema = {"row": pl.Int64, "given": pl.String, "overridden": pl.Boolean}
    changed = pl.DataFrame(rules, schema, orient="row")
    overridden = pl.col("overridden").fill_null(False)
    return people.join(changed, on="row", how="left").with_columns(
        person=pl.when(overridden).then(_persons(pl.col("given"), person_of)).otherwise("person"),
        candidates=pl.when(~overridden).then("candidates"),
        match=pl.when(~overridden).then("match"),
        by_name=pl.col("by_name") & ~overridden,
    )
