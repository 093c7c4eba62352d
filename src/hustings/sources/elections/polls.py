"""Polls in a user's own layout, FiveThirtyEight's or the New York Times's."""

from collections.abc import Callable
from typing import Any

import polars as pl

from hustings.errors import InputError
from hustings.sources.files import values
from hustings.sources.files.table import Source, Table, read_table
from hustings.tables.districts import district_name, election_day, parse_district, state_code
from hustings.tables.polls import NATION, ROW_SCHEMA

_HEADERS = ("pollster", "end_date", "dem", "dem_share", "pct")
_NATIONAL = ("us", "usa", "u.s.", "national", "nation", "generic", "generic ballot")
_TERRITORIES = {"pr", "dc", "gu", "as", "vi", "mp", "puerto rico", "district of columbia", "guam"}
_TERRITORIES |= {"u.s. virgin islands", "american samoa", "northern mariana islands"}
_POPULATIONS = {
    **dict.fromkeys(("lv", "likely", "likely voters"), "lv"),
    **dict.fromkeys(("rv", "v", "voters", "registered", "registered voters"), "rv"),
    **dict.fromkeys(("a", "adults", "all adults"), "a"),
}
_MAX_SAMPLE = 10_000_000
_MAX_POLLSTERS = 1_000
_ELSEWHERE = "elsewhere"


def read_polls(source: Source, origin: str = "user") -> pl.DataFrame:
    """A row per question, in ``ROW_SCHEMA``. The columns tell which layout it is."""
    table = read_table(source, expect=_HEADERS, name="The polls")
    if table.find("cand1_pct"):
        rows = _rated(table)
    elif table.find("pct") and table.find("party"):
        rows = _by_question(table, _surveys(table))
    else:
        rows = _surveys(table).hstack(_answers(table))
    rows = checked_rows(rows, origin)
    if (pollsters := rows.filter(district=NATION)["pollster"].n_unique()) > _MAX_POLLSTERS:
        raise InputError(
            f"{table.origin} has generic-ballot polls by {pollsters:,} pollsters; the limit is "
            f"{_MAX_POLLSTERS:,}. Check that the pollster column names firms."
        )
    return rows


def checked_rows(rows: pl.DataFrame, origin: str) -> pl.DataFrame:
    """Complete a reader's columns to ``ROW_SCHEMA``, and mark rows that no forecast may use."""
    absent = (pl.lit(None).alias(name) for name in ROW_SCHEMA if name not in rows.columns)
    rows = rows.with_columns(absent).select(ROW_SCHEMA.names()).cast(ROW_SCHEMA)
    end = pl.col("end")
    calendar = {year: election_day(year) for year in range(1900, 2202, 2)}
    even = end.dt.year() + end.dt.year() % 2
    late = end > even.replace_strict(calendar, default=None, return_dtype=pl.Date)
    year = pl.coalesce("year", pl.col("election").dt.year(), even + 2 * late)
    rows = rows.with_columns(year=year + year % 2)
    regular = pl.col("year").replace_strict(calendar, default=None, return_dtype=pl.Date)
    unusable = _first_reason(
        {
            "it is not of a voting House seat": pl.col("district") == _ELSEWHERE,
            "it has no dates": end.is_null(),
            "it is of a special election or a runoff": pl.col("election") != regular,
            "it ends after election day": end > regular,
            "it does not set a Democrat against a Republican": (
                (pl.col("dem") + pl.col("rep")).fill_null(0) == 0
            ),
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


def poll_dates(table: Table, *names: str, required: bool = False) -> pl.Series:
    """A column of dates. Files with the publishers' own ids put the month first."""
    if not required and not table.find(*names):
        return _nulls(table, pl.Date)
    column = table.require(*names)
    month_first = True if table.find("question_id") else None
    days = values.dates(table, column, required=required, month_first=month_first)
    table.reject_where(
        ~days.dt.year().is_between(1930, 2198), column, "is not a poll's date. Check the year."
    )
    return days


def _surveys(table: Table) -> pl.DataFrame:
    """All that a row says but its answers."""
    end = poll_dates(table, "end_date", "end", "date", "poll_date", required=True)
    start = poll_dates(table, "start_date", "start")
    if column := table.find("start_date", "start"):
        # The publishers' files hold a few such slips; there the end date stands.
        backwards = (start > end) & (table.find("question_id") is None)
        table.reject_where(backwards, column, "is after the poll's end. Correct one of the dates.")
    stage, office, notes = (_lower(table, name) for name in ("stage", "office_type", "notes"))
    unusable = _first_reason(
        {
            "it is not of a voting House seat": ~office.str.contains("house"),
            "it is of a primary or a runoff": ~stage.str.contains("^general|^jungle"),
            "it is a hypothetical match-up": _optional(table, values.flags, "hypothetical"),
            "it covers only part of the electorate": _lower(table, "subpopulation").is_not_null(),
            "its publisher marks it as fake": notes.str.contains(r"^fake\b"),
        }
    )
    return pl.select(
        poll=_optional(table, _ids, "poll_id", "poll"),
        year=_optional(table, values.integers, "cycle", "year"),
        election=poll_dates(table, "election_date"),
        district=_districts(table),
        pollster=_optional(table, values.text, "pollster", "firm"),
        sponsor=_sponsors(table),
        internal=_optional(table, values.flags, "internal"),
        population=_populations(table),
        start=start,
        end=end,
        published=poll_dates(table, "published", "created_at"),
        sample_size=_sample_sizes(table),
        unusable=unusable,
    )


def _answers(table: Table) -> pl.DataFrame:
    """``dem`` and ``rep``, or the two-party ``dem_share`` alone."""
    dem_names, rep_names = (
        (party, f"{party}_pct", word, f"{word}s")
        for party, word in (("dem", "democrat"), ("rep", "republican"))
    )
    if table.find("dem_share") and not table.find(*dem_names):
        dem = values.shares(table, table.require("dem_share"), required=True)
        given = table.find("rep_share")
        rep = values.shares(table, given, required=True) if given else 1 - dem
        column = table.require("dem_share")
    else:
        column = table.require(*dem_names)
        dem = values.shares(table, column, required=True)
        rep = values.shares(table, table.require(*rep_names), required=True)
    table.reject_where(dem + rep > 1.03, column, "and the Republican share add up to over 100%.")
    names = {name: _optional(table, values.text, name) for name in ("dem_name", "rep_name")}
    return pl.DataFrame({"dem": dem, "rep": rep, **names})


def _by_question(table: Table, surveys: pl.DataFrame) -> pl.DataFrame:
    """From a row per answer. A party's candidates are summed, under its leader's name."""
    column = table.require("pct")
    if table.find("question_id"):
        support = values.numbers(table, column, required=True) / 100
        table.reject_where(~support.is_between(0, 1), column, "is not a percentage.")
    else:
        support = values.shares(table, column, required=True)
    answers = surveys.with_columns(
        question=_optional(table, _ids, "question_id"),
        party=values.parties(table, table.require("party")),
        name=_optional(table, values.text, "candidate_name", "candidate", "answer"),
        support=support,
    ).unique(maintain_order=True)
    keys = [name for name in surveys.columns if name != "unusable"]
    sides = []
    for side, code in (("dem", "D"), ("rep", "R")):
        ours = pl.col("party") == code
        sides += [
            pl.when(ours.any()).then(pl.col("support").filter(ours).sum()).alias(side),
            pl.col("name").filter(ours).first().alias(f"{side}_name"),
        ]
    return (
        answers.sort("support", "name", descending=True)
        .group_by(*keys, "question")
        .agg(
            *sides,
            pl.col("unusable").min(),
            rivals=pl.col("party").is_in(["D", "R"]).sum().cast(pl.Int64) - 2,
        )
        .sort(*keys, "question", "dem", "rep")
    )


def _rated(table: Table) -> pl.DataFrame:
    """The file behind FiveThirtyEight's pollster ratings, whose results are never read."""
    table = table.filter(values.text(table, table.require("type_simple")) == "House-G")
    comment = _lower(table, "comment").fill_null("")
    middle = poll_dates(table, "polldate", required=True)
    rows = pl.DataFrame(
        {
            "poll": values.ids(table, table.require("poll_id")),
            "election": poll_dates(table, "electiondate", required=True),
            "district": _districts(table),
            "pollster": values.text(table, table.require("pollster")),
            "sponsor": _sponsors(table),
            "population": comment.str.extract(r"among '?(registered|voters|all adults)")
            .replace_strict(_POPULATIONS, default="lv")
            .fill_null("lv"),
            "start": middle,
            "end": middle,
            "sample_size": _sample_sizes(table),
        }
    )
    for side, code in (("dem", "D"), ("rep", "R")):
        support, names = [], []
        for place in ("cand1", "cand2"):
            ours = pl.when(values.parties(table, table.require(f"{place}_party")) == code)
            support.append(ours.then(values.numbers(table, table.require(f"{place}_pct")) / 100))
            names.append(ours.then(values.text(table, table.require(f"{place}_name"))))
        rows = rows.with_columns(
            pl.coalesce(support).alias(side), pl.coalesce(names).alias(f"{side}_name")
        )
    # Only the middle day is given. A poll takes about three more to finish and appear.
    appeared = pl.col("end") + pl.duration(days=3)
    eve = pl.col("election") - pl.duration(days=1)
    return rows.with_columns(published=pl.min_horizontal(appeared, eve))


def _districts(table: Table) -> pl.Series:
    """From ``district``, or ``state`` and ``seat_number``. No state is the generic ballot."""
    column = table.require("district", "location", "seat_number", "seat", "cd", "race", "state")
    places = list(
        zip(_lower(table, "state"), values.ids(table, column, required=False), strict=True)
    )
    known = {place: _district(*place) for place in set(places)}
    districts = pl.Series([known[place] for place in places], dtype=pl.String)
    remedy = "is not a House district. Write it like PA-07, or US for the generic ballot."
    blank = table.frame[column].is_null() & (table.find("state") is None)
    table.reject_where(districts.is_null() | blank, column, remedy)
    return districts


def _district(state: str | None, seat: str | None) -> str | None:
    place = (seat or state or NATION).lower()
    if place in _NATIONAL or state in _NATIONAL:
        return NATION
    if state in _TERRITORIES or place.partition("-")[0] in _TERRITORIES:
        return _ELSEWHERE
    code = state_code(state or "")
    if code and place.isdecimal():
        return district_name(code, int(place))
    return parse_district(place) or parse_district(f"{state} {place}")


def _sponsors(table: Table) -> pl.Series:
    """``D`` or ``R`` for a poll paid for by one side."""
    party = _optional(table, values.parties, "partisan", "sponsor_party", "sponsor")
    return party.cast(pl.String).replace_strict({"D": "D", "R": "R"}, default=None)


def _populations(table: Table) -> pl.Series:
    typed = _lower(table, "population")
    known = typed.replace_strict(_POPULATIONS, default=None, return_dtype=pl.String)
    if column := table.find("population"):
        unknown = known.is_null() & ~typed.is_in(values.BLANKS)
        table.reject_where(unknown, column, "must be lv, rv or a (adults), or be left empty.")
    return known


def _sample_sizes(table: Table) -> pl.Series:
    column = table.find("sample_size", "n", "sample", "respondents")
    if column is None:
        return _nulls(table, pl.Float64)
    sizes = values.money(table, column)  # counts, like dollars, are typed with separators
    remedy = "is not a sample size. Correct it, or leave the cell empty if it is not known."
    table.reject_where(~sizes.is_between(1, _MAX_SAMPLE), column, remedy)
    return sizes


def _first_reason(reasons: dict[str, pl.Expr | pl.Series]) -> pl.Expr:
    return pl.coalesce(
        pl.when(test.cast(pl.Boolean)).then(pl.lit(reason)) for reason, test in reasons.items()
    )


def _optional(table: Table, read: Callable[[Table, str], pl.Series], *names: str) -> pl.Series:
    column = table.find(*names)
    return read(table, column) if column else _nulls(table, pl.Null)


def _ids(table: Table, column: str) -> pl.Series:
    return values.ids(table, column, required=False)


def _lower(table: Table, name: str) -> pl.Series:
    return _optional(table, values.text, name).cast(pl.String).str.to_lowercase()


def _nulls(table: Table, dtype: Any) -> pl.Series:
    return pl.repeat(None, table.frame.height, dtype=dtype, eager=True)
