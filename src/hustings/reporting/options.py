"""The options of a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from hustings.errors import InputError, check_range
from hustings.files.reading.own import Source
from hustings.files.typed import Dollars, dollars
from hustings.forecasting.options import ModelChoice, WhichElection
from hustings.forecasting.results.forecast import Forecast

_MOST_BUDGETS = 6  # as many buttons as fit across a phone


@dataclass(frozen=True, kw_only=True)
class ReportOptions(ModelChoice, WhichElection):
    """All that ``report`` takes.

    Attributes:
        forecast: Saved forecasts, in place of a model. The latest is shown, and together they
            are the forecast over time. Or one table of ``district, dem_share``.
        seats_needed: For such a table, how many of its races give Democrats a majority.
        spent: What others will spend; by default projected from the FEC's records.
        positions: A table of ``district, party, score, se``; by default from ``predict``.
        budgets: The budgets that the page offers plans for.
        simulated: Label the page as simulated.
    """

    forecast: Source | Forecast | Sequence[Source | Forecast] = ()
    seats_needed: int | None = None
    spent: Source | None = None
    positions: Source | None = None
    budgets: Sequence[Dollars] = ("1m", "5m", "20m", "50m")
    simulated: bool = False

    def __post_init__(self) -> None:
        check_range("The number of budgets", len(self.budgets), 1, _MOST_BUDGETS)
        if self.saved() and (self.files() or self.as_of is not None):
            raise InputError(
                "A saved forecast is already made. Leave out as_of and its input files."
            )

    def saved(self) -> list[Source | Forecast]:
        """The forecasts that were given, however many."""
        given = self.forecast
        return (
            list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        )

    def amounts(self) -> list[float]:
        """The budgets in dollars, smallest first."""
        return sorted({dollars("budget", budget, 1) for budget in self.budgets})
