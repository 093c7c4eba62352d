"""Who stood in each House race since 1976, and which of them were already members."""

from pathlib import Path

import polars as pl

from hustings.core.calendar import congress_elected_in, congress_sitting_in
from hustings.core.names import with_readable_names
from hustings.core.tables.races import SIGN, STATE
from hustings.data.cache.derived import derived
from hustings.data.cache.store import Store
from hustings.data.publishers import committee_seats, jacobson, mactan, returns
from hustings.data.publishers.voteview_history import chamber_members, member_paths
from hustings.files.linking import link

SITTING = congress_sitting_in(pl.col("year"))
"""The Congress that sits during ``year``'s campaign."""


def ballots(store: Store, year: int) -> pl.DataFrame:
    """The candidates of every certified election, and of later ones up to ``year``.

    To the returns it adds ``won, unofficial, incumbent, last_district, icpsr, bioguide``.
    An incumbent has the name of a member of the sitting Congress, and a second source agrees that
    they are running. The second source keeps out a member's namesake or heir, and those who joined
    the sitting Congress by a special election on election day itself.
    """
    name = f"ballots-{max(returns.at_hand(store, year))}"
    return derived(
        name, ballot_paths(store, year), lambda: with_readable_names(_build(store, year))
    )


def ballot_paths(store: Store, year: int) -> list[Path]:
    """The files that :func:`ballots` reads."""
    sources = returns.at_hand(store, year)
    counts = {source.entry.name: source.entry for source in sources.values()}
    lists = [
        entry for each in _unlisted(store, year) if (entry := committee_seats.members_entry(each))
    ]
    return [
        *store.locate([*counts.values(), jacobson.HOUSE, mactan.INCUMBENTS]),
        *member_paths(store, *_congresses(store, year)),
        *filter(None, map(store.optional, lists)),
    ]


def members(store: Store, year: int) -> pl.DataFrame:
    """Representatives by Congress, up to those elected in the last year of :func:`ballots`."""
    return chamber_members(store, *_congresses(store, year))


def listed_incumbents(store: Store) -> pl.DataFrame:
    """``year, district, incumbent, redrawn`` by Jacobson while his file lasts, then by Mac Tan."""
    older = jacobson.house(store).select("year", "district", "incumbent", redrawn="redistricted")
    newer = store.load(mactan.INCUMBENTS).filter(pl.col("year") > jacobson.LAST_YEAR)
    return pl.concat([older, newer]).unique(["year", "district"], keep="first")


def _congresses(store: Store, year: int) -> tuple[int, int]:
    """The last Congress whose members the record needs, and the last that it can use."""
    last = max(returns.at_hand(store, year))
    return congress_elected_in(min(last, mactan.LAST_YEAR)), congress_elected_in(last)


def _unlisted(store: Store, year: int) -> list[int]:
    """The counted elections that come after the lists of incumbents end."""
    return [each for each in returns.at_hand(store, year) if each > mactan.LAST_YEAR]


def _candidates(store: Store, year: int) -> pl.DataFrame:
    """Each election's candidates, from its best source, and who ``won``."""
    sources, parts = returns.at_hand(store, year), []
    for source in {source.entry.name: source for source in sources.values()}.values():
        years = [each for each in sources if sources[each] is source]
        people = store.table(source.entry).filter(pl.col("year").is_in(years))
        parts.append(people.with_columns(unofficial=source.unofficial is not None))
    return pl.concat(parts, how="diagonal_relaxed")


def _seated(store: Store, year: int) -> pl.DataFrame:
    """``congress, id, name, party, state, district`` of those who sat during unlisted campaigns."""
    text = dict.fromkeys(("id", "name", "party", "state", "district"), pl.String)
    parts = [pl.DataFrame(schema={**text, "congress": pl.Int64})]
    for each in _unlisted(store, year):
        entry = committee_seats.members_entry(each)
        if entry and (path := store.optional(entry)):
            sitting = pl.lit(congress_elected_in(each) - 1, pl.Int64)
            parts.append(entry.read(path).rename({"bioguide": "id"}).with_columns(congress=sitting))
    return pl.concat(parts)


def _build(store: Store, year: int) -> pl.DataFrame:
    people = _candidates(store, year).with_columns(state=STATE, congress=SITTING)
    people = people.filter(pl.col("party").is_not_null())
    race = ("year", "district")
    known = members(store, year).filter(pl.col("congress") >= people["congress"].min())
    known, seated = known.with_columns(icpsr="id", id="bioguide"), _seated(store, year)
    place = ("congress", "district")
    seat = (*place, "party")

    # A winner is the new Congress's member for that seat, whatever name the ballot used.
    winners = people.filter("won").with_columns(pl.col("congress") + 1)
    winners = winners.with_columns(link(winners, known, blocks=[seat, place], loose=True).ids)
    aliases = pl.concat(
        frame.select("id", "name", "state", *seat) for frame in (known, winners, seated)
    )
    blocks = [seat, ("congress", "state", "party"), place]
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
    # Once the lists of incumbents end, the second source is who sat during the campaign.
    sat = pl.struct("congress", id="sure").is_in(
        seated.select(pl.struct("congress", "id")).to_series().implode()
    )
    unchecked = ~pl.col("congress").is_in(seated["congress"].implode())
    unlisted = pl.col("year") > mactan.LAST_YEAR
    incumbent = (
        pl.when(unlisted)
        .then(pl.col("sure").is_not_null() & (sat | unchecked))
        .otherwise(incumbent)
    )
    people = (
        people.join(listed_incumbents(store), on=race, how="left")
        .join(winners.select(*race, "id"), on=race, how="left")
        .with_columns(member=member, incumbent=incumbent.fill_null(False))
        .with_columns(
            bioguide=pl.coalesce(pl.when("incumbent").then("member"), pl.when("won").then("id"))
        )
        .with_columns(congress=pl.when("incumbent").then(SITTING).otherwise(SITTING + 1))
    )
    last = winners.select("congress", bioguide="id", last_district="district")
    records = known.unique(["congress", "bioguide"], keep="last", maintain_order=True)
    person = ["congress", "bioguide"]
    return (
        people.join(last.unique(person), on=person, how="left")
        .join(records.select(*person, "icpsr"), on=person, how="left")
        .select(
            *(*race, "name", "party", "votes", "final", "write_in", "independent", "won"),
            "unofficial",
            *("incumbent", pl.when("incumbent").then("last_district"), "icpsr", "bioguide"),
        )
        .sort(*race, "party", "name")
    )
