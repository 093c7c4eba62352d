"""Every publisher's polls in one table, with a user's own folded in."""

import datetime as dt
from collections.abc import Sequence

import polars as pl

from hustings.core.calendar import federal_cycle
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.polls import NATION, OWN_SOURCES, ROW_SCHEMA, dropped_polls
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.publishers import fte_polls, gov1347, nyt, votehub
from hustings.data.record.sources import SOURCES
from hustings.errors import some
from hustings.files.elections.polls import checked_rows, read_polls
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table

_OWN, _ADDED = OWN_SOURCES
_WHOLE_CYCLES_FROM = 2018
_TIMES_FROM = 2026
_GALLUP_ALONE = (dt.date(1953, 1, 20), dt.date(2017, 1, 20))
_APPROVAL = pl.Schema(
    {
        "pollster": pl.String(),
        **dict.fromkeys(("end", "published"), pl.Date()),
        **dict.fromkeys(("approve", "disapprove"), pl.Float64()),
    }
)
_FINAL_WEEKS = pl.duration(days=21)
# The older file names a poll after its client. The first pattern that fits gives the firm, as
# FiveThirtyEight spells it.
_FIRMS = {
    "gallup": "Gallup",
    "rasmussen": "Rasmussen Reports",
    "democracy corps|greenberg": "GQR",
    "^fox": "Opinion Dynamics",
    "ipsos": "Ipsos",
    "^nbc": "Hart Research Associates/Public Opinion Strategies",
    "^ppp": "Public Policy Polling",
    "newsweek|^princeton": "Princeton Survey Research Associates International",
    "^cnn/opinion": "Big Village",
    "hotline|/fd$": "Financial Dynamics",
    "^pew": "Pew Research Center",
    "^abc|^washington post": "ABC News/The Washington Post",
    "^cbs": "CBS News/The New York Times",
    "rt strategies": "RT Strategies",
    "battleground": "Lake Research Partners/The Tarrance Group",
    "zogby": "Zogby Analytics",
    "marist": "Marist College",
    "gfk": "GfK Group",
    "yougov": "YouGov",
}


def poll_rows(
    store: Store,
    year: int,
    polls: Source | Table | None = None,
    add_polls: Source | Table | None = None,
    *,
    public: bool = True,
    offices: Sequence[Office] = (HOUSE,),
    unseen: Sequence[Office] = (),
) -> pl.DataFrame:
    """A row per question for every election up to ``year``, for ``known_polls`` to sift.

    Args:
        polls: A user's polls. For each election in it, its district polls replace the public
            district polls and its generic-ballot polls the public generic ballot.
        add_polls: A user's polls, to count beside the others.
        public: Whether to read the public polls at all.
        offices: Whose races' polls are wanted. The generic ballot always is.
        unseen: Other offices whose polls are wanted. A user's row is of one only if it says so.
    """
    rows = _public_rows(store, year, [*offices, *unseen]) if public else ROW_SCHEMA.to_frame()
    if polls is not None:
        own = read_polls(polls, _OWN, offices, unseen)
        kind = pl.struct("year", pl.col("office").fill_null(NATION))
        replaced = kind.is_in(own.select(kind).to_series().unique().implode())
        rows = pl.concat([rows.filter(~replaced), own])
    if add_polls is not None:
        added = read_polls(add_polls, _ADDED, offices, unseen)
        # Beside the public record, a poll of an earlier election is a mistyped date.
        mistyped = pl.when((pl.col("year") < year) & public).then(_other_election(year))
        rows = pl.concat([rows, added.with_columns(unusable=mistyped)])
    return rows.filter(~_later(year) | pl.col("row").is_not_null())


def _later(year: int) -> pl.Expr:
    """An election between two of the House's takes the generic ballot of the next."""
    return pl.col("year") > pl.when(district=NATION).then(federal_cycle(year)).otherwise(year)


def unused_own_polls(rows: pl.DataFrame, year: int, model: str) -> pl.DataFrame:
    """``kind, id, reason`` for a user's polls that the model never screens, and so never lists."""
    own = rows.filter(pl.col("row").is_not_null())
    later, earlier = _later(year), pl.col("year") < year
    other = later | (earlier & pl.col("unusable").is_not_null())
    listed = [dropped_polls(own.filter(other), _other_election(year))]
    if model == "incerti":
        beyond = (pl.col("district") != NATION) | (pl.col("published") > dt.date(year, 8, 31))
        reason = "the incerti model uses only the generic ballot, up to 31 August"
        listed.append(dropped_polls(own.filter(beyond, year=year), reason))
    return pl.concat(listed)


def _other_election(year: int) -> pl.Expr:
    return pl.format(f"it is of the {{}} election, not that of {year}", "year")


def approval_rows(store: Store, year: int) -> pl.DataFrame:
    """``pollster, end, published, approve, disapprove`` for a forecast of ``year``.

    Gallup stands alone until FiveThirtyEight's collection starts in 2017.
    """
    feeds = [fte_polls.APPROVAL_2017, fte_polls.APPROVAL_2021]
    if year >= _TIMES_FROM:
        feeds += [nyt.APPROVAL, nyt.APPROVAL_2026]
    parts = [_APPROVAL.to_frame()]
    if (gallup := store.optional_table(gov1347.APPROVAL)) is not None:
        gallup = gallup.filter(pl.col("end").is_between(*_GALLUP_ALONE, closed="left"))
        gallup = gallup.with_columns(pollster=pl.lit("Gallup"), published="end")
        parts.append(gallup.select(_APPROVAL.names()))
    # Publishers spell pollsters differently, so a poll is known by its day and figures.
    figures = [pl.col("end"), pl.col("approve").round(2), pl.col("disapprove").round(2)]
    for feed in feeds:
        if (rows := store.optional_table(feed)) is not None:
            store.note_dropped(_unusable_approval(rows, feed.name))
            rows = rows.select(_APPROVAL.names()).drop_nulls()
            parts.append(rows.join(pl.concat(parts), on=figures, how="anti"))
    return pl.concat(parts).sort("end", pl.all())


def _unusable_approval(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    """``kind, id, reason`` for the rows of a feed that could not be read, or have an empty cell."""
    lacking = rows.filter(pl.any_horizontal(pl.col(_APPROVAL.names()).is_null()))
    which = pl.coalesce(pl.format("row {}", "row"), pl.format("ending {}", "end"))
    return lacking.select(
        kind=pl.lit("approval poll"),
        id=pl.format("{} {}", pl.lit(source), which),
        reason=pl.col("unusable").fill_null("its pollster or a figure is empty"),
    )


def own_poll_notes(
    rows: pl.DataFrame, year: int, name: str, replaced: bool, added: bool
) -> list[Note]:
    """What became of a user's files in ``rows``: one may replace more, or less, than was meant."""
    notes = []
    for origin, given in ((_OWN, replaced), (_ADDED, added)):
        own = rows.filter(pl.col("year") >= year, ~_later(year), source=origin)
        if given and own.is_empty():
            text = "None of the polls in your file is of the {year} {office} election."
            notes.append(Note("own-polls-unused", CHANGES, text, year=year, office=name))
        elif given and origin == _OWN:
            kinds = {"generic-ballot" if race == NATION else "district" for race in own["district"]}
            text = "The {kinds} polls of {year} are yours alone."
            listed = " and ".join(sorted(kinds))
            notes.append(Note("own-polls-alone", ASSUMPTION, text, kinds=listed, year=year))
    if earlier := sorted(set(rows.filter(pl.col("year") < year, source=_OWN)["year"])):
        text = "Your polls of {years} serve to fit the model, in place of any public ones."
        notes.append(Note("own-earlier-polls", ASSUMPTION, text, years=some(earlier)))
    return notes


def _public_rows(store: Store, year: int, offices: Sequence[Office]) -> pl.DataFrame:
    """Each source for the elections and days that no better one covers, so none counts twice."""
    cycle = federal_cycle(year)
    records = {office.key: SOURCES[office.key] for office in offices if not office.is_own}
    parts = [_early_rows(store)]
    for key, record in records.items():
        for entry, (first, last) in record.poll_cycles.items():
            if first <= year:
                in_cycles = pl.col("year").is_between(first, last)
                parts.append(_rows(store, entry).filter(in_cycles, office=key))
    if cycle >= _WHOLE_CYCLES_FROM:
        parts.append(_rows(store, fte_polls.GENERIC_BALLOT))
    if cycle >= _TIMES_FROM:
        parts += _recent_rows(store)
        for record in records.values():
            parts += _feed_rows(store, record.poll_feed)
    wanted = pl.col("office").is_in([office.key for office in offices])
    return pl.concat(parts).filter(wanted.fill_null(True))


def _feed_rows(store: Store, entries: Sequence[Entry[pl.DataFrame]]) -> list[pl.DataFrame]:
    """A feed's polls, and those of its pinned copies that it no longer has."""
    if not entries:
        return []
    feed, *pinned = (_rows(store, entry) for entry in entries)
    return [feed, *(_not_in(feed, copy) for copy in pinned)]


def _not_in(feed: pl.DataFrame, pinned: pl.DataFrame) -> pl.DataFrame:
    return pinned.join(feed, on=["poll", "year"], how="anti", maintain_order="left")


def _rows(store: Store, entry: Entry[pl.DataFrame]) -> pl.DataFrame:
    rows = store.optional_table(entry)
    return ROW_SCHEMA.to_frame() if rows is None else rows


def _early_rows(store: Store) -> pl.DataFrame:
    """FiveThirtyEight's polls of each campaign's last weeks, and older generic-ballot polls."""
    early = pl.col("year") < _WHOLE_CYCLES_FROM
    final_weeks = _rows(store, fte_polls.FINAL_WEEKS).filter(early)
    old = store.optional_table(gov1347.GENERIC_BALLOT)
    if old is None:
        return final_weeks
    middle = pl.col("start") + (pl.col("end") - pl.col("start")) / 2
    covered = pl.col("year").is_in(final_weeks["year"].unique().implode()) & (
        middle >= pl.col("election") - _FINAL_WEEKS
    )
    old = checked_rows(old.with_columns(**_old_columns()), "Gov 1347")
    return pl.concat([old.filter(early, ~covered), final_weeks])


def _recent_rows(store: Store) -> list[pl.DataFrame]:
    """The Times's feed, each pinned poll that it no longer has, and VoteHub's after those end."""
    feed = _rows(store, nyt.CURRENT)
    pinned = pl.concat(_rows(store, entry) for entry in nyt.PAST_CYCLES)
    later = _rows(store, votehub.GENERIC_BALLOT)
    if pinned.height:
        later = later.filter(pl.col("end") > pinned["end"].max())
    same_weeks = feed.filter(
        pl.col("district") == NATION,
        pl.col("end").is_between(later["end"].min(), later["end"].max()),
    )
    if 2 * same_weeks["poll"].n_unique() >= later.height:
        later = later.clear()
    return [feed, _not_in(feed, pinned), later]


def _old_columns() -> dict[str, pl.Expr]:
    name = pl.col("pollster")
    firms = (
        pl.when(name.str.contains(f"(?i){pattern}")).then(pl.lit(firm))
        for pattern, firm in _FIRMS.items()
    )
    return {"district": pl.lit(NATION), "pollster": pl.coalesce(*firms, name)}
