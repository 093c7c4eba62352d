"""One identity, however it is spelt: ``007`` and ``7``, or ``O’NEIL`` and ``O'Neil``."""

import polars as pl

from hustings.core.districts import parse_district, parse_statewide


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


def seat_keys(names: pl.Series) -> pl.Series:
    """What is compared when seats' names are."""
    return identity_keys(pl.Series(list(map(_usual_name, names)), dtype=pl.String))


def _usual_name(name: str) -> str:
    statewide = parse_statewide(name)
    return parse_district(name) or (statewide.name if statewide else name)


def rows_of(names: pl.Series, districts: pl.Series) -> pl.Series:
    """Each name's position among the forecast's ``districts``; null if it is not there."""
    exact = {key: row for row, key in enumerate(identity_keys(districts))}
    usual: dict[str, int] = {}
    for row, key in enumerate(seat_keys(districts)):
        usual.setdefault(key, row)  # GA is the Senate's race, which comes before GA-governor
    keys = zip(identity_keys(names), seat_keys(names), strict=True)
    return pl.Series([exact.get(typed, usual.get(key)) for typed, key in keys], dtype=pl.Int64)
