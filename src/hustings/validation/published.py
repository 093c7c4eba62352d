"""``hustings.published_scores``: other scholars' measures, linked to ICPSR and FEC ids."""

import re
from collections.abc import Sequence
from typing import Literal, get_args

import polars as pl

from hustings.core import names
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import barbera, bonica, shor_mccarty, voter_perceptions, voteview
from hustings.errors import check_choice
from hustings.files import linking
from hustings.files.typed import Day, day

Measure = Literal[
    "cfscore",
    "dwdime",
    "hall_snyder",
    "shor_mccarty",
    "twitter",
    "web_text",
    "composite",
    "cfscore_2022",
    "cfscore_dynamic",
    "dwdime_2022",
    "shor_mccarty_2018",
    "twitter_2015",
    "twitter_2018",
    "voter_perceptions",
    "voter_ratings",
]
MEASURES: tuple[Measure, ...] = get_args(Measure)
TRAINED_ON_ROLL_CALLS = frozenset({"dwdime", "dwdime_2022", "hall_snyder", "composite"})

_SCORES = (
    bonica.NOMINEES,
    bonica.RECIPIENTS,
    shor_mccarty.LEGISLATORS,
    barbera.SCORES_2018,
    voter_perceptions.SCORES,
)
_LINKS = (barbera.DRAWS, barbera.HANDLES, voter_perceptions.CROSSWALK)
_CONGRESSES = range(111, 120)  # those whose members the files can hold
_FIRST_LINKED_BY_NAME = 115  # the first Congress that a state legislator of 2016 could enter


def published_scores(
    measures: Measure | Sequence[Measure] = MEASURES, *, as_of: Day | None = None
) -> pl.DataFrame:
    """Published scores of candidates, one row per measure, person and year.

    The columns are ``measure, year, chamber, id, fec_id, bioguide, dime_id, name, party, state,
    district, score, se, raters, through``. ``id`` is the ICPSR number of those who have served.

    Args:
        measures: The measures to give; by default all.
        as_of: Keep only scores that nothing after this day could have shaped (``through``).

    Examples:
        >>> import hustings
        >>> scores = hustings.published_scores("voter_ratings", as_of="2012-12-31")
        >>> scores["year"].max()
        2012
    """
    scores = load_published(Store(), [measures] if isinstance(measures, str) else measures)
    return scores if as_of is None else scores.filter(pl.col("through") <= day("as_of", as_of))


def load_published(store: Store, measures: Sequence[str]) -> pl.DataFrame:
    """The rows of :func:`published_scores`, read through a job's ``store``."""
    for measure in measures:
        check_choice("measure", measure, MEASURES)
    members = [voteview.members_entry(body, n) for n in _CONGRESSES for body in voteview.CHAMBERS]
    paths = store.locate([*_SCORES, *_LINKS, *members])

    def build() -> pl.DataFrame:
        draws, handles, crosswalk = map(store.load, _LINKS)
        scores = pl.concat([*map(store.load, _SCORES), barbera.scores_2015(draws, handles)])
        served = pl.concat(map(store.load, members)).filter(pl.col("chamber") != "president")
        return _linked(scores, crosswalk, served)

    return derived("published-scores", paths, build).filter(pl.col("measure").is_in(list(measures)))


def _linked(scores: pl.DataFrame, crosswalk: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Fill in the ids that one file lacks from the others, where they allow a single answer.

    The files give some candidates a predecessor's or an opponent's id, and scores with it, so
    an id stands only if the name and state agree.
    """
    owners = pl.concat([crosswalk, scores.filter(measure="cfscore_2022")], how="diagonal")
    borrowed = _named_otherwise(scores, owners, "dime_id")
    scores = scores.with_columns(pl.when(~borrowed).then(pl.col("id", "fec_id", "dime_id")))
    scores = _filled(scores, members.unique("bioguide", maintain_order=True), ["bioguide"], "id")
    scores = _filled(scores, owners, ["dime_id"], "id")
    genuine = scores["id"].is_in(members["id"].implode()) & ~_named_otherwise(scores, members, "id")
    scores = scores.with_columns(pl.when(genuine | pl.col("bioguide").is_not_null()).then("id"))
    scores = _filled(scores, scores, ["dime_id"], "party")

    later = members.filter(pl.col("congress").min().over("bioguide") >= _FIRST_LINKED_BY_NAME)
    people = scores.filter(~borrowed, pl.col("id").is_null()).select("name", "state", "party")
    people = people.drop_nulls().unique(maintain_order=True)
    spelt_out = people.with_columns(pl.col("name").str.replace_all(r" \p{Lu}\.", ""))
    found = linking.link(
        spelt_out, later.select("id", *people.columns), blocks=[("state", "party")]
    )
    scores = _filled(scores, people.with_columns(id=found.ids), people.columns, "id")
    scores = scores.with_columns(pl.when(~borrowed).then("id"))

    for column in ("bioguide", "party", "state"):
        scores = _filled(scores, members, ["id"], column)
    known = pl.concat([scores, crosswalk.drop("id")], how="diagonal")
    office = pl.col("fec_id").str.head(1).replace({"H": "house", "S": "senate"})
    known = known.filter(office == pl.col("chamber"))
    for person in ("dime_id", "id"):
        scores = _filled(scores, known, [person, "chamber", "year"], "fec_id")
        scores = _filled(scores, known, [person, "chamber"], "fec_id")
    return scores.sort("measure", "year", maintain_order=True)


def _filled(rows: pl.DataFrame, known: pl.DataFrame, keys: list[str], column: str) -> pl.DataFrame:
    """Fill the gaps in ``column`` for keys that have exactly one value of it in ``known``."""
    pairs = known.select(*keys, found=column).drop_nulls().unique().unique(keys, keep="none")
    joined = rows.join(pairs, on=keys, how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce(column, "found")).drop("found")


def _named_otherwise(rows: pl.DataFrame, known: pl.DataFrame, key: str) -> pl.Series:
    """Whether ``known`` has a row's ``key``, but never in its state under a name like the row's."""
    keys = [key, "name", "state"]
    pairs = rows.select(keys).unique().join(known.select(keys).unique(), on=key).drop_nulls()
    alike = pl.Series([_alike(*two) for two in pairs.select("name", "name_right").iter_rows()])
    pairs = pairs.with_columns(alike=alike & (pairs["state"] == pairs["state_right"]))
    verdicts = pairs.group_by(keys).agg(pl.any("alike"))
    return ~rows.join(verdicts, on=keys, how="left", maintain_order="left")["alike"].fill_null(True)


def _alike(name: str, other: str) -> bool:
    """Surnames change and are misspelt, so one shared word of a name is enough."""
    words = [set(re.findall(r"[a-z]{3,}", text.lower())) for text in (name, other)]
    return bool(words[0] & words[1]) or names.likeness(name, other, loose=True) > 0
