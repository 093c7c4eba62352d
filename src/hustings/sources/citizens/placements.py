"""Raters' placements of candidates: long (``rater, id, placement``), wide, or the 2018 CCES."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.errors import InputError, some
from hustings.numerics.arrays import Floats
from hustings.sources.citizens import cces, cells
from hustings.sources.citizens.cells import CANDIDATE_COLUMNS, Labels
from hustings.sources.files import values
from hustings.sources.files.formats import column_key
from hustings.sources.files.table import Source, Table, read_table
from hustings.tables.result import dropped
from hustings.tables.ties import Ties

Missing = str | float | Iterable[float] | None
"""Codes that mean no placement, such as ``"8,9"``; ``"none"`` says that there are none."""

RATER_COLUMNS = ("rater", "rater_id", "respondent", "respondent_id", "expert", "caseid")
PLACEMENT_COLUMNS = ("placement", "rating")
SELF_COLUMNS = ("self", "self_placement", "yourself")

_NOT_CANDIDATES = ("weight", "weights", "year", "state", "district", "age")
_WORDS = {
    "very liberal": "1",
    "liberal": "2",
    "somewhat liberal": "3",
    "middle of the road": "4",
    "moderate": "4",
    "somewhat conservative": "5",
    "conservative": "6",
    "very conservative": "7",
    "not sure": "NA",
    "don't know": "NA",
}
_USUAL_CODES = (-99, -98, -88, -77, -9, -8, -7, 66, 77, 88, 97, 98, 99, 997, 998, 999, 9999)
_LARGEST, _FEWEST_SERIALS = 1e9, 40


@dataclass(frozen=True)
class _Part:
    """One file.

    Attributes:
        raters: ``rater, self, party``, perhaps with repeats.
        placements: ``rater, id, placement, row``; the placement can be null.
    """

    origin: str
    raters: pl.DataFrame
    placements: pl.DataFrame
    described: pl.DataFrame
    dropped: pl.DataFrame


def read_placements(sources: Sequence[Source], missing: Missing = None) -> Ties:
    """Placements, with each rater's ``self`` and ``party``. A rater's id holds across files."""
    codes = _codes(missing)
    parts: list[_Part] = []
    for source in sources:
        expect = (*RATER_COLUMNS, *SELF_COLUMNS, "id", cces.MARK)
        table = read_table(source, expect=expect, name="The placements table")
        if table.find(cces.MARK):
            parts.append(_long(cces.as_long(table), [*cces.MISSING, *(codes or ())]))
        elif table.find(*PLACEMENT_COLUMNS):
            parts.append(_long(table, codes))
        else:
            parts.append(_wide(table, codes, sum(len(part.raters) for part in parts) + 1))
    return _ties(parts)


def _long(table: Table, codes: list[float] | None) -> _Part:
    rater = cells.citizen_ids(table, table.require(*RATER_COLUMNS))
    ids = values.ids(table, table.require(*CANDIDATE_COLUMNS, "stimulus"))
    placement = _placements(table, table.require(*PLACEMENT_COLUMNS), codes)
    rows = pl.DataFrame({"rater": rater, "id": ids, "placement": placement, "row": table.rows})
    own = ids.str.to_lowercase().is_in(SELF_COLUMNS)
    raters = _raters(table, rater, table.find("rater_party"), codes)
    raters = raters.with_columns(pl.coalesce(pl.when(own).then(placement), "self").alias("self"))
    for name in ("self", "party"):
        first = raters.select(pl.col(name).drop_nulls().first().over("rater")).to_series()
        if len(clash := (raters[name] != first).arg_true()):
            raise InputError(
                f"{table.origin}, row {table.rows[clash[0]]}: rater {rater[clash[0]]} has the "
                f"{name} {raters[name][clash[0]]} here and {first[clash[0]]} above. Keep one."
            )
    return _Part(table.origin, raters, rows.filter(~own), cells.described(table, ids), dropped())


def _wide(table: Table, codes: list[float] | None, first: int) -> _Part:
    column, party = table.find(*RATER_COLUMNS), table.find("rater_party", "party")
    others = (column, party, table.find(*SELF_COLUMNS))
    names = cells.candidate_columns(table, others, "rater, id and placement")
    rater = cells.row_labels(table, column, first)
    if rater.n_unique() < len(rater):
        what = "the row (a long file needs a column named 'placement') of rater"
        table.reject_repeats(rater.to_frame(), what)
    unused = [name for name in names if _describes_raters(table.frame[name])]
    names = [name for name in names if name not in unused]
    if not names:
        raise InputError(f"{table.origin} has no placements: {some(unused)} hold no numbers.")
    filled = cells.filled_cells(table, names, zeros=True)
    rows = {
        "rater": rater.gather(filled.row),
        "id": pl.Series(names).gather(filled.column),
        "placement": _placements(filled, "value", codes),
        "row": filled.rows,
    }
    return _Part(
        table.origin,
        _raters(table, rater, party, codes),
        pl.DataFrame(rows),
        pl.DataFrame(schema=dict.fromkeys(("id", "name", "party"), pl.String)),
        dropped("column", unused, "holds no placements"),
    )


def _describes_raters(column: pl.Series) -> bool:
    """Whether a wide table's column is not a candidate's. One stray word in numbers is a slip."""
    if column_key(column.name) in _NOT_CANDIDATES or column.null_count() == len(column):
        return True
    serial = len(column) > _FEWEST_SERIALS and column.n_unique() == len(column)
    if serial and column.cast(pl.String).str.contains(r"^\d+$").all():
        return True
    if column.dtype != pl.String:
        return not column.dtype.is_numeric()
    return cells.holds_only_words(column, _WORDS)


def _raters(
    table: Table, rater: pl.Series, party: str | None, codes: list[float] | None
) -> pl.DataFrame:
    own = table.find(*SELF_COLUMNS)
    return pl.DataFrame(
        {
            "rater": rater,
            "self": _placements(table, own, codes)
            if own
            else pl.Series(dtype=pl.Float64).clear(len(rater)),
            "party": values.parties(table, party) if party else rater.clear(len(rater)),
        }
    )


def _placements(table: Table, column: str, codes: list[float] | None) -> pl.Series:
    typed = table.frame[column]
    if typed.dtype == pl.String and typed.str.contains("[a-z]{3}").any():
        words = typed.str.to_lowercase().replace_strict(_WORDS, default=typed)
        table = replace(table, frame=words.to_frame(column))
    placed = values.numbers(table, column)
    numbers = placed.to_numpy()
    if (np.abs(numbers) > _LARGEST).any():
        table.reject_where(placed.abs() > _LARGEST, column, "is too large for a placement.")
    if codes is not None:
        return pl.Series(np.where(np.isin(numbers, codes), np.nan, numbers), nan_to_null=True)
    if suspects := _likely_codes(numbers):
        table.reject_where(
            placed.is_in(suspects),
            column,
            "looks like a survey's code for no answer. If so, give --missing "
            f"{','.join(f'{code:g}' for code in suspects)}; if it is a placement, --missing none.",
        )
    return placed


def _likely_codes(numbers: Floats) -> list[float]:
    """8 and 9 beside a scale from 1 to 7, and the usual far-off codes beside any short scale."""
    seen = np.unique(numbers[~np.isnan(numbers)])
    if (seen != seen.round()).any():
        return []
    scale = seen[~np.isin(seen, _USUAL_CODES)]
    if len(scale) == 0 or scale[0] < -5 or scale[-1] > 11 or (scale[0] < -1 and seen[0] >= -10):
        return []
    far = seen[np.isin(seen, _USUAL_CODES)].tolist()
    seven_point = scale[0] == 1 and scale[-1] <= 9 and 7 in scale
    return sorted(far + (scale[scale > 7].tolist() if seven_point else []))


def _codes(missing: Missing) -> list[float] | None:
    if missing is None:
        return None
    typed = missing.split(",") if isinstance(missing, str) else missing
    try:
        parts = list(typed) if isinstance(typed, Iterable) else [typed]
        return [] if parts == ["none"] else [float(str(part)) for part in parts]
    except (TypeError, ValueError) as error:
        raise InputError(f"missing must be numbers like 8,9, or none; got {missing!r}.") from error


def _ties(parts: Sequence[_Part]) -> Ties:
    raters = pl.concat([part.raters for part in parts])
    rows = pl.concat([part.placements for part in parts])
    rater_labels, candidate_labels = Labels(), Labels()
    listed, row = rater_labels.codes(raters["rater"]), rater_labels.codes(rows["rater"])
    column = candidate_labels.codes(rows["id"])
    names, rater_place = rater_labels.finish(natural=False)
    ids, candidate_place = candidate_labels.finish(natural=True)
    about = {"rater": names}
    for name in ("self", "party"):
        given = raters.get_column(name)
        about[name] = given.clear(len(names))
        if given.null_count() < len(given):
            places = rater_place[listed[given.is_not_null().to_numpy()]]
            about[name].scatter(places, given.drop_nulls())

    placed = rows["placement"].to_numpy()
    at = np.flatnonzero(~np.isnan(placed))
    if len(at) == 0:
        raise InputError(f"{parts[0].origin} has no placements of candidates.")
    cell = rater_place[row[at]].astype(np.int64) * len(ids) + candidate_place[column[at]]
    order = np.argsort(cell, kind="stable")
    at, cell = at[order], cell[order]
    again = np.r_[False, cell[1:] == cell[:-1]]
    if len(clash := np.flatnonzero(again & (placed[at] != np.roll(placed[at], 1)))):
        one, other = (rows.row(int(at[clash[0] - k]), named=True) for k in (1, 0))
        raise InputError(
            f"{some(part.origin for part in parts)}, rows {one['row']} and {other['row']}: rater "
            f"{one['rater']} gives {one['id']} two different placements. Keep one."
        )
    repeats = dropped("row", rows["row"].gather(at[again]), "repeats an earlier placement")
    at, cell = at[~again], cell[~again]
    starts = np.searchsorted(cell, np.arange(len(names) + 1) * len(ids)).astype(np.int32)
    columns = (cell % len(ids)).astype(np.int32)
    return Ties(
        role="rater",
        citizens=pl.DataFrame(about),
        candidates=cells.candidates_table(ids, [part.described for part in parts]),
        matrix=csr_array((placed[at], columns, starts), shape=(len(names), len(ids))),
        dropped=pl.concat([*(part.dropped for part in parts), repeats]),
    )
