import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium from the PATH. Tests that need it skip without it, except in CI.

    ``FIREFOX`` names a Firefox to use instead.
    """
    firefox = os.environ.get("FIREFOX")
    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not (path or firefox):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-quic"])


@pytest.fixture
def chromium(browser):
    """For a test of what only Chromium can be made to do."""
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to print, or to darken a page")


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
