"""The ``rollcall`` objects of R's pscl package, alone or in lists."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.core.tables.rollcalls import NAY, YEA, RollCalls, natural_order
from hustings.errors import InputError, some
from hustings.files.exports.bundle import as_published
from hustings.files.reading import formats, values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table
from hustings.files.reading.unpack import content_ending, unpacked
from hustings.files.votes import members as who
from hustings.files.votes.vote_codes import spelling
from hustings.files.votes.voteview_layout import without_president

ENDINGS = (".rda", ".rdata", ".rds")


def read(source: str | os.PathLike[str]) -> list[RollCalls]:
    """One session for each object, named after it if there are several; none in a plain table."""
    from hustings.files.reading.r_files import decompressed, r_objects

    path = Path(source).expanduser()
    content = unpacked(path)
    try:
        content = decompressed(content)
        if b"codes" not in content:  # spares a large plain table from being parsed twice
            return []
        found = list(_objects(r_objects(content, content_ending(path)), ""))
    except Exception as error:  # a damaged file can fail in any way
        raise InputError(f"Cannot read {path} as an R file: {error}. Save it again.") from error
    if len(found) == 1:
        return [_roll_calls(found[0][1], str(path), source)]
    return [
        replace(_roll_calls(one, f"{path}, {name}", source), session=name) for name, one in found
    ]


def _objects(value: Any, name: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if isinstance(value, dict) and value.keys() >= {"votes", "codes"}:
        yield name, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _objects(inner, str(key))


def _roll_calls(rollcall: Mapping[str, Any], origin: str, source: Source) -> RollCalls:
    matrix, codes = rollcall["votes"], rollcall["codes"]
    if not (hasattr(matrix, "dims") and matrix.ndim == 2 and isinstance(codes, dict)):
        raise InputError(f"{origin} is not a rollcall object. Make it with pscl::rollcall().")
    typed = _spelt(matrix.to_numpy())
    meanings = {name: _spelt(code) for name, code in codes.items() if code is not None}
    listed = np.concatenate([[""], *(code.ravel() for code in meanings.values())])
    if (unknown := ~np.isin(typed, listed)).any():
        raise InputError(
            f"{origin} has the votes {some(np.unique(typed[unknown]))}, which "
            "its codes do not list. Name them as yea, nay or missing in pscl::rollcall()."
        )
    yeas, nays = (np.isin(typed, meanings.get(side, ())) for side in ("yea", "nay"))
    rows, columns = (pl.Series([str(v) for v in matrix[axis].to_numpy()]) for axis in matrix.dims)
    if columns.is_duplicated().any():
        columns = pl.int_range(1, len(columns) + 1, eager=True).cast(pl.String)
    members, congress = _members(rows, rollcall.get("legis.data"), origin, source)
    order = natural_order(members["id"])
    votes = RollCalls(
        members=members[order],
        items=columns.to_frame("item"),
        votes=(YEA * yeas + NAY * nays).astype(np.int8)[order.to_numpy()],
    )
    return without_president(votes) if congress else votes


def _spelt(array: Any) -> NDArray[np.str_]:
    """Numbers or words in their plain spelling, with ``NA`` as the empty text."""
    cells = np.ma.filled(np.ma.asarray(array).astype(object), "").astype(str)
    distinct, places = np.unique(cells, return_inverse=True)
    plain = ["" if text in ("nan", "None") else spelling(text) for text in distinct]
    return np.array(plain, np.str_)[places].reshape(cells.shape)


def _members(
    labels: pl.Series, about: Any, origin: str, source: Source
) -> tuple[pl.DataFrame, bool]:
    """The members, and whether their ids are ICPSR numbers."""
    frame = pl.DataFrame({"row label": labels})
    if hasattr(about, "columns") and len(about) == len(labels):
        frame = frame.with_columns(*formats.from_pandas(about.reset_index(drop=True)))
    table = as_published(read_table(frame, name=origin, part_of=source))
    icpsr = table.find("icpsrLegis", "icpsr")
    given = {
        "id": icpsr or who.ID.find(table) or "row label",
        "name": who.NAME.find(table) or "row label",
    }
    named = {key: values.text(table, column) for key, column in given.items()}
    kept = table.frame.drop(c for key in given if (c := table.find(key)))
    members = who.describe(replace(table, frame=kept.with_columns(**named)))
    table.reject_repeats(members.select("id"), "member")
    return members, icpsr is not None
