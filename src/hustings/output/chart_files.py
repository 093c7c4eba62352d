"""A chart as Vega-Lite in plain words, and as a picture with its title and source line."""

import re
import textwrap
from typing import Any

from hustings.output.atomic import PathLike, write_bytes
from hustings.output.files import CHART_ENDINGS, ending_of
from hustings.output.glossary import Glossary, plain_values

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PIXELS_PER_INCH = 216
# The letters that fit across a chart of the usual width, in each size of type.
_TITLE_LETTERS, _SUBTITLE_LETTERS, _SOURCE_LETTERS = 76, 104, 130
_SOURCE_STYLE = {"fontSize": 10, "fontWeight": "normal", "color": "#596170", "offset": 14}
_WHOLE_CHART = ("$schema", "config", "datasets", "params")


def chart_spec(chart: Any, glossary: Glossary) -> dict[str, Any]:
    """An Altair chart as Vega-Lite, with its data where each layer has it."""
    import altair as alt

    transformers = alt.data_transformers
    before, transformers.consolidate_datasets = transformers.consolidate_datasets, False
    try:
        spec = chart.to_dict(validate=False)
    finally:
        transformers.consolidate_datasets = before
    return dict(_drawable(spec, glossary, plain_values()))


def write_chart(chart: Any, path: PathLike, source: str, glossary: Glossary | None = None) -> None:
    """Write an Altair chart as SVG, PNG or PDF, atomically, above its ``source`` line."""
    write_bytes(path, chart_bytes(chart, ending_of(path, CHART_ENDINGS), source, glossary))


def chart_bytes(chart: Any, ending: str, source: str, glossary: Glossary | None = None) -> bytes:
    """The content of such a file."""
    import vl_convert

    spec = _framed(chart_spec(chart, glossary or Glossary()), _NOT_XML.sub(" ", source))
    if ending == ".svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    if ending == ".png":
        return vl_convert.vegalite_to_png(spec, ppi=_PIXELS_PER_INCH)
    return vl_convert.vegalite_to_pdf(spec)


def _framed(spec: dict[str, Any], source: str) -> dict[str, Any]:
    """The chart with its title wrapped, inside another whose own title is the source line."""
    whole = {key: spec.pop(key) for key in _WHOLE_CHART if key in spec}
    title = spec.get("title", {})
    for part, letters in (("text", _TITLE_LETTERS), ("subtitle", _SUBTITLE_LETTERS)):
        if isinstance(title, dict) and isinstance(title.get(part), str):
            title[part] = textwrap.wrap(title[part], letters)
    lines = textwrap.wrap(source, _SOURCE_LETTERS)
    footer = {"text": lines, "orient": "bottom", "anchor": "start", **_SOURCE_STYLE}
    return {**whole, "vconcat": [spec], "title": footer, "padding": 12}


def _drawable(spec: Any, glossary: Glossary, words: dict[str, str], key: str = "") -> Any:
    """With words for codes, and labels in tooltips. ``key`` is the name that ``spec`` stands under.

    The characters that SVG forbids become spaces, since the renderer aborts the process on them.
    """
    if isinstance(spec, str):
        is_datum = key in ("values", "sort", "domain")
        return _NOT_XML.sub(" ", words.get(spec, spec) if is_datum else spec)
    if isinstance(spec, list | tuple):
        return [_drawable(part, glossary, words, key) for part in spec]
    if not isinstance(spec, dict):
        return spec
    if key == "tooltip" and "field" in spec:
        spec = {"title": glossary[spec["field"]].label, **spec}
    return {
        _NOT_XML.sub(" ", name): _drawable(part, glossary, words, key if key == "values" else name)
        for name, part in spec.items()
    }
