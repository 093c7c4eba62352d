"""A file's bytes, whether it is plain, gzipped or alone in a zip."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from hustings.errors import InputError, some

MAX_BYTES = 2 * 1024**3
"""The most that is read into memory at once, after unpacking."""

_CHUNK = 16 * 1024**2


def content_ending(path: Path) -> str:
    """The lower-case ending of a name, past any ``.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def opened(path: Path, member: str = "*") -> Iterator[IO[bytes]]:
    """Open the unpacked bytes. In a zip, exactly one file must match the pattern ``member``."""
    try:
        with ExitStack() as stack:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                yield stack.enter_context(archive.open(_one_member(archive, member, path)))
            elif path.suffix.lower() == ".gz":
                yield cast(IO[bytes], stack.enter_context(gzip.open(path)))
            else:
                yield stack.enter_context(path.open("rb"))
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Check the name and the file.") from error


def unpacked(path: Path, member: str = "*") -> bytes:
    """All of the unpacked bytes, up to ``MAX_BYTES``."""
    chunks: list[bytes] = []
    size = 0
    with opened(path, member) as stream:
        while size <= MAX_BYTES and path.stat().st_size <= MAX_BYTES:
            if not (chunk := stream.read(_CHUNK)):
                return b"".join(chunks)
            chunks.append(chunk)
            size += len(chunk)
    raise InputError(
        f"{path} unpacks to more than the limit of {MAX_BYTES / 1024**3:g} GiB. "
        "Split it, or save it as Parquet."
    )


def decoded(content: bytes) -> str:
    """Text saved as UTF-8, UTF-16 or Windows-1252."""
    if content.isascii():  # most large files, at a hundredth of the cost
        return content.decode()
    from ftfy import guess_bytes

    return guess_bytes(content)[0].removeprefix("\ufeff")


def _one_member(archive: zipfile.ZipFile, pattern: str, path: Path) -> str:
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not name.startswith("__MACOSX") and Path(name).match(pattern)
    ]
    if len(names) != 1:
        raise InputError(
            f"{path} should hold one file like {pattern!r}, but holds "
            f"{some(archive.namelist()) or 'none'}. Unzip it and name the file to read."
        )
    return names[0]


def sha256(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    status = path.stat()
    return _digest(path.resolve(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1024)
def _digest(path: Path, _size: int, _modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
