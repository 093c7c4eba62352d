"""Downloading one catalogue entry. Only a whole file that its reader accepts is kept."""

from pathlib import Path
from typing import Any

from hustings.errors import InputError, MissingDataError
from hustings.output.atomic import replacing
from hustings.progress import Advance, progress
from hustings.sources.public.entry import Entry
from hustings.sources.public.provenance import sha256, unrecorded

_TIMEOUT_SECONDS = 60


def download(entry: Entry[Any], target: Path) -> Path:
    """Fetch ``entry`` to ``target``, leaving any earlier file alone unless all goes well."""
    import pooch

    with replacing(target) as scratch:
        with progress(f"Downloading {entry.name}") as advance:
            fetch = pooch.HTTPDownloader(
                progressbar=_Meter(advance), chunk_size=2**18, timeout=_TIMEOUT_SECONDS
            )
            try:
                fetch(entry.url, str(scratch), None)
            except OSError as error:
                raise _failure(entry, f"the transfer failed ({error})") from error
        _check(entry, scratch)
    return target


def _check(entry: Entry[Any], path: Path) -> None:
    with path.open("rb") as stream:
        start = stream.read(512).lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start or start.startswith((b"<!doctype", b"<html", b"<head", b"<?xml")):
        raise _failure(entry, "the server sent a web page or nothing in place of the data")
    if entry.sha256 is not None:
        if sha256(path) != entry.sha256:
            raise _failure(entry, "its checksum is not the one in the catalogue")
    elif not entry.bulk:
        try:
            with unrecorded():
                entry.read(path)
        except InputError as error:
            raise _failure(entry, f"it is not in the expected layout ({error})") from error


def _failure(entry: Entry[Any], cause: str) -> MissingDataError:
    return MissingDataError(
        f"Cannot download {entry.name} from {entry.url}: {cause}. Try again later, or save the "
        f"file as {entry.path} in the folder that HUSTINGS_DATA names."
    )


class _Meter:
    """The progress-bar interface that pooch calls."""

    def __init__(self, advance: Advance) -> None:
        self.total = 0
        self._advance = advance

    def update(self, size: int) -> None:
        self._advance(size, self.total or None)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass
