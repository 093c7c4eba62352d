"""A cache for tables that are slow to derive from public files."""

import hashlib
import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import polars as pl

from hustings.errors import HustingsError
from hustings.files.reading.unpack import sha256
from hustings.folders import cache_folder
from hustings.output.atomic import write_bytes

_DATA_LAYERS = ("data", "files", "core", "numerics")
_KEPT_IN_MEMORY = 96  # tables; a report reads about 70, of 40 MB in all


def derived(
    name: str, inputs: Iterable[Path], build: Callable[[], pl.DataFrame], *, of_models: bool = False
) -> pl.DataFrame:
    """``build()``, or its stored answer if neither ``inputs`` nor hustings has changed since.

    ``name`` must carry every option that ``build`` depends on. Only its latest answer is kept.
    A stored answer's file name holds its checksum, so that a damaged one is built again.
    ``of_models`` says that ``build`` runs code from the layers above this one, wherever it is.
    """
    of_data = not of_models and build.__module__.startswith("hustings.data.")
    key = _checksum(" ".join([_code_stamp(of_data), *map(sha256, inputs)]).encode())
    folder = cache_folder() / "derived" / name
    for path in folder.glob(f"{key}-*.parquet"):
        with suppress(OSError):
            if (frame := _stored(path, path.stat().st_mtime_ns)) is not None:
                return frame.clone()
    frame, buffer = build(), io.BytesIO()
    frame.write_parquet(buffer)
    with suppress(OSError, HustingsError):  # a cache that cannot be written only costs time
        for stale in folder.glob("[!.]*.parquet"):
            stale.unlink()
        write_bytes(folder / f"{key}-{_checksum(buffer.getvalue())}.parquet", buffer.getvalue())
    return frame


@lru_cache(maxsize=_KEPT_IN_MEMORY)
def _stored(path: Path, _modified: int) -> pl.DataFrame | None:
    """The table, unless its file is damaged. One job asks for the same few many times."""
    content = path.read_bytes()
    return pl.read_parquet(content) if path.stem.endswith(f"-{_checksum(content)}") else None


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


@cache
def _code_stamp(of_data: bool) -> str:
    """A table built in ``hustings.data`` cannot depend on the layers above it."""
    package = Path(__file__).parents[2]
    folders = [package / name for name in _DATA_LAYERS] if of_data else [package]
    files = sorted(path for folder in folders for path in folder.rglob("*"))
    sources = [path for path in files if path.suffix in (".py", ".csv", ".toml")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
