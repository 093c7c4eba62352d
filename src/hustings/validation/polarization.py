"""``hustings.polarization``."""

import polars as pl

from hustings.core.options import takes
from hustings.core.result import dropped
from hustings.core.tables.rollcalls import natural_order
from hustings.data.cache.store import Store
from hustings.data.publishers import voteview
from hustings.errors import InputError, check_choice
from hustings.files.reading.own import accounted
from hustings.files.typed import number_list
from hustings.files.votes.score_tables import ScoreTable
from hustings.validation.options import PolarizationOptions
from hustings.validation.result import Polarization
from hustings.validation.roster import congress_roster
from hustings.validation.score_join import join_scores
from hustings.validation.score_sources import load_scores, published_candidates, published_names
from hustings.validation.statistics.polarization import party_means, party_parts


@accounted
@takes(PolarizationOptions)
def polarization(options: PolarizationOptions) -> Polarization:
    """Party means and their gap over time, and each party's part in the change."""
    store = Store()
    scores, chamber, congress = options.scores, options.chamber, options.congress
    bootstrap, measure, matching = options.bootstrap(), options.measure, {}
    if congress is not None:
        chamber = chamber and chamber.lower()
        check_choice("chamber", chamber, voteview.CHAMBERS)
        seated = congress_roster(store, str(chamber), number_list("congress", congress))
        if scores is None:
            rows = seated.seats.drop_nulls("benchmark").with_columns(score="benchmark")
            rows, left_out = rows.with_columns(measure=pl.lit("DW-NOMINATE")), dropped()
        else:
            joined = join_scores(
                load_scores(store, scores, measure), seated, (), overrides=options.overrides
            )
            rows, left_out = joined.scored, joined.dropped
            matching = {"unmatched": joined.unsettled}
        rows = rows.with_columns(group=pl.lit("incumbents"), period="year")
    elif scores is None:
        raise InputError("Give scores, or a chamber and a range of Congresses.")
    else:
        named = published_names(scores)
        table = published_candidates(named) if named else load_scores(store, scores, measure)
        rows, left_out = _series(table, chamber)
    means = party_means(rows)
    parties = [means["left_party"][0], means["right_party"][0]]
    others = rows.filter(~pl.col("party").is_in(parties).fill_null(False))
    names = others.select(pl.coalesce("id", "name").unique(maintain_order=True)).to_series()
    return store.credited(
        Polarization(
            title="Polarization",
            table=means,
            change=party_parts(rows, means, bootstrap),
            details=matching,
            settings={"draws": options.draws, "seed": options.seed},
            dropped=pl.concat(
                [left_out, dropped("member", names, "in neither of the two parties")]
            ),
        )
    )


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
    rows = rows[natural_order(rows["session"])]
    numbers = rows["session"].cast(pl.Int64, strict=False)
    rows = rows.with_columns(
        person=pl.coalesce("id", "name"), period="session" if numbers.has_nulls() else numbers
    )
    series = [rows.with_columns(group=pl.lit("all"))]
    series.append(rows.filter("incumbent").with_columns(group=pl.lit("incumbents")))
    names = undated.select(pl.coalesce("id", "name")).to_series()
    return pl.concat(series), pl.concat([scores.dropped, dropped("score", names, "has no time")])
