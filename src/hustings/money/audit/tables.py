"""The tables of an audit, from each election's money and forecasts."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import polars as pl

from hustings.core.notes import ASSUMPTION, Note
from hustings.core.offices import HOUSE
from hustings.core.result import dropped
from hustings.errors import InputError, some
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit import comparison as compare
from hustings.money.audit.comparison import ElectionMoney, Pot
from hustings.money.audit.result import Audit
from hustings.money.audit.statistics import finance_regressions, spending_regressions
from hustings.numerics.threads import serial_blas

_SEES_MONEY = Note(
    "model-sees-money",
    ASSUMPTION,
    "The full model knows what candidates had raised by the day of its forecast, which flatters "
    "its agreement with whole-cycle totals. The incerti model knows nothing of money.",
)
_LISTED_YEARS = 3
_NO_FORECASTS = "needs a model that can be run on each day, not one forecast"


@dataclass(frozen=True, kw_only=True, eq=False)
class AuditedElection:
    """One year's money and its forecast.

    Attributes:
        later: The forecasts of later days, and ``money_after`` each of them.
        members: ``district, party, incumbent, open_seat`` and each member's committee roles.
    """

    year: int | None
    evidence: ElectionMoney
    forecast: Forecast
    later: Mapping[dt.date, Forecast]
    money_after: Mapping[dt.date, Pot]
    members: pl.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class _Tables:
    """An audit's tables for one election or several. ``panel`` has a row per race and side."""

    correlations: pl.DataFrame
    by_date: pl.DataFrame
    goals: pl.DataFrame
    margin: pl.DataFrame
    panel: pl.DataFrame
    reconciliation: pl.DataFrame
    dropped: pl.DataFrame

    @classmethod
    def stacked(cls, by_year: Mapping[int | None, "_Tables"]) -> "_Tables":
        """Every year's rows, with a first column ``year``."""

        def stack(name: str) -> pl.DataFrame:
            years = pl.concat(
                getattr(tables, name).with_columns(year=pl.lit(year, pl.Int64))
                for year, tables in by_year.items()
            )
            return pl.DataFrame(years.select("year", pl.exclude("year")))

        return cls(**{table.name: stack(table.name) for table in fields(cls)})


@serial_blas()
def audited(elections: Sequence[AuditedElection], seed: int) -> Audit:
    """Every table of the audit."""
    tables = _Tables.stacked({election.year: _tables(election, seed) for election in elections})
    both, panel = pl.col("party") == "both", tables.panel
    districts = panel.select("year", *compare.FUNDING_COLUMNS)
    return Audit(
        title=_title(elections),
        table=tables.correlations.filter(both).drop("party"),
        by_party=tables.correlations.filter(~both),
        spending_shares=spending_regressions(panel.with_columns(pl.col("year").fill_null(0))),
        finance=finance_regressions(panel.filter("incumbent").with_columns(amount="finance")),
        districts=districts.sort("year", -pl.col("excess"), "district", "party", nulls_last=True),
        by_date=tables.by_date,
        goals=tables.goals,
        margin=tables.margin,
        reconciliation=tables.reconciliation,
        seed=seed,
        dropped=tables.dropped.drop("year"),
        notes=_notes(elections),
    )


def _title(elections: Sequence[AuditedElection]) -> str:
    years, office = [one.year for one in elections if one.year], elections[0].evidence.office
    title = "Spending against the optimum"
    if office != HOUSE:
        title += f" in {office.name} races"
    if len(years) > _LISTED_YEARS:
        return f"{title}, {len(years)} elections, {years[0]} to {years[-1]}"
    return f"{title}, {some(years)}" if years else title


def _tables(election: AuditedElection, seed: int) -> _Tables:
    year, evidence, pots = election.year, election.evidence, election.evidence.pots
    races, named = compare.race_values(election.forecast), election.forecast.table["district"]
    funded = pots["all"].rows["district"].unique().sort()
    if len(funded) and not funded.is_in(named.implode()).any():
        raise InputError(
            f"No district of the money ({some(funded, 3)}) is in the forecast ({some(named, 3)}). "
            "Name them alike."
        )
    days = [(when, then, election.money_after[when]) for when, then in election.later.items()]
    by_date = compare.by_date(days, pots["all"], seed)
    if not days:
        by_date = pl.concat([by_date, pl.DataFrame({"note": [_NO_FORECASTS]})], how="diagonal")
    finance = pl.concat(pl.Series(evidence.finance.amounts(races, party)) for party in "DR")
    panel = compare.funding(races, pots["all"], pots.get("candidate")).with_columns(finance=finance)
    elsewhere = [f"{year or ''} {name}".strip() for name in funded if name not in races["district"]]
    uncontested = dropped("district", elsewhere, "not a contested race in the forecast")
    correlations = compare.correlations(races, pots, seed)
    return _Tables(
        correlations=correlations.with_columns(model=pl.lit(election.forecast.model)),
        by_date=by_date,
        goals=compare.contests(races, pots, "q_majority", seed),
        margin=compare.contests(races, pots, "margin", seed),
        panel=panel.join(election.members, ["district", "party"], "left", maintain_order="left"),
        reconciliation=evidence.reconciliation,
        dropped=pl.concat([evidence.dropped, uncontested]),
    )


def _notes(elections: Sequence[AuditedElection]) -> tuple[Note, ...]:
    """Each note once, with its years unless it holds for all."""
    years: dict[Note, list[int | None]] = {}
    for election in elections:
        own = [_SEES_MONEY] if election.forecast.model == "full" else []
        for note in dict.fromkeys((*election.evidence.notes, *own, *election.forecast.notes)):
            years.setdefault(note, []).append(election.year)
    return tuple(
        note if len(found) == len(elections) else note.about(some(found, 15))
        for note, found in years.items()
    )
