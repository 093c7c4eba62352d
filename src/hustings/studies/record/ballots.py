"""Who stood in each House race since 1976, and which of them were already members."""

from typing import Any

import polars as pl

from hustings.sources.identity.names import link, with_readable_names
from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import jacobson, mactan, medsl
from hustings.sources.publishers.voteview_history import house_entries, house_members
from hustings.tables.districts import congress_elected_in
from hustings.tables.races import SIGN, STATE

SITTING = (pl.col("year") - 1788) // 2
"""The Congress that sits during ``year``'s campaign."""

_LAST_CONGRESS = congress_elected_in(medsl.LAST_YEAR)
BALLOT_ENTRIES: tuple[Entry[Any], ...] = (
    medsl.HOUSE,
    jacobson.HOUSE,
    mactan.INCUMBENTS,
    *house_entries(_LAST_CONGRESS),
)


def ballots() -> pl.DataFrame:
    """MIT's candidates, with ``incumbent``, ``last_district``, ``icpsr`` and ``bioguide``.

    An incumbent has the name of a member of the sitting Congress, and a second source agrees that
    a member of that party is running. The second source keeps out a member's namesake or heir,
    and those who joined the sitting Congress by a special election on election day itself.
    """
    return derived("ballots", store.locate(BALLOT_ENTRIES), lambda: with_readable_names(_build()))


def members() -> pl.DataFrame:
    """Representatives by Congress, up to those elected in the last year with returns."""
    return house_members(_LAST_CONGRESS)


def listed_incumbents() -> pl.DataFrame:
    """``year, district, incumbent, redrawn`` by Jacobson while his file lasts, then by Mac Tan."""
    older = jacobson.house().select("year", "district", "incumbent", redrawn="redistricted")
    newer = store.load(mactan.INCUMBENTS).filter(pl.col("year") > jacobson.LAST_YEAR)
    return pl.concat([older, newer]).unique(["year", "district"], keep="first")


def _build() -> pl.DataFrame:
    people = store.load(medsl.HOUSE).with_columns(state=STATE, congress=SITTING)
    race = ("year", "district")
    count = (pl.col("votes").fill_null(1) * pl.col("final")).rank("ordinal", descending=True)
    people = people.with_columns(won=count.over(race) == 1).filter(pl.col("party").is_not_null())
    known = members().filter(pl.col("congress") >= people["congress"].min())
    known = known.with_columns(icpsr="id", id="bioguide")
    seat = ("congress", "district", "party")

    # A winner is the new Congress's member for that seat, whatever name the ballot used.
    winners = people.filter("won").with_columns(pl.col("congress") + 1)
    winners = winners.with_columns(link(winners, known, blocks=[seat, seat[:2]], loose=True).ids)
    aliases = pl.concat([frame.select("id", "name", "state", *seat) for frame in (known, winners)])
    blocks = [seat, ("congress", "state", "party"), seat[:2]]
    people = people.with_columns(
        sure=link(people, aliases, blocks=blocks).ids,
        likely=link(people, aliases, blocks=[seat], loose=True).ids,
    )
    alone = pl.col("sure").is_null().all().over(*race, "party")
    member = pl.coalesce("sure", pl.when(alone).then("likely"))
    listed = pl.col("incumbent")
    paired = (listed == 0) & (
        pl.col("party").filter(member.is_not_null()).n_unique().over(race) == 2
    )
    incumbent = member.is_not_null() & ((listed == pl.col("party").replace_strict(SIGN)) | paired)
    people = (
        people.join(listed_incumbents(), on=race, how="left")
        .join(winners.select(*race, "id"), on=race, how="left")
        .with_columns(member=member, incumbent=incumbent.fill_null(False))
        .with_columns(
            bioguide=pl.coalesce(pl.when("incumbent").then("member"), pl.when("won").then("id"))
        )
        .with_columns(pl.col("congress") + ~pl.col("incumbent"))
    )
    last = winners.select("congress", bioguide="id", last_district="district")
    records = known.unique(["congress", "bioguide"], keep="last", maintain_order=True)
    person = ["congress", "bioguide"]
    return (
        people.join(last.unique(person), on=person, how="left")
        .join(records.select(*person, "icpsr"), on=person, how="left")
        .select(
            *(*race, "name", "party", "votes", "final", "write_in", "independent", "won"),
            *("incumbent", pl.when("incumbent").then("last_district"), "icpsr", "bioguide"),
        )
        .sort(*race, "party", "name")
    )
