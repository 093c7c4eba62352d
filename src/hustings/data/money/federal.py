"""The offices whose money the FEC records, and how its files tell them apart."""

from collections.abc import Sequence

import polars as pl

from hustings.core.offices import HOUSE, SENATE, Office, offices_named
from hustings.errors import InputError

_NATIONAL_COMMITTEES = {"C00010603": "D", "C00003418": "R"}  # the DNC and the RNC
SENATE_COMMITTEES = {"C00042366": "D", "C00027466": "R"}  # the DSCC and the NRSC
_HOUSE_COMMITTEES = {"C00000935": "D", "C00075820": "R"}  # the DCCC and the NRCC
_CAMPAIGN_COMMITTEES = {HOUSE.key: _HOUSE_COMMITTEES, SENATE.key: SENATE_COMMITTEES}


def federal_offices(name: str) -> tuple[Office, ...]:
    """The chambers that ``house``, ``senate`` or ``congress`` means."""
    offices = offices_named(name)
    if not offices or any(office.fec_letter is None for office in offices):
        raise InputError(
            f"The FEC records money for the house, the senate or congress; got {name!r}."
        )
    return offices


def office_names(offices: Sequence[Office], joined_by: str) -> str:
    """Such as ``House and Senate``."""
    return f" {joined_by} ".join(office.name for office in offices)


def runs_for(candidate: pl.Expr, offices: Sequence[Office]) -> pl.Expr:
    """Whether a candidate's FEC id is for one of the offices."""
    return candidate.str.head(1).is_in([office.fec_letter for office in offices])


def national_parties(offices: Sequence[Office]) -> dict[str, str]:
    """The party of each national committee, and of each one for these chambers' campaigns."""
    committees = dict(_NATIONAL_COMMITTEES)
    for office in offices:
        committees |= _CAMPAIGN_COMMITTEES[office.key]
    return committees
