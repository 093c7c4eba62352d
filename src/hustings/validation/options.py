"""The options of the jobs that test a measure."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

from hustings.errors import check_range
from hustings.files.reading.own import Source
from hustings.files.typed import Day, Numbers
from hustings.scaling.options import WhichVotes
from hustings.validation.statistics.summaries import Bootstrap

_MOST_DRAWS = 100_000


@dataclass(frozen=True, kw_only=True)
class Measures:
    """Which of a table's scores to use, and whose they are.

    Attributes:
        measure: The columns to use; by default all that hold numbers.
        overrides: A table of name and id that settles unmatched and ambiguous names.
    """

    measure: str | Sequence[str] = ()
    overrides: Source | None = None


@dataclass(frozen=True, kw_only=True)
class Resampling:
    """The bootstrap over people.

    Attributes:
        draws: Bootstrap draws for the 95% intervals.
        seed: The same seed gives the same result.
    """

    draws: int = 1000
    seed: int = 0

    def bootstrap(self) -> Bootstrap:
        """The two, checked."""
        check_range("draws", self.draws, 0, _MOST_DRAWS)
        check_range("seed", self.seed, 0)
        return Bootstrap(self.draws, self.seed)


@dataclass(frozen=True)
class ScoresAndVotes(Measures, WhichVotes):
    """Scores, and the votes to set beside them.

    Attributes:
        scores: A table of id (or name with state or district), optionally congress or session,
            and a column per measure. Or the result of a scaling method, or a published measure,
            such as dwnominate-legacy or voter_ratings.
        votes: Files of votes, in place of a chamber and a congress.
    """

    scores: Source
    votes: Source | Sequence[Source] | None = field(default=None, kw_only=True)


@dataclass(frozen=True, kw_only=True)
class Design(Resampling, Measures):
    """How measures are tested against roll calls.

    Attributes:
        prospective: Test scores from before each member's first election on their first term.
        ceilings: Add rows for party, DW-NOMINATE and Optimal Classification.
        eras: Ranges of Congresses or years, such as 107-109; by default decades.
        folds: For cross-validation over members.
    """

    prospective: bool = False
    ceilings: bool = True
    eras: str | Sequence[str] = ()
    folds: int = 5


@dataclass(frozen=True, kw_only=True)
class ValidationOptions(Design, ScoresAndVotes):
    """Those of ``hustings.validate``.

    Attributes:
        as_of: The last day whose data shaped the scores, for rows without an as_of column.
    """

    as_of: Day | None = None


@dataclass(frozen=True)
class PolarizationOptions(Resampling, Measures):
    """Those of ``hustings.polarization``.

    Attributes:
        scores: As for validate; by default DW-NOMINATE. Alone, it needs party and a time
            (congress, session, year or cycle), and every row counts. An incumbent column adds a
            series for incumbents.
        chamber: house or senate.
        congress: Follow the members of these Congresses, such as 96-113.
    """

    scores: Source | None = None
    _: KW_ONLY
    chamber: str | None = None
    congress: Numbers | None = None
