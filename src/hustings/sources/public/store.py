"""Finding public files: in ``HUSTINGS_DATA``, then in the cache, then at their address."""

import datetime as dt
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import platformdirs

from hustings.errors import MissingDataError
from hustings.progress import say
from hustings.sources.public.download import download
from hustings.sources.public.entry import Content, Entry
from hustings.sources.public.provenance import note_input, sha256

_pins: ContextVar[Mapping[str, str] | None] = ContextVar("pins", default=None)


def cache_folder() -> Path:
    """``HUSTINGS_CACHE``, or else the user's cache folder."""
    chosen = os.environ.get("HUSTINGS_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("hustings")


def data_folder() -> Path | None:
    """``HUSTINGS_DATA``, if it is set."""
    chosen = os.environ.get("HUSTINGS_DATA")
    return Path(chosen).expanduser() if chosen else None


def offline() -> bool:
    """Whether ``HUSTINGS_OFFLINE`` forbids downloads."""
    return os.environ.get("HUSTINGS_OFFLINE", "").lower() not in ("", "0", "false", "no")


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


def find(entry: Entry[Any]) -> Path | None:
    """The entry's file if it is on this machine."""
    return (
        _in_folder(entry, data_folder())
        or next(reversed(dated_copies(entry)), None)
        or _in_folder(entry, cache_folder() / "data")
    )


def dated_copies(entry: Entry[Any]) -> list[Path]:
    """The copies kept of a live file, oldest first."""
    return sorted((cache_folder() / "dated").glob(f"*/{entry.path}")) if entry.live else []


@contextmanager
def pinned(hashes: Mapping[str, str]) -> Iterator[None]:
    """Inside the block, an entry named in ``hashes`` is the copy that has that SHA-256."""
    token = _pins.set(hashes)
    try:
        yield
    finally:
        _pins.reset(token)


def _pinned_copy(entry: Entry[Any], wanted: str) -> Path:
    folders = (data_folder(), cache_folder() / "data")
    copies = [*(_in_folder(entry, folder) for folder in folders), *reversed(dated_copies(entry))]
    if not any(copies):
        copies = [_newest(entry)]
    for copy in copies:
        if copy and sha256(copy) == wanted:
            return copy
    raise MissingDataError(
        f"No copy of {entry.name} on this machine has the SHA-256 {wanted}. Put the file that "
        f"was used at {entry.path} in the folder that HUSTINGS_DATA names."
    )


def _obtain(entry: Entry[Any]) -> Path:
    wanted = (_pins.get() or {}).get(entry.name)
    return _pinned_copy(entry, wanted) if wanted else _newest(entry)


def _newest(entry: Entry[Any]) -> Path:
    found = find(entry)
    if not entry.live:
        return found or download(entry, cache_folder() / "data" / entry.path)
    today = cache_folder() / "dated" / dt.date.today().isoformat() / entry.path
    if found and (found == today or offline() or _in_folder(entry, data_folder())):
        return found
    try:
        return download(entry, today)
    except MissingDataError as error:
        if found is None:
            raise
        say(f"{error}\nUsing the last good copy, {found}.")
        return found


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
            "copy DIR here and set HUSTINGS_DATA to it.",
        ]
    )
