"""``hustings.polarization``."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.core.result import dropped
from hustings.core.tables.rollcalls import time_order
from hustings.core.tables.scores import ScoreTable
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, check_choice
from hustings.files.reading.own import Source, accounted
from hustings.files.typed import Numbers, number_list
from hustings.validation.applications import party_means, party_parts
from hustings.validation.load import load_sample, load_scores, published_candidates, published_names
from hustings.validation.load_roster import roster_of_congress
from hustings.validation.result import Polarization
from hustings.validation.summaries import Bootstrap


@accounted
def polarization(
    scores: Source | None = None,
    *,
    chamber: str | None = None,
    congress: Numbers | None = None,
    measure: str | Sequence[str] = (),
    overrides: Source | None = None,
    draws: int = 1000,
    seed: int = 0,
) -> Polarization:
    """Party means and their gap over time, and each party's part in the change.

    Args:
        scores: As for validate; by default DW-NOMINATE. Alone, it needs party and a time
            (congress, session, year or cycle), and every row counts. An incumbent column adds a
            series for incumbents.
        chamber: house or senate. With scores alone, the body to keep.
        congress: Follow the members of these Congresses, such as 96-113.
        measure: The columns to use; by default all that hold numbers.
        overrides: A table of name and id that settles unmatched and ambiguous names.
        draws: Bootstrap draws for the 95% intervals.
        seed: The same seed gives the same result.

    Examples:
        >>> import hustings, polars as pl
        >>> scores = pl.DataFrame(
        ...     {
        ...         "id": ["a", "b", "a", "b"],
        ...         "party": ["D", "R", "D", "R"],
        ...         "year": [2001, 2001, 2011, 2011],
        ...         "mine": [-0.25, 0.25, -0.25, 0.75],
        ...     }
        ... )
        >>> hustings.polarization(scores).table["gap"].to_list()
        [0.5, 1.0]
    """
    store, bootstrap = Store(), Bootstrap(draws, seed)
    if congress is not None:
        chamber = chamber and chamber.lower()
        check_choice("chamber", chamber, voteview.CHAMBERS)
        roster = roster_of_congress(store, str(chamber), number_list("congress", congress))
        if scores is None:
            rows = roster.seats.drop_nulls("benchmark")
            rows = rows.with_columns(score="benchmark", measure=pl.lit("DW-NOMINATE"))
            trend = _trend(_incumbents(rows), dropped(), bootstrap)
        else:
            sample = load_sample(load_scores(store, scores, measure), roster, overrides)
            trend = _trend(_incumbents(sample.scored), sample.dropped, bootstrap)
            trend = replace(trend, details={"unmatched": sample.unsettled})
    elif scores is None:
        raise InputError("Give scores, or a chamber and a range of Congresses.")
    else:
        if named := published_names(scores):
            table = published_candidates(store, named)
        else:
            table = load_scores(store, scores, measure)
        rows, left_out = _series(table, chamber)
        trend = _trend(rows, left_out, bootstrap)
    return store.credited(trend)


def _trend(rows: pl.DataFrame, left_out: pl.DataFrame, bootstrap: Bootstrap) -> Polarization:
    means = party_means(rows)
    parties = [means["left_party"][0], means["right_party"][0]]
    others = rows.filter(~pl.col("party").is_in(parties).fill_null(False))
    names = others.select(pl.coalesce("id", "name").unique(maintain_order=True)).to_series()
    return Polarization(
        title="Polarization",
        table=means,
        change=party_parts(rows, means, bootstrap),
        settings={"draws": bootstrap.draws, "seed": bootstrap.seed},
        dropped=pl.concat([left_out, dropped("member", names, "in neither of the two parties")]),
    )


def _incumbents(seats: pl.DataFrame) -> pl.DataFrame:
    """The scored seats of Congress as one series, by year."""
    return seats.with_columns(group=pl.lit("incumbents"), period="year")


def _series(scores: ScoreTable, chamber: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All rows as one series, and the incumbents among them as another."""
    rows = scores.rows
    if chamber and rows["body"].count():
        check_choice("chamber", chamber.lower(), rows["body"].drop_nulls().unique().sort())
        rows = rows.filter(body=chamber.lower())
    undated = rows.filter(pl.col("session").is_null()).unique("row", maintain_order=True)
    rows = rows.drop_nulls("session")
    if rows.is_empty():
        raise InputError(
            "Polarization needs each score's time. Add a congress, session, year or cycle column, "
            "or give a chamber and a range of Congresses."
        )
    rows = rows[time_order(rows["session"])]
    numbers = rows["session"].cast(pl.Int64, strict=False)
    rows = rows.with_columns(
        person=pl.coalesce("id", "name"), period="session" if numbers.has_nulls() else numbers
    )
    series = [
        rows.with_columns(group=pl.lit("all")),
        rows.filter("incumbent").with_columns(group=pl.lit("incumbents")),
    ]
    names = undated.select(pl.coalesce("id", "name")).to_series()
    return pl.concat(series), pl.concat([scores.dropped, dropped("score", names, "has no time")])
