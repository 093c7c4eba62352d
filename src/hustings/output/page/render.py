"""A page as HTML, with its style, its script and the Vega runtime inside it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from hustings.output.files import chart_spec, csv_text
from hustings.output.page.parts import Column, Downloads, Figure, Listing, Page
from hustings.output.text import cells

_HERE = Path(__file__).parent
_EXPOSE_VEGA = "window.vegaEmbed = vegaEmbed;"
_MOST_CELLS, _MOST_FOLDED_CELLS = 12_000, 1_000
_DOWNLOAD_BYTES = 700_000  # for all of a page's downloads; the limits keep a page under 3 MB


def render(page: Page) -> str:
    """The whole document."""
    import jinja2
    import vl_convert
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": str}
    return environment.get_template("page.html").render(
        page=page,
        store=_Store(),
        kind=lambda block: type(block).__name__,
        grid=_grid,
        vega=Markup(vl_convert.javascript_bundle(_EXPOSE_VEGA).replace("</script", r"<\/script")),
        style=Markup((_HERE / "page.css").read_text("utf-8")),
        script=Markup((_HERE / "page.js").read_text("utf-8")),
    )


@dataclass
class _Store:
    """Collects what the script needs while the template runs."""

    figures: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    def figure(self, figure: Figure) -> dict[str, Any]:
        """Keep a chart, and give back its number and its title, which HTML can wrap."""
        spec = chart_spec(figure.chart)
        title = spec.pop("title", {})
        if figure.variants is not None:
            main = max(_inline_data(spec), key=lambda data: len(str(data["values"])))
            rows = main["values"]
            for data in [data for data in _inline_data(spec) if data["values"] == rows]:
                del data["values"]
                data["name"] = "chosen"
        self.figures.append({"spec": spec, "variants": figure.variants, "fixed": figure.fixed})
        return {
            "number": len(self.figures) - 1,
            "heading": title.get("text", "") if figure.heading is None else figure.heading,
            "caption": title.get("subtitle", "") if figure.caption is None else figure.caption,
        }

    def downloads(self, downloads: Downloads) -> dict[str, bool]:
        """Keep the tables that fit, and say of each whether it did."""
        for name, frame in downloads.tables.items():
            room = _DOWNLOAD_BYTES - sum(map(len, self.files.values()))
            if frame.height * frame.width < room:
                text = csv_text(frame.with_columns(pl.col(pl.Float64).round_sig_figs(10)))
                self.files |= {name: text} if len(text) <= room else {}
        return {name: name in self.files for name in downloads.tables}


def _inline_data(spec: Any) -> Iterator[dict[str, Any]]:
    if isinstance(spec, dict):
        if isinstance(spec.get("data"), dict) and "values" in spec["data"]:
            yield spec["data"]
        spec = [part for key, part in spec.items() if key != "data"]
    for part in spec if isinstance(spec, list) else ():
        yield from _inline_data(part)


def _grid(listing: Listing) -> dict[str, Any]:
    """A listing's columns, and its rows as pairs of a cell's text and its value for sorting."""
    columns = listing.columns or {name: Column(name) for name in listing.frame.columns}
    most = (_MOST_FOLDED_CELLS if listing.folded else _MOST_CELLS) // max(len(columns), 1)
    frame, described, contents = listing.frame.head(most), [], []
    for name, column in columns.items():
        values = frame[name]
        described.append({**vars(column), "numeric": values.dtype.is_numeric()})
        keys = [None] * len(values)
        if column.shown and values.dtype.is_numeric():
            keys = values.cast(pl.Float64).round_sig_figs(6).to_list()
        contents.append(zip(cells(frame[column.shown or name]), keys, strict=True))
    return {
        "columns": described,
        "rows": list(zip(*contents, strict=True)),
        "total": listing.frame.height,
    }
