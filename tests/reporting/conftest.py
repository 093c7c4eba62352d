import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser(request):
    """Headless Chromium, or the browser that a test or ``HUSTINGS_BROWSER`` asks for.

    ``CHROMIUM`` and ``FIREFOX`` give their paths. A test skips without its browser, except in CI.
    """
    name = getattr(request, "param", os.environ.get("HUSTINGS_BROWSER", "chromium"))
    found = filter(None, map(shutil.which, PROGRAMS[name]))
    if not (path := os.environ.get(name.upper()) or next(found, None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH")
    with sync_playwright() as playwright:
        if name == "firefox":
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-quic"])


@pytest.fixture
def chromium(browser):
    """For a test of what only Chromium can be made to do."""
    if browser.browser_type.name != "chromium":
        pytest.skip("Playwright can tap, print, darken, go back and see downloads only in Chromium")


@pytest.fixture
def visit(browser):
    """Open a file and wait for its charts. Any console error or request fails the test."""
    faults, context = [], browser.new_context(offline=True, has_touch=True)

    def open_page(path, width=1200, address=""):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        page.on(
            "request",
            lambda asked: (
                asked.url.startswith(("file:", "data:", "blob:")) or faults.append(asked.url)
            ),
        )
        page.goto(path.as_uri() + address)
        page.wait_for_function(
            "[...document.querySelectorAll('main .chart')].every(box => box.querySelector('svg'))"
        )
        return page

    yield open_page
    context.close()
    assert faults == []
