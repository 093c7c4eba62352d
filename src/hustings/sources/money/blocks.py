"""A file of any size, zipped or not, as blocks of whole rows."""

import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from hustings.errors import InputError
from hustings.sources.files.batches import whole_rows
from hustings.sources.files.unpack import opened

BLOCK_BYTES = 30 * 1024**2  # from 32 MiB, the C allocator maps fresh pages for every block
_LONGEST_ROW = 1024**2


@dataclass(frozen=True)
class Span:
    """The whole rows of a file from byte ``start`` up to ``stop``, or to its end."""

    path: Path
    start: int = 0
    stop: int | None = None


def spans(path: Path, *, quoted: bool) -> list[Span]:
    """Parts that can be read side by side. A packed or quoted file is read from its start."""
    if quoted or path.suffix.lower() in (".zip", ".gz"):
        return [Span(path)]
    starts, size = [0], path.stat().st_size
    with opened(path) as stream:
        while starts[-1] < size:
            stream.seek(starts[-1] + BLOCK_BYTES)
            if len(stream.readline(_LONGEST_ROW)) == _LONGEST_ROW:
                raise InputError(f"{path} has a row of over 1 MiB. Download it again.")
            starts.append(min(stream.tell(), size))
    return [Span(path, start, stop) for start, stop in pairwise(starts)]


def first_line(path: Path) -> bytes:
    """The first line that is not blank."""
    with opened(path, _member(path)) as stream:
        return stream.read(2**16).removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0].strip()


def blocks(span: Span, *, quoted: bool) -> Iterator[bytes]:
    """Whole rows. The next block is unpacked while this one is in use."""
    with opened(span.path, _member(span.path)) as stream:
        if span.stop is not None:
            stream.seek(span.start)
            yield stream.read(span.stop - span.start)
            return
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(whole_rows, stream, BLOCK_BYTES, quoted=quoted)
            while block := coming.result():
                coming = ahead.submit(whole_rows, stream, BLOCK_BYTES, quoted=quoted)
                yield block


def _member(path: Path) -> str:
    """The FEC's zip of individuals' gifts holds them twice: whole, and split by date."""
    whole = path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)
    return "itcont.txt" if whole and zipfile.Path(path, "itcont.txt").exists() else "*"
