"""Listing, downloading and checking the public files."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.result import Result
from hustings.data import catalogue
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store, find
from hustings.errors import HustingsError, NotPublishedError
from hustings.files.reading.unpack import sha256, unpacked
from hustings.folders import offline
from hustings.output.atomic import PathLike, replacing
from hustings.progress import progress


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class DataFiles(Result):
    """``table`` has ``name, status, file, url, mirror, credit, terms`` for each catalogue entry."""

    def headline(self) -> list[str]:
        counts = self.table["status"].str.replace(":.*", "").value_counts().sort("status")
        said = ", ".join(f"{count} {status}" for status, count in counts.iter_rows())
        lines = [f"Of {self.table.height} public file{'s' * (self.table.height != 1)}: {said}."]
        if "absent" in self.table["status"]:
            lines.append("A command downloads an absent file when it first needs it.")
        return lines

    def preview(self) -> pl.DataFrame:
        """Every file, with those that failed first."""
        sound = ~pl.col("status").str.starts_with("failed")
        return self.table.sort(sound, maintain_order=True).select("name", "status", "credit")


def list_data(names: Sequence[str] = ()) -> DataFiles:
    """The catalogue, and what is on this machine.

    Args:
        names: Entries, by name, by the start of a name (voteview) or by a pattern.

    Examples:
        >>> import hustings
        >>> hustings.list_data(["approval-gallup"]).table["name"].to_list()
        ['approval-gallup']
    """
    entries = catalogue.select(names)
    statuses = ["here" if find(entry) else "absent" for entry in entries]
    return _files("The data catalogue", entries, statuses)


def get_data(
    names: Sequence[str] = (), *, to: PathLike | None = None, accept_shrunk: bool = False
) -> DataFiles:
    """Download what is missing into the cache, or into a portable folder.

    Args:
        names: Entries, by name, start or pattern. By default all but the bulk transaction files.
        to: Also build this folder, which HUSTINGS_DATA can name on a machine with no network.
        accept_shrunk: Take a live file even if it holds far less than its last copy did.

    Examples:
        >>> import hustings
        >>> hustings.get_data(["approval-gallup"], to="portable").table["status"].to_list()
        ['here']
    """
    store = Store()
    entries = [entry for entry in catalogue.select(names) if names or not entry.bulk]
    statuses = []
    for entry in entries:
        one = store.part()
        try:
            [path] = one.locate([replace(entry, count=None) if accept_shrunk else entry])
        except NotPublishedError:
            statuses.append("not out yet")
            continue
        except HustingsError as error:
            statuses.append("absent" if offline() else f"failed: {error}")
            continue
        if to is not None:
            _copy(entry, path, Path(to).expanduser())
        statuses.append("here" if not one.gaps else "an older copy")
    if offline():
        # One message for all that is missing, but for what may not be out yet.
        store.locate(entry for entry in entries if not entry.live or len(entries) == 1)
    title = f"Data in {to}; set HUSTINGS_DATA to it" if to is not None else "Data on this machine"
    return store.credited(_files(title, entries, statuses))


def check_data(names: Sequence[str] = ()) -> DataFiles:
    """Read each file that is on this machine, and compare pinned files with their checksums.

    Args:
        names: Entries, by name, start or pattern. By default all.

    Examples:
        >>> import hustings
        >>> hustings.check_data(["approval-gallup"]).table["status"].to_list()
        ['ok']
    """
    entries = catalogue.select(names)
    statuses = []
    with progress("Checking data", len(entries)) as advance:
        for entry in entries:
            statuses.append(_status(entry))
            advance()
    return _files("Data checked", entries, statuses)


def _status(entry: Entry[Any]) -> str:
    path = find(entry)
    if path is None:
        return "absent"
    try:
        if entry.sha256 and _checksum(entry, path) not in (None, entry.sha256):
            return f"failed: {path} has the wrong checksum. Delete it and get it again."
        entry.read(path)
    except HustingsError as error:
        return f"failed: {error}"
    return "ok"


def _checksum(entry: Entry[Any], path: Path) -> str | None:
    """That of the bytes as served; ``None`` for a copy in another layout."""
    served = Path(entry.path).name
    if path.name != served + ".gz":
        return sha256(path) if path.name == served else None
    return hashlib.sha256(unpacked(path)).hexdigest()


def _copy(entry: Entry[Any], path: Path, folder: Path) -> None:
    """A pinned copy that stood in goes to its own place, so that it is not taken for the latest."""
    source = entry.behind if entry.behind and path == find(entry.behind) else entry
    target = (folder / source.path).with_name(path.name)
    if not (target.exists() and target.samefile(path)):
        with replacing(target) as scratch:
            shutil.copyfile(path, scratch)


def _files(title: str, entries: Sequence[Entry[Any]], statuses: Sequence[str]) -> DataFiles:
    rows = [
        (one.name, status, str(find(one) or ""), one.url, one.mirror, one.credit, one.terms)
        for one, status in zip(entries, statuses, strict=True)
    ]
    columns = ("name", "status", "file", "url", "mirror", "credit", "terms")
    table = pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
    return DataFiles(title=title, table=table)
