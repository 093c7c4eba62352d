"""Writing a file so that it is either whole or untouched."""

import errno
import os
import platform
import re
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hustings.errors import HustingsError

PathLike = str | os.PathLike[str]

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)

_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_SCRATCH = re.compile(r"\.part-[0-9a-f]{12}(-(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9}))?(\.[^.]*)?")
_ABANDONED_SECONDS = 24 * 3600  # far longer than any pause in a write or a download


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path beside ``path``; it takes that name if the block ends well."""
    target = Path(path).expanduser().resolve()
    writer = f"{_MACHINE}-{os.getpid()}"
    scratch = target.with_name(f".part-{os.urandom(6).hex()}-{writer}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        clear_abandoned(target.parent)
        yield scratch
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.errno in DISK_FULL:
            cause, remedy = "the disk is full", "Free some space, or choose another place."
        else:
            cause, remedy = error.strerror or str(error), "Choose another place."
        raise HustingsError(
            f"Cannot write {path}: {cause}. Any earlier file of that name is unchanged. {remedy}"
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write ``content`` atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_together(files: Mapping[Path, bytes]) -> None:
    """Write every file in full before any takes its name; they then do so in order."""
    with ExitStack() as waiting:
        for path in reversed(list(files)):
            waiting.enter_context(replacing(path)).write_bytes(files[path])


def clear_abandoned(folder: Path) -> None:
    """Delete the scratch files that killed runs left in ``folder``, and none that is in use.

    A scratch file's name says which process writes it. Where that process cannot be looked up, as
    on another machine that shares the folder, the file must have lain untouched for a day.
    """
    for path in folder.glob(".part-*"):
        if name := _SCRATCH.fullmatch(path.name):
            with suppress(OSError):  # another run may clear it first, or it is another user's
                ended = name["machine"] == _MACHINE and _has_ended(int(name["pid"]))
                if ended or time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()


def _has_ended(pid: int) -> bool:
    if os.name != "posix":  # on Windows, signal 0 is Ctrl-C
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False
