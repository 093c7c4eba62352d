"""An adapter for each layout of polls.

Each gives a row per question: some columns of ``ROW_SCHEMA``, and the numbers of the table's
``rows`` that the question is on.
"""

import datetime as dt
from collections.abc import Sequence

import polars as pl

from hustings.core.offices import GOVERNOR, HOUSE, SENATE, Office
from hustings.files.elections import poll_columns as columns
from hustings.files.elections.office_rows import (
    GENERAL,
    OTHER_STAGE,
    SPECIAL,
    not_of,
    office_keys,
    stages,
)
from hustings.files.elections.poll_races import ELSEWHERE, out_of_class, poll_races
from hustings.files.elections.shares import (
    MOST_IN_ALL,
    check_both_shares,
    check_lone_share,
)
from hustings.files.reading.table import Table

NOT_REGULAR = "it is of a special election or a runoff"

_EVERYONE = ("all", "overall", "total", "topline", "full sample", "all voters", "all respondents")
_RATED_KINDS = {"House-G": HOUSE, "Sen-G": SENATE, "Gov-G": GOVERNOR}
_RATED_SIDES = {"dem": ["D"], "rep": ["R"], "other": ["I", "W", "REF", "LIB", "GRE"]}
_MIDDLE_TO_PUBLICATION = dt.timedelta(days=3)  # what a poll takes to finish and appear


def typed_questions(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """From a table that a person typed, with a row per poll or per candidate."""
    schema = columns.POLLS_BY_ANSWER if _is_by_answer(table) else columns.POLLS
    cells = schema.read(schema.table(table))
    backwards = cells["start_date"] > cells["end_date"]
    remedy = "is after the poll's end. Correct one of the dates."
    schema["start_date"].reject_where(table, backwards, remedy)
    surveys = _surveys(table, cells, columns.sponsors(table), offices)
    if not _is_by_answer(table):
        return _with_both_answers(table, cells, surveys)
    # Without ids, only its reason tells a firm's Senate question from its House one.
    return _by_question(table, cells, surveys.with_columns(question="unusable"))


def feed_questions(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """From FiveThirtyEight's layout, which the New York Times took over.

    A few of their polls start after they end; there the end date stands.
    """
    schema = columns.FEED_BY_ANSWER if _is_by_answer(table) else columns.FEED
    cells = schema.read(schema.table(table))
    surveys = _surveys(table, cells, _marked_sponsors(table), offices)
    if not _is_by_answer(table):
        return _with_both_answers(table, cells, surveys)
    return _by_question(table, cells, surveys.with_columns(question=columns.QUESTION.read(table)))


def rated_questions(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """From the file behind FiveThirtyEight's pollster ratings, which gives two candidates a row."""
    kinds = {kind: office.key for kind, office in _RATED_KINDS.items() if office in offices}
    table = columns.RATED.table(table)
    table = table.set_aside(~columns.RATED_KIND.read(table).is_in(list(kinds)), not_of(offices))
    cells = columns.RATED.read(table)
    special = cells["type_detail"].str.contains(r"^sen-.s").fill_null(False)
    races = poll_races(table, offices, cells["type_simple"].replace(kinds), special)
    answers = {}
    for side, parties in _RATED_SIDES.items():
        first, second = (pl.when(pl.col(f"cand{n}_party").is_in(parties)) for n in (1, 2))
        answers[side] = pl.coalesce(first.then("cand1_pct"), second.then("cand2_pct"))
        answers[f"{side}_name"] = pl.coalesce(first.then("cand1_name"), second.then("cand2_name"))
    among = pl.col("comment").str.extract(r"among '?(registered|voters|all adults)")
    eve = pl.col("electiondate") - pl.duration(days=1)
    all_party = pl.col("type_detail").str.contains("^(sen|gov)-o")
    return cells.select(
        *races,
        "pollster",
        "sample_size",
        **answers,
        poll="poll_id",
        election="electiondate",
        sponsor=_marked_sponsors(table),
        population=among.replace(columns.POPULATIONS).fill_null("lv"),
        start="polldate",
        end="polldate",
        published=pl.min_horizontal(pl.col("polldate") + _MIDDLE_TO_PUBLICATION, eve),
        unusable=pl.when(all_party).then(pl.lit("it gives only two of an all-party ballot")),
        rows=pl.concat_list(table.rows),
    )


def first_reason(reasons: dict[str, pl.Expr | pl.Series]) -> pl.Expr:
    """For each row, the first of the reasons whose test holds; null if none does."""
    return pl.coalesce(
        pl.when(test.cast(pl.Boolean)).then(pl.lit(reason)) for reason, test in reasons.items()
    )


def _is_by_answer(table: Table) -> bool:
    return bool(table.find("pct") and table.find("party"))


def _marked_sponsors(table: Table) -> pl.Series:
    """A publisher's own marks stand as they are."""
    if columns.PARTISAN.find(table):
        return columns.sides(columns.PARTISAN.read(table))
    return columns.sponsors(table)


def _surveys(
    table: Table, cells: pl.DataFrame, sponsors: pl.Series, offices: Sequence[Office]
) -> pl.DataFrame:
    """All that a row says but its answers. ``cells`` are its columns as the schema read them."""
    cells = cells.with_columns(pl.col(pl.Boolean).fill_null(False))
    stage = stages(table)
    special = cells["special"] | (stage == SPECIAL)
    races = poll_races(
        table, offices, office_keys(table, offices), special | out_of_class(table, cells["cycle"])
    )
    statewide = races["office"].is_in([office.key for office in offices if office.statewide])
    unusable = first_reason(
        {
            not_of(offices): races["district"] == ELSEWHERE,
            OTHER_STAGE: ~stage.is_in([GENERAL, SPECIAL]),
            NOT_REGULAR: (special & ~statewide.fill_null(False)) | cells["runoff"],
            "it is a hypothetical match-up": cells["hypothetical"],
            "it covers only part of the electorate": ~cells["subpopulation"].is_in(_EVERYONE),
            "its publisher marks it as fake": cells["notes"].str.contains(r"^fake\b"),
        }
    )
    return cells.select(
        poll="poll_id",
        year="cycle",
        election="election_date",
        office=races["office"],
        district=races["district"],
        pollster="pollster",
        sponsor=sponsors,
        internal="internal",
        population=pl.coalesce("population", columns.SAMPLE_POPULATION.read(table)),
        start="start_date",
        end="end_date",
        published="published",
        sample_size="sample_size",
        unusable=unusable,
    )


def _with_both_answers(table: Table, cells: pl.DataFrame, surveys: pl.DataFrame) -> pl.DataFrame:
    """From a row per question, with ``dem`` and ``rep``, or the two-party ``dem_share`` alone."""
    dem, rep = cells["dem"], cells["rep"]
    column = columns.POLLS["dem"].require(table)
    if column == table.find("dem_share") and not columns.POLLS["rep"].find(table):
        check_lone_share(table, column)
        rep = 1 - dem
    else:
        columns.POLLS["rep"].require(table)
        check_both_shares(table, column, dem, rep)
    names = cells.select("dem_name", "rep_name")
    return surveys.hstack(names).with_columns(dem=dem, rep=rep, rows=pl.concat_list(table.rows))


def _by_question(table: Table, cells: pl.DataFrame, surveys: pl.DataFrame) -> pl.DataFrame:
    """From a row per answer. A party's candidates are summed, under its leader's name.

    The answers to one question agree in every column of ``surveys`` but ``unusable``.
    """
    question = [name for name in surveys.columns if name != "unusable"]
    answers = surveys.hstack(cells.select("party", name="candidate_name", support="pct"))
    first = answers.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table = table.set_aside(~first, "it repeats an earlier row")
    answers = answers.filter(first).with_columns(row=table.rows)
    party, name, support = pl.col("party"), pl.col("name"), pl.col("support")
    major = party.is_in(["D", "R"])
    too_much = support.filter(major).sum().over(question) > MOST_IN_ALL
    table.reject_where(
        answers.select(too_much & pl.col("unusable").is_null()).to_series(),
        table.require("pct"),
        "and the poll's other answers add up to over 100%. Give each question a question_id.",
    )
    dem, rep, other = party == "D", party == "R", ~party.is_in(["D", "R", "NONE"]).fill_null(False)
    return (
        answers.sort("support", "name", descending=True)
        .group_by(question)
        .agg(
            dem=pl.when(dem.any()).then(support.filter(dem).sum()),
            rep=pl.when(rep.any()).then(support.filter(rep).sum()),
            other=support.filter(other).first(),
            dem_name=name.filter(dem).first(),
            rep_name=name.filter(rep).first(),
            other_name=name.filter(other).first(),
            rivals=major.sum().cast(pl.Int64) - 2,
            unusable=pl.col("unusable").min(),
            rows="row",
        )
        .sort(*question, "dem", "rep")
    )
