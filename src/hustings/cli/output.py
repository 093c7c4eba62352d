"""Options and output that commands share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hustings.errors import InputError
from hustings.output.endings import RESULT_ENDINGS, TABLE_ENDINGS, ending_of

if TYPE_CHECKING:
    from hustings.core.result import Result


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where a result goes.

    Attributes:
        out: Write the result here: .csv, .tsv, .parquet, .json, .xlsx, .dta, .rds, .md or .tex
            for the table, .svg, .png or .pdf for the chart, and .html for a page. May be repeated.
            Without it, a summary prints.
        table: Give this table in place of the main one: dropped, diagnostics, or another that
            the summary names.
        district: Keep only this race's rows, or a state's. May be repeated.
    """

    out: Annotated[tuple[Path, ...], Parameter(consume_multiple=False)] = ()
    table: str | None = None
    district: Annotated[tuple[str, ...], Parameter(consume_multiple=False, show_default=False)] = ()

    def deliver(self, job: Callable[[], Result], *endings: str) -> Result:
        """Check the file names, run ``job``, then save or print. ``endings`` allows more."""
        for path in self.out:
            ending_of(path, TABLE_ENDINGS if self.table else RESULT_ENDINGS + endings)
        from hustings.core.selection import selection
        from hustings.files.reading.account import delivered
        from hustings.files.reading.provenance import recording
        from hustings.output.files import write_table
        from hustings.output.text import plain_table, printable
        from hustings.progress import say

        with recording() as inputs:
            result = delivered(job)
        if self.district:
            result = selection(result, self.district)
        table = result.named_table(self.table) if self.table else None
        for path in self.out:
            if path.expanduser().resolve() in inputs.paths:
                raise InputError(
                    f"{path} is an input, and --out would replace it. Use another name."
                )
        for path in self.out:
            if table is not None:
                write_table(table, path)
            else:
                result.save(path)
        if self.out:
            written = f"Wrote {', '.join(map(str, self.out))}."
            for line in (result.title, *result.headline(), *result.caveats(), written):
                say(printable(line))
        elif table is not None:
            print(plain_table(table))
        else:
            print(f"{result}\nMore with --table: {', '.join(result.table_names())}.")
        return result


PRINT = Output()
