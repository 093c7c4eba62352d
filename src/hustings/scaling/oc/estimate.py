"""From screened votes to an Optimal Classification result."""

from dataclasses import replace

import numpy as np

from hustings.core.tables.rollcalls import RollCalls
from hustings.errors import InputError, check_choice
from hustings.numerics.arrays import Floats, Ints
from hustings.numerics.threads import serial_blas
from hustings.scaling.fit import SessionFit, cutting_lines, measure_fit, numbered, roll_call_scores
from hustings.scaling.irt.probit_mode import probit_mode
from hustings.scaling.oc.cuts import MAX_MEMBERS
from hustings.scaling.oc.line import MAX_CELLS, fit_line, rank_scores
from hustings.scaling.oc.plane import fit_plane
from hustings.scaling.orientation import Anchors, orient
from hustings.scaling.scores import RollCallScores
from hustings.scaling.screening import NOMINATE_LOP, require_connected, require_room_for, screen
from hustings.scaling.starts import spectral_start

_START_SWEEPS = 60  # with half as many, the start's principal axes have not yet settled


@serial_blas()
def fit_oc(
    votes: RollCalls,
    *,
    dims: int = 1,
    anchor: Anchors = None,
    lop: float = NOMINATE_LOP,
    min_votes: int | None = None,
) -> RollCallScores:
    """Ranks in one dimension, or points in the unit circle in two."""
    check_choice("dims", dims, (1, 2))
    votes = screen(votes, lop=lop, min_votes=min_votes)
    if votes.members.height > MAX_MEMBERS:
        raise InputError(
            f"Optimal Classification takes up to {MAX_MEMBERS:,} members; got "
            f"{votes.members.height:,}. Scale fewer sessions at once, or use irt."
        )
    if dims == 1 and votes.votes.size > MAX_CELLS:
        raise InputError(
            f"Optimal Classification takes up to {MAX_CELLS:,} members × votes in one dimension; "
            f"got {votes.votes.size:,}. Scale fewer sessions at once, or use irt."
        )
    require_connected([votes])
    require_room_for(dims, [votes])
    cast = np.ascontiguousarray(votes.votes)
    if dims == 1:
        ranks, cuts = fit_line(cast, spectral_start(cast, 1)[:, 0])
        positions = rank_scores(ranks)
    else:
        positions, cuts = fit_plane(cast, _probit_start(cast))

    orientation = orient(votes.members, positions, anchor)
    scores, normals = positions * orientation.signs, cuts.normals * orientation.signs
    columns = numbered("score", scores)
    if dims == 1:
        columns["rank"] = ranks if orientation.signs[0] > 0 else len(ranks) + 1 - ranks
    fit = measure_fit(cast, scores @ normals.T - cuts.cutpoints, None)
    result = roll_call_scores(
        votes.titled("Optimal Classification"),
        [SessionFit(votes, fit, columns, cutting_lines(normals, -cuts.cutpoints))],
        diagnostics={},
        settings={
            "method": "oc",
            "dims": dims,
            "lop": lop,
            "min_votes": min_votes,
            "sign": orientation.rule,
        },
        notes=orientation.notes,
    )
    return replace(result, unit_circle=True)


def _probit_start(votes: Ints) -> Floats:
    """Probit ideal points on their principal axes, with equal spread.

    The second singular vector of the votes is often just a bend of the first.
    """
    positions = probit_mode(votes, 2, max_sweeps=_START_SWEEPS).positions
    centred = positions - positions.mean(axis=0)
    _, spread, axes = np.linalg.svd(centred, full_matrices=False)
    return np.asarray(centred @ axes.T / np.maximum(spread, 0.05 * spread[0]))
