"""Every public file that hustings knows, gathered from the publishers' modules."""

import importlib
import pkgutil
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from typing import Any

from hustings.data import publishers
from hustings.data.cache.entry import Entry
from hustings.errors import InputError
from hustings.wording import command


def catalogue() -> list[Entry[Any]]:
    """All entries, grouped by publisher."""
    names = sorted(module.name for module in pkgutil.iter_modules(publishers.__path__))
    modules = [importlib.import_module(f"{publishers.__name__}.{name}") for name in names]
    return [entry for module in modules for entry in getattr(module, "ENTRIES", ())]


def publishers_of(names: Collection[str]) -> tuple[str, ...]:
    """The publishers of those ``names`` that are in the catalogue."""
    entries = catalogue() if names else []
    return tuple(sorted({entry.publisher for entry in entries if entry.name in names}))


def select(patterns: Sequence[str]) -> list[Entry[Any]]:
    """The entries with these names, or whose names start so or fit a wildcard pattern."""
    entries = catalogue()
    if isinstance(patterns, str):
        patterns = [patterns]
    chosen: dict[str, Entry[Any]] = {}
    for pattern in (pattern.lower() for pattern in patterns):
        matches = [
            entry
            for entry in entries
            if fnmatch(entry.name.lower(), pattern) or entry.name.lower().startswith(pattern + "-")
        ]
        if not matches:
            raise InputError(
                f"No data is named {pattern!r}. See {command('data list', 'list_data')}."
            )
        chosen |= {entry.name: entry for entry in matches}
    return list(chosen.values()) if patterns else entries
