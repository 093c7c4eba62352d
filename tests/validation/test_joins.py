"""Which score meets which member, and when a prospective test refuses one."""

import datetime as dt
from functools import partial

import polars as pl
import pytest

import hustings
from hustings.errors import InputError
from hustings.simulate.rollcalls import legislature

NAMES = ["Ann Abel", "Bo Brandt", "Ed Smith", "Flo Smith", "José Peña", "Robert Gray"]
IDS = ["14679", "20002", "20003", "20004", "20005", "20006"]
VOTES = (
    legislature(6, 40)
    .wide()
    .with_columns(
        id=pl.Series(IDS), name=pl.Series(NAMES), state=pl.lit("OH"), district=pl.int_range(1, 7)
    )
)
validate = partial(hustings.validate, ceilings=False, draws=0)


def joined(result, *columns):
    return result.details["members"].select(columns or ("id", "score")).rows()


def two_sessions(**labels):
    """The last two members are new in the second session."""
    [(column, (first, second))] = labels.items()
    parts = {first: VOTES.head(4), second: VOTES}
    return pl.concat(part.with_columns(pl.lit(at).alias(column)) for at, part in parts.items())


def test_names_join_within_a_state_and_the_rest_are_listed():
    names = ["ABEL, ANN", "Pena, Jose", "Bob Gray", "Smith", "Zed Zane", "Bo Brandt"]
    scores = pl.DataFrame({"name": names, "state": ["Ohio"] * 5 + ["TX"], "m": range(6)})
    result = validate(scores, votes=VOTES)
    assert joined(result) == [("14679", 0), ("20005", 1), ("20006", 2)]
    assert result.details["unmatched"]["name", "problem", "candidates"].rows() == [
        ("Smith", "ambiguous", "20003 20004"),
        ("Zed Zane", "unmatched", None),
        ("Bo Brandt", "unmatched", None),
    ]
    overrides = pl.DataFrame({"name": ["Smith", "Bob Gray"], "id": ["20004", None]})
    settled = validate(scores, votes=VOTES, overrides=overrides)
    assert joined(settled) == [("14679", 0), ("20004", 3), ("20005", 1)]
    with pytest.raises(InputError, match="id 7, which is no member's"):
        validate(scores, votes=VOTES, overrides=overrides.with_columns(id=7))


def test_a_district_tells_namesakes_apart_and_two_claims_on_one_member_are_ambiguous():
    names, districts = ["Smith", "Smith", "Gray", "R. Gray"], ["oh 4", "OH-03", "OH-6", "OH-6"]
    result = validate(
        pl.DataFrame({"name": names, "district": districts, "m": range(4)}), votes=VOTES
    )
    assert joined(result) == [("20003", 1), ("20004", 0)]
    assert result.details["unmatched"]["problem"].to_list() == ["ambiguous"] * 2


def test_ids_of_another_kind_give_way_to_names():
    for ids in ([f"H{n}" for n in range(6)], [*IDS[1:], "1"]):
        scores = pl.DataFrame({"id": ids, "name": NAMES, "m": range(6)})
        assert joined(validate(scores, votes=VOTES)) == list(zip(IDS, range(6), strict=True))


def test_a_party_switcher_is_one_person_with_two_records():
    votes = pl.concat([VOTES, VOTES.head(1).with_columns(id=pl.lit("94679"), party=pl.lit("R"))])
    votes, scores = votes.with_columns(congress=112), pl.DataFrame({"id": IDS, "m": range(6)})
    assert joined(validate(scores, votes=votes))[-1] == ("94679", 0)
    own = pl.concat([scores, pl.DataFrame({"id": ["94679"], "m": [9]})])
    assert joined(validate(own, votes=votes))[::6] == [("14679", 0), ("94679", 9)]


def test_a_sessions_own_score_comes_before_a_general_one_and_years_find_their_congress():
    scores = pl.DataFrame({"id": ["14679"] * 3, "year": [None, 2011, 2012], "m": [1, 2, 3]})
    result = validate(scores, votes=two_sessions(congress=(111, 112)), eras=["111", "112-113"])
    assert joined(result, "session", "score") == [("111", 1), ("112", 3)]
    assert result.details["by_era"]["era"].to_list() == ["111", "112-113"]


def dated(*rows):
    return pl.DataFrame(rows, ["id", "as_of", "m"], orient="row")


def test_prospective_takes_each_newcomers_last_score_by_election_day():
    scores = dated(
        ("14679", "2008-01-01", 1),
        ("20005", "2008-11-01", 2),
        ("20005", "2010-11-02", 3),
        ("20005", "2012-11-01", 4),
        ("20006", "2010-11-03", 5),
    )
    result = validate(scores, votes=two_sessions(congress=(111, 112)), prospective=True)
    assert joined(result, "session", "id", "score") == [("112", "20005", 3)]
    refused = result.dropped.filter(pl.col("reason").str.contains("after"))
    assert refused["id"].to_list() == ["20006"] and "Refused" in result.notes[0]


def test_prospective_refuses_undated_late_and_career_scores():
    votes, scores = two_sessions(congress=(111, 112)), pl.DataFrame({"id": IDS, "m": range(6)})
    test = partial(validate, votes=votes, prospective=True)
    assert test(scores, as_of="2010-10-31").table["n"][0] == 2
    with pytest.raises(InputError, match="needs each score's date"):
        test(scores)
    with pytest.raises(InputError, match=r"dated 2011-01-01.*by 2010-11-02"):
        test(scores, as_of=dt.date(2011, 1, 1))
    fit = hustings.irt(votes.filter(congress=112))
    for career in (scores.rename({"m": "nominate_dim1"}), fit, fit.table):
        with pytest.raises(InputError, match="prospective test"):
            test(career, as_of="2000-01-01")


def test_prospective_in_any_legislature():
    scores = pl.DataFrame({"id": IDS, "m": range(6), "as_of": "2018-10-01"})
    assert (
        validate(
            scores, votes=two_sessions(session=("2017-18", "2019-20")), prospective=True
        ).table["n"][0]
        == 2
    )
    with pytest.raises(InputError, match="elected column"):
        validate(scores, votes=VOTES, prospective=True)
    days = pl.Series([None, None, None, "2018-11-06", "2018-11-06", "2018-05-01"])
    result = validate(scores.with_columns(elected=days), votes=VOTES, prospective=True)
    assert joined(result) == [("20004", 3), ("20005", 4)]


def test_published_scores_keep_their_true_dates(data, cli):
    for name in ("dwnominate-legacy", "cfscore"):
        code, _, message = cli(
            *("validate", name, "--chamber", "senate", "--congress", 112),
            *("--prospective", "--as-of", "2000-01-01"),
        )
        assert code == 1 and "prospective test" in message
