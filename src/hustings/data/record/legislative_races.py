"""From a legislature's candidates to its races: seats, incumbents, results and maps."""

import polars as pl

from hustings.core import count, slates
from hustings.core.calendar import CENSUS_YEARS
from hustings.core.offices import Office
from hustings.core.tables.races import SIDES, SIGN, conformed
from hustings.data.record.schedule import INDEPENDENT_SEAT, NEARLY_ALL
from hustings.files.linking import link

RACE = ("year", "district", "special")

_NEW_MAP = 2  # a census gives new districts from the year that ends in 2
_RENUMBERED = 0.15  # where more of the returning members change district, the map is new
_WRITTEN_IN = 0.03  # a party's candidate with less was a write-in, though few sources say so
_SEAT = ("year", "seat", "special")
_MAP = (pl.col("year") - _NEW_MAP) // CENSUS_YEARS
_NATURAL_ORDER = pl.col("seat").str.extract(r"^(\d+)").cast(pl.Int64)


def legislative_races(people: pl.DataFrame, office: Office, year: int) -> pl.DataFrame:
    """A row for each seat of each election up to ``year`` that ``people`` stood in."""
    people = _with_members(_with_usual_seats(people), office.term)
    return _with_maps(_races(people, office, year))


def _with_usual_seats(people: pl.DataFrame) -> pl.DataFrame:
    """A district elects the same number all through one map; a special election fills one seat."""
    regular = people.filter(~pl.col("special")).unique(RACE).sort("year")
    usual = regular.group_by("district", map=_MAP, maintain_order=True).agg(
        usual=pl.col("seats").drop_nulls().mode().min()
    )
    usual = usual.with_columns(pl.col("usual").forward_fill().over("district"))
    people = people.with_columns(map=_MAP).join(
        usual, ["district", "map"], "left", maintain_order="left"
    )
    return people.with_columns(seats=pl.col("usual").fill_null(1)).drop("usual", "map")


def _with_members(people: pl.DataFrame, term: int) -> pl.DataFrame:
    """Add ``member``, for a candidate who won a seat within the last term, and their ``origin``.

    Where the district's last winners have no names, the source's own flag says who is a member.
    """
    people = people.sort("year", ~pl.col("special"), "district", "name", "party").with_row_index()
    winners = people.filter("won").drop_nulls("name")
    found = []
    for (year,), rows in people.group_by("year", maintain_order=True):
        earlier = (pl.col("year") < year) | (pl.col("special") & (pl.col("year") == year))
        sitting = winners.filter(earlier, pl.col("year") >= year - term)
        sitting = sitting.unique(["district", "name"], keep="last", maintain_order=True)
        found.append(_linked(rows, sitting, year))
    people = pl.concat(found)
    flagged = pl.col("incumbent").fill_null(False) & ~pl.col("named")
    return people.with_columns(member=pl.col("origin").is_not_null() | flagged)


def _linked(rows: pl.DataFrame, sitting: pl.DataFrame, year: int) -> pl.DataFrame:
    """One year's candidates, each with the district that they hold. A special's winner is new."""
    held = sitting.with_columns(id="district")
    blocks = [("district", "party"), ("district",), ("party",)]
    origin = link(rows, held.filter(pl.col("year") < year), blocks=blocks, loose=True).ids
    lately = link(rows, held.filter(year=year), blocks=blocks, loose=True).ids
    rows = rows.with_columns(origin=pl.coalesce(pl.when(~pl.col("special")).then(lately), origin))
    # Someone who shares the name of a member who is running at home is not that member.
    at_home = rows.filter(pl.col("origin") == pl.col("district")).select(
        "origin", "party", home=True
    )
    rows = rows.join(at_home.unique(), ["origin", "party"], "left", maintain_order="left")
    namesake = pl.col("home") & (pl.col("origin") != pl.col("district")) & (pl.col("seats") == 1)
    return rows.with_columns(
        origin=pl.when(~namesake.fill_null(False)).then("origin"),
        named=pl.col("district").is_in(sitting["district"].implode())
        & pl.col("name").is_not_null(),
    ).drop("home")


def _races(people: pl.DataFrame, office: Office, year: int) -> pl.DataFrame:
    """A row for each seat of each race, with its result and with what was known before it."""
    # A special election in a district of several seats could be for any of them.
    people = people.filter(~pl.col("special") | (pl.col("seats") == 1))
    people = count.on_sides(_with_sitting_independents(people), RACE).with_columns(final=True)
    seats = people.group_by(RACE, maintain_order=True).agg(
        pl.col("state", "election", "decided", "seats", "lean").first(),
        called=pl.col("won").any(),
        independent_member=(pl.col("member") & pl.col("party").is_null()).any(),
    )
    seats = seats.with_columns(place=pl.int_ranges(1, pl.col("seats") + 1)).explode("place")
    seats = seats.with_columns(seat=slates.seat_name(pl.col("district"), pl.col("place")))

    by_votes = _in_seats(people, "won", "votes")
    results = count.results(by_votes, office, _SEAT).drop("independent")
    earlier_winner = pl.col("won") & (pl.col("year") < year)
    on_ballot = people.filter(~pl.col("write_in") | pl.col("member"))
    races = seats.join(results, _SEAT, "left", maintain_order="left")
    races = races.join(
        _members(_in_seats(on_ballot, "member")), _SEAT, "left", maintain_order="left"
    )
    names = _names(_in_seats(on_ballot, earlier_winner, "member"))
    races = races.join(names, _SEAT, "left", maintain_order="left")

    alone = pl.when(pl.col("sides").list.len() == 1).then(pl.col("sides").list.first())
    whole = _is_whole_ballot(people, year)
    races = races.with_columns(
        pl.col("incumbent").fill_null(0),
        dem_share=pl.when(pl.col("dem_share").is_between(_WRITTEN_IN, 1 - _WRITTEN_IN)).then(
            "dem_share"
        ),
        winner=pl.coalesce("winner", pl.when("called").then(pl.lit("I"))),
        certain=pl.when(pl.col("dem_share").is_null(), whole | (pl.col("year") < year)).then(alone),
        district=pl.when("special").then(pl.col("seat") + "-special").otherwise("seat"),
        seats=pl.when(pl.col("seats") > 1).then("seats"),
        assumed=pl.when(pl.col("year") == year, pl.col("independent_member")).then(
            pl.lit(INDEPENDENT_SEAT)
        ),
    )
    return conformed(_with_freshmen(races)).sort("year", "special", _NATURAL_ORDER, "seat")


def _with_sitting_independents(people: pl.DataFrame) -> pl.DataFrame:
    """A member of neither party who faces just one of them stands for the other's side."""
    party = pl.col("party")
    rivals = party.filter(~pl.col("write_in")).drop_nulls()
    only_rival = pl.when(rivals.n_unique() == 1).then(rivals.first()).over(RACE)
    stands = pl.col("member") & party.is_null()
    return people.with_columns(
        caucus=pl.when(stands).then(only_rival.replace({"D": "R", "R": "D"}))
    )


def _in_seats(people: pl.DataFrame, *best_first: str | pl.Expr) -> pl.DataFrame:
    """Add each candidate's ``seat``. A slate fills its district's from the party's own end."""
    ranked = people.sort(*best_first, "name", descending=True, nulls_last=True, maintain_order=True)
    rank = pl.int_range(1, pl.len() + 1).over(*RACE, "party")
    place = pl.when(party="D").then(rank).when(party="R").then(pl.col("seats") + 1 - rank)
    ranked = ranked.with_columns(seat=slates.seat_name(pl.col("district"), place))
    return ranked.filter((pl.col("seats") == 1) | place.is_between(1, pl.col("seats")))


def _members(people: pl.DataFrame) -> pl.DataFrame:
    """Each seat's ``incumbent``, where they came from, and the ``sides`` that are on its ballot."""
    sitting = pl.col("member") & pl.col("party").is_not_null()
    moved = pl.col("origin") != pl.col("district")
    return people.group_by(_SEAT).agg(
        incumbent=pl.col("party")
        .filter(sitting)
        .unique()
        .replace_strict(SIGN, return_dtype=pl.Int64)
        .sum(),
        last_district=pl.col("origin")
        .sort_by(moved, "origin")
        .filter(sitting.sort_by(moved, "origin"))
        .first(),
        sides=pl.col("party").drop_nulls().unique(),
        independent=pl.col("party").filter("independent").first(),
    )


def _names(people: pl.DataFrame) -> pl.DataFrame:
    """Each side's first candidate for each seat."""
    return people.group_by(_SEAT).agg(
        pl.col("name").filter(party=party).first().alias(f"{side}_name")
        for party, side in SIDES.items()
    )


def _is_whole_ballot(people: pl.DataFrame, year: int) -> bool:
    """Whether ``year`` lists everyone who runs, so that a party with no candidate has none.

    A list of a few races, or of one party's candidates, says only who is in those.
    """
    regular = people.filter(~pl.col("special"))
    listed, earlier = regular.filter(year=year), regular.filter(pl.col("year") < year)
    districts = earlier.group_by("year").agg(pl.n_unique("district")).sort("year")["district"]
    usual = min(districts.tail(2), default=0)
    enough: bool = listed["district"].n_unique() >= NEARLY_ALL * usual
    both = listed["party"].drop_nulls().n_unique() == len(SIDES)
    return listed["votes"].count() > 0 or (enough and both)


def _with_freshmen(races: pl.DataFrame) -> pl.DataFrame:
    """A member is a freshman if their district had no member of their party in its last race."""
    district = slates.district_of(pl.coalesce("last_district", "seat"))
    last = (
        races.filter(~pl.col("special"))
        .group_by(then="year", origin=slates.DISTRICT)
        .agg(sat="incumbent")
    )
    races = races.with_columns(origin=district, then=pl.col("year") - 1).sort(
        "year", maintain_order=True
    )
    races = races.join_asof(last.sort("then"), on="then", by="origin", check_sortedness=False)
    side = pl.col("incumbent")
    return races.with_columns(
        freshman=(side != 0) & ~pl.col("sat").list.contains(side).fill_null(True)
    )


def _with_maps(races: pl.DataFrame) -> pl.DataFrame:
    """Mark as ``redrawn`` a seat's first race after a census, and any year of much renumbering."""
    regular = ~pl.col("special")
    last_map = pl.when(regular).then(_MAP).shift().forward_fill().over("seat")
    moved = (slates.district_of(pl.col("last_district")) != slates.DISTRICT).filter(regular)
    renumbered = (moved.mean() > _RENUMBERED).over("year")
    return races.with_columns(redrawn=((last_map != _MAP) | renumbered).fill_null(False) & regular)
