"""A record of the files that a job read, so that its result can name them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path


@dataclass(frozen=True, eq=False)
class Record:
    """What a job read.

    Attributes:
        paths: Every file.
        public: The file of each entry of the catalogue, by its name. Entries may share a file.
    """

    paths: set[Path] = field(default_factory=set)
    public: dict[str, Path] = field(default_factory=dict)


_records: ContextVar[tuple[Record, ...]] = ContextVar("records", default=())


@contextmanager
def recording() -> Iterator[Record]:
    """Yield a record that fills with each file read inside the block."""
    record = Record()
    token = _records.set((*_records.get(), record))
    try:
        yield record
    finally:
        _records.reset(token)


def note_input(name: str, path: Path) -> None:
    """Add a file to every open record. A public one comes under the catalogue's ``name``."""
    for record in _records.get():
        record.paths.add(path.resolve())
        if name != path.name:
            record.public[name] = path.resolve()


def sha256(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    status = path.stat()
    return _digest(path.resolve(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1024)
def _digest(path: Path, _size: int, _modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def unrecorded() -> Iterator[None]:
    """Keep files read inside the block, such as a download being checked, out of the records."""
    token = _records.set(())
    try:
        yield
    finally:
        _records.reset(token)
