"""A paper's figures beside ours, with every table and chart behind them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.result import Result
from hustings.errors import InputError
from hustings.output.atomic import PathLike, write_bytes
from hustings.output.chart_files import write_chart
from hustings.output.files import write_table
from hustings.output.text import markdown_table


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Replication(Result):
    """``table`` has each published figure beside ours, and ``details`` the tables in full.

    Attributes:
        findings: The main finding, and then the lesser ones.
        charts: What draws each chart, by name. The first is the main one.
    """

    findings: tuple[str, ...] = ()
    charts: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

    def headline(self) -> list[str]:
        return list(self.findings[:1])

    def remarks(self) -> list[str]:
        return list(self.findings[1:])

    def preview(self) -> pl.DataFrame:
        """Every comparison."""
        return self.table

    def plot(self) -> Any:
        """The main chart."""
        return next(iter(self.charts.values()))()

    def save_all(self, folder: PathLike) -> None:
        """Write every table as CSV, every chart as SVG, and a ``README.md`` that shows them."""
        place = Path(folder).expanduser()
        page = place / "README.md"
        if place.is_file() or (page.exists() and not page.read_bytes().startswith(self._top())):
            raise InputError(
                f"{place} is a file, or has a README.md of its own. Name a new folder."
            )
        tables = {"comparison": self.table, **self.tables()}
        for name, table in tables.items():
            write_table(table, place / f"{name}.csv")
        for name, draw in self.charts.items():
            write_chart(draw(), place / f"{name}.svg", self.source_line())
        parts = [
            *self.findings,
            markdown_table(self.table),
            "\n".join(f"- {line}" for line in self.caveats()),
            *(f"![{name.replace('_', ' ')}]({name}.svg)" for name in self.charts),
            "Tables: " + ", ".join(f"[{name}]({name}.csv)" for name in tables) + ".\n",
        ]
        write_bytes(page, self._top() + "\n\n".join(parts).encode())

    def _top(self) -> bytes:
        return f"# {self.title}\n\n".encode()
