"""The ``.forecast`` file: a zip of ``forecast.json``, Parquet tables and NumPy arrays."""

from __future__ import annotations

import datetime as dt
import io
import json
import re
import string
import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.errors import InputError
from hustings.forecasting.chamber import Chamber, seat_tables
from hustings.forecasting.conditioning import LinkedShare
from hustings.forecasting.outcomes import Outcomes
from hustings.forecasting.results.summary import Summary

FORMAT_VERSION = 3
"""Format 2 has no ``spread``, and its notes are sentences. Format 1 also lacks ``nation``, and has
``seats_needed`` in place of ``chambers``."""

_MAX_BYTES = 1024**3
_LONGEST_FORMAT = 5  # such as ",.0f"
_PLAIN = ("title", "model", "year", "version")
_MAPPINGS = ("diagnostics", "settings", "inputs")
_LINKED = ("tie_break", "popular_vote")
_ARRAYS = ("mean", "sd", "loadings", "shocks", "weights", "scale", "tail_weight", "spread")


def archive_bytes(forecast: Summary) -> bytes:
    """Everything. The same forecast gives the same bytes."""
    header = {
        "format": FORMAT_VERSION,
        **{name: getattr(forecast, name) for name in _PLAIN},
        **{name: dict(getattr(forecast, name)) for name in _MAPPINGS},
        "as_of": forecast.as_of and forecast.as_of.isoformat(),
        "chambers": [asdict(chamber) for chamber in forecast.chambers],
        "nation": forecast.nation and asdict(forecast.nation),
        "notes": [_stored(note) for note in forecast.notes],
        "details": list(forecast.details),
        "tail_ratio": forecast.outcomes.tail_ratio,
    }
    frames = {"table": forecast.table, "dropped": forecast.dropped}
    frames |= {f"details/{name}": frame for name, frame in forecast.details.items()}
    parts = {"forecast.json": json.dumps(header, indent=1, default=lambda x: x.tolist()).encode()}
    for name, frame in frames.items():
        frame.write_parquet(buffer := io.BytesIO())
        parts[f"{name}.parquet"] = buffer.getvalue()
    for name in _ARRAYS:
        np.save(buffer := io.BytesIO(), getattr(forecast.outcomes, name))
        parts[f"outcomes/{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return whole.getvalue()


def read_archive(content: bytes, origin: str) -> dict[str, Any]:
    """The fields of the forecast that ``content`` holds."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_BYTES:
                raise InputError(f"{origin} unpacks to more than a saved forecast's 1 GiB limit.")
            return _fields(archive, origin)
    except InputError:
        raise
    except Exception as error:  # zip, JSON, Parquet and NumPy each have their own
        raise InputError(
            f"{origin} is not a whole saved forecast ({error}). Save it again, under a name "
            "that ends in .forecast."
        ) from error


def _fields(archive: zipfile.ZipFile, origin: str) -> dict[str, Any]:
    header = json.loads(archive.read("forecast.json"))
    if header["format"] > FORMAT_VERSION:
        raise InputError(
            f"{origin} is in format {header['format']}, from hustings {header['version']}. This "
            f"release reads up to format {FORMAT_VERSION}: upgrade hustings."
        )

    def frame(name: str) -> pl.DataFrame:
        return pl.read_parquet(archive.read(f"{name}.parquet"))

    arrays = {
        name: np.load(io.BytesIO(archive.read(f"outcomes/{name}.npy")))
        for name in _ARRAYS
        if name != "spread" or header["format"] >= 3
    }
    stored = {
        **{name: header[name] for name in (*_PLAIN, *_MAPPINGS)},
        "as_of": header["as_of"] and dt.date.fromisoformat(header["as_of"]),
        "notes": tuple(map(_note if header["format"] >= 3 else _older_note, header["notes"])),
        "table": frame("table"),
        "dropped": frame("dropped"),
        "details": {name: frame(f"details/{name}") for name in header["details"]},
        "outcomes": Outcomes(**arrays, tail_ratio=header["tail_ratio"]),
    }
    typed = {
        attribute: stored[mapping].get(name)
        for attribute, mapping, name, _ in Summary.shown_fields()
    }
    if header["format"] == 1:
        chamber = Chamber(races=stored["table"].height, needed=header["seats_needed"])
        _, typed["control"] = seat_tables(stored["outcomes"], [chamber])
        return stored | typed | {"chambers": (chamber,)}
    chambers = tuple(
        Chamber(**chamber | {name: _linked_share(chamber.get(name)) for name in _LINKED})
        for chamber in header["chambers"]
    )
    return stored | typed | {"chambers": chambers, "nation": _linked_share(header["nation"])}


def _linked_share(stored: dict[str, Any] | None) -> LinkedShare | None:
    if stored is None:
        return None
    return LinkedShare(stored["mean"], stored["sd"], np.array(stored["loadings"]))


def _stored(note: Note) -> dict[str, Any]:
    dates = [name for name, fact in note.facts.items() if isinstance(fact, dt.date)]
    facts = {name: str(fact) if name in dates else fact for name, fact in note.facts.items()}
    parts = {"code": note.code, "weight": note.weight, "template": note.template}
    return parts | {"remedy": note.remedy, "facts": facts, "dates": dates}


def _note(stored: dict[str, Any]) -> Note:
    facts = stored["facts"]
    facts |= {name: dt.date.fromisoformat(facts[name]) for name in stored["dates"]}
    # A template can reach a value's attributes or pad it without limit, and a file may be anyone's.
    for _, name, form, _ in string.Formatter().parse(stored["template"]):
        if name is not None and (name not in facts or len(form or "") > _LONGEST_FORMAT):
            raise ValueError(f"a note names {name!r}")
    return Note(stored["code"], stored["weight"], stored["template"], stored["remedy"], **facts)


def _older_note(text: str) -> Note:
    """Its remedy begins with the first sentence that names a flag or a command."""
    found = re.search(r"(?<=\. )[^.]*(--[a-z]|`hustings )", text)
    cut = found.start() if found else len(text)
    weight = CHANGES if text.startswith("STALE INPUT") else ASSUMPTION
    return Note("saved", weight, "{text}", text[cut:], text=text[:cut].rstrip())
