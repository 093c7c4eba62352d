"""Writing a file so that it is either whole or untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hustings.errors import HustingsError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path beside ``path``; it takes that name if the block ends well."""
    target = Path(path).expanduser().resolve()
    scratch = target.with_name(f".part-{secrets.token_hex(6)}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        if target.is_file():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise HustingsError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Free some space or choose another place."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write ``content`` atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)
