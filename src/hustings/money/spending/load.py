"""A cycle's money by district and side, from the best records at hand."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hustings.core import clock
from hustings.core.calendar import election_day
from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.offices import HOUSE, SENATE, Office
from hustings.core.result import dropped
from hustings.core.tables.transactions import KEPT, tally
from hustings.data.cache.entry import Entry
from hustings.data.cache.store import Store
from hustings.data.money import layouts, totals
from hustings.data.money.directory import Directory, obtainable
from hustings.data.money.federal import SENATE_COMMITTEES
from hustings.data.money.ledger import Files, sorted_files, transactions
from hustings.data.money.sides import not_nominee, with_sides
from hustings.data.publishers import (
    district_totals,
    fec_bulk,
    fec_reports,
    fec_transactions,
    opensecrets,
)
from hustings.data.record.finances import finances
from hustings.data.record.nominees import nominees as public_nominees
from hustings.data.record.nominees import unlinked
from hustings.errors import InputError, check_range
from hustings.files.plans.spent import read_nominees
from hustings.files.reading.own import Source
from hustings.wording import option

_ROWS = pl.Schema(
    {
        **dict.fromkeys(("source", "outcome", "district", "side", "donor_type"), pl.String()),
        **dict.fromkeys(("kind", "donor", "candidate", "industry"), pl.String()),
        "date": pl.Date(),
        "amount": pl.Float64(),
        "count": pl.UInt32(),
    }
)
_LISTED_DOLLARS = 100_000

DISTRICT_TOTALS = {HOUSE.key: district_totals.CYCLES}
"""The cycles for which an office has totals of coordinated and independent spending by race."""

_PAC_NOTE = Note(
    "pacs-not-told-apart",
    ASSUMPTION,
    "Totals cannot tell allied from other PACs: other PACs are every committee but the parties', "
    "and party-connected money is the parties' direct gifts.",
)
_EXTRACT_NOTE = Note(
    "general-election-extract",
    CHANGES,
    "This copy of the FEC's file of committees' money holds only what is marked for the general "
    "election: under half of PACs' gifts, no coordinated spending and no filing dates.",
)
_TYPES_NOTE = Note(
    "committee-types-unknown",
    CHANGES,
    "Without the FEC's list of committees, candidates' committees and state parties may be taken "
    "for PACs.",
    "Give its cm file.",
)
_PRESUMED_NOTE = Note(
    "nominees-presumed",
    ASSUMPTION,
    "The nominees are presumed.",
    f"Give your own with {option('nominees')}.",
)
_NO_INDIVIDUALS = Note(
    "individuals-missing",
    CHANGES,
    "Individuals are missing.",
    "Give the FEC's indiv file together with its pas2.",
)
_NO_INDEPENDENT = Note(
    "independent-spending-missing",
    CHANGES,
    "Independent spending by each group is missing.",
    "It is in the FEC's pas2 file.",
)
_NO_SENATE_COMMITTEES = Note(
    "party-committees-missing",
    CHANGES,
    "These files hold no independent spending by the DSCC or the NRSC, so the national parties' "
    "Senate money may be far too low.",
)
_TWO_YEARS_NOTE = Note(
    "two-years-of-money",
    ASSUMPTION,
    "Money counts from the last election on, not over a senator's six years.",
)
# The committees that some files leave out, by office, and the note for when they do.
_OFTEN_LEFT_OUT = {SENATE.key: (SENATE_COMMITTEES, _NO_SENATE_COMMITTEES)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Money:
    """Everything that was read, whether or not it counts.

    Attributes:
        rows: ``source, outcome, district, side, donor_type, kind, donor, candidate, industry,
            date, amount, count``. Rows that count have the outcome ``kept``.
        earlier: The reconciliation of what was set aside before districts were looked up.
        nominees: Whose money counts.
        offices: What they run for.
        directory: The cycle's lists of candidates and committees.
        itemised: Whether any of it comes from transactions.
    """

    rows: pl.DataFrame
    earlier: pl.DataFrame
    nominees: pl.DataFrame
    offices: Sequence[Office]
    directory: Directory
    itemised: bool
    dropped: pl.DataFrame
    notes: tuple[Note, ...]

    def reconciliation(self) -> pl.DataFrame:
        """``source, outcome, rows, dollars`` for all that was read."""
        return tally([self.earlier, self.rows.rename({"count": "rows", "amount": "dollars"})])

    def with_industries(self) -> pl.DataFrame:
        """What counts, with OpenSecrets' names for its ``industry`` and ``sector``."""
        rows, code = self.rows.filter(outcome=KEPT), pl.col("industry")
        if rows.select((code.is_null() & pl.col("donor").is_not_null()).any()).item():
            coded = pl.col("donor").replace_strict(self.directory.industries, default=None)
            rows = rows.with_columns(code.fill_null(coded))
        names = self.directory.store.load(opensecrets.INDUSTRIES).unique("code")
        return rows.rename({"industry": "code"}).join(names, on="code", how="left").drop("code")


def district_money(
    store: Store,
    year: int,
    files: Files = (),
    *,
    since: dt.date | None = None,
    as_of: dt.date | None = None,
    nominees: Source | None = None,
    totals_only: bool = False,
    offices: Sequence[Office] = (HOUSE,),
) -> Money:
    """The user's transaction files, or else the public ones, with totals for what those lack."""
    check_range("year", year, fec_bulk.FIRST_TOTALS, HOUSE.next_election(clock.today()))
    if not HOUSE.has_election(year):
        raise InputError(f"year must be the even year that ends a cycle; got {year}.")
    given = sorted_files(files)
    directory = Directory(store, year, given)
    own = any(layout in layouts.LEDGERS for layout in given.values())
    if layouts.CONTRIBDB in given.values() and layouts.RECIPIENTS not in given.values():
        raise InputError("DIME's contributions name no FEC ids. Give its recipients file too.")
    if totals_only and (own or since):
        raise InputError(
            f"Totals have no transactions or dates. Leave out the files and {option('since')}."
        )
    public = (
        [] if own or totals_only else _public_files(store, year, as_of, needed=since is not None)
    )
    if nominees is None:
        people = _on_the_ballot(store, year, as_of, offices)
        left_out = unlinked(people.drop("won").with_columns(won=False))
    else:
        people, left_out = read_nominees(nominees, offices), dropped()
    parts, earlier = [_ROWS.to_frame()], tally([])
    notes: list[Note] = []
    if nominees is None and people["presumed"].any():
        notes.append(_PRESUMED_NOTE)
    if own or public:
        found = transactions(store, year, [*public, *given], as_of=as_of, people=False)
        parts.append(with_sides(found.rows, people, directory.committees, since, offices))
        earlier = found.reconciliation.filter(pl.col("outcome") != KEPT)
        left_out = pl.concat([found.dropped, _large_misses(parts[-1], offices), left_out])
        notes += found.notes
        if not found.rows["individual"].all() and directory.committees["party"].count() == 0:
            notes.append(_TYPES_NOTE)
        spenders = found.rows.filter(kind="independent")["donor"]
        for office in offices:
            if office.key in _OFTEN_LEFT_OUT and len(spenders):
                committees, note = _OFTEN_LEFT_OUT[office.key]
                if not spenders.is_in(list(committees)).any():
                    notes.append(note)
        if any(path.name.startswith(fec_transactions.GENERAL_ONLY) for path in public):
            notes.append(_EXTRACT_NOTE)
    if not own and since is None:
        stand_ins, more = _stand_ins(store, parts[-1], directory, people, as_of, offices)
        if nominees is not None:
            on_ballot = _on_the_ballot(store, year, as_of, offices)
            stand_ins = [_of_nominees(part, people, on_ballot, offices) for part in stand_ins]
        parts, notes = parts + stand_ins, notes + more
    elif not own:
        notes.append(_NO_INDIVIDUALS)
    typed = (
        part.select(pl.col(n).cast(t) for n, t in _ROWS.items() if n in part) for part in parts
    )
    return Money(
        rows=pl.concat(typed, how="diagonal"),
        earlier=earlier,
        nominees=people,
        offices=offices,
        directory=directory,
        itemised=bool(own or public),
        dropped=left_out,
        notes=tuple(notes),
    )


def _on_the_ballot(
    store: Store, year: int, as_of: dt.date | None, offices: Sequence[Office]
) -> pl.DataFrame:
    return pl.concat(public_nominees(store, [year], as_of=as_of, office=one) for one in offices)


def _of_nominees(
    rows: pl.DataFrame, people: pl.DataFrame, on_ballot: pl.DataFrame, offices: Sequence[Office]
) -> pl.DataFrame:
    """Totals by race were spent for those on the ballot, and count only if the user names them."""
    named = people.join(
        on_ballot.select(fec_id="fec_ids").explode("fec_id"), on="fec_id", how="semi"
    )
    sides = named.select(pl.concat_str("district", "party")).to_series()
    for_others = ~pl.concat_str("district", "side").is_in(sides.implode())
    by_race = (pl.col("source") == totals.COORDINATED_TOTALS) & (pl.col("outcome") == KEPT)
    outcome = pl.when(by_race & for_others).then(pl.lit(not_nominee(offices))).otherwise("outcome")
    return rows.with_columns(outcome=outcome)


def _public_files(store: Store, year: int, as_of: dt.date | None, *, needed: bool) -> list[Path]:
    """``pas2``, and the notices while regular reports may lag behind them."""
    reports, notices = fec_transactions.pas2_entry(year), fec_transactions.notices_entry(year)
    entries: list[Entry[object]] = [reports] if obtainable(store, reports) else []
    lagging = notices.live or not entries or (as_of is not None and as_of.year <= year)
    if year >= fec_transactions.FIRST_NOTICES and lagging and obtainable(store, notices):
        entries.append(notices)
    return store.locate(entries or ([reports] if needed else []))


def _large_misses(rows: pl.DataFrame, offices: Sequence[Office]) -> pl.DataFrame:
    """Ids with much money and no nominee: primary losers, runs for another office, and slips."""
    sums = (
        rows.filter(outcome=not_nominee(offices)).group_by("candidate").agg(pl.col("amount").sum())
    )
    large = sums.filter(pl.col("amount") >= _LISTED_DOLLARS).sort(-pl.col("amount"), "candidate")
    names = (f"{candidate} (${amount:,.0f})" for candidate, amount in large.iter_rows())
    return dropped("candidate", names, "has $100,000 or more, but is not a nominee")


def _stand_ins(
    store: Store,
    read: pl.DataFrame,
    directory: Directory,
    people: pl.DataFrame,
    as_of: dt.date | None,
    offices: Sequence[Office],
) -> tuple[list[pl.DataFrame], list[Note]]:
    kinds, year = set(read["kind"].unique()), directory.year
    candidates = totals.of_nominees(directory.candidate_totals, people, as_of, offices)
    parts = [totals.receipts(candidates, "individual")]
    template = (
        "Candidates' totals stand in for {gifts}. They have no dates and include the primaries."
    )
    gifts = "individuals' gifts" if "direct" in kinds else "all direct gifts"
    notes = [Note("totals-stand-in", ASSUMPTION, template, gifts=gifts)]
    if "direct" not in kinds:
        parts += [totals.receipts(candidates, name) for name in ("other_pac", "party_connected")]
        notes.append(_PAC_NOTE)
    if "independent" not in kinds:
        notes.append(_NO_INDEPENDENT)
    if any(office.term > office.interval for office in offices):
        notes.append(_TWO_YEARS_NOTE)
    if "coordinated" not in kinds:
        for office in offices:
            if office.key not in DISTRICT_TOTALS:
                template = "Coordinated spending in {office} races is missing."
                notes.append(Note("coordinated-missing", CHANGES, template, office=office.name))
            elif year in DISTRICT_TOTALS[office.key]:
                parts.append(totals.coordinated(store, year, as_of))
    return parts, notes


def last_complete_cycle(store: Store, day: dt.date) -> int | None:
    """The latest election before ``day`` whose typical nominee had reported past election day."""
    for year in reversed(HOUSE.elections(min(fec_reports.CYCLES), HOUSE.last_election(day))):
        through = finances(store, year, books_close(year, day))["through"]
        if 2 * (through >= election_day(year)).sum() > through.count():
            return year
    return None


def books_close(year: int, day: dt.date) -> dt.date:
    """The day after a cycle's year-end reports are due, or ``day`` if that is earlier."""
    return min(dt.date(year + 1, 2, 1), day)


def coded_share(rows: pl.DataFrame) -> float:
    """The share of the dollars whose sector is known."""
    dollars = rows["amount"].abs()
    return float(dollars.filter(rows["sector"].is_not_null()).sum()) / (float(dollars.sum()) or 1)
