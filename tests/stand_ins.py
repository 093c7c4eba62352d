"""Small files for the names that the manual's examples use."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import rdata
from money_files import NOTICE_HEADER, itcont, notice, pas2, write
from simulated_gifts import campaigns, candidate_file

import hustings
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk
from hustings.simulate import citizens, money, placements
from hustings.simulate.legislatures import simulate_returns
from hustings.simulate.rollcalls import legislature, questionnaire, voting
from hustings.simulate.states import states

WILD, WILDS_COMMITTEE = "H8PA15229", "C00658567"  # PA-07's Democrat from 2018 to 2024


def write_stand_ins(folder, data):
    """Fill ``folder``. A name that means something else on one page is in that page's folder."""
    for name, frame in (_positions(data) | _elections()).items():
        (folder / name).parent.mkdir(exist_ok=True)
        frame.write_csv(folder / name)
    asked = pl.read_csv(data / "positions/questionnaires/asahi_todai.csv.gz", infer_schema=False)
    (folder / "asahi_todai.csv.gz").write_bytes(gzip.compress(asked.head(150).write_csv().encode()))
    _sessions_by_surname(folder)
    _assembly(folder)
    _open_states(folder / "TX_87_csv.zip")
    _transactions(folder)
    for month, day in (("october", "2024-10-01"), ("november", "2024-11-01")):
        hustings.forecast(2024, as_of=day).save(folder / f"{month}.forecast")


def _positions(data):
    wide = legislature(40, 60).wide()
    court = wide.head(9).with_columns(id=pl.Series(["Blackmun", "Stevens", *"ABCDEFG"]))
    people = wide.select("id", "name", "party")
    random = np.random.default_rng(0)
    field = people.with_columns(score=_scores(people["party"] == "R", random))
    field = field.with_columns(pl.col("id").replace(field["id"][-1], "marcorubio"))
    congress = pl.read_csv(data / "positions/members/HSall_members_2024.csv.gz", infer_schema=False)
    congress = congress.filter(pl.col("congress").cast(int).is_between(107, 113))
    congress = congress.select(id="icpsr", party=pl.col("party_code").replace("200", "R"))
    scored = pl.concat([people.drop("name"), congress.unique("id", maintain_order=True)])
    gifts, follows = citizens.gifts(field, 600).rows, citizens.follows(field, 300).rows
    country = states(3, 30, 40, questions=20, response=0.8)
    answers = questionnaire(people, field.select("score").to_numpy(), 12)
    survey = placements.survey(2, 100).rows
    rated = field.with_columns(district=pl.int_range(pl.len()).mod(20).cast(pl.String))
    return {
        "votes.csv": wide,
        "court.csv": pl.concat(court.with_columns(session=term) for term in (1990, 1991)),
        "members.csv": people,
        "accounts.csv": field.drop("score"),
        "candidates.csv": field.drop("score"),
        "validation/candidates.csv": pl.concat(
            field.with_columns(pl.col("score") * spread, year=year)
            for year, spread in ((2020, 1), (2022, 1.2))
        ),
        "my_scores.csv": scored.select("id", mine=_scores(scored["party"] == "R", random)),
        "answers.csv": answers.fill_null(9),
        "states.csv": country.votes,
        "npat.csv": country.questionnaire,
        "gifts.csv": gifts,
        "new-gifts.csv": gifts.head(200).with_columns(donor=pl.format("new {}", "donor")),
        "follows.csv": follows,
        "new-users.csv": follows.head(200),
        "placements.csv": survey,
        "cces2018.csv": survey,
        "anes1980.csv": survey.with_columns(survey["placement"].clone().scatter([0, 9], [8, 9])),
        "ratings.csv": placements.expert_panel(rated, 100).rows,
    }


def _scores(republican, random):
    return pl.Series(np.where(republican, 1.0, -1.0) + random.normal(0, 0.4, len(republican)))


def _elections():
    races = hustings.races(2022).table
    shares = races.select("district", dem_share=(0.5 + pl.col("lean")).clip(0.1, 0.9))
    nominees = _nominees_of_2016()
    few = shares.head(101)
    positions = pl.concat(
        shares.select("district", party=pl.lit(party), score=score, se=0.1)
        for party, score in (("D", -0.4), ("R", 0.5))
    )
    spending = money.spending(few["district"].to_list(), np.linspace(1, 2, few.height))
    poll = {"district": "US", "pollster": "Acme", "end_date": "2026-12-20", "sample_size": 900}
    return {
        "shares.csv": shares,
        "legislatures/house.csv": simulate_returns(33, range(2020, 2027, 2)),
        "legislatures/senate.csv": simulate_returns(11, (2020, 2024)),
        "backtests/mine.csv": shares,
        "files/mine.csv": few.rename({"district": "Contest"}).with_columns(Other=1),
        "predict/mine.csv": nominees.select(
            id="fec_id",
            as_of=pl.lit("2016-09-01"),
            mine=_scores(nominees["party"] == "R", np.random.default_rng(0)),
        ),
        "results-2026.csv": shares,
        "my_forecast.csv": few,
        "my_spending.csv": spending,
        "positions.csv": positions,
        "races.csv": hustings.races(2028).table,
        "polls.csv": pl.DataFrame([poll | {"dem": 47, "rep": 45}]),
    }


def _nominees_of_2016():
    nominees = hustings.races(2016).details["nominees"].drop_nulls("fec_id")
    return nominees.unique("fec_id").sort("party", "district", "fec_id")


def _sessions_by_surname(folder):
    """Three sessions with no ids. One member misses the second, and so may be two people."""
    names = [a + b for a in ("Ash", "Black", "Cold", "Dun") for b in ("ford", "well", "by", "ton")]
    members = pl.DataFrame({"id": [*names, "McClintock"]})
    for year in (3, 5, 7):
        cast = voting(members, np.linspace(-1.5, 1.5, 17)[:, None], 60, seed=year).long()
        cast = cast.filter(pl.col("id") != "Ashby") if year == 5 else cast
        cast = cast.rename({"id": "name"}).with_columns(session=2000 + year)
        with zipfile.ZipFile(folder / f"caleg0{year}-0{year + 1}.zip", "w") as archive:
            archive.writestr("votes.csv", cast.write_csv())


def _assembly(folder):
    """A small General Assembly, in R's format."""
    countries = pl.DataFrame({"id": ["United States", *"ABCDEFGHIJK"]})
    cast = voting(countries, np.linspace(1.5, -1.5, 12)[:, None], 60).long().drop_nulls("vote")
    said = pl.col("vote").cast(pl.String).replace({"yea": "yes", "nay": "no"})
    cast = cast.select(country="id", rcid="item", vote=said)
    calls = cast.select(pl.col("rcid").unique(maintain_order=True))
    calls = calls.with_columns(session=pl.int_range(pl.len()) // 30)
    for name, frame in {"un_votes": cast, "un_roll_calls": calls}.items():
        rdata.write_rda(
            folder / f"{name}.rda", {name: pd.DataFrame(frame.to_dict(as_series=False))}
        )


def _open_states(path):
    cast = legislature(31, 60).long().drop_nulls("vote")
    voters = cast.select(
        vote_event_id="item",
        option=pl.when(vote="yea").then(pl.lit("yes")).otherwise(pl.lit("no")),
        voter_name="id",
        voter_id="id",
    )
    events = cast.select(id="item").unique(maintain_order=True)
    about = {"motion_text": "Passage", "start_date": "2021-03-04", "organization_id": "senate"}
    events = events.with_columns(pl.lit(text).alias(name) for name, text in about.items())
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("TX/87/TX_87_vote_people.csv", voters.write_csv())
        archive.writestr("TX/87/TX_87_votes.csv", events.write_csv())
        archive.writestr(
            "TX/87/TX_87_organizations.csv", "id,classification,parent_id\nsenate,upper,\n"
        )


def _transactions(folder):
    def zipped(name, inner, rows):
        with zipfile.ZipFile(folder / name, "w") as archive:
            archive.writestr(inner, "\n".join([*rows, ""]))

    def when(year):
        return {"date": f"0915{year}", "filed": f"{year}0920"}

    def peoples(year, committees):
        """Each person gives to three committees that are neighbours in the list."""
        return [
            itcont(
                100,
                filer=committee,
                name=f"DOE{'ABCDEF'[n % 6]}, JANE",
                zip_code=19000 + n,
                **when(year),
            )
            for n in range(6 * len(committees))
            for committee in committees[max(n // 6 - 1, 0) : n // 6 + 2]
        ]

    zipped("pas224.zip", "itpas2.txt", [pas2(5000, candidate=WILD, **when(2024))])
    zipped("indiv24.zip", "itcont.txt", [itcont(250, filer=WILDS_COMMITTEE, **when(2024))])
    late = notice(9000, "2024-10-01", filing=1, candidate=WILD).replace('"1988"', '"2024"')
    write(folder / "independent_expenditure_2024.csv", NOTICE_HEADER, late)

    nominees = campaigns([f"PA-0{seat}" for seat in range(1, 7)]).sort("party", "district")
    listed = candidate_file(nominees, 2020)
    listed.write_csv(folder / "cn.txt", separator="|", include_header=False, quote_style="never")
    write(folder / "itcont.txt", *peoples(2020, nominees["committee"].to_list()))
    write(
        folder / "itpas2.txt",
        *(pas2(500, candidate=id_, **when(2020)) for id_ in nominees["fec_id"][:3]),
    )

    running = _nominees_of_2016()
    committees = Store().load(fec_bulk.candidates_entry(2016)).select("fec_id", "committee")
    running = running.join(committees, on="fec_id", maintain_order="left").drop_nulls("committee")
    zipped("indiv16.zip", "itcont.txt", peoples(2016, running["committee"].to_list()[::8]))
