"""A user's edits of one election's public races."""

import polars as pl

from hustings.core.districts import parse_district, parse_statewide
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.races import PLACE, SIDES, conformed
from hustings.data.cache.store import Store
from hustings.data.record.statewide.candidates import candidates
from hustings.data.record.statewide.people import person_keys
from hustings.errors import InputError, some

_LAST_KNOWN_MAP = 2030
_ABOUT_INCUMBENT = {"freshman", "appointed", "last_district", "incumbent_icpsr", "incumbent_score"}


def filled(races: pl.DataFrame, *, has_last_district: bool | None = None) -> pl.DataFrame:
    """Defaults for what a user's table leaves unsaid.

    Without a column ``last_district``, an incumbent won the same seat unless it was redrawn.
    """
    if has_last_district is None:
        has_last_district = "last_district" in races.columns
    running = pl.col("incumbent") != 0
    stayed = pl.when(~pl.col("redrawn"), ~pl.col("appointed")).then(pl.coalesce("seat", "district"))
    return (
        conformed(races)
        .with_columns(
            pl.col("incumbent").fill_null(0),
            pl.col("freshman", "appointed", "redrawn", "holder_unknown").fill_null(False),
        )
        .with_columns(pl.col("holder_unknown") & ~running, pl.col("appointed") & running)
        .with_columns(
            last_district=pl.when(running).then("last_district" if has_last_district else stayed)
        )
    )


def laid_over(
    store: Store, own: pl.DataFrame, public: pl.DataFrame, office: Office
) -> pl.DataFrame:
    """A user's rows of one year, with the ``public`` values of the columns that they lack."""
    _check_names(own, public, office)
    own = own.drop(*PLACE, "special", strict=False)
    lacking = [name for name in public.columns if name not in own.columns and name != "assumed"]
    known = public.select("district", *lacking, held=pl.col("incumbent"))
    rows = own.join(known, on="district", how="left", maintain_order="left")
    # What the record says of a member does not hold for someone whom the user puts in their place.
    same = pl.col("incumbent") == pl.col("held")
    rows = rows.with_columns(pl.when(same).then(name) for name in _ABOUT_INCUMBENT & set(lacking))
    rows = filled(rows).with_columns(pl.col("president").fill_null(public["president"][0]))
    return with_persons(store, rows, public) if office.statewide else rows


def added_specials(own: pl.DataFrame, table: pl.DataFrame, office: Office) -> pl.DataFrame:
    """``year, district, seat, state, election`` of special elections that only the user has."""
    year = own["year"][0]
    up = table.filter(year=year)
    rows = []
    new = conformed(own).join(up, on="district", how="anti", maintain_order="left")
    for district, seat in new.select("district", "seat").iter_rows():
        race = parse_statewide(district)
        if race is None or not race.special:
            continue
        free = set(table.filter(state=race.state)["seat"]) - set(up["seat"])
        if seat is None and len(free) == 1:
            [seat] = free
        if seat not in free:
            choice = f"Give its seat, one of {some(sorted(free))}." if free else "Remove the row."
            raise InputError(f"The record has no race {district} in {year}. {choice}")
        rows.append((year, district, seat, race.state, office.election_day(year)))
    schema = {"year": pl.Int64, **dict.fromkeys(("district", "seat", "state"), pl.String)}
    return pl.DataFrame(rows, {**schema, "election": pl.Date}, orient="row")


def with_persons(store: Store, rows: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """One year's ``rows``, in which a name that is not as it was ``before`` has its own person."""
    year = rows["year"][0]
    known = candidates(store, year).filter(pl.col("party").is_not_null() | pl.col("won"))
    old = rows.select("district").join(before, on="district", how="left", maintain_order="left")
    for side in SIDES.values():
        name, person = f"{side}_name", f"{side}_person"
        renamed = rows[name].ne_missing(old[name])
        unchanged = rows[person].eq_missing(old[person]) | rows[person].is_null()
        if (renamed & unchanged).any():
            found = person_keys(rows.select("state", "year", name=name), known)
            rows = rows.with_columns(
                found.zip_with(renamed & unchanged, rows[person]).alias(person)
            )
    return rows


def _check_names(own: pl.DataFrame, public: pl.DataFrame, office: Office) -> None:
    year, unknown = own["year"][0], set(own["district"]) - set(public["district"])
    if office == HOUSE and year > _LAST_KNOWN_MAP:  # the census moves seats between states
        unknown = {name for name in unknown if parse_district(name) is None}
    if unknown and office.statewide:
        raise InputError(
            f"{year} has no {office.name} race named {some(sorted(unknown))}. Write races like GA, "
            "or GA-special to add a special election."
        )
    if unknown:
        raise InputError(
            f"The races name districts that the House of {year} lacks: {some(sorted(unknown))}. "
            "Write districts like PA-07, or choose another --office. For your own chamber, add "
            "earlier years with their dem_share for the model to learn from."
        )
