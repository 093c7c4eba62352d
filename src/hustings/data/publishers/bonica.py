"""Adam Bonica's DIME scores, and his collection of measures for general-election nominees."""

import datetime as dt

import polars as pl

from hustings.core.districts import parse_district
from hustings.core.tables.published import dime_ids, published
from hustings.data.cache.entry import Entry, github
from hustings.files.reading import values
from hustings.files.reading.own import Source
from hustings.files.reading.table import read_table

RECIPIENT_MEASURES = {
    "cfscore_2022": "recipient.cfscore",
    "cfscore_dynamic": "recipient.cfscore.dyn",
    "dwdime_2022": "dwdime",
}
NOMINEE_MEASURES = {
    "cfscore": "cfscore",
    "dwdime": "dwdime",
    "hall_snyder": "hall_snyder",
    "shor_mccarty": "shor_mcarty_state_leg",
    "twitter": "twitter_score",
    "web_text": "web_text_score",
    "composite": "composite",
}

_COMPILED = dt.date(2025, 12, 31)  # the nominees' file holds scores from the 119th Congress


def read_recipients(source: Source) -> pl.DataFrame:
    """House and Senate candidates in DIME's recipient layout, as ``tables.published``.

    Every score rests on donors' whole histories, so each reflects the file's last cycle.
    """
    table = read_table(source, expect=("bonica.rid",))
    seat = values.text(table, table.require("seat"))
    table = table.filter(seat.is_in(["federal:house", "federal:senate"]))
    texts = {
        "chamber": "seat",
        "dime_id": "bonica.rid",
        "name": "name",
        "state": "state",
        "district": "district",
        "icpsr2": "ICPSR2",
        "candidate": "Cand.ID",
    }
    rows = pl.DataFrame(
        {key: values.ids(table, table.require(name), required=False) for key, name in texts.items()}
    ).with_columns(
        pl.col("chamber").str.strip_prefix("federal:"),
        id=dime_ids("icpsr2")["id"],
        fec_id=dime_ids("candidate")["fec_id"],
        year=values.integers(table, table.require("cycle"), required=True),
        party=values.parties(table, table.require("party")),
    )
    rows = rows.with_columns(district=_district(), through=pl.date(pl.col("year").max(), 12, 31))
    return pl.concat(
        published(
            rows.with_columns(
                measure=pl.lit(measure), score=values.numbers(table, table.require(column))
            )
        )
        for measure, column in RECIPIENT_MEASURES.items()
    )


def read_nominees(source: Source) -> pl.DataFrame:
    """Each nominee's career scores, once for each race from 2016 on, as ``tables.published``."""
    table = read_table(source, expect=("distcyc",))
    seat = values.text(table, table.require("distcyc"), required=True)
    races = pl.DataFrame(
        {
            "year": values.integers(table, table.require("year"), required=True),
            "chamber": values.text(table, table.require("chamber")).str.to_lowercase(),
            "state": seat.str.slice(5, 2),
            "district": seat.str.slice(5),
        }
    ).with_columns(district=_district(), through=_COMPILED)
    parts = []
    for side, party in {"dem": "Democrat", "rep": "Republican"}.items():
        people = races.with_columns(
            name=values.text(table, table.require(party)),
            party=pl.lit(party[0]),
            dime_id=values.text(table, table.require(f"{side}_rid")).replace("NA", None),
            candidate=values.text(table, table.require(f"{side}_fec_cand_id")),
        ).with_columns(fec_id=dime_ids("candidate")["fec_id"])
        for measure, column in NOMINEE_MEASURES.items():
            score = values.numbers(table, table.require(f"{side}_{column}"))
            parts.append(published(people.with_columns(measure=pl.lit(measure), score=score)))
    return pl.concat(parts)


def _district() -> pl.Expr:
    name = pl.col("district").map_elements(parse_district, pl.String)
    return pl.when(pl.col("chamber") == "house").then(name)


RECIPIENTS = Entry(
    name="dime-recipients-2022",
    url=github(
        "nelazar/twitter-score", "5db04553a069e9661c84aec3bd849f1aae38f0ba", "data/cfscores.csv"
    ),
    path="positions/bonica/dime_recipients_2022_federal.csv",
    sha256="7c63af79be7a4a32b46d147e96a18f8a01c4ffc7cbb5898a33f85453f0a63291",
    read=read_recipients,
    credit="Adam Bonica, Database on Ideology, Money in Politics, and Elections (an extract)",
    terms="None stated in this copy; DIME 4.0 is reported to be ODC-BY 1.0",
)
NOMINEES = Entry(
    name="dime-nominees",
    url=github(
        "abonica/nyt_moderates_analysis",
        "c87e0eb5332101d36ef17dac6c253f493cba482b",
        "cong_gen_election_and_ideology_dataset_master.csv",
    ),
    path="positions/bonica/cong_gen_election_and_ideology_dataset_master.csv",
    sha256="6f8d69c40a4163570f99ab18622501c8807a2977b76ed39fff6b20387f923d82",
    read=read_nominees,
    credit="Compiled by Adam Bonica; each score by its own authors",
    terms="No licence stated",
)
ENTRIES = (RECIPIENTS, NOMINEES)
