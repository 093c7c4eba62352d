"""Questionnaires and bridging.

The Asahi-Todai survey has 19,443 respondents and 98 three-level questions. hustings' time is the
whole call, with reading the file; that of emIRT's `ordIRT` is the fit alone, from its own starts.
Correlations are with the MCMC estimates published with the survey, over all respondents. The
simulated country has 50 states of 100 members and 300 votes; 30 in each answer 40 questions.
"""

import numpy as np
import polars as pl

import hustings
from benchmarks.harness import (
    Measurement,
    command,
    data_folder,
    memory,
    one_thread,
    peer,
    seconds,
    speedup,
    timed,
)
from hustings.simulate.states import states

OPTIONS = {"answers": "1-3", "missing": "0", "items": "defense:pminelec"}


def whole_command(case, *arguments):
    took, peak = command("scale", *arguments, repeats=1)
    return Measurement(f"{case}, whole command", seconds(took), "", memory(peak))


def run():
    path = data_folder() / "positions/questionnaires/asahi_todai.csv.gz"
    theirs = peer("ordered_irt.R", packages=["emIRT"])

    def fit():
        return hustings.irt(path, min_votes=1, **OPTIONS)

    took, result = timed(fit, 3)
    yield speedup("Asahi-Todai, mode", took, theirs and theirs["seconds"], "ordIRT", 10)
    with one_thread():
        took, _ = timed(fit, 3)
    yield speedup("Asahi-Todai, one thread", took, theirs and theirs["seconds"], "ordIRT", 10)
    for column, levels in (("ideal3", "three"), ("ideal5", "five")):
        published = result.table[column].cast(pl.Float64)
        ours = abs(np.corrcoef(result.table["score"], published)[0, 1])
        r = theirs and f"ordIRT: {abs(np.corrcoef(theirs['scores'], published)[0, 1]):.3f}"
        yield Measurement(f"Against the published {levels}-level fit", f"r = {ours:.3f}", r or "")
    flags = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
    yield whole_command("Asahi-Todai, mode", "irt", path, *flags)

    country = states()
    took, _ = timed(lambda: hustings.bridge(country.votes, questionnaire=country.questionnaire), 1)
    yield Measurement("50 simulated states, bridged", seconds(took))
    sessions = sorted((data_folder() / "positions/state_rollcalls").glob("caleg*.zip"))
    yield whole_command("California 2001-12, bridged", "bridge", *sessions)
