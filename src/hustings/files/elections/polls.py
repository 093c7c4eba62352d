"""Polls in a user's own layout, FiveThirtyEight's or the New York Times's."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

import polars as pl

from hustings.core.offices import GOVERNOR, HOUSE, SENATE, Office
from hustings.core.tables.polls import NATION, NO_CONTEST, OWN_SOURCES, ROW_SCHEMA
from hustings.errors import InputError
from hustings.files.elections import poll_fields as fields
from hustings.files.elections.office_rows import (
    GENERAL,
    OTHER_STAGE,
    SPECIAL,
    not_of,
    office_keys,
    stages,
)
from hustings.files.elections.poll_fields import optional, poll_dates, words
from hustings.files.elections.poll_races import (
    DISTRICT_COLUMNS,
    ELSEWHERE,
    out_of_class,
    poll_races,
)
from hustings.files.elections.shares import MOST_IN_ALL, both_shares, lone_share, support_column
from hustings.files.reading import values
from hustings.files.reading.bad_cells import sifted, without_bad_rows
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows

_HEADERS = ("pollster", "end_date", "dem", "dem_share", "pct")
_RATED_KINDS = {"House-G": HOUSE, "Sen-G": SENATE, "Gov-G": GOVERNOR}
_OTHER_PARTIES = ["I", "W", "REF", "LIB", "GRE"]
_EARLY_ROUND = dt.timedelta(
    days=31
)  # Louisiana elects its governor in October, if one round decides
_MAX_POLLSTERS = 1_000
_EVERYONE = ("all", "overall", "total", "topline", "full sample", "all voters", "all respondents")
_SPECIAL = "it is of a special election or a runoff"
# Unread columns that would select or weight the polls.
_SELECTING = r"^(weights?|exclude[d]?|include[d]?|use|drop|ignore|skip|round|party)$"


def read_polls(
    source: Source, origin: str = "user", offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """A row per question, in ``ROW_SCHEMA``. The columns tell which layout it is.

    A bad cell in a typed file is an error. In a publisher's layout it costs only its row.
    Polls of other ``offices`` are unusable; the generic ballot is always read.
    """
    table = read_table(source, expect=_HEADERS, name="The polls")
    read = _own_rows if origin in OWN_SOURCES else _public_rows
    rows = read(table, origin, offices)
    if (pollsters := rows.filter(district=NATION)["pollster"].n_unique()) > _MAX_POLLSTERS:
        raise InputError(
            f"{table.origin} has generic-ballot polls by {pollsters:,} pollsters; the limit is "
            f"{_MAX_POLLSTERS:,}. Check that the pollster column names firms."
        )
    return rows


def _own_rows(table: Table, origin: str, offices: Sequence[Office]) -> pl.DataFrame:
    """Rows that no forecast can use are listed here, and go no further."""
    labels = (table.find(*names) for names in (DISTRICT_COLUMNS, ("pollster", "poll")))
    table = without_total_rows(table, *filter(None, labels)).without_copies()
    if table.find("question_id"):  # a publisher's file, though the user brought it
        questions = without_bad_rows(table, partial(_questions, offices=offices))
    else:
        questions = _questions(table, offices)
        table.refuse_unused(_SELECTING, "Every row counts as a poll; remove those that should not.")
    rows = checked_rows(questions.with_columns(row=pl.col("rows").list.min()), origin, offices)
    reasons = rows.select(questions["rows"], "unusable").drop_nulls().explode("rows")
    table.reading.rows.update(reasons.iter_rows())
    return rows.filter(pl.col("unusable").is_null())


def _public_rows(table: Table, origin: str, offices: Sequence[Office]) -> pl.DataFrame:
    questions, unread = sifted(table, partial(_questions, offices=offices))
    rows = checked_rows(questions, origin, offices)
    # Such a row may lack its own date, so it is listed with the file's latest election.
    lost = pl.DataFrame(
        {"poll": [f"{origin} row {number}" for number in unread], "unusable": unread.values()},
        dict.fromkeys(("poll", "unusable"), pl.String),
    ).with_columns(
        year=pl.lit(rows["year"].max(), pl.Int64),
        source=pl.lit(origin),
        office=pl.lit(offices[0].key),
    )
    return pl.concat([rows, lost], how="diagonal")


def _questions(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """Some columns of ``ROW_SCHEMA``, and the numbers of the ``rows`` that each question is on."""
    if table.find("cand1_pct"):
        return _rated(table, offices)
    if table.find("pct") and table.find("party"):
        return _by_question(table, _surveys(table, offices))
    rows = pl.concat_list(table.rows).alias("rows")
    return _surveys(table, offices).hstack(_answers(table)).with_columns(rows)


def checked_rows(
    rows: pl.DataFrame, origin: str, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """Complete a reader's columns to ``ROW_SCHEMA``, and mark rows that no forecast may use."""
    absent = (pl.lit(None).alias(name) for name in ROW_SCHEMA if name not in rows.columns)
    rows = rows.with_columns(absent).select(ROW_SCHEMA.names()).cast(ROW_SCHEMA)
    end = pl.col("end")
    rows = rows.with_columns(year=_election_years(rows, offices))
    regular = _election_day(pl.col("year"), offices[0])
    early = pl.when(office=GOVERNOR.key).then(_EARLY_ROUND).otherwise(dt.timedelta(0))
    unusable = _first_reason(
        {
            not_of(offices): pl.col("district") == ELSEWHERE,
            "it has no dates": end.is_null(),
            _SPECIAL: ~pl.col("election").is_between(regular - early, regular),
            "it ends after election day": end > regular,
            NO_CONTEST: (pl.col("dem") + pl.col("rep")).fill_null(0) == 0,
        }
    )
    return rows.with_columns(
        poll=pl.coalesce("poll", pl.format("{} {}", pl.lit(origin), pl.int_range(1, pl.len() + 1))),
        election=regular,
        internal=pl.col("internal").fill_null(False),
        start=pl.min_horizontal("start", "end"),
        published=pl.max_horizontal("published", "end"),
        rivals=pl.col("rivals").fill_null(0),
        source=pl.lit(origin),
        unusable=pl.coalesce("unusable", unusable),
    ).cast(ROW_SCHEMA)


def _election_years(rows: pl.DataFrame, offices: Sequence[Office]) -> pl.Series:
    """The first election of each row's office from its stated year, or else from its last day."""
    stated = pl.coalesce("year", pl.col("election").dt.year())
    ended = pl.col("end").dt.year()
    earliest = pl.coalesce(stated, ended + (pl.col("end") > _election_day(ended, offices[0])))
    # A user's own chamber has its own generic ballot.
    national = offices[0] if offices[0].is_own else HOUSE

    def following(office: Office) -> pl.Expr:
        return earliest + (office.held_in - earliest) % office.interval

    years = [pl.when(office=office.key).then(following(office)) for office in offices]
    return rows.select(pl.coalesce(*years, following(national))).to_series()


def _election_day(year: pl.Expr, office: Office) -> pl.Expr:
    days = {each: office.election_day(each) for each in range(1900, 2202)}
    return year.replace_strict(days, default=None, return_dtype=pl.Date)


def _surveys(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """All that a row says but its answers."""
    end = poll_dates(table, "end_date", "end", "date", "poll_date", required=True)
    start = poll_dates(table, "start_date", "start")
    if column := table.find("start_date", "start"):
        # The publishers' files hold a few such slips; there the end date stands.
        backwards = (start > end) & (table.find("question_id") is None)
        table.reject_where(backwards, column, "is after the poll's end. Correct one of the dates.")
    years, special = (
        optional(table, values.integers, "cycle", "year"),
        _flagged(table, "special") | (stages(table) == SPECIAL),
    )
    races = poll_races(
        table, offices, office_keys(table, offices), special | out_of_class(table, years)
    )
    statewide = races["office"].is_in([office.key for office in offices if office.statewide])
    part = words(table, "subpopulation")
    unusable = _first_reason(
        {
            not_of(offices): races["district"] == ELSEWHERE,
            OTHER_STAGE: ~stages(table).is_in([GENERAL, SPECIAL]),
            _SPECIAL: (special & ~statewide.fill_null(False)) | _flagged(table, "runoff"),
            "it is a hypothetical match-up": _flagged(table, "hypothetical"),
            "it covers only part of the electorate": ~part.is_in(_EVERYONE),
            "its publisher marks it as fake": words(table, "notes").str.contains(r"^fake\b"),
        }
    )
    sizes, populations = fields.samples(table)
    return pl.select(
        poll=optional(table, _ids, "poll_id", "poll"),
        year=years,
        election=poll_dates(table, "election_date"),
        office=races["office"],
        district=races["district"],
        pollster=optional(table, values.names, "pollster"),
        sponsor=fields.sponsors(table),
        internal=_flagged(table, "internal"),
        population=populations,
        start=start,
        end=end,
        published=poll_dates(table, "published", "created_at"),
        sample_size=sizes,
        unusable=unusable,
    )


def _answers(table: Table) -> pl.DataFrame:
    """``dem`` and ``rep``, or the two-party ``dem_share`` alone."""
    dem_column, rep_column = (
        support_column(table, side) or table.find(f"{side}_share", side[0])
        for side in ("dem", "rep")
    )
    if dem_column and not rep_column and dem_column == table.find("dem_share"):
        dem = lone_share(table, dem_column, required=True)
        rep = 1 - dem
    else:
        columns = dem_column or table.require("dem"), rep_column or table.require("rep")
        dem, rep = both_shares(table, *columns, required=True)
    names = {name: optional(table, values.names, name) for name in ("dem_name", "rep_name")}
    return pl.DataFrame({"dem": dem, "rep": rep, **names})


def _by_question(table: Table, surveys: pl.DataFrame) -> pl.DataFrame:
    """From a row per answer. A party's candidates are summed, under its leader's name."""
    column = table.require("pct")
    if table.find("question_id"):
        support = values.numbers(table, column, required=True) / 100
        table.reject_where(~support.is_between(0, 1), column, "is not a percentage.")
    else:
        support = values.shares(table, column, required=True)
    # Without ids, only its reason tells a firm's Senate question from its House one.
    keys = [name for name in surveys.columns if name != "unusable" or not table.find("question_id")]
    answers = surveys.with_columns(
        question=optional(table, _ids, "question_id"),
        party=values.parties(table, table.require("party")),
        name=optional(table, values.names, "candidate_name", "candidate", "answer"),
        support=support,
    )
    first = answers.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    table = table.set_aside(~first, "it repeats an earlier row")
    answers = answers.filter(first).with_columns(row=table.rows)
    in_all = pl.col("support").filter(pl.col("party").is_in(["D", "R"])).sum()
    over = answers.filter(
        in_all.over(*keys, "question") > MOST_IN_ALL, pl.col("unusable").is_null()
    )
    table.reject_where(
        table.rows.is_in(over["row"].implode()),
        column,
        "and the poll's other answers add up to over 100%. Give each question a question_id.",
    )
    sides = []
    for side, code in (("dem", "D"), ("rep", "R")):
        ours = pl.col("party") == code
        sides += [
            pl.when(ours.any()).then(pl.col("support").filter(ours).sum()).alias(side),
            pl.col("name").filter(ours).first().alias(f"{side}_name"),
        ]
    neither = ~pl.col("party").is_in(["D", "R", "NONE"]).fill_null(False)
    sides += [
        pl.col("support").filter(neither).first().alias("other"),
        pl.col("name").filter(neither).first().alias("other_name"),
    ]
    return (
        answers.sort("support", "name", descending=True)
        .group_by(*keys, "question")
        .agg(
            *sides,
            *([] if "unusable" in keys else [pl.col("unusable").min()]),
            rows="row",
            rivals=pl.col("party").is_in(["D", "R"]).sum().cast(pl.Int64) - 2,
        )
        .sort(*keys, "question", "dem", "rep")
    )


def _rated(table: Table, offices: Sequence[Office]) -> pl.DataFrame:
    """The file behind FiveThirtyEight's pollster ratings, whose results are never read."""
    kinds = {kind: office.key for kind, office in _RATED_KINDS.items() if office in offices}
    kind = table.require("type_simple")
    table = table.set_aside(~values.text(table, kind).is_in(list(kinds)), not_of(offices))
    detail = words(table, "type_detail")
    special = detail.str.contains(r"^sen-.s").fill_null(False)
    races = poll_races(table, offices, values.text(table, kind).replace(kinds), special)
    comment = words(table, "comment").fill_null("")
    middle = poll_dates(table, "polldate", required=True)
    rows = pl.DataFrame(
        {
            "poll": values.ids(table, table.require("poll_id")),
            "election": poll_dates(table, "electiondate", required=True),
            **races.to_dict(),
            "pollster": values.text(table, table.require("pollster")),
            "sponsor": fields.sponsors(table),
            "population": comment.str.extract(r"among '?(registered|voters|all adults)")
            .replace_strict(fields.POPULATIONS, default="lv")
            .fill_null("lv"),
            "start": middle,
            "end": middle,
            "sample_size": fields.samples(table)[0],
        }
    )
    for side, codes in (("dem", ["D"]), ("rep", ["R"]), ("other", _OTHER_PARTIES)):
        support, names = [], []
        for place in ("cand1", "cand2"):
            ours = pl.when(values.parties(table, table.require(f"{place}_party")).is_in(codes))
            support.append(ours.then(values.numbers(table, table.require(f"{place}_pct")) / 100))
            names.append(ours.then(values.text(table, table.require(f"{place}_name"))))
        rows = rows.with_columns(
            pl.coalesce(support).alias(side), pl.coalesce(names).alias(f"{side}_name")
        )
    # Only the middle day is given. A poll takes about three more to finish and appear.
    appeared = pl.col("end") + pl.duration(days=3)
    eve = pl.col("election") - pl.duration(days=1)
    all_party = detail.str.contains("^(sen|gov)-o")
    return rows.with_columns(
        unusable=pl.when(all_party).then(pl.lit("it gives only two of an all-party ballot")),
        published=pl.min_horizontal(appeared, eve),
        rows=pl.concat_list(table.rows),
    )


def _first_reason(reasons: dict[str, pl.Expr | pl.Series]) -> pl.Expr:
    return pl.coalesce(
        pl.when(test.cast(pl.Boolean)).then(pl.lit(reason)) for reason, test in reasons.items()
    )


def _flagged(table: Table, name: str) -> pl.Series:
    return optional(table, values.flags, name).cast(pl.Boolean).fill_null(False)


def _ids(table: Table, column: str) -> pl.Series:
    return values.ids(table, column, required=False)
