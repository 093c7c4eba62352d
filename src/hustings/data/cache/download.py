"""Downloading one catalogue entry. Only a whole file that its reader accepts is kept."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from hustings.data.cache.entry import FOREVER, Entry
from hustings.errors import DownloadError, InputError, MissingDataError, NotPublishedError
from hustings.files.reading.unpack import sha256, unpacked
from hustings.output.atomic import replacing
from hustings.progress import Advance, progress, say
from hustings.wording import either

PAUSES = (0.5, 2.0)
"""The seconds to wait before each further try, unless the server asks for more."""

_TIMEOUT_SECONDS = (10, 60)  # to connect, and between two pieces of a file
_LONGEST_WAIT_SECONDS = 120  # a server that asks for more is left for a later run
_REST_SECONDS = 300  # a job asks for some files many times; it need not wait for each to fail
_SILENT_REST_SECONDS = 30  # nor for each file of a host that does not answer at all
_BUSY = (408, 425, 429)  # with the 500s, the statuses that may pass
_LEAST_KEPT = 0.8  # of a file's count; publishers withdraw a few rows, but not a fifth
_FEW = 5  # rows, whose loss says nothing even in a small file


class Refusal(NamedTuple):
    """Why an address did not give its file.

    Attributes:
        cause: The reason, for a message.
        passing: Whether another try may go better.
        absent: Whether the server said that it has no such file, or sent one with no rows.
        silent: Whether the host did not answer at all.
        until: The reading of ``time.monotonic`` before which it is not asked again.
    """

    cause: str
    passing: bool = False
    absent: bool = False
    silent: bool = False
    until: float = 0.0


Failures = dict[str, Refusal]
"""The addresses, and whole hosts, that a job is leaving alone for a while."""


def download(entry: Entry[Any], target: Path, earlier: Path | None, failures: Failures) -> Path:
    """Fetch ``entry`` to ``target``, from its address or else its mirror.

    Args:
        earlier: The last good or pinned copy, which the new one must not fall far short of.
        failures: Those of the job so far, to which this adds.
    """
    urls = [url for url in (entry.url, entry.mirror) if url]
    refusals = {url: refusal for url in urls if (refusal := _resting(url, failures))}
    with replacing(target) as scratch:
        for pause in (0, *PAUSES):
            for url in _when_ready(urls, refusals, pause):
                refusal = _transfer(entry.name, url, scratch) or _fault(entry, scratch, earlier)
                if refusal is None:
                    return target
                refusals[url] = refusal
                if refusal.until:
                    failures[urlsplit(url).netloc] = refusal
        for url, refusal in refusals.items():
            if refusal.silent and refusal.passing:
                until = time.monotonic() + _SILENT_REST_SECONDS
                failures[urlsplit(url).netloc] = refusal._replace(passing=False, until=until)
        raise _error(entry, refusals, earlier)


def leave_alone(entry: Entry[Any], error: MissingDataError, failures: Failures) -> bool:
    """Do not ask for a while for a file that a job goes on without. Returns whether that is new."""
    if entry.url in failures and _resting(entry.url, failures) is failures[entry.url]:
        return False
    absent, until = isinstance(error, NotPublishedError), time.monotonic() + _REST_SECONDS
    failures[entry.url] = Refusal("it failed a moment ago", absent=absent, until=until)
    return True


def has_no_rows(path: Path) -> bool:
    """Whether a file is empty, or holds only the header of a CSV table."""
    try:
        text = unpacked(path).strip() if path.stat().st_size else b""
    except InputError:
        return False
    return not text or (b"\n" not in text and b"," in text and not text.startswith(b"{"))


def _resting(url: str, failures: Failures) -> Refusal | None:
    known = (failures.get(place) for place in (url, urlsplit(url).netloc))
    return next((one for one in known if one and one.until > time.monotonic()), None)


def _when_ready(urls: list[str], refusals: dict[str, Refusal], pause: float) -> list[str]:
    """Wait until one of the addresses that are worth a try may be asked, and list those."""
    waits = dict.fromkeys(urls, 0.0)
    for url, refusal in refusals.items():
        waits[url] = refusal.until - time.monotonic() if refusal.passing else math.inf
    wait = max(pause, min(waits.values()))
    if wait > _LONGEST_WAIT_SECONDS:
        return []
    if wait > max(PAUSES):
        say(f"Waiting {math.ceil(wait)} s, as the server asks.")
    time.sleep(wait)
    return [url for url in urls if waits[url] <= wait]


def _transfer(name: str, url: str, path: Path) -> Refusal | None:
    """One request."""
    import pooch
    import requests

    with progress(f"Downloading {name}") as advance:
        fetch = pooch.HTTPDownloader(
            progressbar=_Meter(advance), chunk_size=2**18, timeout=_TIMEOUT_SECONDS
        )
        try:
            fetch(url, str(path), None)
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", 0)
            wait = _retry_after(getattr(error.response, "headers", {}).get("Retry-After", ""))
            return Refusal(
                f"the server answered {status}",
                passing=status >= 500 or status in _BUSY or wait > 0,
                absent=status == 404,
                until=time.monotonic() + wait if wait > 0 else 0.0,
            )
        except requests.RequestException as error:
            silent = isinstance(error, requests.ConnectionError | requests.Timeout)
            cause = f"the transfer failed ({type(error).__name__})"
            return Refusal(cause, passing=True, silent=silent)
    return None


def _retry_after(header: str) -> float:
    """The seconds that a server asks for, as a number or as a date (RFC 9110, section 10.2.3)."""
    with suppress(ValueError):
        if header.strip().isdigit():
            return float(header)
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0


def _fault(entry: Entry[Any], path: Path, earlier: Path | None) -> Refusal | None:
    """What is wrong with a downloaded file, if anything."""
    with path.open("rb") as stream:
        start = stream.read(512).lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start:
        return Refusal("the server sent nothing", absent=True)
    if start.startswith((b"<!doctype", b"<html", b"<head", b"<?xml")):
        return Refusal("the server sent a web page in place of the data")
    if entry.sha256 is not None and sha256(path) != entry.sha256:
        return Refusal("its checksum is not the one in the catalogue")
    if entry.sha256 is not None or entry.bulk:
        return None
    try:
        content = entry.read(path)
    except InputError as error:
        cause = f"it is empty or not in the expected layout ({error})"
        return Refusal(cause, absent=has_no_rows(path))
    return _shrinkage(entry, content, earlier)


def _shrinkage(entry: Entry[Any], table: Any, earlier: Path | None) -> Refusal | None:
    if entry.count is None or earlier is None:
        return None
    with suppress(InputError):  # a damaged copy is no measure of a new one
        last = entry.read(earlier)
        before, now = entry.count(last), entry.count(table)
        if _far_fewer(now, before):
            accept = either(
                terminal=f"`hustings data get {entry.name} --accept-shrunk`",
                python=f"`hustings.get_data([{entry.name!r}], accept_shrunk=True)`",
            )
            return Refusal(
                f"it has shrunk from {before:,} records to {now:,} (if its publisher meant that, "
                f"run {accept})"
            )
        if _far_fewer(len(table), len(last)):
            say(
                f"{entry.name} has shrunk from {len(last):,} rows to {len(table):,}. Those that it "
                "lost are of a past election or term, for which the pinned copy is used."
            )
    return None


def _far_fewer(now: int, before: int) -> bool:
    return now < min(_LEAST_KEPT * before, before - _FEW)


def _error(
    entry: Entry[Any], refusals: dict[str, Refusal], earlier: Path | None
) -> MissingDataError:
    """A file is not out yet if it is not due, has never been seen, and its server lacks it."""
    first = refusals[entry.url]
    if first.absent and entry.awaited and earlier is None:
        return NotPublishedError(f"{entry.name} is not out yet at {entry.url}: {first.cause}.")
    tried = "; nor ".join(f"from {url}: {refusal.cause}" for url, refusal in refusals.items())
    wait = max(refusal.until for refusal in refusals.values()) - time.monotonic()
    when = f"in {math.ceil(wait / 60)} min" if wait > 0 else "later"
    without = (
        " An empty file there means doing without it." if entry.updated_until == FOREVER else ""
    )
    return DownloadError(
        f"Cannot download {entry.name} {tried}.\nRun this again {when}: the files that arrived "
        f"are kept. Or save it as {entry.path} in the folder that HUSTINGS_DATA names.{without}"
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
