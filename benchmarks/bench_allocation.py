"""Plans.

The 2018 forecast of 10 October, with projected spending as the base and $20 million to add.
A plan is the whole Python call without the sensitivity tables. The optimiser, its gain and the
equilibria are for the log curve.
SLSQP is SciPy's, with exact gradients from hustings' own kernels, in millions of dollars. Its
time is one run from an equal split; its gain is the best of that and two random starts.
"""

import datetime as dt
import time

import numpy as np
from scipy.optimize import minimize

import hustings
from benchmarks.harness import Measurement, command, seconds, speedup, timed, within
from hustings.core.tables.limits import Limits
from hustings.money.objective.contest import Aim, Contest
from hustings.money.plans.base import FLOOR
from hustings.money.plans.search.optimise import Problem, best_plan
from hustings.money.plans.search.spender import Spender
from hustings.numerics.threads import serial_blas

BUDGET, THETA, DAY = 2e7, 0.01, dt.date(2018, 10, 10)


def run():
    forecast = hustings.forecast(2018, as_of=DAY)
    projected = hustings.allocate(forecast, party="D", budget=0, as_of=DAY).details["base"]
    spent = projected.select("district", "side", amount="base")
    base = projected.filter(side="D")["base"].to_numpy()

    def plan(goal, sensitivity=False, **options):
        return hustings.allocate(
            forecast,
            party="D",
            budget=BUDGET,
            goal=goal,
            spent=spent,
            floor=FLOOR,
            sensitivity=sensitivity,
            **options,
        )

    for goal, limit in (("seats", 0.3), ("majority", 2)):
        yield _under(f"Default plan for {goal}", timed(lambda goal=goal: plan(goal))[0], limit)
        took, _ = timed(lambda goal=goal: plan(goal, True))
        yield _under(f"Default plan for {goal}, with every sensitivity table", took, limit)
        took, result = timed(lambda goal=goal: plan(goal, curve="log"))
        yield _under(f"Plan for {goal} on the log curve", took, limit)
        theirs, best = _slsqp(Contest.of(forecast, Aim("D", goal)).goal, base)
        alone, _ = timed(
            lambda goal=goal: _optimise(Contest.of(forecast, Aim("D", goal)).goal, base)
        )
        yield speedup(f"Optimiser alone, for {goal}", alone, theirs, "SLSQP", 50)
        gain = result.diagnostics["gain"]
        ratio = gain / best
        yield Measurement(
            f"Gain for {goal}",
            f"{gain:.6f}",
            f"SLSQP: {best:.6f}",
            f"{ratio:.3%}",
            "99.9%",
            ratio >= 0.999,
        )
        took, result = timed(
            lambda goal=goal: plan(goal, curve="log", opponent_budget=BUDGET / 2), 1
        )
        yield _under(
            f"Equilibrium for {goal}",
            took,
            10,
            f"exploitability {result.diagnostics['exploitability']:.1g}",
        )
    paper = "--year 2010 --model incerti --party D --budget 5e7 --goal majority"
    command("allocate", *paper.split(), repeats=1)
    yield within(
        "`allocate`, 2010, equation 15, whole process", command("allocate", *paper.split()), 3
    )
    added = ("--year", 2018, "--as-of", DAY, "--party", "D", "--budget", BUDGET)
    yield Measurement(
        "`allocate`, 2018, added money, whole process", seconds(command("allocate", *added)[0])
    )


def _under(case, took, limit, result=""):
    return Measurement(case, seconds(took), "", result, f"under {limit} s", took < limit)


@serial_blas()
def _optimise(goal, base):
    limits = Limits.none(len(base))
    spender = Spender(budget=BUDGET, base=base, ceiling=4 * base, limits=limits, theta=THETA)
    return best_plan(Problem.of(goal, spender, 0 * base))


@serial_blas()
def _slsqp(goal, base):
    """The seconds of the first run, and the best gain of all."""
    millions, nothing = base / 1e6, goal.assess(0 * base).value
    scale = 1 if goal.additive else 100

    def loss(x):
        shift = THETA * np.log1p(x / millions)
        value, stakes = goal.assess(shift)
        slope = np.einsum("kn,kn->n", stakes, goal.prospects.at(shift).chances.tie_density)
        return scale * (nothing - value), -scale * slope * THETA / (millions + x)

    budget = {"type": "eq", "fun": lambda x: x.sum() - BUDGET / 1e6, "jac": np.ones_like}
    random, runs = np.random.default_rng(0), []
    for weights in (np.ones(len(base)), *random.exponential(size=(2, len(base)))):
        start = time.perf_counter()
        found = minimize(
            loss,
            np.minimum(weights / weights.sum() * BUDGET / 1e6, 4 * millions),
            jac=True,
            method="SLSQP",
            bounds=[(0, 4 * top) for top in millions],
            constraints=budget,
            options={"maxiter": 500},
        )
        runs.append((time.perf_counter() - start, -found.fun / scale))
    return runs[0][0], max(gain for _, gain in runs)
