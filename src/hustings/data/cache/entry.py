"""What the catalogue knows about one public file."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from hustings.core import clock

Content = TypeVar("Content", covariant=True)

FOREVER = dt.date.max
"""The ``updated_until`` of a feed that has no end."""

_ON_GITHUB = re.compile(r"https://raw\.githubusercontent\.com/([^/]+/[^/]+)/([0-9a-f]{40})/(.+)")


@dataclass(frozen=True, kw_only=True)
class Entry(Generic[Content]):
    """One file: where it comes from, where it is kept and how it is read.

    Attributes:
        name: Short and unique, such as ``voteview-votes-H112``.
        url: The address that it is downloaded from.
        path: Where those bytes go in a data folder. A gzipped copy is accepted too.
        read: The reader, for those bytes and for each of ``also``.
        credit: Who made the data.
        terms: The licence or terms, as far as they are known.
        sha256: The checksum of a pinned file; ``None`` where the publisher updates it.
        also: Other paths at which a data folder may hold the same data, in another layout.
        updated_until: The day on which its publisher stops changing it; ``None`` for a fixed file.
        out_by: The day by which its publisher surely has it; ``None`` if it is out already.
        count: How much it holds that its publisher has no reason to take out. A download in which
            that falls sharply is refused.
        behind: A pinned copy, for when the address fails. That of a feed with no end is out of
            date, and serves only offline.
        bulk: Whether it is so large that only asking for it by name downloads it ahead of need.
    """

    name: str
    url: str
    path: str
    read: Callable[[Path], Content]
    credit: str
    terms: str
    sha256: str | None = None
    also: tuple[str, ...] = ()
    updated_until: dt.date | None = None
    out_by: dt.date | None = None
    count: Callable[[Any], int] | None = None
    behind: Entry[Content] | None = None
    bulk: bool = False

    @property
    def publisher(self) -> str:
        """The short name with which its credit begins."""
        return re.split(r"[;:]| \(|, (?=[a-z])", self.credit)[0]

    @property
    def live(self) -> bool:
        """Whether the publisher still changes it, so that it is refreshed daily."""
        return self.updated_until is not None and clock.today() < self.updated_until

    @property
    def awaited(self) -> bool:
        """Whether it is early enough to believe a server that says it has no such file."""
        return self.out_by is not None and clock.today() < self.out_by

    @property
    def mirror(self) -> str | None:
        """jsDelivr's address for a file at a commit, which it keeps once it has served it."""
        found = _ON_GITHUB.fullmatch(self.url)
        return found.expand(r"https://cdn.jsdelivr.net/gh/\1@\2/\3") if found else None


def github(repository: str, commit: str, path: str) -> str:
    """The address of a file as it stood at one commit."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
