"""The files of one download, zipped or unzipped."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from hustings.errors import InputError
from hustings.files.reading import formats
from hustings.files.reading.own import Source
from hustings.files.reading.table import Table, read_table
from hustings.files.reading.unpack import MAX_BYTES, decoded, unpacked


@dataclass(frozen=True)
class Bundle:
    """A zip or a folder. ``names`` are its files' paths inside it, with forward slashes."""

    source: Source
    path: Path
    names: Sequence[str]
    archive: zipfile.ZipFile | None

    def matching(self, pattern: str) -> list[re.Match[str]]:
        """The files whose whole name fits a regular expression."""
        return [match for name in self.names if (match := re.fullmatch(pattern, name))]

    def origin(self, name: str) -> str:
        """What messages call one file."""
        return str(self.path / name)

    def content(self, name: str) -> bytes:
        """One file's bytes."""
        if name not in self.names:
            raise InputError(f"{self.origin(name)} is missing. Give the whole download.")
        if self.archive is None:
            return unpacked(self.path / name)
        if self.archive.getinfo(name).file_size > MAX_BYTES:
            limit = f"{MAX_BYTES / 1024**3:g} GiB"
            raise InputError(f"{self.origin(name)} is past the limit of {limit}. Split it.")
        return self.archive.read(name)

    def text(self, name: str) -> str:
        """One file as text."""
        return decoded(self.content(name))

    def json(self, name: str) -> Any:
        """One JSON file."""
        content = self.content(name)
        try:
            return json.loads(content)
        except (ValueError, RecursionError) as error:
            origin = self.origin(name)
            raise InputError(f"{origin} is not JSON: {error}. Download it again.") from error

    def table(self, name: str) -> Table:
        """One CSV file."""
        grid = formats.delimited(self.text(name), self.origin(name), set())
        table = self.part(grid.frame, name)
        return replace(table, rows=table.rows + grid.first_row - 1)

    def part(self, cells: pl.DataFrame, name: str) -> Table:
        """What was read from the file ``name``, as a table whose unused rows are listed."""
        return as_published(read_table(cells, name=self.origin(name), part_of=self.source))


def beside(source: Source, name: str) -> Table | None:
    """The file ``name`` in the folder of the file ``source``, read as a part of that download."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).expanduser().with_name(name)
    return as_published(read_table(path, part_of=source)) if path.is_file() else None


def as_published(table: Table) -> Table:
    """Mark a table as in a publisher's layout, whose unused columns need no listing."""
    table.use(*table.frame.columns)
    return table


@contextmanager
def open_bundle(source: str | os.PathLike[str]) -> Iterator[Bundle]:
    """List a zip or a folder, and keep it open for reading."""
    path = Path(source).expanduser()
    try:
        if path.is_dir():
            files = (file for file in path.rglob("*") if file.is_file())
            yield Bundle(
                source, path, _visible([f.relative_to(path).as_posix() for f in files]), None
            )
        else:
            with zipfile.ZipFile(path) as archive:
                yield Bundle(source, path, _visible(archive.namelist()), archive)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Check the name and the file.") from error


def _visible(names: Sequence[str]) -> list[str]:
    """Without the shadow files that macOS adds."""
    return sorted(name for name in names if not re.search(r"(^|/)(\._|__MACOSX/)", name))
