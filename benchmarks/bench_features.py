"""Features, first run and later.

Simulated inputs on which nothing was tuned, read from CSV, at a usual size and at ten times that.
The first run is a whole process with no compiled code and no cached table, and its target is the
time that it takes beyond a later run. Jobs on public data have one size.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import hustings
from benchmarks.harness import Measurement, command, memory, seconds, timed
from hustings.simulate import citizens, money, placements
from hustings.simulate.elections import simulate_elections
from hustings.simulate.rollcalls import legislature, questionnaire
from hustings.simulate.states import states

HEADINGS = (
    "Feature",
    "Usual: call, command, peak",
    "Ten times: call, command, peak",
    "First run",
    "Extra",
)
SEED = 2027


def own_votes(size):
    return [legislature(150, 400 * size, seed=SEED).wide()], {}


def _sessions(size):
    parts = (
        legislature(100, 200, seed=SEED).wide().with_columns(session=n) for n in range(3 * size)
    )
    return [pl.concat(parts)], {}


def _answers(size):
    truth = legislature(500 * size, 1, seed=SEED)
    return [questionnaire(truth.votes.members, truth.positions, 30, seed=SEED)], {"answers": "1-5"}


def _states(size):
    world = states(3 * size, 60, 150, seed=SEED)
    return [world.votes], {"questionnaire": world.questionnaire}


def _citizens(simulate, candidates, people):
    def inputs(size):
        world = simulate(candidates, people * size, seed=SEED)
        return [world.rows], {"members": world.candidates.select("id", "name", "party")}

    return inputs


def _scores(size):
    truth = legislature(150, 400 * size, seed=SEED)
    noisy = truth.positions[:, 0] + np.random.default_rng(SEED).normal(0, 0.4, 150)
    return [truth.votes.members.select("id", measure=noisy)], {"votes": truth.wide()}


def _chamber(size):
    random, races = np.random.default_rng(SEED), 150 * size
    table = pl.DataFrame({"district": [f"Seat {n}" for n in range(races)]}).with_columns(
        dem_share=random.normal(0.5, 0.12, races).clip(0.1, 0.9),
        dem_spent=np.exp(random.normal(13, 1, races)).round(),
        rep_spent=np.exp(random.normal(13, 1, races)).round(),
    )
    options = {"party": "D", "budget": 5e6, "goal": "majority", "seats_needed": races // 2 + 1}
    return [], {"forecast": table, "spent": table, **options}


def _spending(size):
    table = _chamber(size)[1]["forecast"]
    value = np.exp(-0.5 * ((table["dem_share"].to_numpy() - 0.5) / 0.06) ** 2)
    return [money.spending(table["district"].to_list(), value, seed=SEED)], {"forecast": table}


def own_history(size):
    seats = 100 * size
    lean = np.random.default_rng(SEED).normal(0, 0.13, seats).clip(-0.4, 0.4)
    names = [f"Ward {seat % 20}-{seat}" for seat in range(seats)]
    world = simulate_elections(pl.DataFrame({"district": names, "lean": lean}), seed=SEED)
    return [], {"races": world.races, "polls": world.polls, "office": "Assembly"}


def _last_election(size):
    return [], own_history(size)[1] | {"year": 2024}


# The command, what makes its files and options at a size, further options, and the usual size.
SIMULATED = (
    ("scale irt", own_votes, {}, "150 × 400 votes"),
    ("scale irt", own_votes, {"draws": 1000}, "the same"),
    ("scale irt", _answers, {}, "500 × 30 answers"),
    ("scale irt", _sessions, {"dynamic": True}, "3 sessions"),
    ("scale scree", own_votes, {}, "150 × 400"),
    ("scale wnominate", own_votes, {"dims": 2}, "150 × 400"),
    ("scale oc", own_votes, {}, "150 × 400"),
    ("scale oc", own_votes, {"dims": 2}, "150 × 400"),
    ("scale dwnominate", _sessions, {}, "3 sessions"),
    ("scale nokken-poole", _sessions, {}, "3 sessions"),
    ("scale bridge", _states, {}, "3 states"),
    ("scale cfscore", _citizens(citizens.gifts, 500, 50_000), {}, "50,000 donors"),
    ("scale followers", _citizens(citizens.follows, 200, 3000), {}, "3,000 users"),
    (
        "scale aldrich-mckelvey",
        _citizens(placements.survey, 40, 1000),
        {"bayes": True},
        "1,000 raters",
    ),
    ("scale experts", _citizens(placements.expert_panel, 100, 500), {}, "500 raters"),
    ("validate", _scores, {}, "150 × 400"),
    ("forecast", own_history, {}, "your own 100 seats"),
    ("backtest", own_history, {"years": 2024}, "the same"),
    ("postmortem", _last_election, {}, "the same"),
    ("allocate", _chamber, {}, "150 races, majority"),
    ("audit", _spending, {}, "150 races"),
)
PUBLIC = (
    ("races", {"year": 2024}),
    ("forecast", {"year": 2024}),
    ("allocate", {"year": 2024, "as_of": "2024-10-10", "party": "R", "budget": 5e6}),
    ("allocate", {"year": 2024, "office": "congress", "party": "D", "budget": 5e6, "goal": "both"}),
    ("postmortem", {"year": 2024}),
    ("spending", {"year": 2016}),
    ("predict", {"year": 2024}),
    ("report", {"year": 2024}),
    ("report", {"year": 2024, "office": "congress"}),
)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield Measurement(
            "`--help`, under 0.3 s", seconds(took := command("--help")[0]), met=took < 0.3
        )
        first, later = _first_and_later(["demo", "--out", folder / "demo"], folder / "demo-caches")
        shown = f"{seconds(later[0])}, {memory(later[1])}"
        yield _row("`demo`, later runs under 15 s", shown, "", first, later[0], later[0] < 15)
        for number, (words, inputs, extra, size) in enumerate(SIMULATED):
            jobs = [saved(inputs(times), extra, folder / f"{number}-{times}") for times in (1, 10)]
            usual, first, later = _measure(words, *jobs[0], folder / str(number))
            larger = _measure(words, *jobs[1], folder / str(number), cold=False)[0]
            yield _row(
                f"`{' '.join([words, *as_flags(extra)])}`, {size}", usual, larger, first, later
            )
        for number, (words, options) in enumerate(PUBLIC):
            usual, first, later = _measure(words, [], options, folder / f"public-{number}")
            shown = {name: options[name] for name in ("year", "office") if name in options}
            yield _row(f"`{' '.join([words, *as_flags(shown)])}`", usual, "", first, later)


def _row(case, usual, larger, first, later, also=True):
    extra = first - later
    return Measurement(
        case, usual, larger, seconds(first), f"{extra:.1f} of 15 s", extra < 15 and also
    )


def saved(inputs, extra, folder):
    folder.mkdir()

    def path(frame, name):
        frame.write_csv(folder / f"{name}.csv")
        return folder / f"{name}.csv"

    files, options = inputs
    options = {
        name: path(value, name) if isinstance(value, pl.DataFrame) else value
        for name, value in options.items()
    }
    return [path(frame, "input") for frame in files], options | extra


def as_flags(options):
    pairs = ((f"--{name.replace('_', '-')}", value) for name, value in options.items())
    return [
        str(word) for flag, value in pairs for word in ([flag] if value is True else [flag, value])
    ]


def _first_and_later(arguments, caches, cold=True):
    env = {"NUMBA_CACHE_DIR": str(caches / "compiled"), "HUSTINGS_CACHE": str(caches / "tables")}
    first = command(*arguments, repeats=1, env=env)[0] if cold else None
    return first, command(*arguments, repeats=1, env=env)


def _measure(words, files, options, caches, cold=True):
    out = caches / ("out.html" if words == "report" else "out.csv")
    first, (later, peak) = _first_and_later(
        [*words.split(), *files, *as_flags(options), "--out", out], caches, cold
    )
    function = getattr(hustings, words.split()[-1].replace("-", "_"))
    positional = [None, *files] if words == "audit" else files
    call = timed(lambda: function(*positional, **options), repeats=1, warm=cold)[0]
    return f"{seconds(call)}, {seconds(later)}, {memory(peak)}", first, later
