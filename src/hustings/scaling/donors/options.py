"""The options of ``hustings.cfscore``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from hustings.files.reading.own import Source
from hustings.files.typed import Day, Numbers
from hustings.scaling.candidates import Candidates
from hustings.scaling.scores import Scores


@dataclass(frozen=True)
class CfscoreOptions(Candidates):
    """Which gifts to scale, and how.

    Attributes:
        gifts: Long (donor, id, amount, and perhaps cycle or date), wide (a row per donor), or
            transaction files of the FEC, OpenSecrets or DIME.
        year: The cycle of the transaction files. Without files, the cycles whose committee
            gifts to read from the FEC: 2016, or 2016,2018.
        as_of: Leave out gifts dated or filed after this day.
        business_pacs: Keep corporate and trade PACs, which give for access, in transaction files.
        dims: The number of dimensions.
        dynamic: Score each candidate in each cycle, holding the donors fixed.
        min_donors: Drop candidates with fewer donors.
        bootstrap: Take errors from this many refits, not from a formula.
        onto: An earlier result, or its saved table with or without that of its donors. Newcomers
            are put on its scale, and nothing is refitted.
        seed: For the bootstrap.
    """

    gifts: Source | Sequence[Source] | None = None
    _: KW_ONLY
    year: Numbers | None = None
    as_of: Day | None = None
    business_pacs: bool = False
    dims: int = 1
    dynamic: bool = False
    min_donors: int = 2
    bootstrap: int = 0
    onto: Scores | Source | Sequence[Source] | None = None
    seed: int = 0
