"""Views of a result that a command can print or save: some races, draws, or another chart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.core.districts import parse_district, parse_statewide, state_code
from hustings.core.result import Result
from hustings.errors import InputError, some
from hustings.output.glossary import MAIN, Glossary
from hustings.wording import option

_RACE = "district"
_LEAVE_OUT = f"Leave out {option(_RACE)}."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Selection(Result):
    """The rows of some ``races`` in each table of a ``whole`` result that has races.

    ``table`` is from the whole's table called ``main``.
    """

    whole: Result
    races: tuple[str, ...]
    main: str

    def headline(self) -> list[str]:
        return self.whole.headline()

    def remarks(self) -> list[str]:
        return self.whole.remarks()

    def preview(self) -> pl.DataFrame:
        return self.table.select(self.glossary().leading(self.table.columns))

    def plot(self) -> Any:
        """The chart of these races, if the whole has one."""
        return self.whole.plot_races(self.races)

    def glossary(self, table: str = MAIN) -> Glossary:
        return self.whole.glossary(self.main if table == MAIN else table)

    def sources(self) -> Sequence[str]:
        return self.whole.sources()

    def named_table(self, name: str) -> pl.DataFrame:
        rows = _rows_of(self.whole.named_table(name), self.races)
        if rows is None:
            raise InputError(f"The table {name} has no races to choose from. {_LEAVE_OUT}")
        return rows


def selection(whole: Result, typed: Sequence[str]) -> Selection:
    """Keep the races that are named, however they are spelt. A state names all of its races."""
    tables = {MAIN: whole.table, **whole.details}
    known = {name for table in tables.values() if _RACE in table.columns for name in table[_RACE]}
    known.discard(None)
    if isinstance(whole, Draws):
        known = set(whole.table.columns[1:])
    if not known:
        raise InputError(f"This result has no races to choose from. {_LEAVE_OUT}")
    races = tuple(dict.fromkeys(race for text in typed for race in _meant(text, sorted(known))))
    kept = {
        name: rows for name, table in tables.items() if (rows := _rows_of(table, races)) is not None
    }
    main = next(iter(kept))
    return Selection(
        title=f"{whole.title}: {some(races)}",
        table=kept.pop(main),
        details=kept,
        notes=whole.notes,
        dropped=whole.dropped,
        whole=whole,
        races=races,
        main=main,
    )


def _meant(text: str, known: list[str]) -> list[str]:
    statewide = parse_statewide(text)
    spelt = (text.strip(), parse_district(text), statewide and statewide.name)
    spellings = {name.casefold() for name in spelt if name}
    state = state_code(text)
    found = [
        name
        for name in known
        if name.casefold() in spellings or (state and name.partition("-")[0] == state)
    ]
    if not found:
        raise InputError(f"There is no race {text!r}. The races are {some(known, 3)}.")
    return found


def _rows_of(table: pl.DataFrame, races: Sequence[str]) -> pl.DataFrame | None:
    """Simulated elections have a column, and not a row, for each race."""
    if _RACE in table.columns:
        return table.filter(pl.col(_RACE).is_in(races))
    if set(races) <= set(table.columns):
        return table.select(pl.col("^(draw|dem_.*seats)$"), *races)
    return None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Draws(Result):
    """Simulated elections: ``draw, dem_seats``, then a column of shares for each district."""

    def headline(self) -> list[str]:
        return [
            f"Each of the {self.table.height:,} rows is one simulated election, with the "
            "Democrat's share of the two-party vote in every race."
        ]

    def preview(self) -> pl.DataFrame:
        return self.table[:10, :8]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Charted(Result):
    """A table, the ``words`` for its columns, and what will ``draw`` some races or all.

    ``findings`` are those of the result that it is part of.
    """

    draw: Callable[[Sequence[str]], Any]
    words: Glossary
    findings: Sequence[str]

    def headline(self) -> list[str]:
        return list(self.findings)

    def plot(self) -> Any:
        return self.draw(())

    def plot_races(self, races: Sequence[str]) -> Any:
        return self.draw(races)

    def glossary(self, table: str = MAIN) -> Glossary:
        return self.words
