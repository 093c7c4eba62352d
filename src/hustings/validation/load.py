"""The scores that a test is about, and the member whom each of their rows belongs to."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hustings.core import names
from hustings.core.districts import parse_district, state_code
from hustings.core.spelling import spelt_as
from hustings.core.tables.scores import ScoreTable, conformed
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, some
from hustings.files import linking
from hustings.files.reading import values
from hustings.files.reading.own import Source, given
from hustings.files.typed import Day, day
from hustings.files.votes.score_tables import legacy_table, read_scores
from hustings.validation.published import MEASURES, TRAINED_ON_ROLL_CALLS, load_published
from hustings.validation.sample import Roster, Sample, choose_sample, dated_rows

_YEARLY = ("voter_perceptions", "voter_ratings", "cfscore_dynamic")
_WHO = ("row", "id", "name", "party", "state", "district", "session")


def load_scores(
    store: Store, scores: Source, measure: str | Sequence[str] = (), as_of: Day | None = None
) -> ScoreTable:
    """The user's table, a result, or published measures by name, which keep their true dates."""
    measures = [measure] if isinstance(measure, str) else list(measure)
    date = None if as_of is None else day("as_of", as_of)
    if published := published_names(scores):
        return published_table(store, published)
    typed = given(scores)
    if isinstance(typed, str) and not Path(typed).expanduser().exists():
        if typed == voteview.LEGACY_SCORES.name:
            return legacy_table(voteview.legacy_scores(store), measures)
        if not Path(typed).suffix and os.sep not in typed:
            known = some([voteview.LEGACY_SCORES.name, *MEASURES], 30)
            raise InputError(f"{typed!r} is neither a file nor one of the measures {known}.")
    return read_scores(scores, measures, date)


def load_sample(
    scores: ScoreTable, roster: Roster, overrides: Source | None, *, prospective: bool = False
) -> Sample:
    """Link the scores to the members. ``overrides`` is a table of names and ids that wins."""
    rows = dated_rows(scores, roster, prospective=prospective)
    rows = rows.with_columns(spelt_as(rows["id"], roster.aliases["id"]))
    people, unsettled = _link(rows, roster, overrides)
    linked = rows.join(people, on="row", maintain_order="left")
    return choose_sample(scores, linked, unsettled, roster, prospective=prospective)


def published_names(scores: Source) -> list[str]:
    """The published measures that ``scores`` names, separated by commas; none if it is a table."""
    typed = given(scores)
    if not isinstance(typed, str) or Path(typed).expanduser().exists():
        return []
    named = list(dict.fromkeys(name.strip() for name in typed.split(",")))
    return named if set(named) <= set(MEASURES) else []


def published_candidates(store: Store, measures: Sequence[str]) -> ScoreTable:
    """Other scholars' scores of every candidate, winner or not, by year."""
    scores = load_published(store, measures).drop_nulls("score")
    person = pl.coalesce("id", "dime_id", "fec_id")
    rows = scores.with_columns(id=person, session="year", body="chamber")
    return ScoreTable(conformed(rows), public=True)


def published_table(store: Store, measures: Sequence[str]) -> ScoreTable:
    """Other scholars' scores of those who have served: by year, or else one per person."""
    scores = (
        load_published(store, measures).drop_nulls(["id", "score"]).with_columns(as_of="through")
    )
    yearly = pl.col("measure").is_in(_YEARLY)
    scores = scores.with_columns(
        session=pl.when(yearly).then("year"), body=pl.when(yearly).then("chamber")
    ).unique(["measure", "id", "session", "body"], keep="last", maintain_order=True)
    rows = pl.concat(scores.filter(measure=name) for name in measures)
    circular = TRAINED_ON_ROLL_CALLS.intersection(measures)
    return ScoreTable(conformed(rows), circular=circular, public=True)


def _link(
    rows: pl.DataFrame, roster: Roster, overrides: Source | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ``row, person`` of the scores that fit one member; and the rest, with their ``problem``.

    Rows are linked by id, or by name where they have none or the ids are of another kind.
    """
    members = roster.seats
    person_of = dict(roster.aliases.select("id", "person").iter_rows())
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
    return (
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
    fits = linking.overridden(left, table, names.normalise)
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
