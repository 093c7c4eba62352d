"""DW-NOMINATE (McCarty, Poole and Rosenthal 1997): many sessions and bodies in one space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.result import Value, detail
from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, check_choice, some
from hustings.numerics.arrays import Floats
from hustings.numerics.threads import serial_blas
from hustings.scaling.fit import roll_call_scores
from hustings.scaling.nominate.likelihood import DW_NOMINATE, Likelihood
from hustings.scaling.nominate.posterior import Careers, NominateMode, find_mode
from hustings.scaling.nominate.space import Space, check_dims
from hustings.scaling.nominate.starts import chained_start
from hustings.scaling.orientation import Anchors, listed_anchors
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP, require_connected, screen_each

CareerShape = Literal["linear", "constant"]

_FEW_TIES = 5

_FEWEST_COMPARED = 10


@dataclass(frozen=True)
class CommonSpace:
    """A DW-NOMINATE fit before it is made a result.

    Attributes:
        sign: The rule that oriented it.
        published: Voteview's scores for each seat, if the fit is in Voteview's units.
    """

    likelihood: Likelihood
    mode: NominateMode
    space: Space
    sign: str
    diagnostics: dict[str, Value]
    notes: list[Note]
    published: pl.DataFrame | None


@serial_blas()
def fit_dwnominate(
    sessions: Sequence[RollCalls],
    *,
    dims: int = 1,
    anchor: Anchors = None,
    lop: float = NOMINATE_LOP,
    min_votes: int | None = None,
    careers: CareerShape = "linear",
    starts: pl.DataFrame | None = None,
    voteview: pl.DataFrame | None = None,
) -> RollCallScores:
    """One row per member and session. ``starts`` has ``id, score`` and perhaps ``score2``.

    ``voteview`` has the rows of Voteview's member files, if the votes are Voteview's.
    """
    check_choice("careers", careers, get_args(CareerShape))
    sessions = screen_each(sessions, lop=lop, min_votes=min_votes)
    fit = common_space(sessions, dims, careers == "linear", starts, anchor, voteview)
    result = roll_call_scores(
        title("DW-NOMINATE", sessions),
        fit.space.session_fits(sessions, fit.mode),
        diagnostics=fit.diagnostics,
        settings={
            "method": "dwnominate",
            "dims": dims,
            "careers": careers,
            "starts": "found" if starts is None else "given",
            "lop": lop,
            "min_votes": min_votes,
            "sign": fit.sign,
        },
        notes=fit.notes,
    )
    result = replace(result, unit_circle=True)
    return result if fit.published is None else compared(result, fit.published, "nominate_dim1")


def common_space(
    sessions: Sequence[RollCalls],
    dims: int,
    linear: bool,
    starts: pl.DataFrame | None,
    anchor: Anchors,
    voteview: pl.DataFrame | None,
) -> CommonSpace:
    """Fit screened sessions."""
    require_connected(sessions)
    check_dims(dims, sessions)
    likelihood = Likelihood([part.votes for part in sessions], DW_NOMINATE.logistic)
    careers = Careers.of(sessions, linear)
    rows = [careers.member[seats] for seats in likelihood.seats]
    start, ties = chained_start(likelihood.sessions, rows)
    notes = []
    if loose := [part.label for part, n in zip(sessions, ties, strict=True) if n < _FEW_TIES]:
        notes.append(
            Note(
                "weak-link",
                CHANGES,
                "Fewer than {fewest} shared members tie {sessions} to the rest, so comparisons "
                "across that link are weak.",
                "More sessions would add ties.",
                fewest=_FEW_TIES,
                sessions=some(loose),
            )
        )
    if starts is not None:
        ids = pl.concat([part.members["id"] for part in sessions]).unique().sort()
        start, lacking = _from_given(start, ids, starts)
        notes += lacking
    mode = find_mode(likelihood, careers, start, dims)
    space, orientation = Space.around(sessions, mode.points[:, :dims], anchor)
    published = None if voteview is None else for_seats(sessions, voteview)
    if published is not None:
        anchored = len(listed_anchors(anchor, dims))
        if converted := in_voteview_units(mode, space, published, anchored):
            mode, space = converted
        else:
            published = None
            unscored = "Voteview has not scored these members, so the units are the fit's own."
            notes.append(Note("own-units", ASSUMPTION, unscored))
    if not mode.converged:
        unsettled = "The fit had not converged after {steps} steps."
        notes.insert(0, Note("not-converged", CHANGES, unsettled, steps=mode.steps))
    notes += orientation.notes
    diagnostics = space.parameters(mode.beta) | {"steps": mode.steps, "converged": mode.converged}
    return CommonSpace(likelihood, mode, space, orientation.rule, diagnostics, notes, published)


def title(method: str, sessions: Sequence[RollCalls]) -> str:
    """Such as ``DW-NOMINATE, house 107 to house 113``."""
    labels = dict.fromkeys(part.label for part in (sessions[0], sessions[-1]) if part.label)
    return f"{method}, {' to '.join(labels)}" if labels else method


def _from_given(found: Floats, ids: pl.Series, starts: pl.DataFrame) -> tuple[Floats, list[Note]]:
    """The given starts, with gaps filled by regression on those that were found."""
    given = ids.to_frame("id").join(starts, on="id", how="left", maintain_order="left")
    values = given.drop("id").to_numpy()
    known = np.isfinite(values).all(axis=1)
    if not known.any() or not values[known].std(axis=0).all():
        raise InputError(
            f"The starts ({some(starts['id'], 3)}) must give differing scores to members of the "
            f"votes ({some(ids, 3)}). Use the same ids in both, or leave the starts out."
        )
    design = np.column_stack([found, np.ones(len(found))])
    values = np.where(
        known[:, None], values, design @ np.linalg.lstsq(design[known], values[known])[0]
    )
    start = np.hstack([values, found[:, values.shape[1] :]])
    if known.all():
        return start, []
    lacking = "No start was given for {ids}: theirs came from the votes."
    return start, [Note("starts-lacking", ROUTINE, lacking, ids=some(ids.filter(~known)))]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ComparedScores(RollCallScores):
    """Scores in Voteview's units.

    Attributes:
        agreement: For each ``congress, body, party``: its ``members``, their correlation ``r``
            with Voteview's first dimension, and their ``mean_gap`` from it.
    """

    agreement: pl.DataFrame = detail()

    def remarks(self) -> list[str]:
        lines = super().remarks()
        if self.agreement.height:
            worst = self.agreement.sort("r").row(0, named=True)
            lines.append(
                f"In Voteview's units. Within a party, the median r with its scores is "
                f"{np.median(self.agreement['r'].to_numpy()):.2f}, and the lowest {worst['r']:.2f} "
                f"({worst['party']}, {worst['body']} {worst['congress']})."
            )
        return lines


def for_seats(sessions: Sequence[RollCalls], members: pl.DataFrame) -> pl.DataFrame:
    """Voteview's ``members`` rows in the order of the seats, with nulls where it has none."""
    seats = pl.concat(
        part.members.select("id", "party", congress=int(str(part.session)), body=pl.lit(part.body))
        for part in sessions
    )
    scores = members.select(
        "id",
        pl.col("congress").cast(seats["congress"].dtype),
        pl.col("^.*_dim[12]$"),
        body="chamber",
    )
    keys = ["id", "congress", "body"]
    return seats.join(scores.unique(keys), on=keys, how="left", maintain_order="left")


def in_voteview_units(
    mode: NominateMode, space: Space, published: pl.DataFrame, anchored: int
) -> tuple[NominateMode, Space] | None:
    """Shift and stretch each dimension to the mean and SD of the ``published`` career scores.

    The fit itself does not change. Signs follow Voteview's, but on the first ``anchored``
    dimensions. Returns ``None`` if too few of the members have a published score.
    """
    dims = len(space.units)
    theirs = published.select("nominate_dim1", "nominate_dim2").to_numpy()[:, :dims]
    known = np.isfinite(theirs).all(axis=1)
    if known.sum() < _FEWEST_COMPARED or not theirs[known].std(axis=0).all():
        return None
    ours, theirs = mode.points[known, :dims], theirs[known]
    together = ((ours - ours.mean(axis=0)) * theirs).sum(axis=0) >= 0
    units: Floats = np.where(together, 1, -1) * ours.std(axis=0) / theirs.std(axis=0)
    origin = np.zeros(2)
    origin[:dims] = ours.mean(axis=0) - theirs.mean(axis=0) * units
    units[:anchored] = np.copysign(units, space.units)[:anchored]
    moved = replace(mode, points=mode.points - origin, outcomes=mode.outcomes - np.tile(origin, 2))
    return moved, replace(space, units=units)


def compared(result: RollCallScores, published: pl.DataFrame, column: str) -> ComparedScores:
    """Add the agreement with one ``column`` of the published scores."""
    both = published.with_columns(ours=result.table["score"], theirs=column)
    both = both.drop_nulls(["theirs", "party"])
    sign = np.sign(both.select(pl.cov("ours", "theirs")).item() or 1.0)  # an anchor may reverse it
    ours = sign * pl.col("ours")
    agreement = both.group_by("congress", "body", "party").agg(
        members=pl.len(), r=pl.corr(ours, "theirs"), mean_gap=(ours - pl.col("theirs")).abs().mean()
    )
    agreement = agreement.filter(pl.col("members") >= _FEWEST_COMPARED, pl.col("r").is_finite())
    return ComparedScores(**vars(result), agreement=agreement.sort("congress", "body", "party"))
