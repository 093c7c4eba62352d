"""Polls, ratings and rivals' forecasts of 2026 that the catalogue lacks, as a user's own tables."""

import json

import polars as pl

from benchmarks.harness import data_folder

_EXTRACTS = {"house": "house", "senate": "senate", "governor": "gov"}
_SPECIALS = {"FL": "FL-special", "OH": "OH-special"}


def polls(office):
    """The autumn's generic ballot and an office's race polls, in one table with a row per answer.

    Race polls are the Times's to 19 August, and then pollresults.org's, which are
    model-transcribed. Of those, the feed ``u`` is left out: it repeats the others, without samples.
    """
    folder = data_folder() / "elections/pollresults"
    generic = pl.read_csv(folder / "generic_ballot_autumn_2026.csv", infer_schema=False)
    generic = generic.drop("sponsor").with_columns(seat=pl.lit("US"))
    races = pl.read_csv(folder / "race_polls_autumn_2026.csv", infer_schema=False)
    races = races.filter(pl.col("feed") != "u", office=office)
    autumn = pl.concat([generic, races], how="diagonal").with_row_index("poll_id")
    survey = ("poll_id", "seat", "pollster", "start_date", "end_date", "n", "pop", "posted")
    dem_party = pl.col("dem_party").fill_null("D")
    parts = [
        autumn.select(*survey, candidate="dem_name", party=dem_party, pct="dem"),
        autumn.select(*survey, candidate="rep_name", party=pl.lit("R"), pct="rep"),
        _summer_polls(office),
    ]
    return pl.concat(parts, how="diagonal_relaxed")


def _summer_polls(office):
    path = data_folder() / f"elections/nyt-polls-extract/{_EXTRACTS[office]}_2026-08-22.json"
    rows = [
        {
            **{name: poll[name] for name in ("pollster", "start_date", "end_date")},
            **{name: answer[name] for name in ("candidate", "party", "pct")},
            "poll_id": f"Times {number}",
            "seat": poll.get("district", poll["state"]),
            "n": poll["sample_size"],
            "partisan": poll["sponsorParty"],
        }
        for number, poll in enumerate(json.loads(path.read_text()))
        for answer in poll["responses"]
    ]
    days = pl.col("start_date", "end_date").str.to_date("%m/%d/%y")
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(days)


def cook_ratings():
    """The Cook Political Report's House ratings of 16 July."""
    found = json.loads((data_folder() / "elections/cook/house_2026-07-16.json").read_text())
    rows = pl.DataFrame(found["districts"], ["district", "rating"])
    return rows.with_columns(rater=pl.lit("Cook"), date=pl.lit(found["as_of"]))


def popular_vote():
    path = data_folder() / "elections/results-2026/scorvec/popular_vote.json"
    votes = dict(json.loads(path.read_text())["parties"])
    return votes["Democratic"] / (votes["Democratic"] + votes["Republican"])


def rivals(office):
    """scorvec's final forecast, and Bonica's of the statewide races."""
    folder = data_folder() / "elections/forecasts-2026"
    scorvec = pl.read_csv(folder / "scorvec/final_forecast.csv").filter(office=office)
    parts = [scorvec.select(district="seat", dem_win_prob="p", model=pl.lit("scorvec"))]
    if office != "house":
        bonica = pl.read_csv(folder / f"bonica/{office}_2026.csv")
        parts.append(
            bonica.select(district="state", dem_win_prob="oos.prob", model=pl.lit("Bonica"))
        )
    names = _SPECIALS if office == "senate" else {}
    return pl.concat(parts).with_columns(pl.col("district").replace(names))
