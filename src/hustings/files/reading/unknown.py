"""What becomes of a column in a user's table that no reader knows.

| Column | Fate |
|---|---|
| One that any table may carry, such as ``notes``, ``url``, an id or a row's number | Listed |
| Text that tells no two rows apart | Listed |
| Numbers or flags, or a label that separates rows which would be merged | A question |
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from itertools import filterfalse

import polars as pl

from hustings.core.spelling import identity_keys
from hustings.files.reading import values
from hustings.files.reading.formats import ROW_LABELS
from hustings.files.reading.own import column_key, column_words, naming_column
from hustings.files.reading.table import Table

_ROW_NUMBERS = {
    column_key(name)
    for name in (
        *(ROW_LABELS, "Unnamed: 0", "level_0", "__index_level_0__", "X", "...1", "#", "No."),
        *("index", "idx", "row", "row number", "row num", "row no", "row names", "line", "obs"),
    )
}
# A name's last words say what it holds: "Poll source" is a source, and "Source votes" is not.
_CODES = (
    r"ids?|uuid|guid|(row|case|geo|obj|object)id|rank|ranking|moe|margin of error"
    r"|\w*fips|statefp|countyfp|zip|zipcode|postal|phone|lat|latitude|lon|lng|longitude"
)
_REMARKS = (
    r"notes?|footnotes?|comments?|remarks?|memo|urls?|links?|website|sources?|citation|page|email"
    r"|address|updated|modified|retrieved|accessed|downloaded|timestamp|checked|verified|reviewed"
    r"|entered"
)
_ENDING = r"( (code|number|no|by|at|on|date))? ?\d*$"
_ORDINARY = re.compile(rf"\b({_CODES}|{_REMARKS}){_ENDING}")
_ENDS_IN_REMARK = re.compile(rf". ({_REMARKS}){_ENDING}")
# In a wide table these may as well be a person, a party or an issue.
_ALSO_NAMES = {"page", "link", "line", "lat", "lon", "x", "no", "voterid", "photoid", "realid"}
_TELLING_ID = re.compile(r"\b(party|amend\w*|version|round|scenario) ids?$")
_DIMENSION = re.compile(r"^(score|se|sd|lower|upper)\d\d?$")  # as a fit numbers its columns
_DAY = re.compile(r"\b(date|day|time)$")  # which may be typed as 20241105
_NUMBER = r"^([dr] ?\+|us\$|usd|\W)*\d[\d\s.,'’]*(e[-+]?\d+)?\s*([kmb]|million|pts?|usd)?\W*$"
_YES = ("yes", "y", "true", "t", "x", "✓", "✔")
_NO = ("no", "n", "false", "f")
_ZERO = r"^\W*0[0.,]*\W*$"
_SAMPLE = 1000  # distinct values are enough to tell what a column holds
_SHORTEST_SERIES, _MOST = (
    5,
    0.75,
)  # a series has this many of a wide table's columns, and this share

HOLDS = _HOLDS_NUMBERS, _HOLDS_FLAGS = "holds numbers", "holds yes or no"
OUT_OF_SERIES = "is not named like the others"


def is_ordinary(name: str) -> bool:
    """Whether a column's name is one that any table may carry, with no bearing on the answer."""
    words = column_words(name)
    usual = _ORDINARY.search(words) or _ORDINARY.search(name.lower())  # MoE is one word
    return (bool(usual) and not _TELLING_ID.search(words)) or column_key(name) in _ROW_NUMBERS


def without_ordinary(table: Table, names: Sequence[str]) -> list[str]:
    """A wide table's columns less the ordinary ones, which will be listed.

    Numbers under a name such as "Carter Page" or "MarkeyMemo" are no remark, and stay.
    """

    def is_named_oddly(name: str) -> bool:
        ends_in_remark = _ENDS_IN_REMARK.search(column_words(name))
        return bool(ends_in_remark and _figures(_distinct(table, name).drop_nulls()))

    return [
        name
        for name in names
        if not is_ordinary(name)
        or column_key(name) in _ALSO_NAMES
        or name in table.reading.answered
        or is_named_oddly(name)
    ]


def doubts(
    table: Table, names: Sequence[str], keys: Callable[[], pl.DataFrame], familiar: Set[str]
) -> dict[str, str]:
    """Those of the unknown columns ``names`` that could change the answer, each with why.

    Args:
        keys: Gives what the reader knows each row by. It merges rows that agree in all of these.
        familiar: The keys of names that are known, and so matter only as labels.
    """
    found, labels = {}, []
    for name in filterfalse(is_ordinary, names):
        distinct = _distinct(table, name)
        key = _DIMENSION.sub(r"\1", column_key(name))
        is_label = familiar & {key, column_key(name)} or _DAY.search(column_words(name))
        if not is_label and (holds := _figures(distinct.drop_nulls())):
            found[name] = holds
        elif len(distinct) > 1:
            labels.append(name)
    if labels and (merged := keys()).width:
        for name in labels:
            if rows := _rows_told_apart(table, name, merged):
                found[name] = f"tells row {rows[0]} from row {rows[1]}"
    return {name: found[name] for name in names if name in found}


def out_of_series(names: Sequence[str]) -> list[str]:
    """A wide table's few columns that stand outside a series such as ``V1`` to ``V25``."""
    stems = [re.sub(r"\d+", "#", name.lower()) for name in names]
    [(stem, count)] = Counter(stems).most_common(1) or [("", 0)]
    if "#" not in stem or count < max(_SHORTEST_SERIES, _MOST * len(names)):
        return []
    numbered = (name for name, its in zip(names, stems, strict=True) if its == stem)
    numbers = sorted(int(re.findall(r"\d{1,18}", name)[-1]) for name in numbered)
    if count < _MOST * (numbers[-1] - numbers[0] + 1):  # ids, or bills' numbers
        return []
    first, last = stems.index(stem), len(stems) - stems[::-1].index(stem)
    return [name for name in (*names[:first], *names[last:]) if not re.search(r"\d", name)]


def settle_odd_columns(table: Table, odd: Mapping[str, str], what: str) -> list[str]:
    """Ask about a wide table's columns that look unlike the rest. ``odd`` has why each does.

    Args:
        what: What the other columns each are, such as "a vote".

    Returns:
        Those that are ordinary by name, such as a row's number, to be left out with no question.
    """
    if not table.reading.own:
        return []
    odd = {name: why for name, why in odd.items() if name not in table.reading.answered}
    if asked := {name: why for name, why in odd.items() if not is_ordinary(name)}:
        first = table.typed_name(next(iter(asked)))
        keeping = naming_column(re.sub(r"\W+", "_", first), first)
        table.ask(asked, f"To read {first!r} as {what}, pass {keeping}.")
    return list(odd)


def cell_keys(table: Table, column: str) -> pl.Series:
    """A column's cells as they are compared. The column does not count as read."""
    typed = values.as_text(table, column)
    distinct = typed.drop_nulls().unique()
    keys = values.without_blanks(identity_keys(distinct))
    return typed.replace_strict(distinct, keys, default=None, return_dtype=pl.String)


def _distinct(table: Table, name: str) -> pl.Series:
    """A column's values in lower case. One that has only zeros or noes has none."""
    typed = values.as_text(table, name).unique(maintain_order=True).head(_SAMPLE)
    typed = values.without_blanks(typed.str.to_lowercase()).unique()
    nothing = typed.is_in(_NO) | typed.str.contains(_ZERO)
    return typed.clear() if nothing.all() else typed


def _figures(distinct: pl.Series) -> str | None:
    """What a column holds, if that is mostly numbers or all flags."""
    if distinct.is_empty():
        return None
    if distinct.is_in([*_YES, *_NO]).all():
        return _HOLDS_FLAGS
    return _HOLDS_NUMBERS if 2 * distinct.str.contains(_NUMBER).sum() >= len(distinct) else None


def _rows_told_apart(table: Table, name: str, keys: pl.DataFrame) -> tuple[int, int] | None:
    """The numbers of the first two rows that have the same ``keys`` and differ in ``name``."""
    rows = keys.select(key=pl.struct(pl.all()), label=cell_keys(table, name), row=table.rows)
    apart = rows.with_columns(first=pl.col("row").first().over("key")).filter(
        pl.col("label").ne_missing(pl.col("label").first().over("key"))
    )
    return (apart["first"][0], apart["row"][0]) if apart.height else None
