"""One identity, however it is spelt: ``007`` and ``7``, or ``O’NEIL`` and ``O'Neil``."""

import polars as pl

from hustings.core.districts import SPECIAL_MARK, parse_district, parse_statewide
from hustings.core.seats import parse_seat, seat_keys

_MOST_IN_SOUTH_DAKOTA = 2  # its seats in the House, until 1982


def identity_keys(names: pl.Series) -> pl.Series:
    """What is compared when ids or names are. Case, spacing and leading zeros do not count."""
    plain = names.str.normalize("NFKC").str.to_lowercase()
    plain = plain.str.replace_all("[’‘ʼ`]", "'").str.replace_all("[‐‑–—]", "-")
    return plain.str.replace_all(r"\s+", " ").str.replace(r"^0+(\d+)$", "$1")


def one_spelling(names: pl.Series) -> pl.Series:
    """Each name as its identity is first spelt."""
    return spelt_as(names, names)


def spelt_as(names: pl.Series, known: pl.Series) -> pl.Series:
    """Each name as its identity is first spelt in ``known``; unchanged if it is not there."""
    distinct = names.drop_nulls().unique()
    spellings = known.drop_nulls().unique(maintain_order=True)
    keys = identity_keys(spellings)
    first = keys.is_first_distinct()
    matched = identity_keys(distinct).replace_strict(
        keys.filter(first), spellings.filter(first), default=distinct, return_dtype=pl.String
    )
    changed = matched != distinct
    if not changed.any():
        return names
    return names.replace(distinct.filter(changed), matched.filter(changed))


def one_seat_spelling(names: pl.Series) -> pl.Series:
    """House districts as ``PA-07``, and any other seat as its identity is first spelt."""
    distinct = names.drop_nulls().unique(maintain_order=True)
    typed = distinct.clear() if _are_senate_districts(distinct) else distinct
    usual = names.replace({name: parse_district(name) or name for name in typed})
    first: dict[object, str] = {}
    keys = seat_keys(usual.drop_nulls().unique(maintain_order=True).to_list())
    return usual.replace({name: first.setdefault(key, name) for name, key in keys.items()})


def _are_senate_districts(names: pl.Series) -> bool:
    """Whether ``SD 2`` stands among a legislature's seats, and so is not South Dakota's."""
    if not all((parse_district(name) or "SD").startswith("SD") for name in names):
        return False
    seats = [parse_seat(name) for name in names]
    numbers = [int(seat.name) for seat in seats if seat.chamber == "sd" and seat.name.isdecimal()]
    return max(numbers, default=0) > _MOST_IN_SOUTH_DAKOTA or any(s.chamber == "hd" for s in seats)


def _usual_name(name: str) -> str:
    statewide = parse_statewide(name)
    return parse_district(name) or (statewide.name if statewide else name)


def rows_of(names: pl.Series, districts: pl.Series) -> pl.Series:
    """Each name's position among the forecast's ``districts``; null if it is not there.

    A state's name also stands for its special election, if that is its only race.
    """
    known, usual = ([_usual_name(name) for name in each] for each in (districts, names))
    specials = [name if name in usual else name.removesuffix(SPECIAL_MARK) for name in known]
    seats = seat_keys([*known, *usual])
    steps = (
        (identity_keys(names), identity_keys(districts)),
        (usual, known),  # GA is the Senate's race, which comes before GA-governor
        (usual, specials),
        ([seats[name] for name in usual], [seats[name] for name in known]),
    )
    rows = pl.Series(dtype=pl.Int64).clear(len(names))
    for wanted, keys in steps:
        first = {key: row for row, key in reversed(list(enumerate(keys)))}
        rows = rows.fill_null(pl.Series([first.get(key) for key in wanted], dtype=pl.Int64))
    return rows


def named_as(names: pl.Series, districts: pl.Series) -> pl.Series:
    """Each seat as ``districts`` spell it; unchanged if it is not among them."""
    distinct, known = names.drop_nulls().unique(), districts.unique(maintain_order=True)
    return names.replace(distinct, known.gather(rows_of(distinct, known)).fill_null(distinct))
