"""The options of every job that makes a forecast."""

from dataclasses import dataclass, field, fields
from typing import ClassVar

from hustings.errors import InputError, check_choice, check_range
from hustings.files.reading.own import Source
from hustings.files.typed import Day

MODELS = ("full", "incerti", "incerti-polls")

_FORTNIGHT = 14


@dataclass(frozen=True, kw_only=True)
class OwnData:
    """A user's own inputs to a forecast.

    Attributes:
        races: An edited table from ``races``, or one with its own earlier years.
        polls: Your polls (district, pollster, end_date, sample_size, dem, rep), in place of the
            public ones of the same kind: district polls, the generic ballot, or both.
        add_polls: Your polls, to count beside the others.
        results: Returns of an election newer than the public files.
        ratings: Experts' ratings (district, rating, and perhaps rater and date), such as Lean D.
            They count as far as their record has earned.
    """

    heading: ClassVar[str] = "Your own data"

    races: Source | None = None
    polls: Source | None = None
    add_polls: Source | None = None
    results: Source | None = None
    ratings: Source | None = None

    def files(self) -> dict[str, Source]:
        """Those that were given, by their options' names."""
        given = {option.name: getattr(self, option.name) for option in fields(OwnData)}
        return {name: source for name, source in given.items() if source is not None}


@dataclass(frozen=True, kw_only=True)
class WhichOffice:
    """What is elected.

    Attributes:
        office: house, senate, governor, or congress for both chambers at once. Any other name is
            that of your own chamber, whose history is in races.
        term: The years in a term of your own chamber, if its history does not show them.
    """

    office: str = "house"
    term: int | None = None


@dataclass(frozen=True, kw_only=True)
class ModelChoice(OwnData, WhichOffice):
    """A model and what it reads.

    Attributes:
        model: full, incerti (fundamentals alone) or incerti-polls.
        seed: The same seed and inputs give the same result.
    """

    model: str = "full"
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Choices(ModelChoice):
    """The same, with the settings that only one model has.

    Attributes:
        step_days: The step of incerti-polls: 14 or 1.
        use_fundamentals: Whether incerti-polls takes the fundamentals as an election-day poll.
    """

    step_days: int = _FORTNIGHT
    use_fundamentals: bool = True

    def __post_init__(self) -> None:
        check_choice("model", self.model, MODELS)
        check_range("seed", self.seed, 0)
        usual = self.step_days == _FORTNIGHT and self.use_fundamentals
        if self.model != "incerti-polls" and not usual:
            raise InputError("Only incerti-polls has steps, or runs without the fundamentals.")

    @classmethod
    def of(cls, chosen: ModelChoice) -> "Choices":
        """Those of another job's options."""
        return cls(**{option.name: getattr(chosen, option.name) for option in fields(ModelChoice)})


@dataclass(frozen=True)
class WhichElection:
    """An election and a day of its campaign.

    Attributes:
        year: The election; by default the next one.
        as_of: The last day whose information counts. By default election eve, or today.
    """

    year: int | None = None
    as_of: Day | None = field(default=None, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class ForecastOptions(Choices, WhichElection):
    """All that ``forecast`` takes."""
