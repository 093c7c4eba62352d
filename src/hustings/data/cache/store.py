"""Finding public files: in ``HUSTINGS_DATA``, then in the cache, then at their address."""

import datetime as dt
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from hustings.core import clock
from hustings.core.notes import ROUTINE, Note
from hustings.core.result import Result, dropped
from hustings.data.cache.derived import derived
from hustings.data.cache.download import Failures, download, has_no_rows, leave_alone
from hustings.data.cache.entry import FOREVER, Content, Entry
from hustings.errors import DownloadError, MissingDataError, NotPublishedError
from hustings.files.reading.unpack import sha256
from hustings.folders import cache_folder, data_folder, offline
from hustings.progress import say
from hustings.wording import command, either

RECENT = dt.timedelta(days=3)
"""How far a copy may lag its publisher's and still stand in: a long weekend's outage."""

_LACKING = "public-files-lacking"
_HEADER_BYTES = 10_000  # a larger file has rows

Answer = TypeVar("Answer", bound=Result)


class Store:
    """The public files of one job. It remembers which were read, and which were lacking.

    Attributes:
        read: The file of each entry that was read, by the entry's name.
        gaps: The names of those that the job went on without.
    """

    def __init__(self, pins: Mapping[str, str] | None = None) -> None:
        """With ``pins``, an entry is the copy that has its SHA-256 there, or else is missing."""
        self.read: dict[str, Path] = {}
        self.gaps: set[str] = set()
        self._publishers: set[str] = set()
        self._dropped = [dropped()]
        self._failures: Failures = {}
        self._pins = pins
        self._recorders = [self]

    def part(self) -> "Store":
        """A store for one part of the job. What it reads and lacks, this one does too."""
        part = self.apart()
        part._recorders += self._recorders
        return part

    def apart(self) -> "Store":
        """A store that finds the same files, and keeps its own account of them."""
        other = Store(self._pins)
        other._failures = self._failures
        return other

    def load(self, entry: Entry[Content]) -> Content:
        """Read an entry, downloading it first if need be."""
        return entry.read(self.locate([entry])[0])

    def locate(self, entries: Iterable[Entry[Any]]) -> list[Path]:
        """The file of each entry. Ask for all of them at once: one error lists every gap."""
        entries = list(entries)
        if offline() and (missing := [entry for entry in entries if find(entry) is None]):
            raise MissingDataError(_missing_message(missing))
        paths = []
        for entry in entries:
            wanted = (self._pins or {}).get(entry.name)
            paths.append(self._pinned_copy(entry, wanted) if wanted else self._newest(entry))
            self.note_read(entry, paths[-1])
        return paths

    def optional(self, entry: Entry[Any], *, by: dt.date | None = None) -> Path | None:
        """The file of an entry; ``None`` if it is not out yet. One that cannot be had is an error.

        Offline, no publisher can be asked, so a file that one updates counts as out only if it is
        on this machine. A pinned file is always out.

        Args:
            by: Take the newest copy that was made by this day, for a file whose rows have no dates.
        """
        path = self._usable(entry)
        if self._pins is None and path and by and day_of(path) > by:
            path = next((copy for copy in dated_copies(entry)[::-1] if day_of(copy) <= by), None)
        if path is None:
            self.note_gap(entry.name)
        else:
            self.note_read(entry, path)
        return path

    def table(self, entry: Entry[pl.DataFrame]) -> pl.DataFrame:
        """As :meth:`load`, for a table that is slow to read and is wanted more than once."""
        [path] = self.locate([entry])
        return derived(entry.name, [path], lambda: entry.read(path))

    def optional_table(self, entry: Entry[pl.DataFrame]) -> pl.DataFrame | None:
        """The table in the file that :meth:`optional` finds."""
        path = self.optional(entry)
        return None if path is None else derived(entry.name, [path], lambda: entry.read(path))

    def hashes(self) -> dict[str, str]:
        """The SHA-256 of each file that was read, by its entry's name."""
        return {name: sha256(path) for name, path in sorted(self.read.items())}

    def credited(self, result: Answer) -> Answer:
        """``result`` with the publishers that were read, their bad rows, and a note on gaps."""
        publishers = tuple(sorted({*result.publishers, *self._publishers}))
        notes = result.notes
        if self.gaps:
            lacking = Note(
                _LACKING,
                ROUTINE,
                "Made without some public files that are not out yet or not at hand.",
                f"They are {', '.join(sorted(self.gaps))}. See {command('data status')}.",
                names=", ".join(sorted(self.gaps)),
            )
            notes = (*(note for note in notes if note.code != _LACKING), lacking)
        bad = pl.concat(self._dropped).unique(maintain_order=True)
        bad = bad.join(result.dropped, on=bad.columns, how="anti", maintain_order="left")
        listed = pl.concat([result.dropped, bad])
        return replace(result, publishers=publishers, notes=notes, dropped=listed)

    def note_dropped(self, rows: pl.DataFrame) -> None:
        """Record the ``kind, id, reason`` of rows that could not be read."""
        for store in self._recorders:
            store._dropped.append(rows)

    def note_read(self, entry: Entry[Any], path: Path) -> None:
        """Record an entry's file as read."""
        for store in self._recorders:
            store.read[entry.name] = path.resolve()
            store._publishers.add(entry.publisher)

    def note_gap(self, name: str) -> None:
        """Record that the job went on without a file."""
        for store in self._recorders:
            store.gaps.add(name)

    def _usable(self, entry: Entry[Any]) -> Path | None:
        if (pins := self._pins) is not None:
            return self._pinned_copy(entry, pins[entry.name]) if entry.name in pins else None
        if offline() and find(entry) is None:
            if entry.updated_until is None:
                raise MissingDataError(_missing_message([entry]))
            return None
        try:
            path = self._newest(entry)
        except NotPublishedError:
            return None
        # A download was checked as it arrived. A live file that someone saved by hand may be empty.
        small = path.stat().st_size < _HEADER_BYTES
        return None if entry.live and small and has_no_rows(path) else path

    def _pinned_copy(self, entry: Entry[Any], wanted: str) -> Path:
        copies = [_in_folder(entry, data_folder()), *_cached_copies(entry)]
        copies += [_own_copy(entry.behind)] if entry.behind else []
        if not any(copies) and not offline():
            copies = [self._newest(entry)]
        for copy in copies:
            if copy and sha256(copy) == wanted:
                return copy
        raise MissingDataError(
            f"No copy of {entry.name} on this machine has the SHA-256 {wanted}. Put the file that "
            f"was used at {entry.path} in the folder that HUSTINGS_DATA names."
        )

    def _newest(self, entry: Entry[Any]) -> Path:
        """A live file is fetched once a day, and once more after its publisher's last change."""
        found, today = find(entry) if offline() else _own_copy(entry), clock.today()
        if found and (offline() or found == _in_folder(entry, data_folder())):
            return found
        last_change = min(today, entry.updated_until or dt.date.min)
        if found and day_of(found) >= last_change:
            return found
        folder = Path("dated", today.isoformat()) if entry.live or found else Path("data")
        try:
            return download(
                entry, cache_folder() / folder / entry.path, find(entry), self._failures
            )
        except NotPublishedError as error:
            leave_alone(entry, error, self._failures)
            raise
        except DownloadError as error:
            path, which = self._stand_in(entry, found, last_change, error)
            if leave_alone(entry, error, self._failures):
                say(f"{str(error).splitlines()[0]} Using {which}, {path}.")
            self.note_gap(f"the latest {entry.name} ({which} stands in)")
            return path

    def _stand_in(
        self, entry: Entry[Any], found: Path | None, last_change: dt.date, error: DownloadError
    ) -> tuple[Path, str]:
        """A good copy of a file that failed to download, and what to call it; or else the error."""
        if found and last_change - day_of(found) <= RECENT:
            return found, f"the copy of {day_of(found)}"
        if entry.behind and entry.updated_until != FOREVER:
            if found:  # it was fetched after the pinned copy was made
                return found, f"the copy of {day_of(found)}"
            with suppress(DownloadError):  # the publisher's own failure is the one to report
                return self._newest(entry.behind), "a pinned copy"
        if found:
            raise DownloadError(
                f"{error.message}\nThe copy of {day_of(found)} is too old to stand in. To use it "
                "all the same, set HUSTINGS_OFFLINE=1."
            ) from error
        raise error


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


def _own_copy(entry: Entry[Any]) -> Path | None:
    """The data folder's copy, or the cache's newest."""
    own = _in_folder(entry, data_folder())
    return own or max(reversed(_cached_copies(entry)), key=day_of, default=None)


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
    get = either(
        terminal=f"`hustings data get {' '.join(unique)} --to DIR`",
        python=f"`hustings.get_data({list(unique)}, to=DIR)`",
    )
    return "\n".join(
        [
            "HUSTINGS_OFFLINE forbids downloads, and these files are missing. "
            "Save each address at the path under it:",
            *lines,
            f"Or, on a connected machine, run {get}, "
            "copy DIR here and set HUSTINGS_DATA to it. With no names, that takes every file.",
        ]
    )
