"""A reader calls races and sets the national vote, and the page's chances are Python's."""

import polars as pl
import pytest
from playwright.sync_api import expect

import hustings
from hustings.output.page.parts import Page, Section
from hustings.output.page.render import render
from hustings.reporting.what_if import what_if_blocks
from hustings.simulate.elections import simulate_elections

WITHIN = 0.02


def written(forecast, folder):
    section = Section("Scenarios", "What if?", what_if_blocks(forecast))
    (path := folder / "page.html").write_text(render(Page(title="A", sections=[section])), "utf-8")
    return forecast, path


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    world = simulate_elections(year=2026, earlier=4)
    made = hustings.forecast(2026, as_of="2026-11-01", races=world.races, polls=world.polls)
    return written(made, tmp_path_factory.mktemp("house"))


@pytest.fixture(scope="module")
def federal(data, tmp_path_factory):
    return written(hustings.forecast(2012, office="federal"), tmp_path_factory.mktemp("federal"))


def suppose(page, called, margin=None):
    for race, party in called.items():
        page.locator(f"[aria-label^='{party}: call {race} for']").dispatch_event("click")
    if margin is not None:
        page.locator("#national-vote").fill(str(margin))


def opened(visit, path, width=1200):
    page = visit(path, width)
    page.locator(".more").click()
    return page


def assert_agrees(page, forecast):
    """The bars hold the chances before they are rounded."""
    expect(page.locator(".scenario")).to_have_attribute("aria-busy", "false")
    read = """(all, party) => all.map(bar => Number(bar.style.getPropertyValue(party)))"""
    names = page.locator(".scenario tbody b").all_text_contents()
    chances = dict(forecast.table["district", "dem_win_prob"].rows())
    shown = page.locator(".scenario tbody i").evaluate_all(read, "--dem")
    assert len(names) > 2 and shown == pytest.approx([chances[x] for x in names], abs=WITHIN)
    for party, side in (("D", "--dem"), ("R", "--rep")):
        shown = page.locator(".standings .split").evaluate_all(read, side)
        assert shown == pytest.approx([x.control[party] for x in forecast.odds], abs=WITHIN)


def closest(forecast, parties):
    return dict(zip(forecast.closest()["district"], parties, strict=False))


@pytest.mark.parametrize(
    ("parties", "margin"), [("R", None), ("", -6), ("DDR" * 4, None), ("R" * 15, 9.5)]
)
def test_the_page_agrees_with_python(house, visit, parties, margin):
    forecast, path = house
    page, called = opened(visit, path), closest(forecast, parties)
    suppose(page, called, margin)
    vote = None if margin is None else 0.5 + margin / 200
    given = forecast.given(national_vote=vote, called=called)
    assert_agrees(page, given)
    moves = given.table["dem_win_prob"] - forecast.table["dem_win_prob"]
    assert (moves.abs() > WITHIN).sum() > len(called), "or an idle page would pass"


def test_calls_cross_offices_and_a_tied_senate_follows_the_presidency(federal, visit):
    forecast, path = federal
    page = opened(visit, path)
    called = {"MT": "D", "PA-president": "D", "GA-president": "R", "VA-02": "D"}
    suppose(page, called)
    given = forecast.given(called=called)
    assert_agrees(page, given)
    sweep = page.inner_text(".sweep").removeprefix("Democrats ").partition("%")[0]
    assert int(sweep) / 100 == pytest.approx(given.majority_probability, abs=WITHIN)
    suppose(page, {}, 2)
    assert_agrees(page, forecast.given(national_vote=0.51, called=called))


def test_a_reader_on_a_phone_finds_a_race_calls_it_and_starts_again(chromium, house, visit):
    forecast, path = house
    page, race = visit(path, 390), forecast.closest()["district"][30]
    before = page.inner_text(".standings")
    page.get_by_label("Find a race to call").fill(race.lower().replace("-", " "))
    page.get_by_label(f"R: call {race} for").tap()
    expect(page.locator(".state")).to_have_text("Your scenario")
    expect(page.locator(".scenario tbody")).to_contain_text("R wins")
    assert page.inner_text(".standings") != before
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Start again").tap()
    expect(page.locator(".standings")).to_have_text(before, use_inner_text=True)


def test_a_table_of_shares_can_be_called_too(visit, tmp_path):
    shares = pl.DataFrame({"district": list("ABCDE"), "dem_share": [0.45, 0.48, 0.5, 0.53, 0.6]})
    forecast, path = written(hustings.load_forecast(shares, seats_needed=3), tmp_path)
    suppose(page := visit(path), {"A": "D"})
    assert_agrees(page, forecast.given(called={"A": "D"}))
    assert what_if_blocks(forecast.given(called=dict.fromkeys("ABCDE", "D"))) == []
