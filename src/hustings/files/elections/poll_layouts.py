"""From any table of polls to a row per question.

Each row of a table describes a survey and holds one answer or several. The result has some columns
of ``ROW_SCHEMA``, and the numbers of the table's ``rows`` that the question is on.
"""

import datetime as dt
from collections.abc import Sequence

import polars as pl

from hustings.core.offices import GOVERNOR, HOUSE, PRESIDENT, SENATE, Office
from hustings.core.tables.polls import ANSWER, NATION, with_sides
from hustings.errors import InputError, some
from hustings.files.elections import poll_columns as columns
from hustings.files.elections.office_rows import GENERAL, OTHER_STAGE, SPECIAL, not_of, stages
from hustings.files.elections.poll_answers import answers, is_by_answer
from hustings.files.elections.poll_dates import field_periods
from hustings.files.elections.poll_races import ELSEWHERE, poll_races, stated_offices
from hustings.files.elections.shares import MOST_IN_ALL
from hustings.files.reading import values
from hustings.files.reading.own import naming_column
from hustings.files.reading.table import Table

NOT_REGULAR = "it is of a special election or a runoff"

# fmt: off
_EVERYONE = (
    "all", "overall", "total", "topline", "full sample", "all voters", "all respondents",
    "all polls",
)
# fmt: on
_RATED_KINDS = {"House-G": HOUSE, "Sen-G": SENATE, "Gov-G": GOVERNOR, "Pres-G": PRESIDENT}
# Of the two-party share. Of the catalogue's 212 polls with several versions, 209 have them closer.
_MOST_BETWEEN_VERSIONS = 0.07
_MIDDLE_TO_PUBLICATION = dt.timedelta(days=3)  # what a poll takes to finish and appear
# Rows that agree in these are versions of one question, which are averaged.
_AVERAGED_BY = ("office", "district", "seat", "pollster", "start", "end", "population", "round")


def questions(table: Table, offices: Sequence[Office], unseen: Sequence[Office]) -> pl.DataFrame:
    """The questions in a table. A row is of one of the ``unseen`` offices only if it says so."""
    if columns.is_rated(table):
        schema = columns.RATED
        table, surveys = _rated_surveys(table, [*offices, *unseen])
    else:
        schema = columns.FEED if columns.is_published(table) else columns.POLLS
        surveys = _surveys(table, offices, unseen)
    found = answers(table, schema)
    surveys = surveys.with_columns(row=table.rows)
    schema.check_unknown(table, _merge_keys(table, surveys, found))
    asked = with_sides(_by_question(table, surveys, found))
    if table.reading.own and not columns.is_published(table):
        _check_versions(table, asked)
    return asked


def first_reason(reasons: dict[str, pl.Expr | pl.Series]) -> pl.Expr:
    """For each row, the first of the reasons whose test holds; null if none does."""
    return pl.coalesce(
        pl.when(test.cast(pl.Boolean)).then(pl.lit(reason)) for reason, test in reasons.items()
    )


def _surveys(table: Table, offices: Sequence[Office], unseen: Sequence[Office]) -> pl.DataFrame:
    """All that each row says but its answers."""
    cells = _cells(table)
    stage = stages(table)
    special = cells["special"] | (stage == SPECIAL)
    every = [*offices, *unseen]
    races = poll_races(table, offices, stated_offices(table, every), special, unseen)
    statewide = races["office"].is_in([office.key for office in every if office.statewide])
    part = cells["subpopulation"].fill_null(columns.POPULATION_PART.read(table))
    unusable = first_reason(
        {
            not_of(offices): races["district"] == ELSEWHERE,
            OTHER_STAGE: ~stage.is_in([GENERAL, SPECIAL]),
            NOT_REGULAR: (special & ~statewide.fill_null(False)) | cells["runoff"],
            "it is a hypothetical match-up": cells["hypothetical"],
            "it covers only part of the electorate": ~part.is_in(_EVERYONE),
            "its publisher marks it as fake": cells["notes"].str.contains(r"^fake\b"),
        }
    )
    later = pl.when("ranked_choice_reallocated").then(columns.LAST_ROUND)
    return cells.select(
        *races,
        *("pollster", "sponsor", "internal", "start", "end", "published", "sample_size"),
        poll="poll_id",
        question="question_id",
        year="cycle",
        election="election_date",
        population=pl.coalesce("population", columns.SAMPLE_POPULATION.read(table)),
        round=pl.coalesce("round", later),
        unusable=unusable,
    )


def _cells(table: Table) -> pl.DataFrame:
    """The columns that describe a survey, with its ``start``, ``end`` and ``sponsor``."""
    cells = pl.DataFrame([column.read(table) for column in columns.POLLS.columns])
    dates = columns.END.require(table)
    start, end = field_periods(table, dates, columns.month_first(table))
    table.reject_where(end.is_null(), dates, values.NEEDS_A_VALUE)
    if not columns.is_published(table):  # a few of theirs start after they end; the end stands
        remedy = "is after the poll's end. Correct one of the dates."
        columns.POLLS["start_date"].reject_where(table, cells["start_date"] > end, remedy)
    return cells.with_columns(
        pl.col(pl.Boolean).fill_null(False),
        start=pl.coalesce("start_date", start),
        end=end,
        sponsor=columns.sponsors(table),
    )


def _rated_surveys(table: Table, offices: Sequence[Office]) -> tuple[Table, pl.DataFrame]:
    """The general-election rows of the file behind FiveThirtyEight's pollster ratings."""
    kinds = {kind: office.key for kind, office in _RATED_KINDS.items() if office in offices}
    table = table.set_aside(~columns.RATED_KIND.read(table).is_in(list(kinds)), not_of(offices))
    detail = columns.RATED_DETAIL.read(table)
    special = detail.str.contains(r"\bsen-.s").fill_null(False)
    races = poll_races(table, offices, columns.RATED_KIND.read(table).replace(kinds), special)
    among = columns.RATED_COMMENT.read(table).str.extract(r"among '?(registered|voters|all adults)")
    eve = pl.col("election_date") - pl.duration(days=1)
    all_party = detail.str.contains(r"\b(sen|gov)-o")
    return table, _cells(table).select(
        *races,
        *("pollster", "sponsor", "end", "sample_size"),
        poll="poll_id",
        question="question_id",
        election="election_date",
        population=among.replace(columns.POPULATIONS).fill_null("lv"),
        start="end",
        round="round",
        published=pl.min_horizontal(pl.col("end") + _MIDDLE_TO_PUBLICATION, eve),
        unusable=pl.when(all_party).then(pl.lit("it gives only two of an all-party ballot")),
    )


def _merge_keys(table: Table, surveys: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """What the rows share that are summed or averaged. A row that is set aside is neither."""
    people = found.group_by("row").agg(people=pl.col("name").sort().str.join("|"))
    keys = surveys.join(people, on="row", how="left", maintain_order="left")
    apart = pl.when(pl.col("unusable").is_not_null()).then("row")
    keys = keys.select(*_AVERAGED_BY, "question", "people", apart)
    if is_by_answer(table):  # an unknown label of a candidate, such as "incumbent", is no matter
        return keys.with_columns(columns.ANSWER_PARTY.read(table))
    return keys


def _by_question(table: Table, surveys: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """Gather the answers. In a row per candidate, those of one question agree in all else."""
    by_answer = is_by_answer(table)
    described = [name for name in surveys.columns if name not in ("row", "unusable")]
    if not by_answer:
        shared = ["row"]
    elif surveys["question"].count():
        shared = described
    else:  # without ids, only its reason tells a firm's Senate question from its House one
        shared = [*described, "unusable"]
    rows = surveys.join(found, on="row", how="left", maintain_order="left")
    if by_answer:
        first = rows.select(pl.struct(pl.exclude("row")).is_first_distinct()).to_series()
        first |= rows["support"].is_null()  # "Undecided" and "Would not vote" are both no answer
        table.set_aside(~first, "it repeats an earlier row")
        rows = rows.filter(first)
    rows = rows.with_columns(number=pl.col("row").min().over(shared))
    _check_answers(table, rows.filter(pl.col("unusable").is_null()))
    answer = pl.struct(field.name for field in ANSWER.fields)
    gathered = rows.group_by("number", maintain_order=True).agg(
        pl.col(described).first(),
        answers=answer.filter(pl.col("support").is_not_null()),
        unusable=pl.col("unusable").min(),
        rows=pl.col("row").unique(maintain_order=True),
    )
    return gathered.drop("number")


def _check_versions(table: Table, asked: pl.DataFrame) -> None:
    """Refuse to average two of a poll's questions that can hardly be of the same race."""
    share = pl.col("dem") / (pl.col("dem") + pl.col("rep"))
    who = pl.concat_str(pl.element().struct.field("name", "party"), ignore_nulls=True)
    ballot = pl.col("answers").list.eval(who).list.sort().list.join("|")
    usable = asked.filter(pl.col("unusable").is_null()).drop_nulls(["pollster", "dem", "rep"])
    polls = usable.group_by(*_AVERAGED_BY, ballot, maintain_order=True).agg(
        gap=share.max() - share.min(), rows=pl.col("rows").list.min()
    )
    if (far := polls.filter(pl.col("gap") > _MOST_BETWEEN_VERSIONS)).height:
        raise InputError(
            f"{table.origin}, rows {some(far['rows'][0])}: one poll has figures that are too far "
            "apart to be versions of one question. Give each its office, round, population or "
            "candidates' names, or keep the one that should count."
        )


def _check_answers(table: Table, rows: pl.DataFrame) -> None:
    """Refuse a question whose answers cannot be those of one ballot."""
    party, support = pl.col("party"), pl.col("support")
    # "Other" may include those who are also named. A publisher's minor candidates are not checked.
    counted = party.is_in(["D", "R"]) if columns.is_published(table) else party.ne_missing("other")
    too_much = "and the poll's other answers add up to over 100%."
    if is_by_answer(table):
        too_much += " Give each question a question_id."
    unplaced = party.is_null() & ~party.is_in(["D", "R"]).any().over("number")
    problems = {
        too_much: support.filter(counted).sum().over("number") > MOST_IN_ALL,
        f"is of no known party. Say whose it is, as with {naming_column('dem')}.": unplaced
        & (pl.col("district") == NATION),
    }
    for problem, test in problems.items():
        bad = rows.filter(test, support.is_not_null())
        if bad.height:
            table.reject_where(table.rows.is_in(bad["row"].implode()), bad["column"][0], problem)
