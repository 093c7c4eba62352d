"""Raters' placements of candidates: long (``rater, id, placement``), wide, or the 2018 CCES."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.core.spelling import one_spelling
from hustings.core.tables.ties import Ties
from hustings.errors import InputError, some
from hustings.files.citizens import cces, cells
from hustings.files.citizens.cells import CANDIDATE_COLUMNS, Labels
from hustings.files.citizens.placement_scale import (
    WORDS,
    Missing,
    MissingCodes,
    on_scale,
    refuse_off_scale,
)
from hustings.files.reading import values
from hustings.files.reading.own import Source, column_key
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes.members import REPEAT

RATER_COLUMNS = ("rater", "rater_id", "respondent", "respondent_id", "expert", "caseid")
PLACEMENT_COLUMNS = ("placement", "rating")
SELF_COLUMNS = ("self", "self_placement", "yourself")

_NOT_CANDIDATES = ("year", "wave", "state", "district")
_SCALE_COLUMNS = ("dimension", "issue", "scale", "question")
_FEWEST_SERIALS = 40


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
    codes = MissingCodes.of(missing)
    parts: list[_Part] = []
    for source in sources:
        expect = (*RATER_COLUMNS, *SELF_COLUMNS, "id", cces.MARK)
        table = read_table(source, expect=expect, name="The placements table")
        if table.find(cces.MARK):
            table.use(*table.frame.columns)
            own = MissingCodes((*cces.MISSING, *codes.codes), complete=True)
            parts.append(_long(cces.as_long(table), own))
        elif table.find(*PLACEMENT_COLUMNS):
            parts.append(_long(table, codes))
        else:
            parts.append(_wide(table, codes, sum(len(part.raters) for part in parts) + 1))
    return _ties(parts)


def _long(table: Table, codes: MissingCodes) -> _Part:
    who, whom = table.require(*RATER_COLUMNS), table.require(*CANDIDATE_COLUMNS, "stimulus")
    table = without_total_rows(table, who, whom, names=True)
    if scale := table.find(*_SCALE_COLUMNS):
        named = values.words(table, scale)
        problem = "is not the scale of the first row. Give one scale's rows at a time."
        table.reject_where(named != named.drop_nulls().first(), scale, problem)
    rater, ids = one_spelling(cells.citizen_ids(table, who)), values.ids(table, whom)
    placement, own_place = _placed(table, table, table.require(*PLACEMENT_COLUMNS), ids, codes)
    rows = pl.DataFrame({"rater": rater, "id": ids, "placement": placement, "row": table.rows})
    own = ids.str.to_lowercase().is_in(SELF_COLUMNS)
    raters = _raters(table, rater, own_place, table.find("rater_party"))
    raters = raters.with_columns(pl.coalesce(pl.when(own).then(placement), "self").alias("self"))
    for name in ("self", "party"):
        first = raters.select(pl.col(name).drop_nulls().first().over("rater")).to_series()
        if len(clash := (raters[name] != first).arg_true()):
            raise InputError(
                f"{table.origin}, row {table.rows[clash[0]]}: rater {rater[clash[0]]} has the "
                f"{name} {raters[name][clash[0]]} here and {first[clash[0]]} above. Keep one."
            )
    return _Part(table.origin, raters, rows.filter(~own), cells.described(table, ids), dropped())


def _wide(table: Table, codes: MissingCodes, first: int) -> _Part:
    column, party = table.find(*RATER_COLUMNS), table.find("rater_party", "party")
    others = (column, party, table.find(*SELF_COLUMNS))
    names = cells.candidate_columns(table, others, "rater, id and placement")
    table = cells.citizens_rows(table, column)
    rater = one_spelling(cells.row_labels(table, column, first))
    if rater.n_unique() < len(rater):
        what = "the row (a long file needs a column named 'placement') of rater"
        table.reject_repeats(rater.to_frame(), what)
    unused = [name for name in names if _describes_raters(table.frame[name])]
    names = [name for name in names if name not in unused]
    if not names:
        raise InputError(f"{table.origin} has no placements: {some(unused)} hold no numbers.")
    filled = cells.filled_cells(table, names, zeros=True)
    ids = pl.Series(names).gather(filled.column)
    placement, own_place = _placed(table, filled, "value", ids, codes)
    table.use(*unused)
    rows = {
        "rater": rater.gather(filled.row),
        "id": ids,
        "placement": placement,
        "row": filled.rows,
    }
    return _Part(
        table.origin,
        _raters(table, rater, own_place, party),
        pl.DataFrame(rows),
        pl.DataFrame(schema=dict.fromkeys(("id", "name", "party"), pl.String)),
        dropped(OWN_COLUMN, unused, f"of {table.reading.origin} with no placements"),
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
    return cells.holds_only_words(column, WORDS)


def _placed(
    table: Table, filled: Table, column: str, ids: pl.Series, codes: MissingCodes
) -> tuple[pl.Series, pl.Series]:
    """The placements of ``ids`` in a column of ``filled``, and the raters' own in ``table``."""
    own = table.find(*SELF_COLUMNS)
    placement, *selves = on_scale([(filled, column), *([(table, own)] if own else [])], codes)
    if not codes.complete:
        refuse_off_scale(filled, column, ids, placement)
    return placement, selves[0] if selves else placement.clear(table.frame.height)


def _raters(table: Table, rater: pl.Series, own: pl.Series, party: str | None) -> pl.DataFrame:
    parties = values.parties(table, party) if party else rater.clear(len(rater))
    return pl.DataFrame({"rater": rater, "self": own, "party": parties})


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
    file = np.searchsorted(np.cumsum([len(part.placements) for part in parts]), at[again], "right")
    copies = zip(file, rows["row"].gather(at[again]), strict=True)
    labels = dict.fromkeys(f"{Path(parts[number].origin).name} row {row}" for number, row in copies)
    repeats = dropped(OWN_ROW, labels, REPEAT)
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
