"""Aldrich-McKelvey scaling: candidates and raters on one scale, whatever each rater's habits."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.result import Value
from hustings.core.tables.ties import Ties, scores_table
from hustings.errors import InputError, check_range
from hustings.numerics.arrays import Bools, Floats
from hustings.numerics.convergence import Convergence, convergence, run_until_converged
from hustings.numerics.jobs import run_jobs
from hustings.numerics.threads import serial_blas
from hustings.scaling.networks.pruning import MAIN_SHARE, apart
from hustings.scaling.orientation import orient_placements
from hustings.scaling.placements import sampler
from hustings.scaling.placements.classical import Lines, classical, standard_errors
from hustings.scaling.scores import Scores
from hustings.wording import option

MAX_NUMBERS = 100_000_000

# The lengths were chosen by trial, on the surveys of docs/placements.md.
_CHAINS = 4
_WARM_UP = 150
_RATERS_PER_EXTRA_SWEEP = 700  # of warm-up: a narrower posterior takes longer to reach
_RATER_DRAWS = 300
_CHECK_DRAWS = 600  # of the run with the other prior
_EXTENSIONS = 8  # each adds a third, up to ten times the draws
_JUDGED = 40  # how many candidates' chains are judged
_PLACEMENTS_PER_REPORT = 200_000_000  # placements × sweeps between reports of progress

MAX_CANDIDATES = 5000


@serial_blas()
def fit_classical(ties: Ties, *, all_raters: bool, anchor: str | None) -> Scores:
    """Where most raters place everyone, they alone place the candidates, unless ``all_raters``."""
    ties = screened(ties)
    everyone = lines = Lines(ties.matrix)
    complete = everyone.sizes == ties.candidates.height
    notes = []
    if not all_raters and len(complete) / 2 < complete.sum() < len(complete):
        lines = Lines(ties.matrix[complete])
        notes.append(
            Note(
                "complete-raters-only",
                ASSUMPTION,
                "Candidates are placed by the {complete:,} raters who place them all. The other "
                "{others:,} are scored too.",
                f"{option('all_raters', True)} or {option('bayes', True)} would use them.",
                complete=int(complete.sum()),
                others=int((~complete).sum()),
            )
        )
    solution = classical(lines)
    se = standard_errors(lines, solution)
    orientation = orient_placements(ties.candidates, solution.positions, anchor)
    x = solution.positions * orientation.signs[0]
    centre, squares, slope, _ = everyone.regress(x)
    # Regressing on noisy placements shrinks by R², which the paper undoes on average.
    weight = slope * squares / everyone.length / solution.fit
    stretch = slope * everyone.length
    raters = {
        "score": centre + weight * (ties.citizens["self"].to_numpy() - everyone.mean),
        "shift": everyone.mean - stretch * centre,
        "stretch": stretch,
        "fit": slope**2 * squares,
    }
    if not solution.converged:
        unsettled = "The fit had not converged. Few raters link some candidates to the rest."
        notes.append(Note("not-converged", CHANGES, unsettled))
    return _result(
        "Aldrich-McKelvey scores",
        ties,
        {"score": x, "se": se, "lower": x - 1.96 * se, "upper": x + 1.96 * se},
        lines.placements,
        raters,
        diagnostics={"mean_r_squared": solution.fit, "converged": bool(solution.converged)},
        settings={"bayes": False, "all_raters": all_raters, "sign": orientation.rule},
        notes=(*notes, *orientation.notes),
    )


@serial_blas()
def fit_bayesian(ties: Ties, *, draws: int, anchor: str | None, seed: int) -> Scores:
    """Posterior means, from at least ``draws`` draws and more if the chains have not converged.

    Where most raters place every candidate, stretches have Hare and others' flat prior. It pushes
    the candidates whom raters know least outwards, by an amount that more raters do not shrink,
    so ``se`` and the interval add the gap from a run with a normal prior. Where some candidates
    have few raters it would fling them out, and only the normal prior is used.
    """
    check_range("draws", draws, 100)
    check_range("seed", seed, 0)
    ties = screened(ties)
    if draws * ties.candidates.height > MAX_NUMBERS:
        room = MAX_NUMBERS // ties.candidates.height
        raise InputError(f"{draws:,} draws are too many to hold. Ask for {room:,} or fewer.")
    placed = ties.matrix.data
    mean, unit = placed.mean(), placed.std()
    parts = (placed - mean) / unit, ties.matrix.indices, ties.matrix.indptr
    standard = csr_array(parts, ties.matrix.shape)
    rough = classical(Lines(standard), sweeps=30).positions
    flat = bool(np.bincount(standard.indices).min() > ties.citizens.height / 2)
    chain, kept, verdict = _sample(standard, rough, math.ceil(draws / _CHAINS), seed, flat)
    x, noise = kept.mean(axis=(0, 1), dtype=float)
    orientation = orient_placements(ties.candidates, x, anchor)
    x, sample = x * orientation.signs[0], kept[:, :, 0] * orientation.signs[0]
    pooled = sample.reshape(-1, len(x))
    lower, upper = _interval(pooled)
    squares = np.einsum("dc,dc->c", pooled, pooled) / len(pooled)
    sd, gap = np.sqrt((squares - x**2).clip(0)), np.zeros(len(x))
    if flat:
        other = sampler.advance(standard, _WARM_UP + _CHECK_DRAWS, replace(chain, flat=False))[1]
        gap = (np.sign(other[_WARM_UP:, 0] @ x) @ other[_WARM_UP:, 0]) / _CHECK_DRAWS - x
    candidates = {"score": x, "se": np.hypot(sd, gap)}
    candidates |= {"lower": lower + gap.clip(max=0), "upper": upper + gap.clip(min=0), "sd": sd}
    candidates["noise"] = noise * unit
    own = (ties.citizens["self"].to_numpy() - mean) / unit
    raters = _rater_posteriors(standard, chain, own, x, seed)
    raters |= {"shift": raters["shift"] * unit + mean}
    raters |= {name: raters[name] * unit for name in ("stretch", "noise")}
    max_rhat, min_ess = float(verdict.rhat.max()), float(verdict.ess.min())
    notes = []
    if not verdict.reached():
        notes.append(
            Note(
                "chains-not-converged",
                CHANGES,
                "The chains had not converged (R-hat {max_rhat:.3f}, {min_ess:.0f} effective "
                "draws).",
                f"Raise {option('draws')}.",
                max_rhat=max_rhat,
                min_ess=min_ess,
            )
        )
    result = _result(
        "Bayesian Aldrich-McKelvey scores",
        ties,
        candidates,
        ties.matrix,
        raters,
        diagnostics={
            "max_rhat": max_rhat,
            "min_ess": min_ess,
            "draws": _CHAINS * sample.shape[1],
            "converged": verdict.reached(),
        },
        settings={
            "bayes": True,
            "stretch_prior": "flat" if flat else "normal",
            "draws": draws,
            "seed": seed,
            "sign": orientation.rule,
        },
        notes=(*notes, *orientation.notes),
    )
    return replace(result, draws=sample[..., None])


def _sample(
    placements: csr_array, rough: Floats, sweeps: int, seed: int, flat: bool
) -> tuple[sampler.GibbsChain, Floats, Convergence]:
    """One chain's last state, and (chains, draws, 2, candidates), extended until converged."""
    seeds = np.random.SeedSequence(seed).spawn(_CHAINS)
    chains = [sampler.start(rough, placements.shape[0], one, flat=flat) for one in seeds]
    warm_up = _WARM_UP + placements.shape[0] // _RATERS_PER_EXTRA_SWEEP
    extensions = 0

    def draw(count: int) -> Floats:
        steps = run_jobs(partial(sampler.advance, placements, count), chains, "Sampling")
        chains[:] = [chain for chain, _ in steps]
        draws = np.stack([batch for _, batch in steps])
        positions = draws[:, :, 0]
        # The likelihood cannot tell a scale from its mirror image.
        positions[positions @ rough.astype(np.float32) < 0] *= -1
        return draws

    def judge(draws: Floats) -> Convergence:
        return convergence(_slowest(draws[:, warm_up:, 0]).astype(float))

    def longer(length: int, _: Convergence) -> int:
        nonlocal extensions
        extensions, kept = extensions + 1, length - warm_up
        full = _CHAINS * kept * 2 * len(rough) > MAX_NUMBERS
        return length if full or extensions > _EXTENSIONS else length + kept // 3

    stride = max(50, _PLACEMENTS_PER_REPORT // placements.nnz)
    draws, verdict = run_until_converged(
        draw, judge, longer, length=warm_up + sweeps, stride=stride
    )
    return chains[0], draws[:, warm_up:], verdict


def _slowest(draws: Floats) -> Floats:
    """The candidates whose means differ most between stretches of the chains.

    Judging every candidate would take several times as long as sampling them.
    """
    means = np.concatenate([part.mean(axis=1) for part in np.array_split(draws, 10, axis=1)])
    return draws[:, :, np.argsort(means.var(axis=0) / draws.var(axis=(0, 1)))[-_JUDGED:]]


def _rater_posteriors(
    placements: csr_array, chain: sampler.GibbsChain, own: Floats, scores: Floats, seed: int
) -> dict[str, Floats]:
    """A rater's position is (self − shift)/stretch, and their placement of it has noise too."""
    x, draws = sampler.rater_draws(placements, _RATER_DRAWS, chain)
    shift, stretch, noise = draws.transpose(1, 0, 2)
    shift += stretch * x.mean(axis=1, keepdims=True)
    stretch *= np.copysign(x.std(axis=1, ddof=1), x @ scores).astype(np.float32)[:, None]
    means = {"shift": shift, "stretch": stretch, "noise": noise}
    means = {name: values.mean(axis=0, dtype=float) for name, values in means.items()}
    position = np.random.default_rng(seed).standard_normal(noise.shape, np.float32) * noise
    position = (position + own.astype(np.float32) - shift) / stretch
    lower, upper = _interval(position)
    score = np.median((own.astype(np.float32) - shift) / stretch, axis=0).astype(float)
    chance = (stretch < 0).mean(axis=0)
    return {"score": score, "lower": lower, "upper": upper, **means, "p_negative": chance}


def _interval(draws: Floats) -> Floats:
    """The central 95% of each column."""
    ordered, tail = np.array(draws.T, np.float32, order="C"), len(draws) // 40
    ordered.sort(axis=1)
    return ordered[:, [tail, -1 - tail]].T.astype(float)


def _result(
    title: str,
    ties: Ties,
    candidates: dict[str, Floats],
    used: csr_array,
    raters: dict[str, Floats],
    *,
    diagnostics: dict[str, Value],
    settings: dict[str, Value],
    notes: tuple[Note, ...],
) -> Scores:
    """A rater is reversed whose scale runs against most raters'."""
    stretch = raters["stretch"]
    usual = 1 if (stretch > 0).sum() >= (stretch < 0).sum() else -1
    backwards = usual * stretch < -1e-9
    if (chance := raters.pop("p_negative", None)) is not None:
        raters["p_reversed"] = chance if usual > 0 else 1 - chance
    columns = [pl.Series(name, values, nan_to_null=True) for name, values in raters.items()]
    columns += [pl.Series("reversed", backwards), pl.Series("placed", np.diff(ties.matrix.indptr))]
    figures = candidates | {"raters": np.bincount(used.indices)}
    if backwards.any():
        reversed_raters = Note(
            "reversed-raters",
            ROUTINE,
            "{count:,} of {raters:,} raters use the scale in reverse. They are kept, and marked in "
            "the table of raters.",
            count=int(backwards.sum()),
            raters=len(stretch),
        )
        notes = (reversed_raters, *notes)
    return Scores(
        title=title,
        table=scores_table(ties.candidates, figures),
        details={"raters": ties.citizens.hstack(columns)},
        diagnostics={"raters": len(stretch), "reversed": int(backwards.sum()), **diagnostics},
        settings={"method": "aldrich-mckelvey", **settings},
        dropped=ties.dropped,
        notes=notes,
    )


def screened(ties: Ties) -> Ties:
    """Keep raters who tell three or more candidates apart, and the candidates whom they link."""
    if ties.candidates.height > MAX_CANDIDATES:
        raise InputError(
            f"{ties.candidates.height:,} candidates are past the limit of {MAX_CANDIDATES:,}. "
            "Check that id is the candidate, or scale one survey at a time."
        )
    ties = ties.keep_citizens(np.diff(ties.matrix.indptr) >= 3, "places fewer than 3 candidates")
    if ties.citizens.height:
        placed, starts = ties.matrix.data, ties.matrix.indptr[:-1]
        varied = np.maximum.reduceat(placed, starts) - np.minimum.reduceat(placed, starts) > 1e-12
        ties = ties.keep_citizens(varied, "places everyone alike")
    if ties.citizens.height < 2:
        raise InputError(
            "Too little to scale: it takes two raters who each place three or more candidates, "
            "not all alike. For raters of one or two candidates, use the experts method."
        )
    counts = np.bincount(ties.matrix.indices, minlength=ties.candidates.height)
    ties = ties.keep_candidates(counts > 0, "has no rater who counts")
    raters, candidates = _linked(ties, counts[counts > 0].astype(float))
    if np.diff(ties.matrix.indptr)[raters].sum() < MAIN_SHARE * ties.matrix.nnz:
        why = "have no rater who places two of the first and any of the second"
        raise apart(ties.candidates["id"], candidates, ~candidates, why)
    ties = ties.keep_citizens(raters, "places fewer than 2 of the main group")
    return ties.keep_candidates(candidates, "has no rater who places 2 of the main group")


def _linked(ties: Ties, counts: Floats) -> tuple[Bools, Bools]:
    """Grow from the best-linked rater. It takes two known candidates to fix a rater's scale."""
    rater, candidate = ties.citizen_of, ties.matrix.indices
    raters = np.arange(ties.citizens.height) == np.bincount(rater, counts[candidate]).argmax()
    while True:
        candidates = np.bincount(candidate, raters[rater]) > 0
        reached = np.bincount(rater, candidates[candidate]) >= 2
        if reached.sum() == raters.sum():
            return raters, candidates
        raters = reached
