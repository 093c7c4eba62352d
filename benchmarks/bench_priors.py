"""Learned priors against pscl's.

The default `irt` on real chambers of many kinds. "r" is the correlation of its scores with the
posterior means of pscl's `ideal`: 3,000 iterations less 1,000, or the stored runs for the 109th
Senate and the 112th House. In the other columns the default comes first, and then hustings under
pscl's priors. "Held out" is the geometric mean probability that 200 posterior draws give to a
tenth of the votes, which they did not see. "Distances" is the root mean square error of the
distance between two members, in SDs, on chambers simulated from the real one: four from the
default's fit and four from pscl's, since each prior does best on its own. Figures that round alike
count as a tie. The last row fits every session at hand, and compares it with the mode under
pscl's priors, as `ideal` would need hours.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import polars as pl
from scipy.special import ndtr

import hustings
from benchmarks.harness import Measurement, data_folder, peer
from hustings.folders import cache_folder
from hustings.scaling.screening import screen

HEADINGS = ("Chamber", "r with `ideal`", "Held out", "Distances", "Target")
CALIFORNIA = "positions/state_rollcalls/caleg{}.zip"
NEW_HAMPSHIRE, SENATES = "reference/nhsenate/votes.csv.gz", "reference/senate80_110/votes.csv.gz"
LEAST_R = 0.97


def read(name, **options):
    return hustings.roll_calls(data_folder() / name, **options)


def chambers():
    """Each one's name, its votes, and the folder of a stored run of ``ideal`` if there is one."""
    yield "France, 1946-51", read("positions/abroad/france4_first_legislature.csv.gz")[0], None
    yield "European Parliament, 1979", read("positions/abroad/rc_ep.rda")[0], None
    yield "88th Senate", read(SENATES)[8], None
    for congress, name in ((103, "103rd"), (117, "117th")):
        yield f"{name} Senate", hustings.roll_calls(chamber="senate", congress=congress)[0], None
    yield "109th Senate", read("reference/s109/votes.csv.gz")[0], "s109"
    yield "112th House", read("reference/h112/votes.csv.gz")[0], "h112"
    yield "116th House", hustings.roll_calls(chamber="house", congress=116)[0], None
    yield "California Senate, 2003", read(CALIFORNIA.format("03-04"), chamber="senate")[0], None
    yield "California Assembly, 2007", read(CALIFORNIA.format("07-08"), chamber="assembly")[0], None
    yield "New Hampshire Senate, 1999", read(NEW_HAMPSHIRE)[0], None
    yield "New Hampshire Senate, 2015", read(NEW_HAMPSHIRE)[16], None
    [court] = read("reference/mq/votes.csv.gz")
    terms = pl.read_csv(data_folder() / "reference/mq/dynirt_cases.csv.gz")["term"]
    yield (
        "Supreme Court, 1994-2004",
        court.keep_items(terms.is_between(1994, 2004).to_numpy(), ""),
        None,
    )


def every_session():
    for chamber, congresses in (("house", "103-117,119"), ("senate", "103-119")):
        yield from hustings.roll_calls(chamber=chamber, congress=congresses)
    for year in range(1, 12, 2):
        yield from read(CALIFORNIA.format(f"{year:02}-{year + 1:02}"))
    yield from (*read(NEW_HAMPSHIRE), *read(SENATES))


@joblib.Memory(cache_folder() / "benchmarks", verbose=0).cache(
    cache_validation_callback=joblib.expires_after(days=7)
)
def run_ideal(votes):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "votes.csv"), votes, fmt="%d", delimiter=",")
        return peer("ideal.R", Path(folder, "votes.csv"), 3000, 1000, packages=["pscl"])


def ideal(votes, stored):
    if stored is None:
        return run_ideal(votes.votes)
    path = data_folder() / "reference" / stored / "ideal_1d_legislators.csv"
    means = pl.read_csv(path, schema_overrides={"id": pl.String})
    return votes.members.join(means, on="id", how="left", maintain_order="left")["mean"]


def correlation(one, other):
    return abs(np.corrcoef(one, other)[0, 1])


def kept(fit, votes):
    """Which of the members and of the items of ``votes`` were fitted."""
    rows = votes.members["id"].is_in(fit.table["id"].implode()).to_numpy()
    return rows, votes.items["item"].is_in(fit.items["item"].implode()).to_numpy()


def held_out(votes, priors):
    hidden = votes.votes * (np.random.default_rng(0).random(votes.votes.shape) < 0.1)
    seen = replace(votes, votes=votes.votes - hidden)
    fit = hustings.irt(seen, priors=priors, draws=200, max_draws=200, chains=2)
    hidden = hidden[np.ix_(*kept(fit, votes))]
    member, item = np.nonzero(hidden)
    slopes, intercepts = fit.item_draws[:, :, item].transpose(3, 0, 1, 2)
    index = fit.draws[:, :, member, 0].astype(float) * slopes + intercepts
    return np.exp(np.log(ndtr(hidden[member, item] * index).mean(axis=(0, 1))).mean())


def distance_error(votes, truths, priors):
    squares = []
    for number, truth in enumerate(truths):
        x = truth.table["score"].to_numpy()
        index = np.outer(x, truth.items["slope"]) + truth.items["intercept"].to_numpy()
        for seed in range(4):
            noise = np.random.default_rng([number, seed]).normal(size=index.shape)
            cast = np.sign(index + noise).astype(np.int8) * np.abs(votes.votes)
            fit = hustings.irt(replace(votes, votes=cast), priors=priors)
            true, found = x[kept(fit, votes)[0]], fit.table["score"].to_numpy()
            apart = [np.abs(one[:, None] - one) for one in (true / true.std(ddof=1), found)]
            squares.append(np.mean((apart[0] - apart[1]) ** 2))
    return np.sqrt(np.mean(squares))


def run():
    for name, votes, stored in chambers():
        votes = screen(votes, lop=0)
        fits = [hustings.irt(votes, priors=priors) for priors in ("learned", "pscl")]
        theirs = ideal(votes, stored)
        r = None if theirs is None else correlation(fits[0].table["score"], theirs)
        held = [round(held_out(votes, priors), 3) for priors in ("learned", "pscl")]
        errors = [round(distance_error(votes, fits, priors), 3) for priors in ("learned", "pscl")]
        met = fits[0].converged and held[0] >= held[1] and errors[0] <= errors[1]
        yield Measurement(
            name,
            "not installed" if r is None else f"{r:.3f}",
            *(f"{ours:.3f}; {usual:.3f}" for ours, usual in (held, errors)),
            f"{LEAST_R}; no worse",
            None if r is None else bool(met and r > LEAST_R),
        )
    pairs = [(hustings.irt(one), hustings.irt(one, priors="pscl")) for one in every_session()]
    least = min(correlation(ours.table["score"], usual.table["score"]) for ours, usual in pairs)
    settled = sum(ours.converged for ours, _ in pairs)
    case = f"All {len(pairs)} sessions, of which {settled} converge"
    met = bool(least > LEAST_R and settled == len(pairs))
    yield Measurement(case, f"at least {least:.3f}", "", "", f"{LEAST_R}; all", met)
