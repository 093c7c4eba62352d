"""``hustings.report``."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, TypeVar

import polars as pl

from hustings.core.notes import ROUTINE, Note
from hustings.core.offices import HOUSE, OFFICES
from hustings.core.result import Result
from hustings.core.tables.limits import Limits
from hustings.data.cache.store import Store
from hustings.data.publishers.returns import last_counted
from hustings.errors import DownloadError, HustingsError, InputError, MissingDataError, check_range
from hustings.files.plans.plan_files import POSITIONS
from hustings.files.reading import values
from hustings.files.reading.own import Source, accounted, source_list
from hustings.files.typed import Day, Dollars, dollars
from hustings.forecasting.backtests.backtest import run_backtest
from hustings.forecasting.forecaster import Choices, Forecaster
from hustings.forecasting.load_saved import load_forecast
from hustings.forecasting.results.forecast import Forecast
from hustings.forecasting.results.movement import series
from hustings.money.objective.contest import Aim, Contest
from hustings.money.plans.base import FLOOR, Base, completed_base, nominal_base
from hustings.money.plans.electorates import electorates
from hustings.money.plans.limits import no_legal_limits
from hustings.money.plans.load import load_spent
from hustings.money.plans.load_projection import of_candidates, projected_base
from hustings.money.plans.plan import plan
from hustings.money.plans.result import Plan
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.prediction.next_house import simulate_house
from hustings.prediction.predict import predict_positions
from hustings.progress import progress
from hustings.reporting.contents import Contents, TrackRecord
from hustings.reporting.load import credit_table, public_record
from hustings.reporting.page import Report
from hustings.reporting.plans import goals_for, usual_budgets
from hustings.wording import option

Part = TypeVar("Part")

_FORTNIGHTS = 8  # of the forecast over time; each is a whole forecast
_EARLIER_ELECTIONS = 3
_FIRST_BACKTEST, _FIRST_OF_INCERTI = 2012, 2000
_STAGES = 4
_MOST_BUDGETS = 6  # as many buttons as fit across a phone
_PREDICTED = (HOUSE.key, "")  # whom ``predict`` places; format 1 saved the House with no key


@accounted
@serial_blas()
def report(
    year: int | None = None,
    *,
    as_of: Day | None = None,
    office: str | None = None,
    term: int | None = None,
    model: Literal["full", "incerti", "incerti-polls"] = "full",
    seed: int = 0,
    races: Source | None = None,
    polls: Source | None = None,
    add_polls: Source | None = None,
    results: Source | None = None,
    ratings: Source | None = None,
    events: Source | None = None,
    returns: Source | Sequence[Source] | None = None,
    forecast: Source | Sequence[Source] = (),
    seats_needed: int | None = None,
    spent: Source | None = None,
    positions: Source | None = None,
    budgets: Sequence[Dollars] | None = None,
    simulated: bool = False,
) -> Report:
    """A forecast with its plans, ideology and track record, as one web page.

    ``.save("page.html")`` writes it. A part that the data at hand cannot fill is left off, and
    the page says why.

    Args:
        year: The election; by default the next one.
        as_of: The last day whose information counts. By default election eve, or today.
        office: house, senate, governor, several such as house,senate (or congress), or your own
            chamber's name. By default that of the forecast, or the House.
        term: The years in a term of your own chamber, if its history does not show them.
        model: The model that forecasts the year.
        seed: The same seed and inputs give the same result.
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
        events: What you know, as a dated list (district, event, party, name, date): who retires,
            who runs, a special election, a new lean, or your own adjustment in points.
        returns: A legislature's returns, with a row for each candidate (year, district, name,
            party, votes). Name the chamber with office. There may be several files.
        forecast: Saved forecasts, in place of a model. The latest is shown, and together they
            are the forecast over time. Or one table of ``district, dem_share``.
        seats_needed: For such a table, how many of its races give Democrats a majority.
        spent: What others will spend; by default projected from the FEC's records.
        positions: A table of ``district, party, score, se``; by default from ``predict``.
        budgets: The budgets that the page offers plans for. By default 1m, 5m, 20m and 50m, or
            smaller ones where the races are too cheap to absorb those.
        simulated: Label the page as simulated.

    Examples:
        >>> import hustings, polars as pl
        >>> mine = pl.DataFrame({"district": ["A", "B", "C"], "dem_share": [0.45, 0.52, 0.6]})
        >>> page = hustings.report(forecast=mine, seats_needed=2, budgets=["1m"])
        >>> page.table["district"].to_list()
        ['A', 'B', 'C']
    """
    store, amounts = Store(), checked_budgets(budgets)
    saved = source_list(forecast)
    inputs = (as_of, races, polls, add_polls, results, ratings, events, returns)
    if saved and any(each is not None for each in inputs):
        raise InputError(
            f"A saved forecast is already made. Leave out {option('as_of')} and its input files."
        )
    choices = Choices(
        office=office or HOUSE.key,
        term=term,
        model=model,
        seed=seed,
        races=races,
        polls=polls,
        add_polls=add_polls,
        results=results,
        ratings=ratings,
        events=events,
        returns=returns,
    )
    if saved:
        days = _loaded(saved, year, office, seats_needed)
    else:
        days = _modelled(store, year, choices, as_of)
    offices = [chamber.office for chamber in days[-1].chambers] if len(days) > 1 else []
    return report_on(
        store,
        days[-1],
        over_time={office: _over_time(days, office) for office in offices},
        choices=None if saved else choices,
        budgets=amounts,
        spent=spent,
        positions=positions,
        seed=seed,
        simulated=simulated,
    )


def checked_budgets(budgets: Sequence[Dollars] | None) -> list[float] | None:
    """The budgets that a page offers plans for, in dollars, if they were given."""
    if budgets is None:
        return None
    check_range("The number of budgets", len(budgets), 1, _MOST_BUDGETS)
    return sorted({dollars("budget", budget, 1) for budget in budgets})


def report_on(
    store: Store,
    latest: Forecast,
    *,
    over_time: Mapping[str, Result],
    choices: Choices | None,
    budgets: Sequence[float] | None,
    spent: Source | None,
    positions: Source | None,
    seed: int,
    simulated: bool,
) -> Report:
    """The page of a forecast that is already made.

    Args:
        over_time: Each office's series, if it has more than one day.
        choices: What the forecast was made from; ``None`` for one that was saved.
        budgets: ``None`` for the usual ones. With an empty list, the page has no plans.
    """
    left_off = _LeftOff()
    with progress("Building the report", _STAGES) as advance:
        chambers = {chamber.office: latest.office(chamber.office) for chamber in latest.chambers}
        money = _others_money(store, spent, latest, left_off)
        advance()
        if budgets is None:
            budgets = usual_budgets(latest, money.bases["D"])
        plans = _plans(latest, money.bases, budgets)
        advance()
        candidates, ideology = _ideology(store, positions, chambers, seed, left_off)
        advance()
        # A saved forecast of the user's own races has no record: its history is not at hand.
        if choices is None and _is_public(latest) and chambers.keys() <= OFFICES.keys():
            choices = Choices(seed=seed)
        records = {} if choices is None else _records(store, choices, latest, left_off)
    contents = Contents(
        forecast=latest,
        chambers=chambers,
        series=over_time,
        plans=plans,
        money=money.table,
        money_notes=money.notes,
        positions=candidates,
        next_house=ideology,
        records=records,
        sources=credit_table({*latest.inputs, *store.read}, store.read),
        notes=left_off.notes,
        simulated=simulated,
    )
    notes = (*latest.notes, *left_off.notes)
    page = Report(
        title=f"Report: {latest.title}", table=latest.table, notes=notes, contents=contents
    )
    return store.credited(page)


class _LeftOff:
    """Public data that is lacking costs a part of the page, not the page."""

    def __init__(self) -> None:
        self.notes: list[Note] = []

    def unless(self, name: str, job: Callable[[], Part]) -> Part | None:
        try:
            return job()
        except DownloadError:
            raise  # or else the page would depend on the network
        except HustingsError as error:
            why = "The public record does not cover it."
            if isinstance(error, MissingDataError):
                why = "The public files that it needs are not at hand."
            template, remedy = "{part} is left off. {why}", error.message.splitlines()[0]
            self.notes.append(Note("part-left-off", ROUTINE, template, remedy, part=name, why=why))
            return None


def _is_public(forecast: Forecast) -> bool:
    return bool(forecast.sources())


def _modelled(
    store: Store, year: int | None, choices: Choices, as_of: Day | None
) -> list[Forecast]:
    """The forecast on its day and in each of the fortnights before, oldest first."""
    forecaster = Forecaster(store, year, choices, as_of)
    latest = forecaster.explained(as_of)
    assert latest.as_of is not None
    days = [latest.as_of - dt.timedelta(weeks=2 * back) for back in range(_FORTNIGHTS, 0, -1)]
    office = forecaster.offices[0]
    campaign_start = office.election_day(office.previous_election(forecaster.year))
    if office.interval > HOUSE.interval and not office.is_own:
        campaign_start = HOUSE.election_day(HOUSE.previous_election(forecaster.year))
    return [*(forecaster(day) for day in days if day > campaign_start), latest]


def _loaded(
    saved: Sequence[Source], year: int | None, office: str | None, seats_needed: int | None
) -> list[Forecast]:
    days = [load_forecast(source, office=office, seats_needed=seats_needed) for source in saved]
    dates = {day.as_of for day in days}
    if len(days) > 1 and (
        None in dates or len(dates) < len(days) or len({day.year for day in days}) > 1
    ):
        raise InputError(
            "Several forecasts must be .forecast files of one election, from different days."
        )
    if year is not None and days[0].year not in (None, year):
        raise InputError(f"The forecast is of {days[0].year}, not {year}.")
    return sorted(days, key=lambda day: day.as_of or dt.date.min)


def _over_time(days: Sequence[Forecast], office: str) -> Result:
    return series((day.as_of, day.office(office)) for day in days if day.as_of)


class _Money(NamedTuple):
    """What others will spend: the base of each party's plans, and what the page shows of it."""

    bases: dict[str, Base]
    table: pl.DataFrame | None = None
    notes: Sequence[Note] = ()


def _others_money(
    store: Store, spent: Source | None, forecast: Forecast, left_off: _LeftOff
) -> _Money:
    """The user's figures or a projection. With neither, plans are of whole budgets."""
    if spent is not None:
        given = load_spent(spent, forecast)
        table = pl.concat(
            forecast.table.select("district", side=pl.lit(side), base=pl.Series(amounts))
            for side, amounts in given.items()
        )
        bases = {party: completed_base(given, forecast, party) for party in "DR"}
        return _Money(bases, of_candidates(table, forecast))
    year, day = forecast.year, forecast.as_of
    if _is_public(forecast) and year and day:
        base = left_off.unless(
            "Spending", partial(projected_base, store, forecast, year, day, FLOOR)
        )
        if base is not None:
            return _Money(dict.fromkeys("DR", base), base.parts, base.notes)
    return _Money(dict.fromkeys("DR", nominal_base(forecast)))


def _plans(forecast: Forecast, bases: Mapping[str, Base], budgets: Sequence[float]) -> list[Plan]:
    """One for every party, goal and budget."""
    parts = run_jobs(partial(_party_plans, forecast, bases, budgets), "DR", "Planning")
    return [each for part in parts for each in part]


def _party_plans(
    forecast: Forecast, bases: Mapping[str, Base], budgets: Sequence[float], party: str
) -> list[Plan]:
    """One party's, which share their work."""
    limits, base = Limits.none(forecast.table.height), bases[party]
    unlimited = no_legal_limits(federal=electorates(forecast)["federal"].all())
    plans: list[Plan] = []
    prospects = None
    for goal in goals_for(forecast) if budgets else ():
        contest = Contest.of(forecast, Aim(party, goal), prospects)
        prospects = contest.prospects
        largest_first = [
            plan(forecast, budget, limits, contest=contest, base=base, sensitivity=False)
            for budget in reversed(budgets)
        ]
        plans += reversed(largest_first)
    return [replace(each, notes=(unlimited, *each.notes)) for each in plans]


def _ideology(
    store: Store,
    positions: Source | None,
    chambers: Mapping[str, Forecast],
    seed: int,
    left_off: _LeftOff,
) -> tuple[pl.DataFrame | None, Result | None]:
    """The candidates' positions, and the next chamber's; of the first chamber alone."""
    office, forecast = next(iter(chambers.items()))
    year, day = forecast.year, forecast.as_of
    if positions is None and office in _PREDICTED and _is_public(forecast) and year:
        job = partial(predict_positions, store, year, as_of=day, seed=seed)
        positions = left_off.unless("Ideology", job)
    if positions is None:
        return None, None
    if forecast.chamber.size > forecast.chamber.races:  # its races are not the whole chamber
        return _candidates(positions), None
    return _candidates(positions), simulate_house(store, forecast, positions, seed=seed)


def _records(
    store: Store, choices: Choices, latest: Forecast, left_off: _LeftOff
) -> dict[str, TrackRecord]:
    if latest.year is None:
        return {}
    records = {}
    for chamber in latest.chambers:
        job = partial(_record, store, choices, latest, latest.year, chamber.office)
        if record := left_off.unless("The track record", job):
            records[chamber.office] = record
    return records


def _record(
    store: Store, choices: Choices, latest: Forecast, year: int, office: str
) -> TrackRecord:
    """Backtests of the elections before ``year``; the user's edits concern ``year`` alone."""
    if office not in OFFICES or not _is_public(latest):
        history = choices.history_of(office)
        last, (own,) = history.scored_election(None)
        last = min(last, own.previous_election(year))
        history, years = replace(history, model=latest.model), [own.previous_election(last), last]
        result = run_backtest(store, years, history)
        return TrackRecord(result.table, result.calibration)
    first = _FIRST_BACKTEST if latest.model == "full" else _FIRST_OF_INCERTI
    # Even years serve for governors too: an odd one has only two or three races.
    even = HOUSE.elections(first, min(year - 1, last_counted()))
    years = list(filter(OFFICES[office or HOUSE.key].has_election, even))[-_EARLIER_ELECTIONS:]
    if not years:
        raise InputError(f"The model's backtests start in {first}.")
    return public_record(store, years, office or HOUSE.key, latest.model, choices.seed)


def _candidates(positions: Source) -> pl.DataFrame:
    table = POSITIONS.table(positions)
    POSITIONS.check_unknown(table)
    name, error = table.find("name"), table.find("se")
    return (
        values.districts(table, table.require("district"), house_only=False)
        .to_frame("district")
        .with_columns(
            party=values.parties(table, table.require("party")),
            name=values.text(table, name) if name else pl.lit(None, pl.String),
            score=values.numbers(table, table.require("score")),
            se=values.numbers(table, error).fill_null(0) if error else pl.lit(0.0),
        )
    )
