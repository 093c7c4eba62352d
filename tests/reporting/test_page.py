"""Pages as a reader meets them, in Chromium, at a desktop's width and at a phone's."""

import datetime as dt
import io
import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

import hustings
from hustings.reporting import report as building
from hustings.reporting.contents import Contents
from hustings.reporting.page import Report
from hustings.simulate import money
from hustings.simulate.elections import simulate_elections
from hustings.simulate.rollcalls import legislature
from hustings.wording import option

SCRIPT, FORMULA = "</script><script>alert(1)</script><img src=x>", "=1+1"
DESKTOP, PHONE = 1200, 390
FIRST_SCREEN = 664  # the height that Safari leaves on a phone of that width
NAMES = {
    "AK-01": "Mary Sattler Peltola",
    "CA-01": "Anthony P. D’Esposito",
    "PA-07": "Nydia Velázquez",
    "NY-01": "Michael Lawler",
    "NY-02": "SANDERS, Bernard",
    "NY-03": "Chris Pappas",
    "NY-04": "Virginia R. Foxx",
    "PA-01": "Alexandria Ocasio-Cortez",
}
WORLD = simulate_elections(year=2026, earlier=4)


@pytest.fixture(scope="module")
def forecast():
    made = hustings.forecast(2026, as_of="2026-11-01", races=WORLD.races, polls=WORLD.polls)
    names = pl.col("district").replace_strict(NAMES, default="Pat Doe")
    table = made.table.with_columns(dem_name=names, presumed=pl.col("district") == "PA-07")
    note = hustings.Note("test", "assumption", "A note.", f"Pass {option('races')} to change it.")
    return replace(made, table=table, notes=(note,))


@pytest.fixture(scope="module")
def report(forecast, tmp_path_factory):
    """Most money is 124 days old, one report is new, and PA-07's is imputed."""
    spent = forecast.table.select("district", dem_spent=2e6, rep_spent=2e6)
    made = hustings.report(forecast=forecast, spent=spent, budgets=["5m", "50m"])
    days = pl.when(district="AK-01").then(dt.date(2026, 10, 14)).otherwise(dt.date(2026, 6, 30))
    filed = made.contents.money.with_columns(
        receipts=1e6, through=days, imputed=pl.col("district") == "PA-07"
    )
    made = replace(made, contents=replace(made.contents, money=filed))
    made.save(path := tmp_path_factory.mktemp("report") / "report.html")
    return path


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    votes = legislature(60, 60).wide()
    made = hustings.irt(votes.with_columns(pl.col("name").replace("Simulated member 1", SCRIPT)))
    table = made.table.with_columns(state=pl.Series(["TX"] * 10 + ["OH"] * 50))
    replace(made, table=table).save(path := tmp_path_factory.mktemp("scores") / "scores.html")
    return path


def shown(page):
    return page.locator("#races [data-district]").all_text_contents()


def assert_answer_first(page):
    """The title and the finding, with any odds, end within what a small phone's browser shows."""
    parts = page.locator("header h1, header .lead, header .standing:first-child")
    bottoms = parts.evaluate_all("all => all.map(x => x.getBoundingClientRect().bottom + scrollY)")
    assert len(bottoms) > 1 and max(bottoms) <= FIRST_SCREEN


def assert_readable(page, width):
    """Nothing scrolls sideways, no chart is shrunk, and the words are a reader's."""
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert_answer_first(page)
    page.wait_for_function(
        """[...document.querySelectorAll('main .chart svg')].every(
            svg => svg.getBoundingClientRect().width > 0.9 * svg.getAttribute('width'))"""
    )
    words = page.inner_text("header") + page.inner_text("main")
    assert re.findall(r"--[a-z]+|\b[a-z]+_[a-z_]+\b(?!\.csv)|pas2|GMP\b(?!\))", words) == []
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []


def test_search_and_sort(report, visit):
    page = visit(report)
    closest, search = shown(page), page.locator("#races input")
    queries = {
        "Mary Peltola": "AK-01",
        "d'esposito": "CA-01",
        "ca-01": "CA-01",
        "Pennsylvania 7": "PA-07",
        "pa 7th": "PA-07",
        "velazquez nydia": "PA-07",
        "ocasio cortez": "PA-01",
        "Christopher Pappas": "NY-03",
        "Mike Lawler": "NY-01",
        "Bernie Sanders": "NY-02",
    }
    for query, race in queries.items():
        search.fill(query)
        assert shown(page) == [race], query
    search.fill("")
    rating = page.get_by_role("button", name="Rating")
    for first in ("Safe D", "Safe R"):
        rating.click()
        expect(page.locator("#races tbody tr").first).to_contain_text(first)
    page.get_by_role("button", name="Closest first").click()
    assert shown(page) == closest


def test_search_finds_each_of_two_candidates_of_one_party(data, visit, tmp_path):
    made = hustings.forecast(2024, office="congress")
    assert made.table.filter(district="CA-16")["dem_name"].item() is None
    made.save(plain := tmp_path / "forecast.html")
    contents = Contents(forecast=made, chambers={x: made.office(x) for x in ("house", "senate")})
    Report(title="", table=made.table, contents=contents).save(path := tmp_path / "report.html")
    people = {"Sam Liccardo": "CA-16", "Evan Low": "CA-16", "Sessler": "WA-04"}
    people |= {"Mike Lawler": "NY-17", "Bernie Sanders": "VT"}
    for page in (visit(plain), visit(path)):
        listing = page.locator(".listing:has(input:visible)").first
        for query, race in people.items():
            listing.locator("input").fill(query)
            expect(listing.locator("tbody tr")).to_have_text([re.compile(f"^{race}")])
    listing.locator("input").fill("Liccardo")
    listing.get_by_text(re.compile("Evan Low and Sam.* Liccardo")).click()
    expect(page.locator("dialog")).to_contain_text("Evan Low (D)")


def test_search_by_rating_and_state(report, forecast, visit):
    page = visit(report, PHONE)  # which shows neither column

    def found(query):
        page.locator("#races input").fill(query)
        if (more := page.locator("#races .more")).is_visible() and "all" in more.inner_text():
            more.click()
        return set(shown(page))

    def races(*conditions):
        return set(forecast.table.filter(*conditions)["district"])

    safe_r, safe_d = pl.col("dem_win_prob") < 0.055, pl.col("dem_win_prob") > 0.945
    texas, virginia = (pl.col("district").str.starts_with(code) for code in ("TX", "VA"))
    assert found("Safe R") == races(safe_r) and found("safe Democratic") == races(safe_d)
    assert found("Texas") == races(texas) and found("texas safe r") == races(texas, safe_r)
    assert found("Virginia") == races(virginia) | {"NY-04"}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_a_race_has_an_address_and_back_closes_it(chromium, report, visit, width):
    page = visit(report, width, "#PA-07")
    panel = page.locator("dialog")
    for words in ("Nydia Velázquez (D, presumed)", "(assumed)", "30 Jun 2026", "Polls"):
        expect(panel).to_contain_text(words)
    expect(panel.locator("svg")).to_contain_text(re.compile(r"[+−]\d+\.\d"))
    panel.locator(".mark-rect path").first.hover()
    expect(panel.locator(".tooltip")).to_contain_text("Points added")
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    page.keyboard.press("Escape")
    expect(page).to_have_url(report.as_uri())

    expect(page.locator("#races td:visible", has_text="Pat Doe").first).to_be_visible()
    tiles = page.locator("#map .mark-rect path")
    expect(tiles).to_have_count(435)
    safe = page.locator("#map .mark-rect path[fill='#2166ac']")
    page.locator("#map .mark-rect path[aria-label*='>99%']").and_(safe).first.hover()
    expect(page.locator("#page-tooltip")).to_contain_text(">99%")
    tiles.first.click()
    expect(panel.locator("h2")).to_contain_text("AK-01")
    page.go_back()
    expect(panel).to_be_hidden()
    assert_readable(page, width)


def test_the_chosen_plan_is_whole_and_survives_back(chromium, report, forecast, visit, tmp_path):
    page = visit(report)
    page.locator(".controls").get_by_text("Republicans").click()
    page.locator(".controls").get_by_text("$5M").click()
    expect(page.locator(".chooser > output")).to_contain_text("the Republicans'")
    expect(page.locator(".chooser .alerts")).to_contain_text("Gains are modelled")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this plan").click()
    plan = pl.read_csv(download.value.path())
    assert download.value.suggested_filename.startswith("house-forecast-2026-as-of-1-november-2026")
    assert plan["amount"].sum() == pytest.approx(5e6, abs=plan.height)
    assert page.locator(".chooser [data-district]").all_text_contents() == list(plan["district"])
    expect(page.locator("#sources tr", has_text="finance reports")).to_contain_text("124")

    (elsewhere := tmp_path / "other.html").write_text("<title>Other</title>")
    page.goto(elsewhere.as_uri())
    page.go_back()
    party, _, budget = (box.input_value() for box in page.locator("input:checked").all())
    expect(page.locator(".chooser > output")).to_contain_text(re.compile(rf"\{budget} .*{party}"))


def test_print_keeps_the_choice_the_bars_and_the_columns(chromium, report, visit):
    page = visit(report, PHONE)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator(".controls span:visible").all_text_contents() == [
        "Democrats",
        "Most seats",
        "$5M",
    ]
    expect(page.locator("header .split")).to_have_css("print-color-adjust", "exact")
    assert page.locator("#races th:visible").count() == page.locator("#races th").count()


def printed(page):
    """The words on each sheet of paper."""
    sheets = PdfReader(io.BytesIO(page.pdf(format="A5"))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]


def test_an_open_race_prints_once_and_whole(chromium, report, visit):
    page = visit(report, address="#PA-07")
    expect(page.locator("dialog svg")).to_be_visible()
    words = " ".join(printed(page))
    assert words.count("PA-07 · Pennsylvania") == 1 and "Race by race" not in words
    assert "that of similar races" in words and "Made with hustings" in words


def test_every_printed_page_of_a_table_has_its_headings(chromium, scores, visit):
    page = visit(scores)
    page.get_by_role("button", name="Show all").first.click()
    with_rows = [sheet for sheet in printed(page) if sheet.count("%") > 5]
    assert len(with_rows) > 1
    assert [sheet for sheet in with_rows if "Name Party" not in sheet] == []


def test_the_letters_in_a_states_tile_open_its_race(visit, tmp_path):
    shares = pl.DataFrame({"district": ["GA", "OH", "TX"], "dem_share": [0.5, 0.48, 0.4]})
    hustings.report(forecast=shares, budgets=[1e6]).save(path := tmp_path / "states.html")
    page = visit(path)
    page.mouse.click(*middle(page.locator("#map text", has_text="OH")))
    expect(page.locator("dialog h2")).to_contain_text("Ohio")


def middle(mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_tap_on_a_chart_says_what_is_there(chromium, report, visit):
    page = visit(report, PHONE)
    tooltip = page.locator("#page-tooltip")
    bars = page.locator("#odds .chart").first.locator(".role-mark path[aria-label]")
    tallest = bars.nth(int(np.argmax(bars.evaluate_all("all => all.map(x => x.getBBox().height)"))))
    x, y = middle(tallest)
    page.touchscreen.tap(x, y)
    expect(tooltip).to_be_visible()
    expect(tooltip).to_contain_text(re.compile(r"\d%"))
    box = tooltip.bounding_box()
    assert 0 <= box["x"] <= PHONE - box["width"]
    page.locator("#odds h2").tap()
    expect(tooltip).to_be_hidden()


def test_a_chart_is_the_same_when_the_browser_darkens_pages(chromium, scores, visit):
    page = visit(scores)
    chart = page.locator(".chart svg")
    light = chart.screenshot()
    darken = ("Emulation.setAutoDarkModeOverride", {"enabled": True})
    page.emulate_media(color_scheme="dark")
    page.context.new_cdp_session(page).send(*darken)
    assert chart.screenshot() == light
    page.emulate_media(forced_colors="active")
    expect(chart).to_have_css("background-color", "rgb(255, 255, 255)")


def test_names_stay_text_in_a_report_of_any_chamber(chromium, visit, tmp_path):
    shares = pl.DataFrame({"district": [SCRIPT, FORMULA, "Ward 3"], "dem_share": [0.5, 0.51, 0.4]})
    positions = pl.DataFrame(
        {"district": SCRIPT, "party": ["D", "R"], "name": [SCRIPT, FORMULA], "score": [-1, 1]}
    )
    made = hustings.report(forecast=shares, seats_needed=2, positions=positions, budgets=[1e6])
    made.save(path := tmp_path / "a.html")
    page = visit(path)
    page.locator("[data-district]").first.click()
    expect(page.locator("dialog")).to_contain_text(f"{SCRIPT} (D)")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        page.get_by_role("button", name="Districts (CSV)").click()
    assert f"\n'{FORMULA}," in download.value.path().read_text()


def test_an_audits_search_sees_every_row(forecast, visit, tmp_path):
    races = forecast.table
    spending = money.spending(races["district"].to_list(), races["dem_share"].to_numpy())
    audit = hustings.audit(files=spending, forecast=forecast)
    audit.save(path := tmp_path / "audit.html")
    neglected = audit.details["districts"].drop_nulls("excess").sort("excess")["district"][0]
    page = visit(path, PHONE)
    races = page.locator("#details > details", has_text="Race by race")
    races.get_by_text("Race by race").click()
    races.get_by_role("button", name="Excess").click()
    expect(races.locator("tbody tr").first).to_contain_text(neglected)
    races.locator("input").fill(neglected)
    expect(races.locator("tbody tr")).to_have_count(2)
    assert_readable(page, PHONE)


def test_a_page_of_scores_finds_members_by_state_and_names_its_download(chromium, scores, visit):
    page = visit(scores)
    page.locator("#results input").fill("Texas")
    expect(page.locator("#results tbody tr")).to_have_count(10)
    with page.expect_download() as download:
        page.get_by_role("button", name="Results (CSV)").click()
    assert download.value.suggested_filename == "probit-ideal-points-results.csv"


def test_pages_of_scores_say_which_end_is_liberal(scores, visit):
    page = visit(scores, PHONE)
    expect(page.locator("#results")).to_contain_text("Lower positions are more liberal")
    page.locator("#results input").fill("alert")
    expect(page.locator("#results tbody")).to_contain_text(SCRIPT)
    assert_readable(page, PHONE)


def test_a_chart_of_few_panels_fills_the_page(visit, tmp_path):
    truth = legislature(30, 60)
    scores = truth.votes.members.select("id", mine=truth.positions[:, 0])
    hustings.validate(scores, votes=truth.wide(), draws=100).save(path := tmp_path / "test.html")
    assert visit(path, DESKTOP).locator(".chart svg").first.bounding_box()["width"] > 700


def test_the_page_of_both_chambers(data, visit, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(building, "_FORTNIGHTS", 1)
    monkeypatch.setattr(building, "_EARLIER_ELECTIONS", 1)
    path = tmp_path / "congress.html"
    assert cli("report", "--office", "congress", "--budget", "5m", "--out", path)[0] == 0
    assert path.stat().st_size < 3e6
    page = visit(path, PHONE)
    assert page.locator("nav a").all_text_contents() == [
        *("Odds", "Map", "Tipping", "Races", "Scenarios", "Money", "Ideology", "Record", "Sources")
    ]
    expect(page.locator("#odds")).to_contain_text("The vice president breaks a tie")
    expect(page.locator("#odds tbody tr")).to_have_count(4)
    expect(page.locator(".chooser > output")).to_contain_text("both majorities")
    expect(page.locator("footer")).to_contain_text("MIT Election")
    page.locator("#races input").fill("georgia senate")
    assert shown(page) == ["GA"]
    expect(page.locator("#races tbody")).to_contain_text("(presumed)")
    assert_readable(page, PHONE)
