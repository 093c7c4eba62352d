"""What an audit reads for one election: its kinds of money, its forecasts and its incumbents."""

import datetime as dt
from collections.abc import Mapping

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.clock import today
from hustings.core.notes import CHANGES, ROUTINE, Note
from hustings.core.offices import HOUSE, Office
from hustings.core.tables.transactions import DONOR_TYPES, KEPT
from hustings.data.cache.store import Store
from hustings.data.money import totals
from hustings.data.money.directory import obtainable
from hustings.data.money.ledger import Files
from hustings.data.publishers import committee_seats, fec_reports, opensecrets
from hustings.data.record.finances import finances
from hustings.files.reading.own import Source
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.comparison import (
    IN_FINANCE,
    POT_ROWS,
    ElectionMoney,
    Period,
    Pot,
    sums_of,
)
from hustings.money.audit.tables import AuditedElection
from hustings.money.spending.load import DISTRICT_TOTALS, Money, coded_share, district_money

DAYS_OUT = (45, 30, 15, 1)
"""The days before an election on which Incerti (2015) runs his poll model."""

_FIRST_FULL = {HOUSE.key: 2012}  # before it, only Incerti's models can forecast the office
_COMMITTEE_SEATS = {HOUSE.key: committee_seats.YEARS}
_WHOLE_CYCLE = {
    "national_party": "whole-cycle coordinated spending only",
    "party_connected": "whole-cycle direct gifts from any party committee",
    "other_pac": "whole-cycle gifts from all PACs, allied or not",
    "individual": "whole-cycle gifts",
    "all": "whole-cycle totals",
    "candidate": "candidates' whole-cycle spending",
}
_UNFINISHED = (
    "The typical nominee's totals end on {through}, before the election. Close races get much of "
    "their money late, so these totals make them look under-funded."
)
_ROUGH_NOTE = Note(
    "rough-outside-money",
    CHANGES,
    "Independent spending comes from district totals that understate Republicans' (in 2016 by "
    "a third). They rank districts roughly, and cannot compare the parties.",
)


def audited_election(
    store: Store,
    year: int | None,
    money: ElectionMoney,
    forecast: Forecast,
    later: Mapping[dt.date, Forecast],
) -> AuditedElection:
    """One election, with its incumbents and the money that came after each ``later`` forecast."""
    return AuditedElection(
        year=year,
        evidence=money,
        forecast=forecast,
        later=later,
        money_after={day: _money_after(store, money, year or 0, day) for day in later},
        members=_members(store, year, money.nominees, money.office),
    )


def forecasts(
    store: Store, year: int, model: str | None, made: dt.date, seed: int, office: Office = HOUSE
) -> tuple[Forecast, dict[dt.date, Forecast]]:
    """The forecast on the day ``made``, and those with polls on that day and as they arrive."""
    model = model or ("full" if year >= _FIRST_FULL.get(office.key, 0) else "incerti")
    chosen = Forecaster(store, year, Choices(model=model, seed=seed, office=office.key))
    main = chosen(made)
    if model == "incerti":
        chosen = Forecaster(store, year, Choices(model="incerti-polls", seed=seed))
    days = [election_day(year) - dt.timedelta(days=out) for out in DAYS_OUT]
    days = [made, *(later for later in days if made < later <= today())]
    return main, {later: chosen(later) for later in days}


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
            notes.insert(0, Note("unfinished-totals", CHANGES, _UNFINISHED, through=typical))
    pots = {
        name: period.pot(rows.filter(donor_type=name), bases.get(name, ""), missing)
        for name in DONOR_TYPES
    }
    pots |= sums_of(pots.values(), period.pot(rows, bases["all"], missing))
    if spent is not None:
        spent = spent.with_columns(date=None, amount=pl.col("spent"))
        pots["candidate"] = Pot(spent.select(*POT_ROWS).cast(POT_ROWS), bases["candidate"])
    if not money.itemised and year in DISTRICT_TOTALS.get(office.key, ()):
        outside = totals.independent(store, year, None).filter(outcome=KEPT)
        pots["outside"] = Pot(outside.select(*POT_ROWS), "rough totals of all independent spending")
        notes.append(_ROUGH_NOTE)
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


def _money_after(store: Store, money: ElectionMoney, year: int, day: dt.date) -> Pot:
    """All the money after a day; without dates, what nominees spent beyond their reports."""
    rows, spent = money.pots["all"].rows, money.pots.get("candidate")
    if day >= election_day(year) - dt.timedelta(days=1):
        return Pot(POT_ROWS.to_frame(), "no campaign is left")
    if rows["date"].count():
        return Period(first=day + dt.timedelta(days=1), last=None).pot(rows, "", "")
    if spent is None or year not in fec_reports.CYCLES:
        return Pot(POT_ROWS.to_frame(), "needs dated transactions")
    so_far = finances(store, year, day, nominees=money.nominees, office=money.office).select(
        "district", side="party", date=pl.lit(None, pl.Date), amount=-pl.col("spent")
    )
    rest = pl.concat([spent.rows, so_far.drop_nulls("amount")])
    return Pot(rest, "candidates' spending that was not yet reported")


def _members(
    store: Store, year: int | None, nominees: pl.DataFrame | None, office: Office
) -> pl.DataFrame:
    """``district, party, incumbent, open_seat`` and each representative's committee roles."""
    flags = dict.fromkeys(("incumbent", "open_seat", *committee_seats.ROLES), pl.Boolean)
    blank = pl.DataFrame(schema={"district": pl.String, "party": pl.String, **flags})
    if year is None or nominees is None:
        return blank
    districts = nominees.group_by("district").agg(open_seat=~pl.col("incumbent").any())
    sitting, known = nominees.filter("incumbent"), ["incumbent"]
    if year in _COMMITTEE_SEATS.get(office.key, ()):
        roles = committee_seats.roles(store, year)
        sitting, known = sitting.join(roles, roles.columns[0], "left"), [*known, *roles.columns[1:]]
    held = sitting.group_by("district", "party").agg(pl.col(known).any())
    sides = districts.join(pl.DataFrame({"party": ["D", "R"]}), how="cross")
    sides = sides.join(held, ["district", "party"], "left").with_columns(
        pl.col(known).fill_null(False)
    )
    return pl.concat([blank, sides], how="diagonal")


def _finance(store: Store, money: Money, period: Period) -> tuple[Pot, list[Note]]:
    coded = obtainable(store, opensecrets.INDUSTRIES) and obtainable(store, opensecrets.COMMITTEES)
    if not money.itemised or not coded:
        return Pot(POT_ROWS.to_frame(), ""), []
    gifts = money.with_industries().filter(pl.col("date").is_not_null(), kind="direct")
    notes = []
    if gifts.height:
        template = "{share:.0%} of direct gifts, by value, have an industry code."
        notes.append(Note("industry-coverage", ROUTINE, template, share=coded_share(gifts)))
    return period.pot(gifts.filter(IN_FINANCE), "", ""), notes
