"""The options of ``hustings.bridge``."""

from dataclasses import dataclass

from hustings.files.reading.own import Source
from hustings.scaling.options import AnswerReading, Scaling, WhichVotes


@dataclass(frozen=True, kw_only=True)
class BridgeOptions(Scaling, AnswerReading, WhichVotes):
    """Which bodies to join, and through whom.

    Attributes:
        anchor: The id or name of a person to put on the positive side.
        answers: The possible answers from lowest to highest, such as 1-5 or no,abstain,yes: the
            questionnaire's, or if there is none the votes'.
        questionnaire: Answers by members of several bodies, under the same ids or names.
        overrides: A table of name and id, with body and session to narrow a row, that says who is
            who. The table ``ambiguous`` gives one to correct.
        draws: How many draws carry the uncertainty.
        seed: For the draws.
    """

    questionnaire: Source | None = None
    overrides: Source | None = None
    draws: int = 500
    seed: int = 0
