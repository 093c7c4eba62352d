"""Finding public files: in ``HUSTINGS_DATA``, then in the cache, then at their address."""

import datetime as dt
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core import clock
from hustings.data.cache.derived import derived
from hustings.data.cache.download import download, has_no_rows, leave_alone
from hustings.data.cache.entry import FOREVER, Content, Entry
from hustings.data.cache.gaps import note_gaps
from hustings.errors import DownloadError, MissingDataError, NotPublishedError
from hustings.files.reading.provenance import note_input, sha256
from hustings.folders import cache_folder, data_folder
from hustings.folders import offline as offline
from hustings.progress import say

RECENT = dt.timedelta(days=3)
"""How far a copy may lag its publisher's and still stand in: a long weekend's outage."""

_HEADER_BYTES = 10_000  # a larger file has rows

_pins: ContextVar[Mapping[str, str] | None] = ContextVar("pins", default=None)


def load(entry: Entry[Content]) -> Content:
    """Read an entry, downloading it first if need be."""
    return entry.read(locate([entry])[0])


def locate(entries: Iterable[Entry[Any]]) -> list[Path]:
    """The file of each entry. Ask for all of a job's files at once: one error lists every gap."""
    entries = list(entries)
    if offline() and (missing := [entry for entry in entries if find(entry) is None]):
        raise MissingDataError(_missing_message(missing))
    paths = [_obtain(entry) for entry in entries]
    for entry, path in zip(entries, paths, strict=True):
        note_input(entry.name, path)
    return paths


def optional(entry: Entry[Any], *, by: dt.date | None = None) -> Path | None:
    """The file of an entry; ``None`` if it is not out yet. One that cannot be had is an error.

    Offline, no publisher can be asked, so a file that one updates counts as out only if it is on
    this machine. A pinned file is always out.

    Args:
        by: Take the newest copy that was made by this day, for a file whose rows have no dates.
    """
    path, pins = _usable(entry), _pins.get()
    if pins is None and path and by and day_of(path) > by:
        path = next((copy for copy in dated_copies(entry)[::-1] if day_of(copy) <= by), None)
    if path is None:
        note_gaps(entry.name)
    else:
        note_input(entry.name, path)
    return path


def optional_table(entry: Entry[pl.DataFrame]) -> pl.DataFrame | None:
    """The table in the file that :func:`optional` finds."""
    path = optional(entry)
    return None if path is None else derived(entry.name, [path], lambda: entry.read(path))


def find(entry: Entry[Any]) -> Path | None:
    """The entry's file if it is on this machine: its own, or else the pinned copy behind it."""
    return _own_copy(entry) or (_own_copy(entry.behind) if entry.behind else None)


def dated_copies(entry: Entry[Any]) -> list[Path]:
    """The copies kept of a file that is, or once was, live; oldest first."""
    if entry.updated_until is None:
        return []
    return sorted((cache_folder() / "dated").glob(f"????-??-??/{entry.path}"))


def day_of(path: Path) -> dt.date:
    """The day on which a copy was made."""
    dated = (cache_folder() / "dated").resolve()
    if path.resolve().is_relative_to(dated):
        return dt.date.fromisoformat(path.resolve().relative_to(dated).parts[0])
    return min(dt.date.fromtimestamp(path.stat().st_mtime), clock.today())


@contextmanager
def pinned(hashes: Mapping[str, str]) -> Iterator[None]:
    """Inside the block, an entry named in ``hashes`` is the copy that has that SHA-256, and an
    optional entry that is not named there is missing."""
    token = _pins.set(hashes)
    try:
        yield
    finally:
        _pins.reset(token)


def _own_copy(entry: Entry[Any]) -> Path | None:
    """The data folder's copy, or the cache's newest."""
    cached = sorted(_cached_copies(entry), key=day_of)
    return _in_folder(entry, data_folder()) or (cached[-1] if cached else None)


def _usable(entry: Entry[Any]) -> Path | None:
    if (pins := _pins.get()) is not None:
        return _pinned_copy(entry, pins[entry.name]) if entry.name in pins else None
    if offline() and find(entry) is None:
        if entry.updated_until is None:
            raise MissingDataError(_missing_message([entry]))
        return None
    try:
        path = _newest(entry)
    except NotPublishedError:
        return None
    # A download was checked as it arrived. A live file that someone saved by hand may be empty.
    small = path.stat().st_size < _HEADER_BYTES
    return None if entry.live and small and has_no_rows(path) else path


def _obtain(entry: Entry[Any]) -> Path:
    wanted = (_pins.get() or {}).get(entry.name)
    return _pinned_copy(entry, wanted) if wanted else _newest(entry)


def _pinned_copy(entry: Entry[Any], wanted: str) -> Path:
    copies = [_in_folder(entry, data_folder()), *_cached_copies(entry)]
    copies += [_own_copy(entry.behind)] if entry.behind else []
    if not any(copies) and not offline():
        copies = [_newest(entry)]
    for copy in copies:
        if copy and sha256(copy) == wanted:
            return copy
    raise MissingDataError(
        f"No copy of {entry.name} on this machine has the SHA-256 {wanted}. Put the file that "
        f"was used at {entry.path} in the folder that HUSTINGS_DATA names."
    )


def _newest(entry: Entry[Any]) -> Path:
    """A live file is fetched once a day, and once more after its publisher's last change."""
    found, today = find(entry) if offline() else _own_copy(entry), clock.today()
    if found and (offline() or found == _in_folder(entry, data_folder())):
        return found
    last_change = min(today, entry.updated_until or dt.date.min)
    if found and day_of(found) >= last_change:
        return found
    folder = Path("dated", today.isoformat()) if entry.live or found else Path("data")
    try:
        return download(entry, cache_folder() / folder / entry.path, find(entry))
    except NotPublishedError as error:
        leave_alone(entry, error)
        raise
    except DownloadError as error:
        path, which = _stand_in(entry, found, last_change, error)
        if leave_alone(entry, error):
            say(f"{str(error).splitlines()[0]} Using {which}, {path}.")
        note_gaps(f"the latest {entry.name} ({which} stands in)")
        return path


def _stand_in(
    entry: Entry[Any], found: Path | None, last_change: dt.date, error: DownloadError
) -> tuple[Path, str]:
    """A good copy of a file that failed to download, and what to call it; or else the error."""
    if found and last_change - day_of(found) <= RECENT:
        return found, f"the copy of {day_of(found)}"
    if entry.behind and entry.updated_until != FOREVER:
        if found:  # it was fetched after the pinned copy was made
            return found, f"the copy of {day_of(found)}"
        with suppress(DownloadError):  # the publisher's own failure is the one to report
            return _newest(entry.behind), "a pinned copy"
    if found:
        raise DownloadError(
            f"{error}\nThe copy of {day_of(found)} is too old to stand in. To use it all the "
            "same, set HUSTINGS_OFFLINE=1."
        ) from error
    raise error


def _cached_copies(entry: Entry[Any]) -> list[Path]:
    """A download that no longer has its checksum does not count, and so is fetched again."""
    fixed = _in_folder(entry, cache_folder() / "data")
    as_served = fixed == cache_folder() / "data" / entry.path
    if fixed is None or (as_served and entry.sha256 not in (None, sha256(fixed))):
        return dated_copies(entry)
    return [fixed, *dated_copies(entry)]


def _in_folder(entry: Entry[Any], folder: Path | None) -> Path | None:
    if folder is None:
        return None
    paths = (folder / (name + gz) for name in (entry.path, *entry.also) for gz in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def _missing_message(missing: list[Entry[Any]]) -> str:
    folder = data_folder() or cache_folder() / "data"
    unique = {entry.name: entry for entry in missing}
    lines = [f"  {entry.url}\n    -> {folder / entry.path}" for entry in unique.values()]
    return "\n".join(
        [
            "HUSTINGS_OFFLINE forbids downloads, and these files are missing. "
            "Save each address at the path under it:",
            *lines,
            f"Or, on a connected machine, run `hustings data get {' '.join(unique)} --to DIR`, "
            "copy DIR here and set HUSTINGS_DATA to it. With no names, that takes every file.",
        ]
    )
