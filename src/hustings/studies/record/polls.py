"""Every publisher's polls in one table, with a user's own folded in."""

from pathlib import Path

import polars as pl

from hustings.sources.elections.polls import checked_rows, read_polls
from hustings.sources.files.table import Source
from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import fte_polls, gov1347, nyt, snoutcounter
from hustings.tables.districts import president_party
from hustings.tables.polls import NATION, ROW_SCHEMA

_OWN, _ADDED = "user", "added"
_WHOLE_CYCLES_FROM = 2018
_TIMES_FROM = 2026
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
    year: int, polls: Source | None = None, add_polls: Source | None = None, *, public: bool = True
) -> pl.DataFrame:
    """A row per question for every election up to ``year``, for ``known_polls`` to sift.

    Args:
        polls: A user's polls. For each election in it, its district polls replace the public
            district polls and its generic-ballot polls the public generic ballot.
        add_polls: A user's polls, to count beside the others.
        public: Whether to read the public polls at all.
    """
    rows = _public_rows(year) if public else pl.DataFrame(schema=ROW_SCHEMA)
    if polls is not None:
        own = read_polls(polls, _OWN)
        kind = pl.struct("year", pl.col("district") == NATION)
        replaced = kind.is_in(own.select(kind).to_series().unique().implode())
        rows = pl.concat([rows.filter(~replaced), own])
    if add_polls is not None:
        rows = pl.concat([rows, read_polls(add_polls, _ADDED)])
    return rows.filter(pl.col("year") <= year)


def approval_rows() -> pl.DataFrame:
    """``pollster, end, published, approve, disapprove, president_party``; Gallup until 2017."""
    later = [fte_polls.APPROVAL_2017, fte_polls.APPROVAL_2021, snoutcounter.APPROVAL]
    paths = store.locate([gov1347.APPROVAL, *later])

    def build() -> pl.DataFrame:
        parts = [entry.read(path) for entry, path in zip(later, paths[1:], strict=True)]
        gallup = gov1347.APPROVAL.read(paths[0]).filter(pl.col("end") < parts[0]["end"].min())
        gallup = gallup.with_columns(pollster=pl.lit("Gallup"), published="end")
        rows = pl.concat([gallup.select(parts[0].columns), *parts])
        term = (pl.col("end") - pl.duration(days=19)).dt.year()  # terms start on 20 January
        parties = {year: president_party(year) for year in rows.select(term).to_series().unique()}
        return (
            rows.with_columns(president_party=term.replace_strict(parties))
            .filter(term >= 1953)
            .drop_nulls()
            .sort("end", pl.all())
        )

    return derived("approval", paths, build)


def own_poll_notes(rows: pl.DataFrame, year: int, replaced: bool, added: bool) -> list[str]:
    """What became of a user's files in ``rows``: one may replace more, or less, than was meant."""
    notes = []
    for origin, given in ((_OWN, replaced), (_ADDED, added)):
        own = rows.filter(source=origin, year=year)
        if given and own.is_empty():
            notes.append(
                f"None of the polls in your file is of the {year} election. Check its dates."
            )
        elif given and origin == _OWN:
            kinds = {"generic-ballot" if name == NATION else "district" for name in own["district"]}
            notes.append(f"The {' and '.join(sorted(kinds))} polls of {year} are yours alone.")
    return notes


def _public_rows(year: int) -> pl.DataFrame:
    entries = [gov1347.GENERIC_BALLOT, fte_polls.FINAL_WEEKS]
    if year >= _WHOLE_CYCLES_FROM:
        entries += [fte_polls.DISTRICTS, fte_polls.GENERIC_BALLOT]
    if year >= _TIMES_FROM:
        entries += [nyt.CURRENT, nyt.CYCLE_2026]
    paths = store.locate(entries)
    return derived(f"polls-{len(entries)}", paths, lambda: _joined(entries, paths))


def _joined(entries: list[Entry[pl.DataFrame]], paths: list[Path]) -> pl.DataFrame:
    """Each source for the elections and days that no better one covers, so none counts twice."""
    old, final_weeks, *later = (
        entry.read(path) for entry, path in zip(entries, paths, strict=True)
    )
    early = pl.col("year") < _WHOLE_CYCLES_FROM
    middle = pl.col("start") + (pl.col("end") - pl.col("start")) / 2
    covered = (pl.col("year") >= final_weeks["year"].min()) & (
        middle >= pl.col("election") - _FINAL_WEEKS
    )
    old = checked_rows(old.with_columns(**_old_columns()), "Gov 1347")
    parts = [old.filter(early, ~covered), final_weeks.filter(early)]
    if len(later) > 2:
        current, saved = later[2:]
        later[3] = saved.join(current, on="year", how="anti", maintain_order="left")
    return pl.concat([*parts, *later])


def _old_columns() -> dict[str, pl.Expr]:
    name = pl.col("pollster")
    firms = (
        pl.when(name.str.contains(f"(?i){pattern}")).then(pl.lit(firm))
        for pattern, firm in _FIRMS.items()
    )
    return {"district": pl.lit(NATION), "pollster": pl.coalesce(*firms, name)}
