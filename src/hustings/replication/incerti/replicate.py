"""``hustings.replicate_incerti``."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.tables.fundamentals import PREDICTORS
from hustings.core.tables.polls import NATION
from hustings.data.cache.store import Store
from hustings.data.publishers import jacobson
from hustings.data.record.calendar import primaries_end
from hustings.data.record.polls import poll_rows
from hustings.errors import check_range
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.load_incerti import load_incerti
from hustings.forecasting.results.forecast import Forecast
from hustings.money.audit.comparison import DATED, Period, Pot
from hustings.money.audit.load import audited_election, forecasts, public_evidence
from hustings.money.audit.tables import AuditedElection, audited
from hustings.numerics.threads import serial_blas
from hustings.progress import progress
from hustings.replication.incerti import published, tables
from hustings.replication.incerti.tables import Exhibits
from hustings.replication.result import Replication

YEARS = (2000, 2004, 2006, 2008, 2010)

_POLLED, _LOPSIDED, _ITEMISED = 2010, 2008, 2016
_JACOBSON = "Jacobson's whole-cycle candidate spending"
_RECENT = f"transactions after August {_ITEMISED}"
_FEW_POLLS = "district polls of the last 21 days only"
_NOTES = (
    Note(
        "hindsight",
        ASSUMPTION,
        "These are backtests. As in the paper, DW-NOMINATE scores reflect later votes.",
    ),
    Note(
        "stand-ins",
        CHANGES,
        "The paper counts OpenSecrets' transactions after 31 August. Each row names its stand-in.",
    ),
    Note(
        "published-figures",
        ROUTINE,
        "Published figures are from the 2015 paper and its revision. Table 1 has ours only.",
    ),
)

Row = tuple[str | float | None, ...]


@serial_blas()
def replicate_incerti(*, seed: int = 0) -> Replication:
    """Rebuild the tables and figures of Incerti (2015), each published figure beside ours.

    Args:
        seed: The same seed gives the same intervals.

    Examples:
        >>> import hustings
        >>> hustings.replicate_incerti().save_all("incerti")  # doctest: +SKIP
    """
    store = Store()
    check_range("seed", seed, 0)
    results, elections = jacobson.house(store), {}
    with progress("Replicating Incerti", len(YEARS) + 2) as advance:
        for year in (*YEARS, _ITEMISED):
            elections[year] = _election(store, year, results, seed)
            advance(1)
        recent, polled = elections.pop(_ITEMISED), elections[_POLLED]
        alone = Forecaster(
            store, _POLLED, Choices(model="incerti-polls", use_fundamentals=False, seed=seed)
        )
        runs = {(day, True): forecast for day, forecast in polled.later.items()}
        runs |= {(day, False): alone(day) for day in polled.later}
        paper, later = (
            audited(list(elections.values()), seed),
            audited([recent], seed),
        )
    models = {year: election.forecast for year, election in elections.items()}
    values = {year: tables.values(forecast) for year, forecast in models.items()}
    predictors, _ = load_incerti(store, _POLLED, poll_rows(store, _POLLED)).fundamentals(
        dt.date(_POLLED, 8, 31)
    )
    eve, coded = polled.later[max(polled.later)], paper.finance["estimate"].count() > 0
    assert polled.forecast.coefficients is not None and eve.house_effects is not None
    exhibits = Exhibits(
        summary_statistics=tables.summary_statistics(predictors),
        coefficients=polled.forecast.coefficients,
        predictions=pl.concat(tables.predictions(model, results) for model in models.values()),
        accuracy=tables.accuracy(models, results),
        poll_accuracy=tables.poll_accuracy(runs, results),
        house_effects=eve.house_effects,
        values=pl.concat(values.values()),
        formulas=pl.concat(
            tables.formulas(values[year], elections[year].evidence.pots["all"], seed)
            for year in YEARS
        ),
        correlations=pl.concat([paper.table, later.table]),
        by_party=pl.concat([paper.by_party, later.by_party]),
        by_date=pl.concat([paper.by_date, later.by_date]),
        goals=pl.concat([paper.goals, later.goals]),
        margin=pl.concat([paper.margin, later.margin]),
        districts=pl.concat([paper.districts, later.districts]),
        spending_shares=paper.spending_shares,
        spending_shares_2016=later.spending_shares,
        finance=paper.finance if coded else later.finance,
    )
    finance = "industry codes of 2008" if coded else f"PACs' gifts in {_ITEMISED}, coded as of 2008"
    names = ("exhibit", "figure", "published", "ours", "lower", "upper", "stand_in")
    rows = [*_forecast_rows(exhibits), *_money_rows(exhibits, finance)]
    result = Replication(
        title="Incerti (2015), The Optimal Allocation of Campaign Funds in House Elections",
        table=pl.DataFrame(rows, names, orient="row", infer_schema_length=None),
        details=vars(exhibits),
        findings=_findings(exhibits),
        charts=_charts(exhibits, models, eve),
        settings={"seed": seed},
        dropped=paper.dropped,
        notes=_NOTES,
    )
    return store.credited(result)


def _election(store: Store, year: int, results: pl.DataFrame, seed: int) -> AuditedElection:
    """Transactions after August where they are at hand, or else Jacobson's totals."""
    period = Period(first=dt.date(year, 9, 1), last=election_day(year))
    evidence = public_evidence(store, year, (), period, nominees=None, totals_only=False)
    if DATED in evidence.pots:  # the paper counts nothing from before September
        pots = dict(evidence.pots)
        dated = pots.pop(DATED)
        basis = f"{dated.basis}, without individuals' undated gifts"
        evidence = replace(evidence, pots=pots | {"all": Pot(dated.rows, basis)})
    if not evidence.pots["all"].rows["date"].count():
        spent = results.filter(year=year).select("district", D="dem_spent", R="rep_spent")
        rows = spent.unpivot(index="district", variable_name="side", value_name="amount")
        rows = rows.drop_nulls().with_columns(date=pl.lit(None, pl.Date))
        evidence = replace(evidence, pots=evidence.pots | {"all": Pot(rows, _JACOBSON)})
    if year < _POLLED:
        main = Forecaster(store, year, Choices(model="incerti", seed=seed))()
        return audited_election(store, year, evidence, main, {})
    # The model stops at 31 August whatever the day, and the paper knows the nominees.
    main, later = forecasts(store, year, "incerti", primaries_end(year), seed)
    return audited_election(store, year, evidence, main, later)


def _forecast_rows(exhibits: Exhibits) -> Iterator[Row]:
    labels = PREDICTORS | {"district_sd": "District error", "national_sd": "National error"}
    for term, *ours in exhibits.coefficients["term", "mean", "lower", "upper"].rows():
        printed = "{:.3f} ({:.3f}, {:.3f})".format(*published.COEFFICIENTS[term])
        other = "all pollsters, not Gallup alone" if term == "generic_ballot" else None
        yield ("Fundamentals", labels.get(term, term.title()), printed, *ours, other)
    whole, last = (exhibits.accuracy.row(at, named=True) for at in (-1, -2))
    for figure, printed, value in (
        ("RMSE, five elections", published.RMSE, whole["rmse"]),
        ("Wrong winners", published.WRONG_WINNERS, whole["wrong_winners"]),
        ("Contested seats, 2010", published.CONTESTED_2010, float(last["contested"])),
    ):
        yield ("Out of sample", figure, printed, value, None, None, None)
    eve = exhibits.poll_accuracy.filter("fundamentals").row(-1, named=True)
    for name, printed in published.STEP_SD.items():
        level = name.partition("_")[0]
        other = _FEW_POLLS if level == "district" else "other generic-ballot polls"
        yield ("Polls, 2010", f"Step SD, {level}", printed, eve[name], None, None, other)


def _money_rows(exhibits: Exhibits, finance: str) -> Iterator[Row]:
    figures = ["correlation", "lower", "upper", "basis"]
    seats = exhibits.correlations.filter(goal="seats").drop_nulls("correlation")
    shown = seats.filter((pl.col("donor_type") == "all") | (pl.col("year") == _ITEMISED))
    for year, donor, *ours in shown.select("year", "donor_type", *figures).rows():
        if donor != "candidate":
            yield ("Money and Q", f"{year}, {donor}", published.CORRELATION, *ours)
    dates = exhibits.by_date.filter(year=_POLLED).drop_nulls("correlation")
    month = dates.filter(as_of=election_day(_POLLED) - dt.timedelta(days=30))
    r, lower, upper, basis = month[figures].row(0)
    figure, other = "2010, with polls a month out", f"{basis}; {_FEW_POLLS}"
    yield ("Money and Q", figure, published.CORRELATION_WITH_POLLS, r, lower, upper, other)
    basis = seats.filter(year=_LOPSIDED, donor_type="all")["basis"].item()
    printed = dict(
        zip(tables.FORMULAS.values(), (published.SEATS_2008, published.MAJORITY_2008), strict=False)
    )
    for formula, *ours in exhibits.formulas.filter(year=_LOPSIDED)[
        "formula", "correlation", "lower", "upper"
    ].rows():
        yield ("Goals, 2008", formula, printed.get(formula, ""), *ours, basis)
    bounds = ["estimate", "lower", "upper"]
    for fits, money in (
        (exhibits.spending_shares, basis),
        (exhibits.spending_shares_2016, _RECENT),
    ):
        for party, value in published.Q_SHARE.items():
            fit = fits.filter(party=party, model=1)[bounds].row(0)
            yield ("Spending shares", f"Q share, {party}", value, *fit, money)
    for term, value in published.FINANCE.items():
        fit = exhibits.finance.filter(term=term, model=2)[bounds].row(0)
        yield ("Finance industry", term, value, *fit, finance)


def _findings(exhibits: Exhibits) -> tuple[str, ...]:
    seats, printed, normal, exact = exhibits.formulas.filter(year=_LOPSIDED).rows(named=True)
    holds = "holds" if exact["gap_lower"] > 0 else "does not hold"
    verdicts = exhibits.goals.filter(pl.col("year") <= _POLLED, donor_type="all")
    years = verdicts.group_by("fits", maintain_order=True).agg(pl.col("year").cast(pl.String))
    return (
        f"The paper's finding that money sought the most seats, and not a majority, {holds} for "
        f"2008 once a misprint in its majority formula is corrected. Spending correlates "
        f"{seats['correlation']:.2f} with a race's worth for seats and "
        f"{exact['correlation']:.2f} with its worth for a majority, where the misprint gives "
        f"{printed['correlation']:.2f}. The goal that fits better, by year: "
        + "; ".join(f"{fits} ({', '.join(found)})" for fits, found in years.rows())
        + ".",
        f"In 2008 the printed majority formula gives {printed['negative']} districts a negative "
        f"value. The exact one gives {exact['negative']}, and the corrected approximation agrees "
        f"with it at r = {normal['with_exact']:.3f}.",
        f"The gap between the two correlations is {exact['gap']:.2f} (95% interval "
        f"{exact['gap_lower']:.2f} to {exact['gap_upper']:.2f}), where the misprint makes it "
        f"{printed['gap']:.2f}.",
    )


def _charts(
    exhibits: Exhibits, models: Mapping[int, Forecast], eve: Forecast
) -> dict[str, Callable[[], Any]]:
    from hustings.forecasting.charts import forecast as forecast
    from hustings.replication.incerti import charts as incerti

    values = exhibits.values.select("year", "dem_share", *tables.FORMULAS).rename(tables.FORMULAS)
    seats = pl.concat(model.seats.with_columns(year=year) for year, model in models.items())
    assert eve.polls is not None and eve.trend is not None
    generic, path = eve.polls.filter(district=NATION), eve.trend
    return {
        "formulas_2008": partial(incerti.formulas, values.filter(year=_LOPSIDED), _LOPSIDED),
        "formulas_2010": partial(incerti.formulas, values.filter(year=_POLLED), _POLLED),
        "predictions": partial(incerti.predictions, exhibits.predictions),
        "seats": partial(incerti.seats, seats, exhibits.accuracy),
        "national_polls": partial(forecast.trend, path, generic, "The national vote, 2010"),
        "house_effects": partial(forecast.house_effects, exhibits.house_effects, "Pollsters, 2010"),
        "money_against_q": partial(incerti.money_against_q, exhibits.districts),
        "correlations": partial(incerti.correlations, exhibits.correlations),
        "by_date": partial(incerti.by_date, exhibits.by_date),
    }
