"""What the full model tells its reader: notes on its inputs, and all that it learnt."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.forecasting.full.components import FittedErrors
from hustings.forecasting.full.districts import Districts
from hustings.forecasting.full.election import OfficeData
from hustings.forecasting.full.estimate import OfficeToday
from hustings.forecasting.full.nation import NationalModel
from hustings.forecasting.staleness import stale
from hustings.wording import option

_REPORT_GAP = dt.timedelta(days=123)  # a quarter, and the month allowed for its report
_OWN_HISTORY = Note(
    "own-history", ROUTINE, "The races file holds earlier results, so no public data was used."
)
_NO_APPROVAL = Note(
    "no-approval", CHANGES, "No approval poll is recent enough, so the forecast does without."
)
_NO_MONEY = Note(
    "no-money",
    ASSUMPTION,
    "Too few receipts are on record to compare candidates, so money is not used.",
)
_FINAL_FIELD = Note(
    "final-field",
    ASSUMPTION,
    "The map and candidates are the final ones; some were not settled on this day.",
)

_Row = tuple[str, str, float, float | None]
_SCHEMA = pl.Schema({"part": pl.String, "name": pl.String, "value": pl.Float64, "se": pl.Float64})


def approval_notes(rows: pl.DataFrame | None, approval: float | None, as_of: dt.date) -> list[Note]:
    """``rows`` are the approval polls, of which there are none without public data."""
    if rows is None:
        return [_OWN_HISTORY]
    if approval is None:
        return [_NO_APPROVAL]
    newest = rows.filter(pl.col("published") <= as_of).select(pl.max("end")).item()
    return stale("approval poll", newest, as_of)


def office_notes(
    offices: Sequence[OfficeData], districts: Sequence[Districts], as_of: dt.date
) -> list[Note]:
    """On each office's record, money and map. What holds for only one of several is marked so."""
    notes = [_notes(*office, as_of) for office in zip(offices, districts, strict=True)]
    common = [note for note in notes[0] if all(note in others for others in notes)]
    return common + [
        note.about(office.races.office.name)
        for office, own in zip(offices, notes, strict=True)
        for note in own
        if note not in common
    ]


def _notes(office: OfficeData, districts: Districts, as_of: dt.date) -> list[Note]:
    races, notes = districts.races, list(office.notes)
    reached = races["through"].drop_nulls().sort()
    if not districts.uses_money:
        if office.specification.uses_money:
            notes.append(_NO_MONEY)
    elif len(reached) and as_of - (typical := reached[len(reached) // 2]) > _REPORT_GAP:
        notes += stale("FEC report", typical, as_of, which="typical")
    if seats := int(races["holder_unknown"].sum()):
        text, remedy = "each is treated as open.", f"Give the returns with {option('results')}."
        if office.races.office.follows_nation:
            text = "the winners before them count for less, with a wider error."
            remedy = f"Add that election to {option('returns')}."
        if office.specification.carried:
            text = "that election's forecast says who is likely to hold each, with a wider error."
        year = races.filter("holder_unknown")["previous_year"][0]
        text = "The {year} winner of {seats} seats is not known, so " + text
        notes.append(Note("holders-unknown", CHANGES, text, remedy, year=year, seats=seats))
    if unknown := races.filter(pl.col("doubt") > 0, pl.col("certain").is_null()).height:
        text = (
            "{races} races have no presidential vote on their new lines. Each seat's last lean "
            "stands in, with a wider error."
        )
        notes.append(Note("lean-unknown", ASSUMPTION, text, races=unknown))
    if office.final_field and as_of < dt.date(races["year"][0], 9, 1):
        notes.append(_FINAL_FIELD)
    return notes


def office_parameters(office: OfficeToday, state_link: float) -> pl.DataFrame:
    """``part, name, value, se`` for one office's races and their polls."""
    election, fit = office.districts.best.election, office.districts.best.fit
    names = [predictor.name for predictor in fit.specification.predictors]
    coefficients = zip(names, fit.coefficients, np.sqrt(fit.covariance.diagonal()), strict=True)
    sizes = {f"step of {name}": sd for name, sd in zip(names, fit.step_sd, strict=True)}
    sizes |= {x.name: sd for x, sd in zip(fit.specification.shocks, fit.shock_sd, strict=True)}
    rows = [
        *(("district coefficient", *row) for row in coefficients),
        *(("district sd", name, fit.calibration * sd, None) for name, sd in sizes.items()),
        ("district sd", "own error", float(np.median(fit.own_sd(election))), None),
        *_slopes("district poll", office.poll_error),
        *_sizes("district poll sd", office.poll_error),
    ]
    if state_link:
        rows.append(("state", "link between offices", state_link, None))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def national_parameters(national: NationalModel) -> pl.DataFrame:
    """The same for the generic ballot and the popular vote."""
    gap, variance = national.popular_gap
    rows = [
        *_slopes("generic ballot", national.generic.fit),
        *_sizes("generic ballot sd", national.trend),
        *_sizes("generic ballot sd", national.generic.fit),
        ("popular vote", "gap from the mean district", gap, variance**0.5),
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _slopes(part: str, fit: FittedErrors) -> list[_Row]:
    return [(part, x.name, fit.slope(x), fit.slope_variance(x) ** 0.5) for x in fit.model.slopes]


def _sizes(part: str, fit: FittedErrors) -> list[_Row]:
    learnt = [component for component in fit.model.components if component.learnt]
    return [(part, x.name, fit.variances[x] ** 0.5, None) for x in learnt]
