"""``hustings.audit``."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, cast

from hustings.core.calendar import election_day
from hustings.core.clock import today
from hustings.core.offices import HOUSE, OFFICES, Office, offices_named, own_office
from hustings.data.cache.store import Store
from hustings.data.money.federal import federal_offices
from hustings.data.money.layouts import layout_of
from hustings.data.money.ledger import Files, cycle_of
from hustings.data.record.calendar import primaries_end
from hustings.data.record.nominees import nominees as public_nominees
from hustings.errors import InputError, check_choice, check_range, some
from hustings.files.plans.spent import read_spending
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Day, Numbers, day, number_list
from hustings.forecasting.forecaster import MODELS
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.comparison import Period, own_evidence
from hustings.money.audit.load import audited_election, forecasts, public_evidence
from hustings.money.audit.result import Audit
from hustings.money.audit.tables import AuditedElection, audited
from hustings.money.spending.load import last_complete_cycle
from hustings.numerics.jobs import run_jobs
from hustings.progress import progress
from hustings.wording import option


@accounted
def audit(
    year: Numbers | None = None,
    files: Source | Files = (),
    *,
    office: str | None = None,
    forecast: Source | Forecast | None = None,
    model: Literal["full", "incerti", "incerti-polls"] | None = None,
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
        as_of: The day of the model's forecast; by default 1 September, when nominees are known.
        since: The first day whose money counts; by default 1 September, or the day after as_of.
        nominees: A table of district, party and fec_id; by default those on the ballot.
        totals: Use candidates' totals even where transactions are to be had.
        seats_needed: How many of a given forecast's races make a majority.
        seed: The same seed gives the same intervals.

    Examples:
        >>> import hustings, polars as pl
        >>> shares = [0.4, 0.46, 0.5, 0.55, 0.6]
        >>> races = pl.DataFrame({"district": list("ABCDE"), "dem_share": shares})
        >>> spent = races.select("district", dem_spent=pl.Series([1, 5, 9, 4, 1]), rep_spent=2)
        >>> found = hustings.audit(files=spent, forecast=races).table
        >>> found.filter(donor_type="all", goal="seats")["correlation"].item() > 0.9
        True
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
        raise InputError(
            f"{option('seats_needed')} goes with your own forecast; a model knows its majority."
        )
    if year is None and table is None and not published and given is None:
        year = last_complete_cycle(store, today())
    years = _years(year, published, given, needed=table is None or not given)
    own = table is not None or bool(published) or nominees is not None
    if len(years) > 1 and (own or given or as_of or since):
        raise InputError(
            f"Files, a forecast, {option('as_of')} and {option('since')} belong to one election. "
            "Give one year."
        )
    election = partial(
        _election,
        store,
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
    return store.credited(audited(run_jobs(election, years, "Auditing"), seed))


def _election(
    store: Store,
    year: int | None,
    *,
    office: Office,
    files: Files,
    table: Source | None,
    forecast: Forecast | None,
    model: str | None,
    as_of: dt.date | None,
    since: dt.date | None,
    nominees: Source | None,
    totals: bool,
    seed: int,
) -> AuditedElection:
    """One year's money, from the user's ``table`` or from publishers' files, and its forecasts."""
    made = as_of or (primaries_end(year) if year else None)
    first = since or (as_of + dt.timedelta(days=1) if as_of else made)
    period = Period(first=first, last=election_day(year) if year else None)
    with progress(f"Auditing {year or 'spending'}"):
        if table is not None:
            rows = read_spending(table, (OFFICES.get(office.key, HOUSE),))
            money = replace(own_evidence(rows, period), office=office)
            if year and forecast is None:  # a public model: these are the real districts
                money = replace(money, nominees=public_nominees(store, [year], office=office))
        else:
            assert year is not None
            money = public_evidence(
                store, year, files, period, nominees=nominees, totals_only=totals, office=office
            )
        if forecast is not None:
            return audited_election(store, year, money, forecast, {})
        assert year and made
        main, later = forecasts(store, year, model, made, seed, office)
        return audited_election(store, year, money, main, later)


def _office(named: str | None, given: Forecast | None, *, own_money: bool) -> Office:
    """The one chamber to audit. Any will do if both the money and the forecast are the user's."""
    if given is not None:
        named = given.chamber.office
    named = named or HOUSE.key
    if own_money and given is not None:
        return next(iter(offices_named(named)), own_office(named))
    office, *others = federal_offices(named)
    if others:
        raise InputError(
            f"An audit is of one chamber. Give {option('office', 'house')} or "
            f"{option('office', 'senate')}."
        )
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
