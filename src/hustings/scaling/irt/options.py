"""The options of ``irt``."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from hustings.errors import InputError, check_choice, check_range
from hustings.files.reading.own import Source
from hustings.files.votes.prior_tables import FixedPositions
from hustings.scaling.irt.posterior import Sampling
from hustings.scaling.options import AnswerReading, SpatialOptions, WhichVotes


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """Whether and how long to sample.

    Attributes:
        draws: Sample the posterior: at least this many draws in all, and more until the chains
            converge. Without it, the mode.
        max_draws: Stop here even if they have not; by default 20,000.
        chains: How many chains share the draws.
        seed: For the chains.
    """

    heading: ClassVar[str] = "Posterior"

    draws: int | None = None
    max_draws: int | None = None
    chains: int = Sampling.chains
    seed: int = 0

    def sampling(self) -> Sampling | None:
        """``None`` for the mode."""
        if self.draws is None:
            if self.max_draws is not None:
                raise InputError("max_draws limits the posterior's draws. Give draws too.")
            return None
        return Sampling(
            draws=self.draws, max_draws=self.max_draws, chains=self.chains, seed=self.seed
        )


@dataclass(frozen=True, kw_only=True)
class Movement:
    """Whether and how positions move.

    Attributes:
        dynamic: Give each member a position in each session, moving as a random walk.
        step_variance: The variance of a step, on the scale of Martin and Quinn's priors, where
            0.1 is usual. By default it is estimated.
        sessions: A table of item and session, if the votes have no column of sessions.
    """

    heading: ClassVar[str] = "Over time"

    dynamic: bool = False
    step_variance: float | None = None
    sessions: Source | None = None


@dataclass(frozen=True, kw_only=True)
class PriorChoice:
    """What is assumed before the votes are seen.

    Attributes:
        priors: learned, from the votes; or pscl, as in its ideal. By default learned, unless you
            give a variance or position_priors.
        item_variance: A fixed prior variance for each slope and intercept. Where priors are not
            learned it is 25 for votes, 2 for a questionnaire, and 1 with a step_variance.
        covariates: Columns of the members that predict their positions, such as party.
        position_priors: A table of id and any of prior_mean, prior_variance and step_variance.
        fixed: Positions to hold, which set the scale: Kennedy=-1 and then Helms=1, or a table of
            id and score. Give at least one more than there are dimensions.
    """

    heading: ClassVar[str] = "Priors"

    priors: str | None = None
    item_variance: float | None = None
    covariates: str | Sequence[str] | None = None
    position_priors: Source | None = None
    fixed: FixedPositions = None

    def covariate_names(self) -> list[str]:
        """Each on its own, though several may have been typed with commas."""
        typed = [self.covariates] if isinstance(self.covariates, str) else self.covariates or ()
        return [name.strip() for text in typed for name in text.split(",")]


@dataclass(frozen=True, kw_only=True)
class IrtOptions(Drawing, PriorChoice, Movement, AnswerReading, SpatialOptions):
    """All that ``irt`` takes.

    Attributes:
        dims: The number of dimensions.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record, 3 in
            a questionnaire, and 1 in each session if positions move.
    """

    dims: int = 1
    lop: float = 0.0

    def __post_init__(self) -> None:
        if self.priors is not None:
            check_choice("priors", self.priors, ("learned", "pscl"))
        if self.item_variance is not None:
            check_range("item_variance", self.item_variance, 0.01, 1e4)
        if self.step_variance is not None:
            check_range("step_variance", self.step_variance, 1e-6, 100)
        if not self.dynamic and (self.step_variance is not None or self.sessions is not None):
            raise InputError("step_variance and sessions are for positions that move. Add dynamic.")
        if self.dims != 1 and (self.dynamic or self.position_priors is not None):
            raise InputError("dynamic and position_priors take one dimension. Leave out dims.")
        if self.dynamic and (self.fixed is not None or self.covariates):
            raise InputError(
                "dynamic takes neither fixed nor covariates. To hold a member, give them a small "
                "prior_variance and step_variance in position_priors."
            )
        if self.fixed is not None and self.position_priors is not None:
            raise InputError("fixed and position_priors both set the scale. Give one of them.")
        if not self.learns() and (self.covariates or self.priors == "learned"):
            raise InputError(
                "Learned priors and covariates do not go with pscl's priors, item_variance, "
                "step_variance or position_priors. Give one kind or the other."
            )

    def learns(self) -> bool:
        """Whether the priors are to be learned."""
        given = (self.item_variance, self.step_variance, self.position_priors)
        return self.priors != "pscl" and all(option is None for option in given)


@dataclass(frozen=True, kw_only=True)
class ScreeOptions(AnswerReading, WhichVotes):
    """All that ``scree`` takes.

    Attributes:
        dims: The most dimensions to try.
        folds: Each vote is held out once, with one in this many.
        lop: Drop votes whose minority has this share or less.
        min_votes: Drop members with fewer votes; by default 20, or less in a short record.
        seed: For sharing the votes among the folds.
    """

    dims: int = 4
    folds: int = 5
    lop: float = 0.0
    min_votes: int | None = None
    seed: int = 0
