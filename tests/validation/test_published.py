import datetime as dt

import polars as pl
import pytest

import hustings
from hustings.data.publishers import bonica, voter_perceptions
from hustings.validation.published import MEASURES, published_scores


def test_every_measure_puts_republicans_to_the_right(data):
    means = published_scores().pivot(
        "party", index="measure", values="score", aggregate_function="mean"
    )
    assert set(means["measure"]) == set(MEASURES)
    assert (means["R"] > means["D"]).all()


def test_only_raw_ratings_were_known_on_election_day_2010(data):
    known = published_scores(as_of="2010-11-02")
    assert known.select("measure", "year").unique().rows() == [("voter_ratings", 2010)]
    assert known["through"].max() == dt.date(2010, 11, 2)
    assert known.filter(chamber="house")["id"].count() > 425


def test_ids_are_linked_and_borrowed_ones_removed(data):
    scores = published_scores()
    pelosi = scores.filter(id="15448")
    assert {"cfscore", "twitter_2018", "voter_ratings"} <= set(pelosi["measure"])
    assert set(pelosi["fec_id"]) == {"H8CA05035"}
    wrong = pl.col("name").is_in(
        ["Scott Giblin", "Ron Curtis", "David Torres", "Angela Stanton-King"]
    )
    assert scores.filter(wrong)["id"].count() == 0


def test_state_legislators_linked_by_name_match_bonicas_links(data):
    ours = published_scores("shor_mccarty_2018").drop_nulls("id")
    both = ours.join(published_scores("shor_mccarty").unique("id"), on="id")
    assert both.height > 30
    assert both.select(pl.corr("score", "score_right")).item() == pytest.approx(0.98, abs=0.015)


def test_a_job_on_a_published_measure_credits_its_publisher(data):
    trend = hustings.polarization("voter_ratings", chamber="house", draws=0)
    assert voter_perceptions.SCORES.publisher in trend.publishers


def test_every_publishers_measure_can_be_asked_for():
    published = {*bonica.NOMINEE_MEASURES, *bonica.RECIPIENT_MEASURES, *voter_perceptions.MEASURES}
    assert published <= set(MEASURES)
