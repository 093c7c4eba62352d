"""Polls of races and of approval, in a user's layout, FiveThirtyEight's or the Times's."""

import datetime as dt
from collections.abc import Sequence
from functools import partial

import polars as pl

from hustings.core.offices import GOVERNOR, HOUSE, Office
from hustings.core.tables.polls import NATION, OWN_SOURCES, ROW_SCHEMA
from hustings.errors import InputError
from hustings.files.elections import poll_columns as columns
from hustings.files.elections import poll_layouts as layouts
from hustings.files.elections.office_rows import not_of
from hustings.files.elections.pasted import with_merged_cells, without_footnotes
from hustings.files.elections.poll_answers import FIGURE
from hustings.files.elections.poll_races import ELSEWHERE
from hustings.files.reading import values
from hustings.files.reading.bad_cells import sifted, without_bad_rows
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows

# Louisiana elects its governor in October, if one round decides.
_EARLY_ROUND = {GOVERNOR.key: dt.timedelta(days=31)}
_MAX_POLLSTERS = 1_000


def read_polls(
    source: Source | Table,
    origin: str = "user",
    offices: Sequence[Office] = (HOUSE,),
    unseen: Sequence[Office] = (),
) -> pl.DataFrame:
    """A row per question, in ``ROW_SCHEMA``. The columns tell which layout it is.

    A bad cell in a typed file is an error. In a publisher's layout it costs only its row.
    Polls of other ``offices`` are unusable, unless they name one of those ``unseen``. The generic
    ballot is always read.
    """
    table, own = columns.POLLS.table(source), origin in OWN_SOURCES
    read = partial(layouts.questions, offices=offices, unseen=unseen)
    if not columns.is_published(table):
        table = _as_meant(table)
    strict = own and not columns.is_published(table)
    questions, unread = (read(table), {}) if strict else sifted(table, read)
    rows = checked_rows(questions, origin, [*offices, *unseen])
    if own:
        rows = _listed_by_row(table, rows, questions["rows"], unread)
    else:
        rows = _with_unread(rows, unread, origin, offices[0])
    if (pollsters := rows.filter(district=NATION)["pollster"].n_unique()) > _MAX_POLLSTERS:
        raise InputError(
            f"{table.origin} has generic-ballot polls by {pollsters:,} pollsters; the limit is "
            f"{_MAX_POLLSTERS:,}. Check that the pollster column names firms."
        )
    return rows


def read_approval(source: Source | Table) -> pl.DataFrame:
    """``pollster, end, published, approve, disapprove``, with shares from 0 to 1."""
    table = read_table(source, expect=("pollster",))
    polls = without_bad_rows(table, columns.APPROVAL.read).select(
        "pollster",
        end="end_date",
        published=pl.max_horizontal("created_at", "end_date"),
        approve="yes",
        disapprove="no",
    )
    return polls.unique(maintain_order=True)


def _as_meant(table: Table) -> Table:
    """A typed or pasted table, with a poll or an answer in each of its rows."""
    table = without_footnotes(table)
    pollster, dates = columns.POLLSTER.find(table), columns.END.require(table)
    place = list(filter(None, [columns.PLACE.find(table), columns.STATE.find(table)]))
    table = without_total_rows(table, *place, *filter(None, [pollster]))
    others = (values.as_text(table, x) for x in table.frame.columns if x not in (dates, *place))
    figures = (cells.str.contains(FIGURE).fill_null(False) for cells in others)
    remarks = ~pl.select(pl.any_horizontal(False, *figures)).to_series()
    if not remarks.all():  # such as "Primary election held", between two polls
        table = table.set_aside(remarks, "it gives no figures")
    if pollster:
        shared = filter(None, [columns.SAMPLE_SIZE.find(table), *place])
        table = with_merged_cells(table, [pollster, dates], list(shared))
    return table.without_copies()


def _listed_by_row(
    table: Table, rows: pl.DataFrame, numbers: pl.Series, unread: dict[int, str]
) -> pl.DataFrame:
    """A user's rows that no forecast can use are listed with their table, and go no further.

    Args:
        numbers: Those of the table's rows that each question is on.
    """
    reasons = rows.select(numbers, "unusable").drop_nulls().explode(numbers.name)
    table.reading.rows.update([*unread.items(), *reasons.iter_rows()])
    return rows.with_columns(row=numbers.list.min()).filter(pl.col("unusable").is_null())


def _with_unread(
    rows: pl.DataFrame, unread: dict[int, str], origin: str, office: Office
) -> pl.DataFrame:
    """A publisher's rows that could not be read stay, to be listed."""
    # Such a row may lack its own date, so it is listed with the file's latest election.
    lost = pl.DataFrame(
        {"poll": [f"{origin} row {number}" for number in unread], "unusable": unread.values()},
        dict.fromkeys(("poll", "unusable"), pl.String),
    ).with_columns(
        year=pl.lit(rows["year"].max(), pl.Int64),
        source=pl.lit(origin),
        office=pl.lit(office.key),
    )
    return pl.concat([rows, lost], how="diagonal")


def checked_rows(
    rows: pl.DataFrame, origin: str, offices: Sequence[Office] = (HOUSE,)
) -> pl.DataFrame:
    """Complete a reader's columns to ``ROW_SCHEMA``, and mark rows that no forecast may use."""
    absent = (pl.lit(None).alias(name) for name in ROW_SCHEMA if name not in rows.columns)
    rows = rows.with_columns(absent).select(ROW_SCHEMA.names()).cast(ROW_SCHEMA)
    end = pl.col("end")
    rows = rows.with_columns(year=_election_years(rows, offices))
    regular = _election_day(pl.col("year"), offices[0])
    early = pl.col("office").replace_strict(_EARLY_ROUND, default=dt.timedelta(0))
    unusable = layouts.first_reason(
        {
            not_of(offices): pl.col("district") == ELSEWHERE,
            "it has no dates": end.is_null(),
            layouts.NOT_REGULAR: ~pl.col("election").is_between(regular - early, regular),
            "it ends after election day": end > regular,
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
