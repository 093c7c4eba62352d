"""A page as HTML, with its style, its scripts, its data and the Vega runtime inside it."""

import base64
import gzip
import json
import re
import textwrap
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from hustings.errors import HustingsError
from hustings.folders import cache_folder
from hustings.output.atomic import write_bytes
from hustings.output.chart_files import chart_spec
from hustings.output.files import csv_text
from hustings.output.page.parts import Chooser, Column, Figure, Listing, Page, Scenarios

_HERE = Path(__file__).parent
_EXPOSE_VEGA = "window.vegaEmbed = vegaEmbed;"
_SCRIPTS = ("search.js", "tables.js", "charts.js", "panel.js", "page.js")

# A table is whole or absent, so that a search never misses a row. At these sizes it adds about
# 2 MB and 0.4 MB to the page.
MOST_CELLS, MOST_FOLDED_CELLS = 500_000, 100_000

_DIGITS = 10
_ALWAYS_SEARCHED = ("district", "state", "rating", "ballot")  # even where they are not on show
_LONGEST_STEM = 80


def render(page: Page) -> str:
    """The whole document."""
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    style, script = _text_of("page.css"), _text_of(*_SCRIPTS)
    if any(isinstance(block, Scenarios) for part in page.sections for block in part.blocks):
        style += _text_of("scenario.css")
        script += f"{{\n{_text_of('updating.js', 'scenario.js')}}}"  # in a scope of their own
    return environment.get_template("page.html").render(
        page=page,
        store=PageData(page),
        kind=lambda block: type(block).__name__,
        vega=Markup(_vega()),
        style=Markup(style),
        script=Markup(script),
    )


def _text_of(*names: str) -> str:
    return "\n".join((_HERE / name).read_text("utf-8") for name in names)


@cache
def _vega() -> str:
    """Bundling takes a second, so the result is kept in the cache. Gzip notices damage."""
    kept = cache_folder() / f"vega-{version('vl-convert-python')}.js.gz"
    with suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(kept.read_bytes()).decode()
    import vl_convert

    script = vl_convert.javascript_bundle(_EXPOSE_VEGA).replace("</script", r"<\/script")
    with suppress(OSError, HustingsError):  # a cache that cannot be written only costs time
        write_bytes(kept, gzip.compress(script.encode(), 1))
    return script


class PageData:
    """Collects them while the template runs. Each method gives back what the template needs."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._figures: list[dict[str, Any]] = []
        self._tables: list[dict[str, Any]] = []
        self._choices: dict[str, dict[str, Any]] = {}
        self._files: dict[str, str] = {}
        self._scenario: Mapping[str, Any] = {}

    def figure(self, figure: Figure) -> dict[str, Any]:
        """Keep a chart, and give back its number and its title, which HTML can wrap."""
        spec = chart_spec(figure.chart, figure.glossary)
        title = spec.pop("title", {})
        narrow = None
        if figure.narrow is not None:
            narrow = chart_spec(figure.narrow, figure.glossary)
            narrow.pop("title", None)
        if figure.variants is not None:
            _name_main_data(spec)
        self._figures.append(
            {"spec": spec, "narrow": narrow, "variants": figure.variants, "fixed": figure.fixed}
        )
        return {
            "number": len(self._figures) - 1,
            "heading": title.get("text", "") if figure.heading is None else figure.heading,
            "caption": title.get("subtitle", "") if figure.caption is None else figure.caption,
        }

    def table(self, listing: Listing) -> dict[str, Any] | None:
        """Keep a table, and give back its number and its columns; nothing if it is too large."""
        frame = listing.frame
        filled = [column.name for column in frame if column.count() or frame.is_empty()]
        shown = listing.columns or dict.fromkeys(filled, Column())
        if frame.height * len(shown) > (MOST_FOLDED_CELLS if listing.folded else MOST_CELLS):
            return None
        columns = [_column(listing, name, column) for name, column in shown.items()]
        unseen = [
            {"name": name, "texts": listing.glossary[name].texts(frame[name])}
            for name in _ALWAYS_SEARCHED
            if name in filled and name not in shown
        ]
        self._tables.append({"columns": columns, "unseen": unseen, "order": listing.order})
        return {"number": len(self._tables) - 1, "columns": columns}

    def choices(self, chooser: Chooser) -> dict[str, Any] | None:
        """Keep every choice, and give back the first one's table."""
        tables = {key: self.table(choice.listing) for key, choice in chooser.choices.items()}
        for key, choice in chooser.choices.items():
            self.file(choice.file, choice.download)
            self._choices[key] = {
                "sentence": choice.sentence,
                "warnings": list(choice.warnings),
                "table": (tables[key] or {}).get("number"),
                "file": choice.file,
            }
        return tables[chooser.initial]

    def scenario(self, controls: Scenarios) -> None:
        """Keep the model that the controls work on."""
        self._scenario = controls.model

    def file(self, name: str, frame: pl.DataFrame) -> bool:
        """Keep a table as CSV, and say whether it was small enough."""
        if frame.height * frame.width > (MOST_FOLDED_CELLS if self._files else MOST_CELLS):
            return False
        lists = pl.selectors.list().cast(pl.List(pl.String)).list.join(", ")
        rounded = pl.col(pl.Float64).round_sig_figs(_DIGITS)
        self._files[name] = csv_text(frame.with_columns(rounded, lists))
        return True

    def packed(self) -> str:
        """Everything as JSON, compressed, in base 64. The same content gives the same text."""
        content = {
            "figures": self._figures,
            "tables": self._tables,
            "choices": self._choices,
            "files": self._files,
            "scenario": self._scenario,
            "panels": {name: asdict(panel) for name, panel in self._page.panels.items()},
            "states": self._page.states,
            "nicknames": self._page.nicknames,
            "stem": _file_stem(self._page.kicker or self._page.title),
        }
        text = json.dumps(content, separators=(",", ":"), default=str)
        return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _file_stem(title: str) -> str:
    """How the names of a page's downloads begin: ``house-races-of-2018``."""
    words = re.findall(r"[^\W_]+", title.lower().replace(",", ""))
    return textwrap.shorten(" ".join(words), _LONGEST_STEM, placeholder="").replace(" ", "-")


def _column(listing: Listing, name: str, column: Column) -> dict[str, Any]:
    """A column's heading and ``texts``. Numbers also have ``ranks`` to be sorted by."""
    values, meaning = listing.frame[name], listing.glossary[name]
    texts = meaning.texts(listing.frame[column.shown or name])
    is_figure = values.dtype.is_numeric() and meaning.form not in ("name", "text")
    is_ordered = values.dtype.is_numeric() or values.dtype in (pl.Enum, pl.Date)
    return {
        "name": name,
        "label": column.label or meaning.label,
        "definition": column.definition or meaning.definition,
        "figure": is_figure,
        "wide": column.wide,
        "texts": texts,
        "ranks": values.to_physical().rank("dense").to_list() if is_ordered else None,
        "bars": values.round(3).to_list() if column.bar else None,
    }


def _name_main_data(spec: dict[str, Any]) -> None:
    """Give the chart's largest data, wherever it stands, the name that variants are put under."""
    rows = max(_inline_data(spec), key=lambda data: len(str(data["values"])))["values"]
    for data in [data for data in _inline_data(spec) if data["values"] == rows]:
        del data["values"]
        data["name"] = "chosen"


def _inline_data(spec: Any) -> Iterator[dict[str, Any]]:
    if isinstance(spec, dict):
        if isinstance(spec.get("data"), dict) and "values" in spec["data"]:
            yield spec["data"]
        spec = [part for key, part in spec.items() if key != "data"]
    for part in spec if isinstance(spec, list) else ():
        yield from _inline_data(part)
