"""Every kind of result saves in every format, and a saved table is the result's own."""

import importlib
import json
import pkgutil
import re
import xml.etree.ElementTree as ET
from functools import cache

import polars as pl
import pytest

import hustings
from hustings.core.result import Result
from hustings.core.views import Draws, selection
from hustings.errors import InputError
from hustings.simulate import citizens, money
from hustings.simulate.elections import simulate_elections
from hustings.simulate.rollcalls import legislature
from hustings.simulate.states import states

VOTES = legislature(30, 60).wide()
SESSIONS = pl.concat(VOTES.with_columns(session=number) for number in (1, 2))
SCORES = VOTES.select("id", "party", mine=(pl.col("party") == "R") + pl.int_range(pl.len()) / 60)
WORLD = simulate_elections(year=2026, earlier=6)
OWN = {"races": WORLD.races, "polls": WORLD.polls}
DISTRICTS = WORLD.results["district"].to_list()
SHARES = WORLD.results.select("district", "dem_share")
POSITIONS = pl.concat(
    SHARES.select("district", party=pl.lit(party), score=score, se=0.1)
    for party, score in (("D", -0.4), ("R", 0.5))
)


@cache
def forecast(day="2026-11-01"):
    return hustings.forecast(2026, as_of=day, **OWN)


def bridged():
    country = states(3, 30, 40, questions=20, response=0.8)
    return hustings.bridge(country.votes, questionnaire=country.questionnaire, draws=100)


def audit():
    spending = money.spending(DISTRICTS, SHARES["dem_share"].fill_null(0.5).to_numpy())
    return hustings.audit(files=spending, forecast=forecast())


# The name of a result's class, and after it whatever changes the chart.
SIMULATED = {
    "IrtScores": lambda: hustings.irt(VOTES),
    "IrtScores that move": lambda: hustings.irt(SESSIONS, dynamic=True),
    "Scree": lambda: hustings.scree(VOTES, dims=2),
    "PosteriorScores": lambda: hustings.irt(VOTES, draws=100),
    "Comparison": lambda: hustings.irt(VOTES, draws=40, max_draws=40).compare(1, 2),
    "UnfoldingScores": lambda: hustings.unfolding(VOTES),
    "RollCallScores as ranks": lambda: hustings.oc(VOTES),
    "RollCallScores as a map": lambda: hustings.wnominate(VOTES, dims=2),
    "RollCallScores of careers": lambda: hustings.dwnominate(SESSIONS),
    "DonorScores": lambda: hustings.cfscore(citizens.gifts(20, 300).rows),
    "Scores": lambda: hustings.followers(citizens.follows(12, 200).rows),
    "BridgedScores": bridged,
    "Validation": lambda: hustings.validate(SCORES, votes=VOTES, ceilings=False, draws=100),
    "Polarization": lambda: hustings.polarization(
        pl.concat(SCORES.with_columns(year=year) for year in (2020, 2022))
    ),
    "Forecast": forecast,
    "Changes": lambda: forecast().changes_since(forecast("2026-10-01")),
    "Series": lambda: hustings.forecast_series(2026, "2026-10-31", as_of="2026-11-01", **OWN),
    "Draws": lambda: Draws(title="Draws", table=forecast().draws(5)),
    "Charted": lambda: forecast().charted("seats"),
    "Tipping": lambda: forecast().tipping(),
    "Selection": lambda: selection(forecast(), DISTRICTS[:3]),
    "Postmortem": lambda: hustings.postmortem(2024, **OWN),
    "Backtest": lambda: hustings.backtest(2024, **OWN),
    "Plan": lambda: hustings.allocate(forecast(), party="D", budget=5e7),
    "Targets": lambda: hustings.targets(forecast("2025-01-06"), party="R"),
    "Audit": audit,
    "NextHouse": lambda: hustings.next_house(forecast=forecast(), positions=POSITIONS, draws=200),
    "Report": lambda: hustings.report(forecast=forecast(), positions=POSITIONS, budgets=[1e6]),
}
PUBLIC = {
    "MoneyEffect": hustings.money_effect,
    "RaceTable": lambda: hustings.races(2018),
    "Spending": lambda: hustings.spending(2018),
    "DistrictBias": lambda: hustings.district_bias("cfscore", chamber="house", congress=112),
    "ComparedScores": lambda: hustings.dwnominate(chamber="senate", congress=112),
    "Predictions": lambda: hustings.predict(2022),
    "PredictionTest": lambda: hustings.backtest_predictions("2022"),
    "Replication": hustings.replicate_incerti,
    "DataFiles": lambda: hustings.list_data(["fec-weball"]),
    "DataStatus": hustings.data_status,
}
OWN_COLUMNS = {"Draws", "Replication"}  # races' names, and the papers' own headings
NO_CHART = {"Draws", "MoneyEffect", "Comparison", "RaceTable", "DataFiles", "DataStatus", "Demo"}

TABLES = {
    ".csv": pl.read_csv,
    ".tsv": lambda path, **options: pl.read_csv(path, separator="\t", **options),
    ".json": lambda path, **options: pl.DataFrame(json.loads(path.read_bytes()), **options),
    ".xlsx": lambda path, **options: pl.read_excel(path, drop_empty_cols=False, **options),
}
MARKS = {
    ".dta": b"<stata_dta>",
    ".rds": b"",  # compressed; test_statistical reads both back
    ".png": b"\x89PNG",
    ".pdf": b"%PDF",
    ".html": b"<!doctype html",
    ".tex": b"booktabs",
}


def undefined(result):
    tables = {"main": result.table, **result.details}
    return [
        f"{name}: {column}"
        for name, table in tables.items()
        for column in table.columns
        if not result.glossary(name)[column].definition
    ]


def check(result, path):
    table = result.table
    if path.suffix in TABLES:
        saved = TABLES[path.suffix](path, infer_schema_length=None)
        assert (saved.columns, saved.height) == (table.columns, table.height)
    elif path.suffix == ".parquet":
        assert pl.read_parquet(path).equals(table)
    elif path.suffix == ".forecast":
        assert hustings.load_forecast(path).table.equals(table)
    elif path.suffix == ".md":
        assert len(path.read_text("utf-8").splitlines()) == table.height + 2
    elif path.suffix == ".svg":
        assert any("role-mark" in part.get("class", "") for part in ET.parse(path).iter())
    else:
        assert MARKS[path.suffix].lower() in path.read_bytes()[:300].lower()


@pytest.fixture(scope="module", params=[*SIMULATED, *PUBLIC, "Demo"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def result(kind, request):
    if kind in PUBLIC:
        request.getfixturevalue("data")
    return request.getfixturevalue("demo")[1] if kind == "Demo" else (SIMULATED | PUBLIC)[kind]()


def test_a_result_prints_its_answer_first(kind, result):
    opening, rows, *notes = result.summary("terminal").split("\n\n")
    assert result.headline(), "it has no finding"
    assert len(f"{opening} {rows.splitlines()[0]}".split()) <= 100, opening
    assert len("".join(notes).splitlines()) <= 3 + bool(result.other_notes())


def test_a_result_saves_in_every_format(kind, result, tmp_path):
    assert type(result).__name__ == kind.split()[0]
    assert result.title in repr(result) and "<table" in result._repr_html_()
    assert not re.search(r"(?<![\w-])--[a-z]|`hustings [a-z]|[\x02\x03]", repr(result))
    assert not re.search("[`\x02]", " ".join([*result.headline(), *result.caveats("page")]))
    assert result.to_pandas().shape == result.table.shape
    if kind not in OWN_COLUMNS:
        assert undefined(result) == []
    for ending in result.endings:
        path = tmp_path / f"result{ending}"
        if kind in NO_CHART and ending in (".svg", ".png", ".pdf"):
            with pytest.raises(InputError, match="has no chart"):
                result.save(path)
        else:
            result.save(path)
            check(result, path)


def test_no_kind_of_result_is_left_out():
    def family(kind):
        ours = [child for child in kind.__subclasses__() if child.__module__.startswith("hustings")]
        return {kind.__name__}.union(*map(family, ours))

    for module in pkgutil.walk_packages(hustings.__path__, "hustings."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    bases = {"Result", "Summary", "Drawn"}
    public = {name for name in family(Result) if not name.startswith("_")} - bases
    assert public == {kind.split()[0] for kind in (*SIMULATED, *PUBLIC, "Demo")}
