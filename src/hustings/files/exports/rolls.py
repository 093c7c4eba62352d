"""From a scraped export's lists of voters to each chamber's roll calls.

The lists are mended and held against the clerk's counts, voters who have only a name are given
ids, and floor votes are told from committee votes.
"""

from dataclasses import replace
from itertools import permutations

import polars as pl

from hustings.core import names
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import NAY, YEA, RollCalls
from hustings.errors import InputError
from hustings.files import linking
from hustings.files.votes.vote_tables import from_long
from hustings.wording import option

_FULL_HOUSE = 0.95  # this quantile of the members listed on a vote is the chamber's size
_QUORUM = 0.5
_LARGEST_COMMITTEE = 0.75
_FEWEST_DOUBLED = 3  # names on one roll; fewer could be namesakes who came late
_REPORTED = r"(?i)(^|: )reported (favorably|from|out|as|with)"  # what only a committee does

_SUFFIX = r"(?i)^(jr|sr|ii|iii|iv)\.?$"
COUNTS = pl.Schema({"item": pl.String, "yeas": pl.Int64, "nays": pl.Int64})

_TOWN = r" of \p{Lu}.*$"  # Maine and Connecticut call the roll as "ALDER of York"


def checked(
    rows: pl.DataFrame, counts: pl.DataFrame, known: pl.DataFrame | None, origin: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rolls that list each voter once, and no more yeas or nays than were counted.

    Args:
        rows: ``id, name, item, vote`` and any other columns. The id may be blank.
        counts: ``item, yeas, nays``, for the rolls that the export counts.
        known: ``name`` from a members file.
        origin: The file of ``rows``, for messages.

    Returns:
        The rows to use, and ``kind, id, reason`` for the others, each with an ``item`` it is of.
    """
    counts = counts.filter(pl.col("yeas") + pl.col("nays") > 0)  # two zeros mean no count
    rows, doubled = _once_each(rows)
    suffix = pl.col("id").is_null() & pl.col("name").str.contains(_SUFFIX).fill_null(False)
    suffixes = rows.filter(suffix)
    rows, halves = _names_rejoined(rows.filter(~suffix), counts, known)
    excess = _excess(rows, counts)
    over = excess.filter(pl.max_horizontal("yeas", "nays") > 0)
    under = excess.filter(
        pl.max_horizontal("yeas", "nays") <= 0, pl.min_horizontal("yeas", "nays") < 0
    )
    rows = rows.join(over, on="item", how="anti", maintain_order="left")
    if rows.is_empty():
        raise InputError(
            f"{origin}: every roll call lists more yeas or nays than the export's own count. "
            f"Download it again, or give {option('members')} so that names split in two can be "
            "rejoined."
        )
    listing = [
        _listed_by_item(
            "copy", doubled, "item", "the export lists this roll's voters more than once"
        ),
        _listed_by_item(
            "voter", pl.concat([suffixes, halves]), "name", "is part of another voter's name"
        ),
        _listed_by_item(
            "vote", over, "item", "lists more yeas or nays than the export's own count"
        ),
        _listed_by_item(
            "voters", under, "item", "the export counts more on this roll than it lists"
        ),
    ]
    return rows, pl.concat(listing)


def identify(rows: pl.DataFrame, known: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Fill blank ids by name, within each chamber.

    A name is linked if it fits exactly one identified voter of the chamber, or else one person
    in the members file, and that person has no other entry on any of the same votes. A name that
    fits nobody becomes its own id. A name that could be two people is left out.
    A town after a name is ignored, unless it tells two voters apart.

    Args:
        rows: ``row, id, name, chamber, item, vote``.
        known: ``id, name`` from a members file.

    Returns:
        ``row, id, name, party, item, vote``, and the names not linked, listed by ``chamber``.
    """
    blank, rows = pl.col("id").is_null(), _without_towns(rows)
    nameless = rows.filter(blank & pl.col("name").is_null())
    named, identified = rows.filter(blank).drop_nulls("name").drop("id"), rows.filter(~blank)
    wanted = named.select("name", "chamber").unique().sort("name", "chamber")
    links = linking.link(wanted, _people(identified, known), blocks=[("chamber",)])
    unclear = set(links.ambiguous.select("name", "chamber").rows())
    linked = named.join(wanted.with_columns(id=links.ids), on=["name", "chamber"])
    if known is not None:
        linked, more = _from_members(linked, links.unmatched, identified, known)
        unclear |= more
    rows = pl.concat(
        [
            identified.with_columns(given=True, found=True),
            linked.with_columns(
                id=pl.coalesce("id", "typed"), given=False, found=pl.col("id").is_not_null()
            ),
        ],
        how="diagonal",
    )
    twice = rows.filter(~pl.col("given") & (pl.len().over("id", "item") > 1))
    unclear |= set(twice.select("name", "chamber").rows())
    keys = pl.DataFrame(list(unclear), wanted.schema, orient="row").with_columns(given=False)
    rows = rows.join(keys, on=keys.columns, how="anti").sort("row")
    if rows.is_empty():
        raise InputError("No voter in the export has an id or a name of their own.")
    alone = rows.filter(~pl.col("found"))
    listing = [
        _listed_by_chamber("row", nameless, "row", "has neither a voter id nor a name"),
        _listed_by_chamber("voter", keys, "name", "no id, and the name could be two people"),
        _listed_by_chamber(
            "link", alone, "typed", "no id, and the name fits nobody: scaled under the name"
        ),
    ]
    rows = rows.with_columns(name="typed")
    fullest = pl.col("name").sort_by(pl.col("name").str.len_chars().fill_null(0), "name").last()
    called = rows.select("id", "name").unique().group_by("id").agg(fullest)
    rows = rows.select("row", "id", "item", "vote").join(called, on="id", maintain_order="left")
    return rows.with_columns(party=pl.lit(None, pl.String)), pl.concat(listing)


def by_chamber(
    rows: pl.DataFrame,
    items: pl.DataFrame,
    left_out: pl.DataFrame,
    *,
    origin: str,
    state: str | None,
    session: str | None,
) -> list[RollCalls]:
    """One ``RollCalls`` for each chamber's floor, and one for its committees.

    A vote is a committee's if the export says so, if it lists at most half of the chamber, or
    if it lists under three quarters and its description mentions a committee. A vote to report a
    bill says nothing of the chamber's size, so where there are no others it is a committee's too.

    Args:
        rows: ``row, item, vote, id, name, party``, with ``row`` as numbered in ``origin``.
        items: ``item, chamber, committee, date, description`` for every item in ``rows``.
        left_out: ``kind, id, reason, item`` for what has been taken out of ``rows``.
        origin: The file of ``rows``, for messages.
        state: Put before each chamber's name.
        session: The session's name.
    """
    items = items.join(rows.group_by("item").len("listed"), on="item", how="left")
    reported = pl.col("description").str.contains(_REPORTED).fill_null(False)
    size = pl.col("listed").filter(~pl.col("committee") & ~reported).quantile(_FULL_HOUSE, "higher")
    share = (pl.col("listed") / size.over("chamber")).fill_null(0)
    mentioned = reported | pl.col("description").str.contains("(?i)committee").fill_null(False)
    small = (share <= _QUORUM) | (mentioned & (share < _LARGEST_COMMITTEE))
    empty = items.filter(pl.col("listed").is_null()).join(left_out, on="item", how="anti")
    left_out = pl.concat(
        [
            left_out,
            dropped("vote", empty["item"].sort(), "no member's vote is recorded").with_columns(
                item="id"
            ),
        ]
    ).join(items.select("item", "chamber"), on="item", maintain_order="left")
    items = items.drop_nulls("listed").with_columns(committee=pl.col("committee") | small)
    parts = []
    for chamber, committee in sorted(set(items.select("chamber", "committee").rows())):
        own = items.filter(chamber=chamber, committee=committee)
        cast = rows.join(own, on="item", how="semi", maintain_order="left")
        part = from_long(cast.drop("row"), cast["row"], origin)
        about = own.drop("chamber", "committee", "listed")
        # The floor comes first and lists what its chamber left out, if it has any votes.
        unlisted = left_out.filter(chamber=chamber).drop("item", "chamber")
        left_out = left_out.filter(pl.col("chamber") != chamber)
        body = [state, chamber, "committees"] if committee else [state, chamber]
        parts.append(
            replace(
                part,
                items=part.items.join(about, on="item", how="left", maintain_order="left"),
                session=session,
                body=" ".join(filter(None, body)),
                committee=committee,
                dropped=pl.concat([part.dropped, unlisted]),
            )
        )
    return parts


def _once_each(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One copy of each voter on a roll that repeats them, and the other copies.

    Namesakes stay. They are listed twice as a rule, or else are alone in that on several rolls.
    """
    entry = ("item", "id", "name", "vote")
    if rows.n_unique(entry) == rows.height:
        return rows, rows.clear()
    marked = rows.with_columns(times=pl.len().over(entry), turn=pl.int_range(pl.len()).over(entry))
    times, turn = pl.col("times"), pl.col("turn")
    listed = pl.col("item").len().over("item", "id", "name")
    marked = marked.with_columns(listed=listed, copies=times.min().over("item"))
    twice = pl.col("listed") > pl.col("copies")
    # How many of the voter's rolls have the name twice, and how many have it at all.
    marked = marked.with_columns(
        repeats=pl.col("item").filter(twice).n_unique().over("id", "name"),
        rolls=pl.col("item").n_unique().over("id", "name"),
    )
    slip = twice & (pl.col("listed") == times) & (2 * pl.col("repeats") < pl.col("rolls"))
    marked = marked.with_columns(slip=slip)
    several = (pl.col("slip") & (turn == 0)).sum().over("item") >= _FEWEST_DOUBLED
    doubled = pl.col("slip") & (several | (pl.col("repeats") == 1))
    first = pl.when(doubled).then(turn == 0).otherwise(turn * pl.col("copies") < times)
    kept = marked.select(first).to_series()
    return rows.filter(kept), rows.filter(~kept)


def _names_rejoined(
    rows: pl.DataFrame, counts: pl.DataFrame, known: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Make one voter of ``Vander`` and ``Molen``. Also returns the rows of the second halves.

    The halves have no id and the same record. Either together they end a member's name, or nobody
    else has that record and each of their yeas and nays is one more than was counted.
    """
    blank = pl.col("id").is_null() & pl.col("name").is_not_null()
    record = pl.struct("item", "vote").hash().sum()
    records = rows.filter(blank).group_by("name", maintain_order=True).agg(record=record)
    alike = records.group_by("record", maintain_order=True).agg("name")["name"]
    members = [] if known is None else list(map(names.normalise, known["name"].drop_nulls()))
    surnames = {" ".join(name.split()[-2:]) for name in members if name.count(" ") > 1}
    halves = [rows.clear()]
    for group in alike.filter(alike.list.len() > 1).to_list():
        words = {name: names.normalise(name) for name in group}
        pairs = [(a, b) for a, b in permutations(group, 2) if f"{words[a]} {words[b]}" in surnames]
        if not pairs and len(group) == 2 and _always_surplus(rows, counts, group[1]):
            pairs = [(group[0], group[1])]
        for first, second in pairs[:1]:
            half = blank & (pl.col("name") == second)
            halves.append(rows.filter(half))
            whole = pl.col("name").replace(first, f"{first} {second}")
            rows = rows.filter(~half).with_columns(
                name=pl.when(blank).then(whole).otherwise("name")
            )
    return rows, pl.concat(halves)


def _always_surplus(rows: pl.DataFrame, counts: pl.DataFrame, name: str) -> bool:
    cast = rows.filter(pl.col("name") == name, pl.col("vote").is_in([YEA, NAY]))
    cast = cast.join(_excess(rows, counts), on="item")
    surplus = pl.when(vote=YEA).then("yeas").otherwise("nays") > 0
    return cast.height > 0 and bool(cast.select(surplus.all()).item())


def _excess(rows: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """``item``, and how many more ``yeas`` and ``nays`` are listed than were counted."""
    once = rows.filter(pl.col("id").is_null() | pl.struct("item", "id").is_first_distinct())
    listed = once.group_by("item", maintain_order=True).agg(
        listed_yeas=(pl.col("vote") == YEA).sum(), listed_nays=(pl.col("vote") == NAY).sum()
    )
    return listed.join(counts, on="item", maintain_order="left").select(
        "item",
        yeas=pl.col("listed_yeas") - pl.col("yeas"),
        nays=pl.col("listed_nays") - pl.col("nays"),
    )


def _listed_by_item(kind: str, rows: pl.DataFrame, column: str, reason: str) -> pl.DataFrame:
    distinct = rows.unique(column, keep="first", maintain_order=True)
    return dropped(kind, distinct[column], reason).with_columns(distinct["item"])


def _without_towns(rows: pl.DataFrame) -> pl.DataFrame:
    """With the ``name`` to link by, and the name as ``typed``."""
    bare = pl.col("typed").str.replace(_TOWN, "")
    alone = pl.col("typed").n_unique().over("chamber", bare) == 1
    rows = rows.rename({"name": "typed"})
    voters = rows.select("typed", "chamber").unique()
    voters = voters.with_columns(name=pl.when(alone).then(bare).otherwise("typed"))
    return rows.join(voters, on=["typed", "chamber"], how="left", maintain_order="left")


def _listed_by_chamber(kind: str, rows: pl.DataFrame, column: str, reason: str) -> pl.DataFrame:
    distinct = rows.select(column, "chamber").unique().sort(column, "chamber")
    return dropped(kind, distinct[column], reason).with_columns(distinct["chamber"])


def _people(identified: pl.DataFrame, known: pl.DataFrame | None) -> pl.DataFrame:
    """Each chamber's identified voters, under every name that either file has for them."""
    people = identified.select("id", "chamber", "name").unique()
    if known is None:
        return people
    return pl.concat([people, people.drop("name").join(known.select("id", "name"), on="id")])


def _from_members(
    linked: pl.DataFrame, unmatched: pl.DataFrame, identified: pl.DataFrame, known: pl.DataFrame
) -> tuple[pl.DataFrame, set[tuple[str, str]]]:
    """Try the members who never vote under their id. Each can be claimed by one chamber only."""
    links = linking.link(
        unmatched, known.select("id", "name").join(identified, on="id", how="anti")
    )
    contested = pl.col("chamber").n_unique().over("match") > 1
    matches = links.matched.filter(~contested)
    linked = linked.join(matches, on=["name", "chamber"], how="left")
    unclear = [links.ambiguous, links.matched.filter(contested)]
    return (
        linked.with_columns(id=pl.coalesce("id", "match")).drop("match"),
        {key for frame in unclear for key in frame.select("name", "chamber").rows()},
    )
