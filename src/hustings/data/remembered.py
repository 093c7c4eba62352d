"""A cache for slow jobs, which find out only as they run which public files they need."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import polars as pl

from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store, find
from hustings.data.catalogue import catalogue

_FILES = "files"
_FILES_SCHEMA = {"name": pl.String, "read": pl.Boolean}

Job = Callable[[Store], Mapping[str, pl.DataFrame]]


def remembered(store: Store, name: str, job: Job, tables: Sequence[str]) -> list[pl.DataFrame]:
    """Some ``tables`` of a job, kept until hustings or a file that it read or lacked changes.

    ``name`` must carry every option that the job depends on. ``store`` is told of the job's files,
    whether or not it ran.
    """
    entries = {entry.name: entry for entry in catalogue()}

    @cache
    def run() -> dict[str, pl.DataFrame]:
        own = store.apart()
        made = job(own)
        files = [(x, x in own.read) for x in sorted({*own.read, *own.gaps} & entries.keys())]
        return {**made, _FILES: pl.DataFrame(files, _FILES_SCHEMA, orient="row")}

    def part(table: str) -> pl.DataFrame:
        return run()[table]

    kept = partial(derived, of_models=True)
    wanted = kept(f"{name}-wanted", [], partial(part, _FILES))["name"]
    paths = {each: path for each in wanted if (path := find(entries[each]))}
    files, *made = (
        kept(f"{name}-{table}", paths.values(), partial(part, table)) for table in (_FILES, *tables)
    )
    for each, was_read in files.rows():
        if was_read and (path := find(entries[each])):
            store.note_read(entries[each], path)
        else:
            store.note_gap(each)
    return made
