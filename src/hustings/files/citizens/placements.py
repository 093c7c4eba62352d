"""Raters' placements of candidates: long (``rater, id, placement``), wide, or the 2018 CCES."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.core.spelling import one_spelling
from hustings.core.tables.ties import Ties
from hustings.errors import InputError, some
from hustings.files.citizens import cces, cells
from hustings.files.citizens.cells import CANDIDATE, CANDIDATE_PARTY, CITIZEN_ID, Labels
from hustings.files.reading import schema, unknown, values
from hustings.files.reading.own import Source, column_key, ignoring_column
from hustings.files.reading.schema import PARTY, TEXT, Column, Schema
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.vote_codes import USUAL_MISSING_CODES, likely_codes
from hustings.wording import option

_RATER = Column(
    "rater",
    CITIZEN_ID,
    "Who placed the candidate.",
    also=("rater_id", "respondent", "respondent_id", "expert", "caseid"),
    required=True,
)
_STIMULUS = replace(CANDIDATE, also=(*CANDIDATE.also, "stimulus"))
_PLACEMENT = Column("placement", TEXT, "Where, as a number or a scale's words.", also=("rating",))
_SELF = Column("self", TEXT, "Where raters place themselves.", also=("self_placement", "yourself"))
_RATER_PARTY = Column("rater_party", PARTY, "The rater's party.")
_SCALE = Column(
    "dimension", schema.WORDS, "The scale that the row is on.", also=("issue", "scale", "question")
)
_PLACEMENTS = Schema(
    "The placements table",
    (_RATER, _STIMULUS),
    consulted=(_PLACEMENT, _SELF, _RATER_PARTY, _SCALE, who.NAME, CANDIDATE_PARTY),
    key=("rater", "id"),
    harmless=(*who.TRAITS, "state", "district"),
    headers=(*_RATER.names, *_SELF.names, "id", cces.MARK),
)
"""A row for each placement. A wide table has one for each rater, and a column per candidate."""

_NOT_CANDIDATES = ("year", "wave", "state", "district")
_FEWEST_SERIALS = 40
# Columns are compared with one another if there are so many of them, each with so many numbers.
_FEWEST_OTHERS, _MOST_COMPARED, _FEWEST_COMPARED = 3, 200, 10
_WIDER, _OUTSIDE = 1.5, 0.2  # times the others' range, and the share of its numbers beyond that
_POINTS_IN_USE = 6  # where most columns use so many, one that uses two is more likely a trait

Missing = str | float | Iterable[float] | None
"""Codes that mean no placement, such as ``"8,9"``; ``"none"`` says that there are no others."""

_POINTS = (  # as the CCES and the ANES word them
    ("very liberal", "extremely liberal"),
    ("liberal",),
    ("somewhat liberal", "slightly liberal"),
    ("middle of the road", "moderate", "moderate; middle of the road"),
    ("somewhat conservative", "slightly conservative"),
    ("conservative",),
    ("very conservative", "extremely conservative"),
)
_NO_ANSWER = (
    *("not sure", "don't know", "dont know", "dk", "refused", "skipped", "not asked", "no answer"),
    *("never heard of", "never heard of person", "never heard of this person"),
    "haven't thought much about this",
)
WORDS = {word: str(point) for point, words in enumerate(_POINTS, 1) for word in words}
WORDS |= dict.fromkeys(_NO_ANSWER, "NA")

_LARGEST = 1e9
_SHORT_SCALE, _OFF_A_SHORT_SCALE = 11, 20


@dataclass(frozen=True)
class MissingCodes:
    """The codes that the user named. Unless they are ``complete``, a likely other is an error."""

    codes: tuple[float, ...] = ()
    complete: bool = False

    @classmethod
    def of(cls, missing: Missing) -> "MissingCodes":
        """From one number, several, or text such as ``"8,9"`` or ``"99,none"``."""
        if missing is None:
            return cls()
        typed = missing.split(",") if isinstance(missing, str) else missing
        parts = [str(part).strip() for part in (typed if isinstance(typed, Iterable) else [typed])]
        try:
            codes = tuple(float(part) for part in parts if part != "none")
        except ValueError as error:
            raise InputError(
                f"missing must be numbers like 8,9, or none; got {missing!r}."
            ) from error
        return cls(codes, complete="none" in parts or not parts)


@dataclass(frozen=True)
class _File:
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
    parts: list[_File] = []
    for source in sources:
        table = _PLACEMENTS.table(source)
        if table.find(cces.MARK):
            table.use(*table.frame.columns)
            own = MissingCodes((*cces.MISSING, *codes.codes), complete=True)
            parts.append(_long(cces.as_long(table), own))
        elif _PLACEMENT.find(table):
            parts.append(_long(table, codes))
        else:
            parts.append(_wide(table, codes, sum(len(part.raters) for part in parts) + 1))
    return _ties(parts)


def _long(table: Table, codes: MissingCodes) -> _File:
    table = without_total_rows(table, _RATER.require(table), _STIMULUS.require(table), names=True)
    if _SCALE.find(table):
        scale = _SCALE.read(table)
        problem = "is not the scale of the first row. Give one scale's rows at a time."
        _SCALE.reject_where(table, scale != scale.drop_nulls().first(), problem)
    pairs = _PLACEMENTS.read(table)
    rater, ids = one_spelling(pairs["rater"]), pairs["id"]
    placement, own_place = _placed(table, table, _PLACEMENT.require(table), ids, codes)
    rows = pl.DataFrame({"rater": rater, "id": ids, "placement": placement, "row": table.rows})
    own = ids.str.to_lowercase().is_in(_SELF.names)
    raters = _raters(table, rater, own_place, _RATER_PARTY.find(table))
    raters = raters.with_columns(pl.coalesce(pl.when(own).then(placement), "self").alias("self"))
    for name in ("self", "party"):
        first = raters.select(pl.col(name).drop_nulls().first().over("rater")).to_series()
        if len(clash := (raters[name] != first).arg_true()):
            raise InputError(
                f"{table.origin}, row {table.rows[clash[0]]}: rater {rater[clash[0]]} has the "
                f"{name} {raters[name][clash[0]]} here and {first[clash[0]]} above. Keep one."
            )
    return _File(table.origin, raters, rows.filter(~own), cells.described(table, ids), dropped())


def _wide(table: Table, codes: MissingCodes, first: int) -> _File:
    column, party = _RATER.find(table), table.find("rater_party", "party")
    others = (column, party, _SELF.find(table))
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
    odd = dict.fromkeys(unknown.out_of_series(names), unknown.OUT_OF_SERIES)
    odd |= _off_the_scale(table, names, codes)
    unused += unknown.settle_odd_columns(table, odd, "a candidate")
    names = [name for name in names if name not in unused]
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
    return _File(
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


def _off_the_scale(table: Table, names: Sequence[str], codes: MissingCodes) -> dict[str, str]:
    """The columns of a wide table whose whole numbers run far wider than the rest, or are two.

    A candidate at one end of the scale is placed beyond the others, but not more widely than all.
    """
    no_answer = [float(code) for code in (*codes.codes, *USUAL_MISSING_CODES)]
    seen = {}
    for name in names if len(names) <= _MOST_COMPARED else ():
        typed = table.frame[name].cast(pl.Float64, strict=False).drop_nulls()
        numbers = typed.filter(~typed.abs().is_in(no_answer)).to_numpy()
        if len(numbers) >= _FEWEST_COMPARED and (numbers == numbers.round()).all():
            seen[name] = numbers
    if len(seen) <= _FEWEST_OTHERS:
        return {}
    lows, highs = (np.array([end(one) for one in seen.values()]) for end in (np.min, np.max))
    points = np.array([len(np.unique(one)) for one in seen.values()])
    found = {}
    for at, (name, numbers) in enumerate(seen.items()):
        # Other columns that are as wide may be off the scale too.
        others = highs - lows < (highs - lows)[at] / _WIDER
        if 2 * others.sum() > len(seen):
            low, high = lows[others].min(), highs[others].max()
            outside = np.mean((numbers < low) | (numbers > high))
            if outside >= _OUTSIDE and highs[at] - lows[at] > _WIDER * (high - low):
                found[name] = f"runs to {highs[at]:g}, on a scale from {low:g} to {high:g}"
        elif (
            points[at] == 2
            and len(numbers) > _FEWEST_SERIALS
            and np.median(points) >= _POINTS_IN_USE
        ):
            found[name] = f"holds only {lows[at]:g} and {highs[at]:g}"
    return found


def _placed(
    table: Table, filled: Table, column: str, ids: pl.Series, codes: MissingCodes
) -> tuple[pl.Series, pl.Series]:
    """The placements of ``ids`` in a column of ``filled``, and the raters' own in ``table``."""
    own = _SELF.find(table)
    columns = [(filled, column)]
    if own:
        columns.append((table, own))
    placement, *selves = on_scale(columns, codes)
    if not codes.complete:
        refuse_off_scale(filled, column, ids, placement)
    return placement, selves[0] if selves else placement.clear(table.frame.height)


def _raters(table: Table, rater: pl.Series, own: pl.Series, party: str | None) -> pl.DataFrame:
    parties = values.parties(table, party) if party else rater.clear(len(rater))
    return pl.DataFrame({"rater": rater, "self": own, "party": parties})


def _ties(parts: Sequence[_File]) -> Ties:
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
    repeats = dropped(OWN_ROW, labels, who.REPEAT)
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


def on_scale(columns: Sequence[tuple[Table, str]], missing: MissingCodes) -> list[pl.Series]:
    """Columns that share one scale, as numbers. They are null where there is no answer."""
    placed = [_numbers(table, column, missing) for table, column in columns]
    suspects = [] if missing.complete else likely_codes(pl.concat(placed).unique().to_numpy())
    if suspects:
        given = [f"{code:g}" for code in missing.codes]
        every = ",".join(f"{code:g}" for code in sorted({*suspects, *missing.codes}))
        problem = (
            f"looks like a survey's code for no answer. If so, give {option('missing', every)}; if "
            f"it is a placement, {option('missing', ','.join([*given, 'none']))}."
        )
        for (table, column), numbers in zip(columns, placed, strict=True):
            table.reject_where(numbers.is_in(suspects), column, problem)
    return placed


def refuse_off_scale(table: Table, column: str, ids: pl.Series, placed: pl.Series) -> None:
    """Refuse what cannot be on the short scale of whole numbers that most ``ids`` are placed on."""
    fraction = placed != placed.round()
    far = placed.abs() > _OFF_A_SHORT_SCALE
    if not (far | fraction).any():
        return
    cells = pl.DataFrame({"id": ids, "size": placed.abs(), "fraction": fraction}).drop_nulls()
    each = cells.group_by("id").agg(pl.max("size"), pl.mean("fraction"), count=pl.len())
    short = (each["size"] <= _SHORT_SCALE) & (each["fraction"] == 0)
    if 2 * short.sum() <= each.height:
        return
    off = far
    if short.sum() == each.height - 1:  # a lone column of fractions is a weight or an average
        lone = each.filter(pl.col("fraction") > 0.5, pl.col("count") > _OFF_A_SHORT_SCALE)
        off |= fraction & ids.is_in(lone["id"].implode())
    table.reject_where(
        off,
        column,
        "is not on the scale of the other placements. Correct it, name it with "
        f"{option('missing')}, or pass {ignoring_column('NAME')} if its column holds none. If it "
        f"is a placement, give {option('missing', 'none')}.",
    )


def _numbers(table: Table, column: str, missing: MissingCodes) -> pl.Series:
    typed = table.frame[column]
    if typed.dtype == pl.String and typed.str.contains("[A-Za-z]{2}").any():
        words = typed.str.to_lowercase().str.replace("’", "'", literal=True)
        if words.str.starts_with("very ").any():
            problem = "is on a scale that also has 'very'. Give the placements as numbers."
            table.reject_where(words.str.starts_with("extremely "), column, problem)
        table = replace(table, frame=words.replace_strict(WORDS, default=typed).to_frame(column))
    placed = values.numbers(table, column)
    table.reject_where(placed.abs() > _LARGEST, column, "is too large for a placement.")
    numbers = placed.to_numpy()
    return pl.Series(np.where(np.isin(numbers, missing.codes), np.nan, numbers), nan_to_null=True)
