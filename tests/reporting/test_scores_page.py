"""Finding a member on the page of a large chamber's scores."""

import numpy as np
import pytest
from playwright.sync_api import expect

import hustings
from hustings.simulate.rollcalls import legislature

CENTRES = """marks => marks.map(mark => {
    const { x, y, width, height } = mark.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
})"""


@pytest.mark.parametrize("width", [360, 1200])
def test_every_dot_shows_and_a_search_rings_the_right_one(visit, tmp_path, width):
    fit = hustings.irt(legislature(435, 60).wide())
    fit.save(tmp_path / "scores.html")
    page = visit(tmp_path / "scores.html", width)
    dots = page.locator("#results .mark-symbol.role-mark path")
    places = np.array(dots.evaluate_all(CENTRES))
    apart = np.linalg.norm(places[:, None] - places, axis=2) + 99 * np.eye(len(places))
    assert len(places) == 435 and apart.min() > 4

    name = fit.table.sort("score")["name"][-1]
    page.locator("#results input").fill(name)
    expect(page.locator("g.found text")).to_have_text([name])
    [(across, _)] = page.locator("g.found circle").evaluate_all(CENTRES)
    assert across == pytest.approx(places[:, 0].max(), abs=2)
    page.set_viewport_size({"width": width + 100, "height": 900})
    expect(page.locator("g.found text")).to_have_text([name])
    page.locator("#results input").fill("")
    expect(page.locator("g.found circle")).to_have_count(0)
