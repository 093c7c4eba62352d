"""Unfolding.

Agreement is Spearman's correlation with the posterior means of a stored run of pumBayes 1.0.2 on
the 116th House. That run had 14,000 iterations. pumBayes' effective draws a second are its
effective draws, over 14,000 times the processor time of an iteration, which is measured here on
200. hustings is charged its whole call on one thread, with warm-up and four chains of 250. "Held
out" is the share classified, and the geometric mean probability, of a tenth of the votes that the
point estimates did not see. Simulated chambers have 200 members and 500 votes. On 30% of the votes
the far end of the side in favour turns to nay by a rule that is not the model's. Draws are checked
on the first three chambers.
"""

import time
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import log_ndtr

import hustings
from benchmarks.harness import (
    Measurement,
    command,
    cpu_timed,
    data_folder,
    one_thread,
    peer,
    seconds,
    within,
)
from hustings.simulate.rollcalls import legislature, with_protests

STORED_ITERATIONS = 14_000


def house(congress):
    if congress != 118:
        return hustings.roll_calls(chamber="house", congress=congress)[0]
    clerk = pl.read_csv(data_folder() / "positions/clerk/H118_votes.csv.gz")
    votes = clerk.filter(pl.col("cast_code").is_in([1, 6])).select(
        id="bioguide_id",
        item=pl.format("{}-{}", "session", "clerk_rollnumber"),
        vote=pl.col("cast_code") == 1,
    )
    members = clerk.select("party", id="bioguide_id").unique("id", maintain_order=True)
    return hustings.roll_calls(votes, members=members)[0]


def held_out(method, votes):
    hidden = votes.votes * (np.random.default_rng(0).random(votes.votes.shape) < 0.1)
    fit = method(replace(votes, votes=votes.votes - hidden))
    rows = [votes.members["id"].index_of(id_) for id_ in fit.table["id"]]
    columns = [votes.items["item"].index_of(item) for item in fit.items["item"]]
    x, items = fit.table["score"].to_numpy(), fit.items
    index = np.outer(x, items["slope"]) + items["intercept"].to_numpy()
    if "curvature" in items.columns:
        index += np.outer(x**2, items["curvature"])
    cast = hidden[np.ix_(rows, columns)]
    towards = (cast * index)[cast != 0]
    return np.mean(towards > 0), np.exp(log_ndtr(towards).mean())


def coverage(seeds, **options):
    held = []
    for seed in seeds:
        chamber = with_protests(legislature(members=200, items=500, seed=seed), seed=seed)
        truth = chamber.positions[:, 0]
        truth = pl.Series((truth - truth.mean()) / truth.std(ddof=1))
        table = hustings.unfolding(chamber.votes, **options).table
        lower = table.get_column("lower", default=table["score"] - 1.96 * table["se"])
        upper = table.get_column("upper", default=table["score"] + 1.96 * table["se"])
        held.append(((lower < truth) & (truth < upper)).mean())
    return np.mean(held), min(held)


def against_pumbayes():
    stored = data_folder() / "reference/h116/pum_members.csv"
    theirs, votes = pl.read_csv(stored, schema_overrides={"id": pl.String}), house(116)
    took, quick = cpu_timed(lambda: hustings.unfolding(votes))
    yield Measurement("116th House, point estimate", seconds(took), "", "", "under 5 s", took < 5)
    whole = command("scale", "unfolding", "--chamber", "house", "--congress", 116)
    yield within("The same as a whole command", whole, 5)
    with one_thread():
        hustings.unfolding(legislature(members=20, items=40).votes, draws=20, max_draws=20)
        start = time.process_time()
        drawn = hustings.unfolding(votes, draws=1000, max_draws=1000)
        took = time.process_time() - start
    for name, fit in (("point estimate", quick), ("draws", drawn), ("`irt`", hustings.irt(votes))):
        for party in "DR":
            both = fit.table.filter(party=party).join(theirs, on="id")
            r = both.select(pl.corr("score", "mean", method="spearman")).item()
            judged = ("", None) if name == "`irt`" else ("0.95", r >= 0.95)
            yield Measurement(f"Agreement within {party}, {name}", f"{r:.3f}", "", "", *judged)
    wider = (drawn.table["se"] / quick.table["se"]).median()
    yield Measurement("Median standard error, draws over point estimate", f"{wider:.2f}")
    r = peer("unfolding.R", 200, packages=["pumBayes"])
    for name, statistic in (("median", np.median), ("minimum", np.min)) if r else ():
        ours = statistic(drawn.table["ess"].to_numpy()) / took
        usual = statistic(theirs["effective_draws"].to_numpy()) / (STORED_ITERATIONS * r["each"])
        shown = f"{ours:.3g}", f"pumBayes: {usual:.2g}", f"{ours / usual:.0f}x", "30x"
        yield Measurement(f"Effective draws a second, {name}", *shown, bool(ours >= 30 * usual))


def run():
    yield from against_pumbayes()
    for congress in (107, 116, 117, 118):
        votes = house(congress)
        ours, usual = (held_out(method, votes) for method in (hustings.unfolding, hustings.irt))
        yield Measurement(
            f"Held out, {congress}th House",
            f"{ours[0]:.2%}; {ours[1]:.4f}",
            f"`irt`: {usual[0]:.2%}; {usual[1]:.4f}",
            target="no worse" if congress == 107 else "better",
            met=bool(ours[0] >= usual[0] and ours[1] >= usual[1]),
        )
    drawn = {"draws": 400, "max_draws": 400, "chains": 2}
    for name, seeds, options in (("point estimate", 10, {}), ("draws", 3, drawn)):
        mean, least = coverage(range(100, 100 + seeds), **options)
        case = f"Simulated truth in 95% intervals, {name}"
        yield Measurement(case, f"{mean:.1%}", "", f"least {least:.1%}", "88%", bool(mean >= 0.88))
