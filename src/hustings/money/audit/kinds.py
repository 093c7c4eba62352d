"""The kinds of money that an audit compares with Q, and who each district's incumbent is."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.offices import HOUSE, Office
from hustings.core.result import dropped
from hustings.core.tables.transactions import DONOR_TYPES, KEPT, tally
from hustings.data.cache.store import Store
from hustings.data.money import totals
from hustings.data.money.directory import obtainable
from hustings.data.money.ledger import Files
from hustings.data.publishers import committee_seats, district_totals, fec_reports, opensecrets
from hustings.data.record.finances import finances
from hustings.files.reading.own import Source
from hustings.money.audit.comparison import Pot
from hustings.money.spending.load import Money, district_money
from hustings.money.spending.spending import ROUGH_NOTE, coded_share

_ROWS = pl.Schema({"district": pl.String, "side": pl.String, "date": pl.Date, "amount": pl.Float64})
_FINANCE = pl.col("sector").str.to_lowercase().str.starts_with("finance")
_WHOLE_CYCLE = {
    "national_party": "whole-cycle coordinated spending only",
    "party_connected": "whole-cycle direct gifts from any party committee",
    "other_pac": "whole-cycle gifts from all PACs, allied or not",
    "individual": "whole-cycle gifts",
    "all": "whole-cycle totals",
    "candidate": "candidates' whole-cycle spending",
}
_UNFINISHED = (
    "The typical nominee's totals end on {}, before the election. Close races get much of their "
    "money late, so these totals make them look under-funded."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Period:
    """The days whose money counts, where money has dates."""

    first: dt.date | None
    last: dt.date | None

    def pot(self, rows: pl.DataFrame, undated: str, missing: str) -> Pot:
        """The dated rows within the period; if there are none, the undated ones."""
        date, start = pl.col("date"), f" from {self.first}" if self.first else ""
        inside = rows.filter(date.is_between(self.first or dt.date.min, self.last or dt.date.max))
        if inside.height:
            return Pot(inside.select(*_ROWS), f"transactions{start}")
        rest = rows.filter(date.is_null()).select(*_ROWS)
        why_not = f"no transactions{start}" if rows.height else missing
        return Pot(rest, undated if rest.height else why_not)


@dataclass(frozen=True, kw_only=True, eq=False)
class ElectionMoney:
    """One election's money.

    Attributes:
        pots: By type of donor, then ``all`` and any others.
        finance: Direct gifts from finance, insurance and property.
        office: What the races are for.
        nominees: The public table of nominees, where it applies.
    """

    pots: dict[str, Pot]
    finance: Pot
    office: Office = HOUSE
    nominees: pl.DataFrame | None = None
    reconciliation: pl.DataFrame = field(default_factory=lambda: tally([]))
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: Sequence[str] = ()

    def after(self, store: Store, year: int, day: dt.date) -> Pot:
        """All the money after a day; without dates, what nominees spent beyond their reports."""
        rows, spent = self.pots["all"].rows, self.pots.get("candidate")
        if day >= election_day(year) - dt.timedelta(days=1):
            return Pot(_ROWS.to_frame(), "no campaign is left")
        if rows["date"].count():
            return Period(first=day + dt.timedelta(days=1), last=None).pot(rows, "", "")
        if spent is None or year not in fec_reports.CYCLES:
            return Pot(_ROWS.to_frame(), "needs dated transactions")
        so_far = finances(store, year, day, nominees=self.nominees, office=self.office).select(
            "district", side="party", date=pl.lit(None, pl.Date), amount=-pl.col("spent")
        )
        rest = pl.concat([spent.rows, so_far.drop_nulls("amount")])
        return Pot(rest, "candidates' spending that was not yet reported")


def own_evidence(store: Store, rows: pl.DataFrame, period: Period) -> ElectionMoney:
    """From a user's table of spending."""
    whole, missing = "your table", "not in your table"
    pots = {name: period.pot(rows.filter(donor_type=name), whole, missing) for name in DONOR_TYPES}
    gifts = rows.filter(_FINANCE, pl.col("kind").fill_null("direct") == "direct")
    undated = rows["date"].null_count() if rows["date"].count() else 0
    note = f"{undated:,} undated rows are left out wherever other rows of their type have dates."
    return ElectionMoney(
        pots=pots | {"all": period.pot(rows, whole, missing)},
        finance=period.pot(gifts, whole, missing),
        notes=[note] if undated else [],
    )


def public_evidence(
    store: Store,
    year: int,
    files: Files,
    period: Period,
    *,
    nominees: Source | None,
    totals_only: bool,
    office: Office = HOUSE,
) -> ElectionMoney:
    """From publishers' files. Totals fill a row only where no transaction can."""
    money = district_money(
        store, year, files, nominees=nominees, totals_only=totals_only, offices=(office,)
    )
    rows, notes = money.rows.filter(outcome=KEPT), list(money.notes)
    missing = "not in these files" if money.itemised else "needs transactions; totals do not say"
    bases, spent = _WHOLE_CYCLE, None
    if totals.CANDIDATE_TOTALS in money.rows["source"]:
        spent = totals.of_nominees(
            money.directory.candidate_totals, money.nominees, None, money.offices
        )
        spent = spent.filter(outcome=KEPT)
        typical = spent.select(pl.col("through").median().cast(pl.Date)).item()
        if typical and typical < election_day(year):
            bases = {
                name: f"{basis.replace('whole-cycle ', '')}, so far only to {typical}"
                for name, basis in bases.items()
            }
            notes.insert(0, _UNFINISHED.format(typical))
    parts = {name: rows.filter(donor_type=name) for name in DONOR_TYPES} | {"all": rows}
    pots = {name: period.pot(part, bases.get(name, ""), missing) for name, part in parts.items()}
    if spent is not None:
        spent = spent.with_columns(date=None, amount=pl.col("spent"))
        pots["candidate"] = Pot(spent.select(*_ROWS).cast(_ROWS), bases["candidate"])
    if not money.itemised and office == HOUSE and year in district_totals.CYCLES:
        outside = totals.independent(store, year, None).filter(outcome=KEPT)
        pots["outside"] = Pot(outside.select(*_ROWS), "rough totals of all independent spending")
        notes.append(ROUGH_NOTE)
    finance, coverage = _finance(store, money, period)
    return ElectionMoney(
        pots=pots,
        finance=finance,
        office=office,
        nominees=money.nominees if nominees is None else None,
        reconciliation=money.reconciliation(),
        dropped=money.dropped,
        notes=notes + coverage,
    )


def members(
    store: Store, year: int | None, nominees: pl.DataFrame | None, office: Office
) -> pl.DataFrame:
    """``district, party, incumbent, open_seat`` and each representative's committee roles."""
    flags = dict.fromkeys(("incumbent", "open_seat", *committee_seats.ROLES), pl.Boolean)
    blank = pl.DataFrame(schema={"district": pl.String, "party": pl.String, **flags})
    if year is None or nominees is None:
        return blank
    districts = nominees.group_by("district").agg(open_seat=~pl.col("incumbent").any())
    sitting, known = nominees.filter("incumbent"), ["incumbent"]
    if office == HOUSE and year in committee_seats.YEARS:
        roles = committee_seats.roles(store, year)
        sitting, known = sitting.join(roles, roles.columns[0], "left"), [*known, *roles.columns[1:]]
    held = sitting.group_by("district", "party").agg(pl.col(known).any())
    sides = districts.join(pl.DataFrame({"party": ["D", "R"]}), how="cross")
    sides = sides.join(held, ["district", "party"], "left").with_columns(
        pl.col(known).fill_null(False)
    )
    return pl.concat([blank, sides], how="diagonal")


def _finance(store: Store, money: Money, period: Period) -> tuple[Pot, list[str]]:
    coded = obtainable(store, opensecrets.INDUSTRIES) and obtainable(store, opensecrets.COMMITTEES)
    if not money.itemised or not coded:
        return Pot(_ROWS.to_frame(), ""), []
    gifts = money.with_industries().filter(pl.col("date").is_not_null(), kind="direct")
    note = f"{coded_share(gifts):.0%} of direct gifts, by value, have an industry code."
    return period.pot(gifts.filter(_FINANCE), "", ""), [note] if gifts.height else []
