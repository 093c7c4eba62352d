"""Options that the commands on gifts, follows and placements share."""

from dataclasses import dataclass
from pathlib import Path

from cyclopts import Parameter


@Parameter(name="*", group="Candidates")
@dataclass(frozen=True, kw_only=True)
class CandidateOptions:
    """Who is being placed.

    Attributes:
        members: A file of id, name and party, joined by id.
        anchor: The id or name of a candidate to put on the positive side.
    """

    members: Path | None = None
    anchor: str | None = None


CANDIDATES = CandidateOptions()
