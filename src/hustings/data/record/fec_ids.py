"""Finding candidates among those who registered with the FEC."""

from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.names import likeness
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.races import STATE
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk, fec_snapshots, legislators, returns
from hustings.files.linking import link
from hustings.files.reading.own import Source

_FILER = pl.Schema(
    {
        **dict.fromkeys(("fec_id", "name", "party", "state", "district"), pl.String()),
        **dict.fromkeys(("standing", "committee"), pl.String()),
        "year": pl.Int64(),
        "receipts": pl.Float64(),
        "through": pl.Date(),
    }
)
_TWO_WORDS = r"^(\w+), (\w+)$"
_BLOCKS = (
    ("district", "party", "current"),
    ("state", "party", "current"),
    ("district", "party"),
    ("district",),
    ("state", "party"),
)


def register_paths(store: Store, year: int) -> list[Path]:
    """The files that :func:`with_fec_ids` reads, as far as they are out."""
    entries = [*_lists(year), *legislators.EVERYONE]
    if year <= returns.last_counted():
        return store.locate(entries)
    return list(filter(None, map(store.optional, entries)))


def register(store: Store, year: int, office: Office = HOUSE) -> pl.DataFrame:
    """``id, name, party, state, district, committee, current, challenger, raised`` of one chamber's
    filers. A senator's ``district`` is the state.

    ``current`` marks those who filed for this election. A ``challenger`` is one of them who is
    neither a sitting member nor using the same committee for another office. Copies of the FEC's
    master list have gaps, so whoever is in its totals counts too. Until a cycle has any file,
    the filers of the one before stand in, and none of them is ``current``.
    """
    found = [(entry, path) for entry in _lists(year) if (path := store.optional(entry))]
    if not found and year > returns.last_counted():
        earlier = register(store, office.previous_election(year), office)
        return earlier.with_columns(current=False, challenger=False)

    def build() -> pl.DataFrame:
        tables = [pl.DataFrame(schema=_FILER), *(entry.read(path) for entry, path in found)]
        rows = pl.concat(tables, how="diagonal_relaxed")
        # Each id's first row is the master list's, or else that of its latest totals.
        reported = (pl.col("through").dt.year() == year) & (pl.col("receipts") > 0)
        filers = rows.with_columns(
            year=pl.coalesce("year", pl.when(reported).then(year)),
            raised=pl.col("receipts").max().over("fec_id").fill_null(0),
        ).unique("fec_id", keep="first", maintain_order=True)
        ours = pl.col("fec_id").str.starts_with(str(office.fec_letter))
        current = pl.col("year").eq_missing(year)
        elsewhere = pl.col("committee").is_in(filers.filter(~ours & current)["committee"].implode())
        challenger = current & pl.col("standing").ne_missing("I") & ~elsewhere.fill_null(False)
        if office.statewide:
            filers = filers.with_columns(district="state")
        return filers.select(
            *("name", "party", "state", "district", "committee", "raised"),
            id="fec_id",
            current=current,
            challenger=challenger,
        ).filter(pl.col("id").str.starts_with(str(office.fec_letter)))

    return derived(f"fec-register-{office.key}-{year}", [path for _, path in found], build)


def _lists(year: int) -> list[Entry[pl.DataFrame]]:
    master = [fec_bulk.candidates_entry(year)] if year >= fec_bulk.FIRST_CANDIDATES else []
    copies = [snapshot.entry for snapshot in reversed(fec_snapshots.snapshots(year))]
    return [*master, fec_bulk.totals_entry(year), *copies]


def with_fec_ids(
    store: Store,
    people: pl.DataFrame,
    year: int,
    overrides: Source | None = None,
    office: Office = HOUSE,
) -> pl.DataFrame:
    """Add ``fec_id``, ``fec_ids`` and ``committee`` to one year's candidates.

    ``people`` has ``year, district, party, name, incumbent, bioguide``. ``fec_ids`` lists all of a
    person's ids for the chamber. Members are also found by bioguide id, but only sitting ones, so
    that being found never depends on having won.
    """
    filers = register(store, year, office)
    rows = people.select("year", "district", "party", "name", state=STATE, current=True)
    if office.statewide:  # a filer does not say which of a state's races they are in
        filers = filers.join(
            rows.select("state", race="district").unique(maintain_order=True),
            on="state",
            how="left",
            maintain_order="left_right",
        )
        filers = filers.with_columns(district=pl.coalesce("race", "state")).drop("race")
    # Some candidates put their given name in the surname's box.
    swapped = filers.filter("current", pl.col("name").str.contains(_TWO_WORDS))
    names = pl.concat(
        [filers, swapped.with_columns(pl.col("name").str.replace(_TWO_WORDS, "$2, $1"))]
    )
    links = link(rows, names, blocks=_BLOCKS, loose=True, overrides=overrides)
    tied = links.ambiguous.select("district", "party", "name", tied="candidates")
    found = rows.join(
        tied.unique(), on=["district", "party", "name"], how="left", maintain_order="left"
    )
    served = dict(legislators.people(store).select("bioguide", "fec_ids").iter_rows())
    about = {row["id"]: row for row in filers.iter_rows(named=True)}
    sharing = dict(filers.drop_nulls("committee").group_by("committee").agg("id").iter_rows())
    overruled = pl.repeat(False, rows.height, eager=True)
    if overrides is not None:
        overruled = links.ids.ne_missing(link(rows, names, blocks=_BLOCKS, loose=True).ids)

    rivals = {
        (seat, party): ids
        for seat, party, ids in filers.filter("current")
        .group_by("district", "party")
        .agg("id")
        .iter_rows()
    }

    def standing(id_: str) -> tuple[float, bool, bool, str]:
        """The id under which they raised most comes first."""
        filer = about.get(id_, {})
        return -filer.get("raised", 0), not filer.get("current"), not filer.get("committee"), id_

    def registered_again(id_: str) -> set[str]:
        """The ids that give the same name for the same seat and party."""
        filer = about[id_]
        others = rivals.get((filer["district"], filer["party"]), ())
        return {one for one in others if likeness(filer["name"], about[one]["name"] or "")}

    lists = []
    members = people.select(pl.when("incumbent").then("bioguide")).to_series()
    linked = zip(rows["name"], links.ids, found["tied"], members, overruled, strict=True)
    for name, id_, ties, member, fixed in linked:
        if office.statewide and not fixed and id_ in about and _is_predecessor(about[id_], name):
            id_ = None
        ids = {id_} if id_ else set()
        if not fixed:
            # Namesakes of one party in one state are one person who registered twice.
            ids |= set((ties or "").split()) | {
                one for one in served.get(member, ()) if one.startswith(str(office.fec_letter))
            }
            if id_ in about:
                ids |= registered_again(id_)
            ids |= {
                other
                for one in ids & about.keys()
                for other in sharing.get(about[one]["committee"], ())
            }
        lists.append(sorted(ids, key=standing))
    fec_ids = pl.Series("fec_ids", lists, pl.List(pl.String))
    committees = {id_: filer["committee"] for id_, filer in about.items()}
    return people.with_columns(
        fec_ids,
        fec_id=fec_ids.list.first(),
        committee=fec_ids.list.first().replace_strict(
            committees, default=None, return_dtype=pl.String
        ),
    )


def _is_predecessor(filer: dict[str, Any], name: str) -> bool:
    """Whether a sitting senator shares only a surname with a candidate, who may be a relative."""
    return bool(filer["current"] and not filer["challenger"] and not likeness(name, filer["name"]))
