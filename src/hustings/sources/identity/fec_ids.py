"""Finding candidates among those who registered with the FEC."""

from typing import Any

import polars as pl

from hustings.sources.files.table import Source
from hustings.sources.identity.names import link
from hustings.sources.public import store
from hustings.sources.public.derived import derived
from hustings.sources.public.entry import Entry
from hustings.sources.publishers import fec_bulk, legislators
from hustings.tables.races import STATE

_TWO_WORDS = r"^(\w+), (\w+)$"
_BLOCKS = (
    ("district", "party", "current"),
    ("state", "party", "current"),
    ("district", "party"),
    ("district",),
    ("state", "party"),
)


def register_entries(year: int) -> list[Entry[Any]]:
    """The files that :func:`with_fec_ids` reads."""
    older = year < fec_bulk.FIRST_CANDIDATES
    return [
        (fec_bulk.totals_entry if older else fec_bulk.candidates_entry)(year),
        *legislators.ENTRIES,
    ]


def register(year: int) -> pl.DataFrame:
    """House filers: ``id, name, party, state, district, committee, current, challenger``.

    ``current`` marks those who filed for this election. A ``challenger`` is one of them who is
    neither a sitting member nor using the same committee for another office.
    """
    entry = register_entries(year)[0]
    [path] = store.locate([entry])

    def build() -> pl.DataFrame:
        filers: pl.DataFrame = entry.read(path)
        if year < fec_bulk.FIRST_CANDIDATES:
            blank = pl.lit(None, pl.String)
            filers = filers.with_columns(year=year, committee=blank, standing=blank)
        house, current = pl.col("fec_id").str.starts_with("H"), pl.col("year") == year
        elsewhere = pl.col("committee").is_in(
            filers.filter(~house & current)["committee"].implode()
        )
        challenger = current & pl.col("standing").ne_missing("I") & ~elsewhere.fill_null(False)
        return filers.select(
            *("name", "party", "state", "district", "committee"),
            id="fec_id",
            current=current,
            challenger=challenger,
        ).filter(pl.col("id").str.starts_with("H"))

    return derived(f"fec-register-{year}", [path], build)


def with_fec_ids(people: pl.DataFrame, year: int, overrides: Source | None = None) -> pl.DataFrame:
    """Add ``fec_id``, ``fec_ids`` and ``committee`` to one year's candidates.

    ``people`` has ``year, district, party, name, incumbent, bioguide``. ``fec_ids`` lists all of a
    person's House ids. Members are also found by bioguide id, but only sitting ones, so that
    being found never depends on having won.
    """
    filers = register(year)
    rows = people.select("year", "district", "party", "name", state=STATE, current=True)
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
    served = dict(legislators.people().select("bioguide", "fec_ids").iter_rows())
    about = {row["id"]: row for row in filers.iter_rows(named=True)}
    sharing = dict(filers.drop_nulls("committee").group_by("committee").agg("id").iter_rows())
    overruled = pl.repeat(False, rows.height, eager=True)
    if overrides is not None:
        overruled = links.ids.ne_missing(link(rows, names, blocks=_BLOCKS, loose=True).ids)

    def standing(id_: str) -> tuple[bool, bool, str]:
        filer = about.get(id_, {})
        return not filer.get("current"), filer.get("committee") is None, id_

    lists = []
    members = people.select(pl.when("incumbent").then("bioguide")).to_series()
    for id_, ties, member, fixed in zip(links.ids, found["tied"], members, overruled, strict=True):
        ids = {id_} if id_ else set()
        if not fixed:
            # Namesakes of one party in one state are one person who registered twice.
            ids |= set((ties or "").split()) | {
                one for one in served.get(member, ()) if one[0] == "H"
            }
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
