"""A cache for tables that are slow to derive from public files."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl

from hustings.errors import HustingsError
from hustings.output.atomic import replacing
from hustings.sources.public.provenance import sha256
from hustings.sources.public.store import cache_folder


def derived(name: str, inputs: Iterable[Path], build: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """``build()``, or its stored answer if neither ``inputs`` nor hustings has changed since.

    ``name`` must carry every option that ``build`` depends on. Only its latest answer is kept.
    """
    key = hashlib.sha256(" ".join([_code_stamp(), *map(sha256, inputs)]).encode()).hexdigest()
    path = cache_folder() / "derived" / name / f"{key[:24]}.parquet"
    with suppress(OSError, pl.exceptions.PolarsError):
        return pl.read_parquet(path.read_bytes())
    frame = build()
    with suppress(OSError, HustingsError):  # a cache that cannot be written only costs time
        for stale in path.parent.glob("[!.]*.parquet"):
            stale.unlink()
        with replacing(path) as scratch:
            frame.write_parquet(scratch)
    return frame


@cache
def _code_stamp() -> str:
    files = sorted(Path(__file__).parents[2].rglob("*"))
    sources = [path for path in files if path.suffix in (".py", ".csv", ".toml")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
