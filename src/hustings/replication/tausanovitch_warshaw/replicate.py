"""``hustings.replicate_tausanovitch_warshaw``."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from hustings.core.calendar import election_day
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
from hustings.core.offices import OFFICES
from hustings.core.result import Result
from hustings.core.tables.rollcalls import RollCalls
from hustings.core.tables.scores import ScoreTable, conformed
from hustings.data.cache.store import Store
from hustings.data.publishers import legislators, voteview
from hustings.output.atomic import PathLike
from hustings.output.files import write_table
from hustings.progress import progress
from hustings.replication.result import Replication
from hustings.replication.tausanovitch_warshaw import published as paper
from hustings.scaling.donors.api import cfscore
from hustings.scaling.nominate.nokken_poole import fit_nokken_poole
from hustings.scaling.roll_calls import WhichVotes, chosen_votes
from hustings.validation.applications import TERMS
from hustings.validation.evaluation import NOMINATE, OC, PARTY, Design
from hustings.validation.load import published_table
from hustings.validation.polarization import polarization
from hustings.validation.result import Validation
from hustings.validation.validate import validate_sessions

_CONGRESSES = "107-113"
_SURVEYED = "112"  # the one Congress for which the paper has Twitter and survey scores
_GIFTS_YEAR, _AFTER_GIFTS = 2016, "115"
_AFTER_STATE_SCORES = {"house": "116-117"}
_POLARIZATION = "96-112"  # those sitting from 1980 to 2012
_FIGURES = ("pcp", "pcp_party", "improvement")

_NOTES = (
    Note(
        "stand-ins",
        CHANGES,
        "Stand-ins are later or smaller data than the paper's, so their rows need not agree.",
    ),
    Note(
        "hindsight",
        ASSUMPTION,
        "Contemporaneous stand-ins are career or smoothed scores, which know the future. Every "
        "prospective score is dated before its member's first election.",
    ),
    Note(
        "senators-counted",
        ROUTINE,
        "The paper's 723 senators are our 716 and seven more, as many as the president's rows.",
    ),
    Note(
        "figure-3-partial",
        ROUTINE,
        "Figure 3 has DW-NOMINATE only: NPAT scores and CFscores over time are not at hand.",
    ),
    Note(
        "published-figures",
        ROUTINE,
        "Tables 6 and 7 stand beside the paper's standard errors; its coefficients are not at "
        "hand.",
    ),
)


class _Tables(Replication):
    def save_all(self, folder: PathLike) -> None:
        """Write every table and chart, and the paper's tables as Markdown and LaTeX too."""
        super().save_all(folder)
        for name, table in self.tables().items():
            if name.startswith("table_"):
                for ending in (".md", ".tex"):
                    write_table(table, Path(folder, name + ending))


def replicate_tausanovitch_warshaw(*, seed: int = 0) -> Replication:
    """Tables 2 to 7 and Figures 1 to 3, each published figure beside ours.

    Args:
        seed: For the cross-validation and the bootstrap.

    Examples:
        >>> import hustings
        >>> hustings.replicate_tausanovitch_warshaw().save_all("measures")  # doctest: +SKIP
    """
    store = Store()
    tests: dict[int, list[Validation]] = {}
    with progress("Replicating Tausanovitch and Warshaw", 4) as advance:
        donors = cfscore(year=_GIFTS_YEAR, as_of=election_day(_GIFTS_YEAR))
        gifts = _scores_from_gifts(store, donors)
        for chamber, now, later in (("house", 2, 3), ("senate", 4, 5)):
            sessions = _votes(store, chamber, _CONGRESSES)
            scores = _contemporaneous_scores(store, sessions)
            tests[now] = [
                validate_sessions(store, scores, sessions, Design(seed=seed), public=True)
            ]
            advance()
            tests[later] = _prospective_tests(store, chamber, sessions, gifts, seed)
            advance()
    tables = {number: _beside_the_paper(number, results) for number, results in tests.items()}
    trend = polarization(chamber="house", congress=_POLARIZATION, seed=seed)
    [house] = tests[2]
    assert house.paired is not None
    sitting = house.within_party.filter(~pl.col("measure").str.starts_with(paper.NOKKEN_POOLE))
    first_terms = pl.concat(result.within_party for result in tests[3])
    details = {f"table_{number}": table for number, table in sorted(tables.items())}
    if (bias := house.district_bias) is not None:
        details |= {"table_6": _bias_table(bias, "D"), "table_7": _bias_table(bias, "R")}
    details |= {
        "figure_1": sitting,
        "figure_2": first_terms,
        "figure_3": trend.table,
        "figure_3_change": trend.change,
        "paired": house.paired,
    }
    comparison = pl.concat(
        table.select(pl.lit(number).alias("table"), pl.all()) for number, table in tables.items()
    )
    charts: dict[str, Callable[[], Any]] = {
        "figure_1": partial(
            _scatters, [house], sitting, "Figure 1: sitting members, with stand-in measures"
        ),
        "figure_2": partial(
            _scatters, tests[3], first_terms, "Figure 2: first terms, with stand-in measures"
        ),
        "figure_3": replace(trend, title="Figure 3: polarization in the House").plot,
        "table_2": replace(house, title="Table 2, with stand-in measures").plot_improvement,
    }
    result = _Tables(
        title="Tausanovitch and Warshaw (2016), replicated",
        table=comparison.drop("cv_lower", "cv_upper").sort("table", maintain_order=True),
        details=details,
        settings={"seed": seed},
        dropped=pl.concat(result.dropped for number in (2, 4) for result in tests[number]),
        notes=(*_NOTES, *house.notes),
        findings=(*_findings(comparison, sitting, first_terms), *trend.headline()),
        charts=charts,
        publishers=(*donors.publishers, *trend.publishers),
    )
    return store.credited(result)


def _votes(store: Store, chamber: str, congress: str) -> list[RollCalls]:
    """The roll calls, with every independent counted as a Democrat, as the paper has them."""
    party = pl.col("party").replace("I", "D")
    sessions = chosen_votes(store, WhichVotes(chamber=chamber, congress=congress))
    return [replace(part, members=part.members.with_columns(party)) for part in sessions]


def _contemporaneous_scores(store: Store, sessions: Sequence[RollCalls]) -> ScoreTable:
    names = {"cfscore": paper.CF, "twitter_2015": paper.TWITTER, "voter_perceptions": paper.SURVEY}
    rows = published_table(store, list(names)).rows.with_columns(pl.col("measure").replace(names))
    rows = rows.filter((pl.col("measure") != paper.SURVEY) | (pl.col("session") == "2012"))
    twitter = pl.col("measure") == paper.TWITTER
    rows = rows.with_columns(session=pl.when(twitter).then(pl.lit(_SURVEYED)).otherwise("session"))
    files = (voteview.members_entry(str(part.body), int(str(part.session))) for part in sessions)
    by_congress = {
        paper.NOKKEN_POOLE: pl.concat(map(store.load, files)).with_columns(
            score="nokken_poole_dim1"
        ),
        paper.OUR_NOKKEN_POOLE: fit_nokken_poole(sessions).table,
    }
    benchmarks = [
        conformed(table.select("id", "score", session="congress", measure=pl.lit(name)))
        for name, table in by_congress.items()
    ]
    rows = pl.concat([rows, *benchmarks]).drop_nulls("score").drop("row")
    return ScoreTable(conformed(rows), public=True)


def _prospective_tests(
    store: Store, chamber: str, sessions: Sequence[RollCalls], gifts: ScoreTable, seed: int
) -> list[Validation]:
    """The paper's Congresses first, then the later ones that stand-ins are early enough for."""
    design = Design(prospective=True, seed=seed)
    tests = [
        validate_sessions(
            store, _published(store, "voter_ratings", paper.SURVEY), sessions, design, public=True
        )
    ]
    later = [(gifts, _AFTER_GIFTS)]
    if chamber in _AFTER_STATE_SCORES:
        state_scores = _published(store, "shor_mccarty_2018", paper.STATE)
        later.append((state_scores, _AFTER_STATE_SCORES[chamber]))
    for scores, congress in later:
        votes = _votes(store, chamber, congress)
        tests.append(
            validate_sessions(store, scores, votes, replace(design, ceilings=False), public=True)
        )
    return tests


def _published(store: Store, measure: str, name: str) -> ScoreTable:
    scores = published_table(store, [measure])
    return replace(scores, rows=scores.rows.with_columns(measure=pl.lit(name)))


def _scores_from_gifts(store: Store, donors: Result) -> ScoreTable:
    day = election_day(_GIFTS_YEAR)
    fit = donors.table.select("score", fec_id="id")
    people = legislators.people(store).select(id="bioguide", fec_id="fec_ids").explode("fec_id")
    chambers = {each.fec_letter: key for key, each in OFFICES.items() if each.fec_letter}
    office = pl.col("fec_id").str.head(1).replace_strict(chambers, default=None)
    rows = people.join(fit, on="fec_id").sort("fec_id").with_columns(body=office).drop_nulls("body")
    rows = rows.with_columns(as_of=day, measure=pl.lit(paper.CF))
    return ScoreTable(conformed(rows), public=True)


def _beside_the_paper(number: int, results: Sequence[Result]) -> pl.DataFrame:
    """The paper's rows in its order, then ours that it does not have."""
    published = pl.DataFrame(paper.TABLES[number]).with_columns((pl.col(_FIGURES) / 100).round(3))
    published = published.select("measure", pl.exclude("measure").name.prefix("published_"))
    ours = pl.concat([result.table for result in results], how="diagonal_relaxed")
    rows = published.join(
        ours, on="measure", how="full", coalesce=True, maintain_order="left_right"
    )
    sources = paper.PROSPECTIVE_DATA if number in (3, 5) else paper.CONTEMPORANEOUS_DATA
    data = pl.col("measure").replace_strict(sources, default=None)
    return rows.select(
        "measure",
        *(column for name in (*_FIGURES, "n") for column in (f"published_{name}", name)),
        *("cv_improvement", "cv_lower", "cv_upper"),
        data=pl.when(pl.col("n").is_null()).then(pl.lit(paper.MISSING)).otherwise(data),
    )


def _bias_table(fits: pl.DataFrame, party: str) -> pl.DataFrame:
    published = pl.DataFrame(
        {"measure": measure, "term": term, "published_se": se}
        for measure, errors in paper.STANDARD_ERRORS[party].items()
        for term, se in zip(TERMS, errors, strict=True)
    )
    rows = published.join(
        fits.filter(party=party),
        on=["measure", "term"],
        how="full",
        coalesce=True,
        maintain_order="left_right",
    )
    data = pl.col("measure").replace_strict(paper.CONTEMPORANEOUS_DATA, default=paper.MISSING)
    return rows.select(
        "measure", "term", "estimate", "published_se", "ols_se", "se", "p", "n", "r2", data=data
    )


def _scatters(results: Sequence[Validation], fits: pl.DataFrame, title: str) -> Any:
    from hustings.validation.charts import party_scatters

    return party_scatters(pl.concat(result.members for result in results), fits, title, NOMINATE)


def _findings(
    comparison: pl.DataFrame, sitting: pl.DataFrame, first_terms: pl.DataFrame
) -> list[str]:
    shared = comparison.filter(
        pl.col("table").is_in([2, 4]), pl.col("measure").is_in([PARTY, NOMINATE, OC])
    )
    gap = shared.select((pl.col("pcp") - pl.col("published_pcp")).abs().max()).item()
    best = [
        fits.sort("r2", nulls_last=False).row(-1, named=True) for fits in (sitting, first_terms)
    ]
    now, later = (
        f"{row['r2']:.2f} ({row['measure']}, {row['party']}, n = {row['n']:,})" for row in best
    )
    return [
        f"Within a party, the best measure explains {best[0]['r2']:.0%} of how sitting members' "
        f"voting differs, and {best[1]['r2']:.0%} for candidates who have yet to serve. The paper "
        "found under 60% and about a third.",
        "The party, DW-NOMINATE and Optimal Classification rows of Tables 2 and 4 are within "
        f"{100 * gap:.2f} points of the published share of votes predicted.",
        f"The highest within-party R² is {now} for sitting members, where the paper's is under 0.6 "
        f"for Democrats and about a third for Republicans; and {later} for first terms, where the "
        "paper's is about a third.",
    ]
