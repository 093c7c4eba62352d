"""The polls that were known on a day: each counted once."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from hustings.core.means import steady_mean
from hustings.core.result import dropped
from hustings.core.tables.polls import ROW_SCHEMA, dropped_polls

ASSUMED_SAMPLE = 500.0
_RACE = ("year", "district")
_SURVEY = (*_RACE, "source", "firm", "start", "end")
_DECIDED = pl.col("dem") + pl.col("rep")
_POPULATIONS = {"lv": 0, "rv": 1, "a": 3}

# Words that a firm's name gains and loses from one list to the next.
# fmt: off
_TRIMMINGS = {
    "the", "and", "inc", "llc", "co", "company", "group", "associates", "university", "college",
    "poll", "polls", "polling", "research", "political", "d", "r",
}
# fmt: on
_COMPARED = ("survey", "rank", "source", "pollster", "start", "end", "sample_size", "dem", "rep")
_ROUNDING = 0.00501  # a share typed in whole points
_TRACKER_DAYS = 7  # a third release this near makes a run of equal figures a tracker's

_OLDEST = dt.timedelta(days=365)


@dataclass(frozen=True, eq=False)
class Polls:
    """Polls that a forecast may use, and those that it may not.

    Attributes:
        table: A row per poll and district. Beside most columns of ``ROW_SCHEMA`` it has ``date``
            (the midpoint), ``dem_share`` (two-party), its sampling ``variance``, and ``fresh``:
            the part of the field period that the pollster's previous poll did not cover.
            ``sample_size`` counts only that part.
        dropped: ``kind, id, reason``.
    """

    table: pl.DataFrame
    dropped: pl.DataFrame


def known_polls(rows: pl.DataFrame, as_of: dt.date | pl.Expr) -> Polls:
    """The general-election polls published by ``as_of``, each once.

    Args:
        rows: In ``ROW_SCHEMA``, of one election or many.
        as_of: A day, or an expression that gives each row's day.
    """
    population = pl.col("population").replace_strict(_POPULATIONS, default=2)
    judged = rows.drop("answers", "seat").with_columns(
        firm=pl.coalesce(firms(rows["pollster"]), "poll"),
        preference=population,
        earliness=-pl.col("round").fill_null(1),
    )
    # Later rows go first, so that they cannot decide which of the others are kept.
    rules = {
        "it does not set a Democrat against a Republican": _DECIDED.fill_null(0) == 0,
        "it ends, or was published, after the as-of date": pl.col("published") > as_of,
        "another population of the same poll is used": _not_least("preference"),
        "a later round of the same poll is used": _not_least("rivals"),
        "a later round of its ranked-choice count is used": _not_least("earliness"),
        "it tries several hypothetical match-ups": _several("dem_name") | _several("rep_name"),
    }
    for reason, rule in rules.items():
        judged = _ruled_out(judged, rule, reason)
    if judged["row"].count():
        judged = _without_twins(judged, as_of)
    usable = judged.filter(pl.col("unusable").is_null())
    usable = usable.sort(*_SURVEY, "published", "poll", "sample_size", "dem", "rep")
    first = pl.struct(_SURVEY).is_first_distinct()
    table = _fresh_parts(_merged(usable, first))
    again = "it repeats a poll, or is one of its versions, which are averaged"
    covered = "the pollster's other polls cover the same days"
    left_out = [
        dropped_polls(judged.filter(pl.col("unusable").is_not_null()), pl.col("unusable")),
        dropped_polls(usable.filter(~first), again),
        dropped_polls(table.filter(pl.col("fresh") == 0), covered),
    ]
    kept = table.filter(pl.col("fresh") > 0).drop("unusable", "rivals", "round", "firm")
    return Polls(kept, pl.concat([dropped(), *left_out]))


def _ruled_out(judged: pl.DataFrame, rule: pl.Expr, reason: str) -> pl.DataFrame:
    """Give ``reason`` to the rows that meet ``rule``, which may ask which are still ``open``."""
    judged = judged.with_columns(open=pl.col("unusable").is_null())
    return judged.with_columns(unusable=pl.coalesce("unusable", pl.when(rule).then(pl.lit(reason))))


def _without_twins(judged: pl.DataFrame, as_of: dt.date | pl.Expr) -> pl.DataFrame:
    """Keep one copy of a poll: that of the likeliest voters, else the public one or the first."""
    own, is_open = pl.col("row").is_not_null(), pl.col("unusable").is_null()
    judged = judged.with_row_index("survey").with_columns(pl.col("survey").min().over(_SURVEY))
    preference = pl.when(own & pl.col("population").is_null()).then(len(_POPULATIONS) + 1)
    best = pl.coalesce(preference, "preference").filter(is_open).min().over("survey")
    # A copy may be of any version of a poll that counts, such as that of registered voters.
    versions = (
        judged.with_columns(best=best)
        .filter(pl.col("best").is_not_null(), pl.col("published") <= as_of)
        .with_columns(rank=pl.struct("best", own, "survey").rank("dense"))
    )
    repeats = pl.col("survey").is_in(twins(versions).implode())
    return _ruled_out(judged, repeats, "it repeats a poll, and the other copy is used")


def _several(column: str) -> pl.Expr:
    name = pl.col(column).str.to_lowercase()
    return name.drop_nulls().n_unique().over(*_SURVEY, "open") > 1


def _not_least(column: str) -> pl.Expr:
    return pl.col(column) > pl.col(column).min().over(*_SURVEY, "open")


def _merged(usable: pl.DataFrame, first: pl.Expr) -> pl.DataFrame:
    """One row per survey: the mean of its distinct versions, such as turnout models."""
    version = pl.struct(*_SURVEY, "dem", "rep").is_first_distinct()
    means = (steady_mean(pl.col(name)).over(_SURVEY) for name in ("dem", "rep", "sample_size"))
    kept = [name for name in ROW_SCHEMA if name in usable.columns]
    return usable.filter(version).with_columns(means).filter(first).select(*kept, "firm")


def _fresh_parts(polls: pl.DataFrame) -> pl.DataFrame:
    """A tracker reports each interview several times; a release counts for its new days only."""
    start, end = pl.col("start").cast(pl.Int64), pl.col("end").cast(pl.Int64)
    covered = pl.max_horizontal(end.shift().over(*_RACE, "firm"), start - 1)
    share = pl.col("dem_share")
    bounded = share.clip(0.02, 0.98)  # a unanimous poll is not an exact one
    return (
        polls.sort(*_RACE, "end", "start", "firm")
        .with_columns(
            fresh=(end - covered) / (end - start + 1),
            date=((start + end + 1) // 2).cast(pl.Date),
            dem_share=pl.col("dem") / _DECIDED,
            pollster=pl.col("pollster").first().over("firm"),
        )
        .with_columns(pl.col("sample_size").fill_null(ASSUMED_SAMPLE) * pl.col("fresh"))
        .with_columns(variance=bounded * (1 - bounded) / (pl.col("sample_size") * _DECIDED))
    )


@lru_cache(maxsize=4096)
def firm_words(pollster: str) -> tuple[str, ...]:
    """The words that tell a firm from others: ``Cygnal Political`` is ``Cygnal``."""
    plain = unicodedata.normalize("NFKD", pollster).casefold()
    words = re.findall(r"[^\W_]+", re.sub(r"[.'’\u0300-\u036f]", "", plain))
    return tuple(word for word in words if word not in _TRIMMINGS) or tuple(words)


def firms(pollsters: pl.Series) -> pl.Series:
    """What is compared when pollsters are; null where there is no name."""
    names = pollsters.drop_nulls().unique()
    keys = pl.Series(["".join(firm_words(name)) or None for name in names], dtype=pl.String)
    return pollsters.replace_strict(names, keys, default=None, return_dtype=pl.String)


def twins(polls: pl.DataFrame) -> pl.Series:
    """The ``survey`` of each poll that repeats one of a lower ``rank``, which then stands for it.

    Only pairs with a user's poll in them are compared: a publisher lists each poll once.

    Args:
        polls: A row for each version of a poll, with the columns of ``ROW_SCHEMA`` and ``firm``.
            Versions share a ``survey`` and a ``rank``.
    """
    days = pl.date_ranges(pl.col("end") - pl.duration(days=1), pl.col("end") + pl.duration(days=1))
    near = polls.lazy().with_columns(day=days).explode("day")
    own = polls.filter(pl.col("row").is_not_null()).with_columns(day="end")
    if own.is_empty():
        return own["survey"]
    # Polls of the same days make many pairs, so those are sifted as they come and never all held.
    pairs = (
        own.lazy()
        .join(near, on=["year", "district", "day"], suffix="_b")
        .filter(pl.col("survey") != pl.col("survey_b"), _same_field_period())
        .filter(_same_figures() | (_apart("source") & _same_days()))
        .select(*_COMPARED, *(f"{name}_b" for name in _COMPARED))
        .collect(engine="streaming")
    )
    related = [_related(*names) for names in pairs.select("pollster", "pollster_b").iter_rows()]
    pairs = pairs.with_columns(related=pl.Series(related, dtype=pl.Boolean))
    named_alike, unnamed = pl.col("related").fill_null(False), pl.col("related").is_null()
    same_size = (pl.col("sample_size") == pl.col("sample_size_b")).fill_null(False)
    exact_days = ~_apart("start") & ~_apart("end")
    # Two firms can find the same figures in the same week, and many ask a round 1,000 people.
    telling = same_size & (exact_days | (pl.col("sample_size") % 100 != 0))
    identified = named_alike | telling | (unnamed & (same_size | exact_days))
    across = (_same_figures() & identified) | (named_alike & _same_days())
    tracking = pl.col("survey").is_in(_trackers(own).implode()) & ~_apart("pollster")
    within = _same_figures() & (named_alike | unnamed) & ~tracking
    pairs = pairs.filter(pl.when(_apart("source")).then(across).otherwise(within))
    later = pl.when(pl.col("rank") > pl.col("rank_b")).then("survey").otherwise("survey_b")
    return pairs.select(later).to_series().unique()


def _apart(column: str) -> pl.Expr:
    return pl.col(column).ne_missing(pl.col(f"{column}_b"))


def _days_apart(column: str) -> pl.Expr:
    return (pl.col(column) - pl.col(f"{column}_b")).dt.total_days().abs()


def _no_start() -> pl.Expr:
    """A poll given by its last day alone."""
    return (pl.col("start") == pl.col("end")) | (pl.col("start_b") == pl.col("end_b"))


def _same_field_period() -> pl.Expr:
    return _no_start() | (_days_apart("start") <= 1)


def _same_days() -> pl.Expr:
    """At most one date has slipped. A tracker's next release moves both."""
    same_end = _days_apart("end") == 0
    return same_end | (~_no_start() & (_days_apart("start") == 0))


def _same_figures() -> pl.Expr:
    """Equal but for rounding, where either poll may give only the two-party share."""
    dem, rep, dem_b, rep_b = map(pl.col, ("dem", "rep", "dem_b", "rep_b"))
    raw = ((dem - dem_b).abs() <= _ROUNDING) & ((rep - rep_b).abs() <= _ROUNDING)
    two_party = pl.max_horizontal(dem + rep, dem_b + rep_b) > 1 - 1e-9
    share = (dem / (dem + rep) - dem_b / (dem_b + rep_b)).abs() <= _ROUNDING
    sizes = (pl.col("sample_size") == pl.col("sample_size_b")).fill_null(True)
    return (raw | (two_party & share)) & sizes


def _related(name: str | None, other: str | None) -> bool | None:
    """Whether one name is part of the other, or its initials; ``None`` if either is missing."""
    if not name or not other:
        return None
    short, long = sorted((firm_words(name), firm_words(other)), key=len)
    initials = {"".join(word[0] for word in one.lower().split()) for one in (name, other)}
    return set(short) <= set(long) or "".join(short) in {*initials, "".join(long)}


def _trackers(own: pl.DataFrame) -> pl.Series:
    """The surveys that are one of three or more from their firm within a few days."""
    releases = own.unique("survey").sort("end").with_columns(pl.col("end").cast(pl.Int64))
    end, series = pl.col("end"), ("year", "district", "source", "pollster")
    spans = (end.shift(-2) - end, end.shift(-1) - end.shift(1), end - end.shift(2))
    shortest = pl.min_horizontal(span.over(series) for span in spans)
    return releases.filter(shortest <= _TRACKER_DAYS)["survey"]


def net_approval(rows: pl.DataFrame, as_of: dt.date, days: int = 30) -> float | None:
    """Approval less disapproval, from -1 to 1, over the ``days`` up to the newest known poll.

    Each pollster counts once. ``None`` if the sitting president was not polled within a year.

    Args:
        rows: ``end, published, pollster, approve, disapprove``.
    """
    inaugurated = dt.date(as_of.year - (as_of.year - 1) % 4, 1, 20)
    if inaugurated > as_of:
        inaugurated = inaugurated.replace(year=inaugurated.year - 4)
    end = pl.col("end")
    known = rows.filter(pl.col("published") <= as_of, end >= max(inaugurated, as_of - _OLDEST))
    recent = known.filter(end > end.max() - pl.duration(days=days))
    net = recent.group_by("pollster", maintain_order=True).agg(
        net=steady_mean(pl.col("approve") - pl.col("disapprove"))
    )["net"]
    return float(net.to_numpy().mean()) if len(net) else None
