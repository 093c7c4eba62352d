"""``hustings.audit``."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from hustings.core.calendar import election_day
from hustings.core.clock import today
from hustings.core.offices import HOUSE, OFFICES, Office, offices_named, own_office
from hustings.data.cache.store import Store
from hustings.data.money.federal import federal_offices
from hustings.data.money.layouts import layout_of
from hustings.data.money.ledger import Files, cycle_of
from hustings.data.record.nominees import nominees as public_nominees
from hustings.errors import InputError, check_choice, check_range, some
from hustings.files.plans.spent import read_spending
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day, Numbers, day, number_list
from hustings.forecasting.forecaster import MODELS, Choices, Forecaster
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.kinds import Period, own_evidence, public_evidence
from hustings.money.audit.result import Audit
from hustings.money.audit.tables import AuditedElection, audited
from hustings.money.spending.load import last_complete_cycle
from hustings.numerics.jobs import run_jobs
from hustings.progress import progress

DAYS_OUT = (45, 30, 15, 1)
"""The days before an election on which Incerti (2015) runs his poll model."""

_FIRST_FULL = 2012  # the first election that the full model can forecast


@dataclass(frozen=True, kw_only=True, eq=False)
class _Request:
    """The options of :func:`audit`, checked."""

    store: Store
    office: Office
    files: Files
    table: Source | None
    forecast: Forecast | None
    model: str | None
    as_of: dt.date | None
    since: dt.date | None
    nominees: Source | None
    totals: bool
    seed: int

    def election(self, year: int | None) -> AuditedElection:
        made = self.as_of or (dt.date(year, 8, 31) if year else None)
        first = self.since or (made + dt.timedelta(days=1) if made else None)
        period = Period(first=first, last=election_day(year) if year else None)
        with progress(f"Auditing {year or 'spending'}"):
            if self.table is not None:
                rows = read_spending(self.table, (OFFICES.get(self.office.key, HOUSE),))
                evidence = replace(own_evidence(self.store, rows, period), office=self.office)
                if year and self.forecast is None:  # a public model: these are the real districts
                    people = public_nominees(self.store, [year], office=self.office)
                    evidence = replace(evidence, nominees=people)
            else:
                assert year is not None
                evidence = public_evidence(
                    self.store,
                    year,
                    self.files,
                    period,
                    nominees=self.nominees,
                    totals_only=self.totals,
                    office=self.office,
                )
            if self.forecast:
                return AuditedElection(
                    year=year, evidence=evidence, forecast=self.forecast, later={}
                )
            assert year and made
            main, later = forecasts(self.store, year, self.model, made, self.seed, self.office)
        return AuditedElection(year=year, evidence=evidence, forecast=main, later=later)


@accounted
def audit(
    year: Numbers | None = None,
    files: Source | Files = (),
    *,
    office: str | None = None,
    forecast: Source | Forecast | None = None,
    model: str | None = None,
    as_of: Day | None = None,
    since: Day | None = None,
    nominees: Source | None = None,
    totals: bool = False,
    seats_needed: int | None = None,
    seed: int = 0,
) -> Audit:
    """Compare where money went with where a forecast says that it was worth most.

    Args:
        year: One or more elections, such as 2016 or 2004-2010. By default the last
            whose spending is on the record.
        files: FEC, OpenSecrets or DIME files, or one table as spending gives
            it. By default the public records.
        office: house or senate. By default that of the forecast, or the House.
        forecast: A forecast, or a table of district and dem_share, to use in place of a model.
        model: incerti, incerti-polls or full. By default the paper's incerti to 2010, and from
            2012 full, which follows redrawn maps. The Senate has only full.
        as_of: The day of the model's forecast; by default 31 August.
        since: The first day whose money counts; by default the day after the forecast.
        nominees: A table of district, party and fec_id; by default those on the ballot.
        totals: Use candidates' totals even where transactions are to be had.
        seats_needed: How many of a given forecast's races make a majority.
        seed: The same seed gives the same intervals.
    """
    store = Store()
    check_choice("model", model or MODELS[0], MODELS)
    check_range("seed", seed, 0)
    table = _own_table(files)
    published = cast(Files, files) if table is None else ()
    given = (
        None
        if forecast is None
        else load_forecast(forecast, office=office, seats_needed=seats_needed)
    )
    audited_office = _office(office, given, own_money=table is not None)
    if given is None and seats_needed is not None:
        raise InputError("seats_needed goes with your own forecast; a model knows its majority.")
    if year is None and table is None and not published and given is None:
        year = last_complete_cycle(store, today())
    years = _years(year, published, given, needed=table is None or not given)
    own = table is not None or bool(published) or nominees is not None
    if len(years) > 1 and (own or given or as_of or since):
        raise InputError(
            "Files, a forecast, as_of and since belong to one election. Give one year."
        )
    request = _Request(
        store=store,
        office=audited_office,
        files=published,
        table=table,
        forecast=given,
        model=model,
        as_of=day("as_of", as_of) if as_of else None,
        since=day("since", since) if since else None,
        nominees=nominees,
        totals=totals,
        seed=seed,
    )
    return store.credited(audited(store, run_jobs(request.election, years, "Auditing"), seed))


def forecasts(
    store: Store, year: int, model: str | None, made: dt.date, seed: int, office: Office = HOUSE
) -> tuple[Forecast, dict[dt.date, Forecast]]:
    """The forecast on the day ``made``, and those with polls on that day and as they arrive."""
    model = model or ("full" if year >= _FIRST_FULL or office != HOUSE else "incerti")
    chosen = Forecaster(store, year, Choices(model=model, seed=seed, office=office.key))
    main = chosen(made)
    if model == "incerti":
        chosen = Forecaster(store, year, Choices(model="incerti-polls", seed=seed))
    days = [election_day(year) - dt.timedelta(days=out) for out in DAYS_OUT]
    days = [made, *(later for later in days if made < later <= today())]
    return main, {later: chosen(later) for later in days}


def _office(named: str | None, given: Forecast | None, *, own_money: bool) -> Office:
    """The one chamber to audit. Any will do if both the money and the forecast are the user's."""
    if given is not None:
        named = given.chamber.office
    named = named or HOUSE.key
    if own_money and given is not None:
        return next(iter(offices_named(named)), own_office(named))
    office, *others = federal_offices(named)
    if others:
        raise InputError("An audit is of one chamber. Give --office house or --office senate.")
    return office


def _own_table(files: Source | Files) -> Source | None:
    """The one table of spending, unless ``files`` are publishers' files."""
    if isinstance(files, Sequence) and not isinstance(files, str):
        return _own_table(files[0]) if len(files) == 1 else None
    if isinstance(files, str | os.PathLike) and layout_of(Path(files).expanduser()):
        return None
    return files


def _years(
    year: Numbers | None, files: Files, given: Forecast | None, *, needed: bool
) -> Sequence[int | None]:
    if year is not None:
        typed = number_list("year", year)
        years = [one for one in typed if HOUSE.has_election(one)]
        if not years or (len(years) < len(typed) and "-" not in str(year)):
            raise InputError(f"Congress is elected in even years; got {some(typed)}.")
        if given and given.year not in (None, *years):
            raise InputError(f"The forecast is of {given.year}, not {some(years)}.")
        return years
    if given and given.year:
        return [given.year]
    if files:
        return [cycle_of(files)]
    if needed:
        raise InputError("Give the election's year, or both a table of spending and a forecast.")
    return [None]
