"""The races of a user's chamber that are due but not listed, with their last winners presumed."""

import polars as pl

from hustings.core import slates
from hustings.core.offices import Office
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.record.assumptions import BOTH_RUN, EITHER_PARTY, RUNS_AGAIN, assumed
from hustings.errors import InputError, some

NEARLY_ALL = 0.8
"""The share of seats that counts as all of them. A new map renames a few, and files lack a few."""

INDEPENDENT_SEAT = "an independent's seat goes to one of the parties"

_REGULAR = ~pl.col("special")


def with_due_races(rows: pl.DataFrame, office: Office, year: int) -> pl.DataFrame:
    """Add the races that are due in ``year``, and in any election since the last one listed."""
    last = rows.filter(_REGULAR, pl.col("year") < year)["year"].max()
    if not isinstance(last, int):
        return rows
    for each in office.elections(last + 1, year):
        before = rows.filter(pl.col("year") < each)
        listed = rows.filter(year=each)
        districts = _unlisted(before, listed, office, each)
        if each == year and office.follows_nation:
            districts += _unnumbered(before, listed, districts, office, year)
        if districts:
            rows = pl.concat([rows, _presumed(before, districts, each)])
            rows = rows.sort("year", maintain_order=True)
    return rows


def last_regular(rows: pl.DataFrame) -> pl.DataFrame:
    """``district, year`` of each district's last regular election."""
    regular = rows.filter(_REGULAR).select("year", district=slates.DISTRICT)
    return regular.group_by("district", maintain_order=True).agg(pl.max("year"))


def _districts(rows: pl.DataFrame) -> set[str]:
    return set(rows.select(slates.DISTRICT).to_series())


def _unlisted(before: pl.DataFrame, listed: pl.DataFrame, office: Office, year: int) -> list[str]:
    """The districts whose terms end in ``year``, unless new names or a new map replace them."""
    due = last_regular(before).filter(year=year - office.term)["district"]
    named = _districts(listed)
    missing = [district for district in due if district not in named]
    new = sorted(named - _districts(before))
    new_map = listed["redrawn"].any() and len(named) >= NEARLY_ALL * len(due)
    if new_map or len(new) >= len(missing):
        return []
    if new and not _numbers(named | set(due), office):
        raise InputError(
            f"The races of {year} leave out {some(missing)}, whose terms end then, and add "
            f"{some(new)}. List every race that is up. If the map is new, say so with a column "
            "'redrawn'."
        )
    return missing


def _numbers(districts: set[str], office: Office) -> list[int]:
    """The numbers of a U.S. chamber's districts, if all of them are plain numbers."""
    numbered = office.follows_nation and all(name.isdecimal() for name in districts)
    return sorted(map(int, districts)) if numbered else []


def _unnumbered(
    before: pl.DataFrame, listed: pl.DataFrame, due: list[str], office: Office, year: int
) -> list[str]:
    """The gaps in a U.S. chamber's numbers. Some states report no race that was not contested."""
    sitting = last_regular(before).filter(pl.col("year") > year - office.term)["district"]
    numbers = _numbers({*sitting, *_districts(listed), *due}, office)
    if not numbers:
        return []
    gaps = [str(number) for number in sorted(set(range(1, numbers[-1])) - set(numbers))]
    unknown = [district for district in gaps if district not in _districts(before)]
    if len(unknown) > (1 - NEARLY_ALL) * numbers[-1]:
        raise InputError(
            f"The {office.name} has districts up to {numbers[-1]}, but no race for "
            f"{len(unknown)} of them: {some(unknown)}. Add each one's last election, contested "
            "or not."
        )
    return gaps


def _presumed(before: pl.DataFrame, districts: list[str], year: int) -> pl.DataFrame:
    """The races of ``districts``, if whoever holds each seat runs again and is opposed."""
    winner = pl.coalesce("winner", "certain")
    name = pl.coalesce(
        pl.when(winner == party).then(f"{side}_name") for party, side in SIDES.items()
    )
    on_last_map = before.filter(_REGULAR).filter(
        pl.col("year") == pl.max("year").over(slates.DISTRICT)
    )
    seats = on_last_map.select(
        "seat", "district", "seats", "weight", "voters", place=slates.DISTRICT
    )
    holders = before.group_by("seat").agg(
        lean=pl.coalesce("lean_after", "lean").drop_nulls().last(),
        state=pl.col("state").last(),
        party=winner.last(),
        name=name.last(),
        won_as=pl.col("incumbent").last(),
    )
    side = pl.col("party").replace_strict(SIGN, default=0)
    rows = (
        pl.DataFrame({"place": districts})
        .join(seats, on="place", how="left", maintain_order="left_right")
        .join(holders, on="seat", how="left", maintain_order="left")
    )
    member = (
        pl.when(pl.col("seat").is_null())
        .then(pl.lit("a district that is in no election listed is like the rest"))
        .when(side != 0)
        .then(pl.lit(f"the last winner {RUNS_AGAIN}"))
        .when(pl.col("party").is_not_null())
        .then(pl.lit(INDEPENDENT_SEAT))
        .otherwise(pl.lit(EITHER_PARTY))
    )
    races = rows.with_columns(
        *(pl.when(party=party).then("name").alias(f"{x}_name") for party, x in SIDES.items()),
        pl.col("seat", "district").fill_null(pl.col("place")),
        year=year,
        incumbent=side,
        freshman=(side != 0) & (pl.col("won_as") != side).fill_null(False),
        last_district=pl.when(side != 0).then("seat"),
        may_retire=side != 0,
        holder_unknown=pl.col("party").is_null(),
        special=False,
        assumed=assumed(member, pl.lit(BOTH_RUN)),
    )
    return conformed(races)
