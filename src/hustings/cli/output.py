"""Options and output that commands share."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from cyclopts import Parameter

from hustings.core.result import NOTES, Result
from hustings.core.views import selection
from hustings.errors import InputError
from hustings.files.reading.own import (
    OwnFile,
    OwnTable,
    Renaming,
    own_table,
    source_list,
    with_unused,
)
from hustings.folders import cache_folder, data_folder
from hustings.output.files import RESULT_ENDINGS, TABLE_ENDINGS, ending_of, write_table
from hustings.output.glossary import MAIN
from hustings.output.text import plain_table, printable
from hustings.progress import say

Repeated = Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)]


@Parameter(name="*", group="Your tables' columns")
@dataclass(frozen=True, kw_only=True)
class ColumnNames:
    """How to read the columns of every table that is given.

    Attributes:
        column: Our name for a column and then yours, as district=Seat. May be repeated.
        ignore_column: Read your tables without this column. May be repeated.
    """

    column: Repeated = ()
    ignore_column: Repeated = ()

    def renaming(self) -> Renaming:
        """What was typed, checked."""
        names: dict[str, str] = {}
        for pair in self.column:
            ours, _, yours = (part.strip() for part in pair.partition("="))
            if not ours or not yours:
                raise InputError(f"--column must be like district=Seat; got {pair!r}.")
            if names.setdefault(ours, yours) != yours:
                raise InputError(f"--column gives two columns for {ours}. Keep one.")
        return Renaming.of(names, self.ignore_column)


class Given(dict[str, Any]):
    """The function's keywords that the user typed, and all the ``tables`` that they named."""

    def __init__(self, renaming: Renaming) -> None:
        super().__init__()
        self.renaming = renaming
        self.tables: list[OwnTable] = []

    def own(self, typed: Any) -> Any:
        """One path or several, as the user's tables."""
        if isinstance(typed, tuple | list):
            return [self.own(each) for each in typed]
        self.tables.append(own_table(typed, self.renaming))
        return self.tables[-1]

    def includes(self, path: Path) -> bool:
        """Whether a file is one that was named, one that was read from a folder, or public data."""
        path = path.expanduser().resolve()
        if not path.is_file():
            return False
        named = [each for value in self.values() for each in source_list(value)] + self.tables
        inputs = [each for each in named if isinstance(each, str | OwnFile)]
        inputs += [part for table in self.tables for part in table.readings if part]
        # Any text may be among them, and Path's methods can raise on what is no file's name.
        places = {os.path.realpath(os.path.expanduser(each)) for each in inputs}  # noqa: PTH111
        return str(path) in places or _is_public(path)


def _is_public(path: Path) -> bool:
    folders = [folder.resolve() for folder in (data_folder(), cache_folder()) if folder]
    if not any(map(path.is_relative_to, folders)):
        return False
    from hustings.data.cache.store import find
    from hustings.data.catalogue import catalogue

    return any((found := find(entry)) and found.resolve() == path for entry in catalogue())


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where a result goes.

    Attributes:
        out: Write the result here: .csv, .tsv, .parquet, .json, .xlsx, .dta, .rds, .md or .tex
            for the table, .svg, .png or .pdf for the chart, and .html for a page. May be repeated.
            Without it, a summary prints.
        table: Give this table whole: main, notes, dropped, diagnostics, or another that the
            summary names.
        district: Keep only this race's rows, or a state's. May be repeated.
    """

    out: Annotated[tuple[Path, ...], Parameter(consume_multiple=False, show_default=False)] = ()
    table: str | None = None
    district: Repeated = ()

    def deliver(self, given: Given, job: Callable[[], Result], *endings: str) -> Result:
        """Check the file names, run ``job``, then save or print. ``endings`` allows more."""
        for path in self.out:
            ending_of(path, TABLE_ENDINGS if self.table else RESULT_ENDINGS + endings)
        result = with_unused(job(), given.tables)
        given.renaming.check(given.tables)
        if self.district:
            result = selection(result, self.district)
        if self.out:
            self._save(result, given)
        else:
            self.show(result)
        return result

    def show(self, result: Result) -> None:
        """Print the table that was asked for, or else the summary."""
        if self.table:
            print(plain_table(_named_table(result, self.table)))
        else:
            print(result.summary("terminal"))
            print(f"More with --table: {', '.join(result.table_names())}.")

    def _save(self, result: Result, given: Given) -> None:
        for path in self.out:
            if given.includes(path):
                raise InputError(
                    f"{path} is an input, and --out would replace it. Use another name."
                )
        table = _named_table(result, self.table) if self.table else None
        for path in self.out:
            if table is None:
                result.save(path)
            else:
                write_table(table, path, result.caption(self.table or MAIN))
        written = f"Wrote {', '.join(map(str, self.out))}."
        for line in (result.title, *result.headline(), *result.note_lines("terminal"), written):
            say(printable(line))


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class ScoresOutput(Output):
    """Where positions that may have draws go.

    Attributes:
        compare: With draws, give the chance that these members are left of one another. Repeat it
            for each id or name.
    """

    compare: Repeated = ()

    def deliver(self, given: Given, job: Callable[[], Any], *endings: str) -> Result:
        chosen = (lambda: job().compare(*self.compare)) if self.compare else job
        return super().deliver(given, chosen, *endings)


def _named_table(result: Result, name: str) -> pl.DataFrame:
    return result.notes_table("terminal") if name == NOTES else result.named_table(name)


PRINT, PRINT_SCORES, USUAL_NAMES = Output(), ScoresOutput(), ColumnNames()
