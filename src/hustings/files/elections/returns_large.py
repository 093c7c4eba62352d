"""Returns by precinct, which run to millions of rows that repeat a few labels."""

from dataclasses import dataclass, replace

import polars as pl

from hustings.files.reading.batches import read_batches
from hustings.files.reading.own import Source
from hustings.files.reading.schema import Schema
from hustings.files.reading.table import Table

_KEPT_AS_TEXT = ("year", "state", "state_po", "district", "votes", "candidatevotes")


@dataclass(frozen=True)
class LargeSchema(Schema):
    """A schema whose large files are read in batches, and hold each distinct label once."""

    def table(self, source: Source | Table) -> Table:
        """The cells of ``source`` as typed. A ``Table`` is not parsed again."""
        if isinstance(source, Table):
            return super().table(source)
        batches = read_batches(source, expect=self.headers, name=self.title)
        first = next(batches, None)
        if first is None:  # the plain reader says what is wrong
            return super().table(source)
        labels = pl.selectors.string().cast(pl.Categorical)
        rest = [(batch.frame.with_columns(labels), batch.rows) for batch in batches]
        if not rest:
            return super().table(first)
        frames, rows = zip((first.frame.with_columns(labels), first.rows), *rest, strict=True)
        text = pl.col(first.find_each(*_KEPT_AS_TEXT)).cast(pl.String)
        frame = pl.concat(frames, how="diagonal").with_columns(text)
        return super().table(replace(first, frame=frame, rows=pl.concat(rows)))
