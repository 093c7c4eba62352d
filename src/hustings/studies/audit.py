"""``hustings.audit``."""

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hustings.allocation import audit as compare
from hustings.allocation.shares import finance_regressions, spending_regressions
from hustings.errors import InputError, check_choice, check_range, some
from hustings.numerics.threads import serial_blas
from hustings.progress import progress
from hustings.sources.money.layouts import layout_of
from hustings.sources.money.ledger import Files, cycle_of
from hustings.sources.money.spent import read_spending
from hustings.sources.table import Source
from hustings.studies.audit_money import Evidence, Period, members, own_evidence, public_evidence
from hustings.studies.forecaster import MODELS, Choices, Forecaster
from hustings.studies.options import Day, Numbers, day, number_list
from hustings.studies.saved_forecast import load_forecast
from hustings.tables.audit import Audit
from hustings.tables.districts import election_day
from hustings.tables.forecast import Forecast
from hustings.tables.result import Value, dropped
from hustings.tables.spending import Spending

DAYS_OUT = (45, 30, 15, 1)

_FIRST_FULL = 2012
_SEES_MONEY = (
    "The full model knows what candidates had raised by the day of its forecast, which flatters "
    "its agreement with whole-cycle totals. The incerti model knows nothing of money."
)
_NO_FORECASTS = "needs a model that can be run on each day, not one forecast"


@dataclass(frozen=True, kw_only=True, eq=False)
class Election:
    """One year's money, its forecast, and the forecasts of ``later`` days."""

    year: int | None
    evidence: Evidence
    forecast: Forecast
    later: Mapping[dt.date, Forecast]


def audit(
    year: Numbers | None = None,
    files: Source = (),
    *,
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
        year: One or more elections, such as ``2016`` or ``"2004-2010"``.
        files: FEC, OpenSecrets or DIME files, or one table as :func:`hustings.spending` gives
            it. By default the public records.
        forecast: A forecast, or a ``district, dem_share`` table, to use in place of a model.
        model: ``incerti``, ``incerti-polls`` or ``full``. By default the paper's ``incerti``
            to 2010, and from 2012 ``full``, which follows redrawn maps.
        as_of: The day of the model's forecast; by default 31 August.
        since: The first day whose money counts; by default the day after the forecast.
        nominees: A table of ``district, party, fec_id``; by default those on the ballot.
        totals: Use candidates' totals even where transactions are to be had.
        seats_needed: How many of a given forecast's races make a majority.
        seed: The same seed gives the same intervals.
    """
    check_choice("model", model or MODELS[0], MODELS)
    check_range("seed", seed, 0)
    table = _own_table(files)
    given = None if forecast is None else load_forecast(forecast, seats_needed=seats_needed)
    if given is None and seats_needed is not None:
        raise InputError("seats_needed goes with your own forecast; a model's majority is 218.")
    years = _years(year, files if table is None else (), given, needed=table is None or not given)
    if len(years) > 1 and (table is not None or files or given or as_of or since):
        raise InputError(
            "Files, a forecast, as_of and since belong to one election. Give one year."
        )
    elections = []
    with progress("Auditing", len(years)) as advance:
        for one in years:
            made = day("as_of", as_of) if as_of else one and dt.date(one, 8, 31)
            first = day("since", since) if since else made and made + dt.timedelta(days=1)
            period = Period(first=first or None, last=election_day(one) if one else None)
            if table is not None or one is None:
                evidence = own_evidence(read_spending(table), period)
            else:
                evidence = public_evidence(
                    one, files, period, nominees=nominees, totals_only=totals
                )
            main, later = (given, {}) if given else forecasts(one or 0, model, made or None, seed)
            elections.append(Election(year=one, evidence=evidence, forecast=main, later=later))
            advance(1)
    return audited(elections, seed, {"seed": seed})


def forecasts(
    year: int, model: str | None, made: dt.date | None, seed: int
) -> tuple[Forecast, dict[dt.date, Forecast]]:
    """The forecast on the day ``made``, and those with polls on that day and as they arrive."""
    model = model or ("full" if year >= _FIRST_FULL else "incerti")
    chosen = Forecaster(year, Choices(model=model, seed=seed))
    main = chosen(made)
    if model == "incerti":
        chosen = Forecaster(year, Choices(model="incerti-polls", seed=seed))
    days = [election_day(year) - dt.timedelta(days=out) for out in DAYS_OUT]
    days = [made, *(later for later in days if made < later <= dt.date.today())] if made else days
    return main, {later: chosen(later) for later in days}


@serial_blas()
def audited(elections: Sequence[Election], seed: int, settings: Mapping[str, Value]) -> Audit:
    """Every table of the audit."""
    parts = [_tables(election, seed) for election in elections]
    tables = {name: pl.concat(part[name] for part in parts) for name in parts[0]}
    both, panel = pl.col("party") == "both", tables.pop("panel")
    correlations, left_out = tables.pop("correlations"), tables.pop("dropped")
    incumbents = panel.filter("incumbent").with_columns(amount="finance")
    districts = panel.select(pl.nth(range(panel.columns.index("excess") + 1)))
    years = [election.year for election in elections if election.year]
    return Audit(
        title=f"Spending against the optimum{', ' * bool(years)}{some(years, 15)}",
        table=correlations.filter(both).drop("party"),
        details={
            "by_party": correlations.filter(~both),
            "spending_shares": spending_regressions(
                panel.with_columns(pl.col("year").fill_null(0))
            ),
            "finance": finance_regressions(incumbents),
            "districts": districts.sort("year", -pl.col("excess"), "district", "party"),
            **tables,
        },
        settings=settings,
        dropped=left_out.drop("year"),
        notes=_notes(elections),
    )


def _tables(election: Election, seed: int) -> dict[str, pl.DataFrame]:
    year, evidence, pots = election.year, election.evidence, election.evidence.pots
    races = compare.race_values(election.forecast)
    if (
        pots["all"].rows.height
        and not pots["all"]
        .rows["district"]
        .is_in(election.forecast.table["district"].implode())
        .any()
    ):
        raise InputError(
            f"No district of the money ({some(pots['all'].rows['district'].unique().sort(), 3)}) "
            f"is in the forecast ({some(election.forecast.table['district'], 3)}). Name them alike."
        )
    days = [(when, then, evidence.after(year or 0, when)) for when, then in election.later.items()]
    by_date = compare.by_date(days, pots["all"], seed)
    if not days:
        by_date = pl.concat([by_date, pl.DataFrame({"note": [_NO_FORECASTS]})], how="diagonal")
    finance = compare.funding(races, evidence.finance)["amount"]
    panel = compare.funding(races, pots["all"]).with_columns(finance=finance)
    funded = pots["all"].rows["district"].unique().sort()
    elsewhere = [f"{year or ''} {name}".strip() for name in funded if name not in races["district"]]
    tables = {
        "correlations": compare.correlations(races, pots, seed).with_columns(
            model=pl.lit(election.forecast.model)
        ),
        "by_date": by_date,
        "goals": compare.contests(races, pots, "q_majority", seed),
        "margin": compare.contests(races, pots, "margin", seed),
        "panel": panel.join(
            members(year, evidence.nominees), ["district", "party"], "left", maintain_order="left"
        ),
        "reconciliation": evidence.reconciliation,
        "dropped": pl.concat(
            [
                evidence.dropped,
                dropped("district", elsewhere, "not a contested race in the forecast"),
            ]
        ),
    }
    label = pl.lit(year, pl.Int64).alias("year")
    return {
        name: table.with_columns(label).select("year", *table.columns)
        for name, table in tables.items()
    }


def _notes(elections: Sequence[Election]) -> tuple[str, ...]:
    """Each note once, with its years unless it holds for all."""
    years: dict[str, list[int | None]] = {}
    for election in elections:
        own = [_SEES_MONEY] * (election.forecast.model == "full")
        for note in dict.fromkeys((*election.evidence.notes, *own, *election.forecast.notes)):
            years.setdefault(note, []).append(election.year)
    return tuple(
        note if len(found) == len(elections) else f"{some(found, 15)}: {note}"
        for note, found in years.items()
    )


def _own_table(files: Source) -> Source | None:
    """The one table of spending, unless ``files`` are publishers' files."""
    if isinstance(files, Spending):
        return files.table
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
        years = [one for one in typed if one % 2 == 0]
        if not years or (len(years) < len(typed) and "-" not in str(year)):
            raise InputError(f"House elections are in even years; got {some(typed)}.")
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
