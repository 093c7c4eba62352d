"""The manual's links and its list of functions. ``test_manual`` runs its examples."""

import re
from pathlib import Path

import pytest

import hustings

ROOT = Path(__file__).parents[1]
MANUAL = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/guides/*.md")])
BENCHMARKS = sorted(ROOT.glob("docs/benchmarks/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL, *BENCHMARKS]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings
            ]


def test_the_api_page_names_every_public_function():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in hustings.__all__ if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize(
    ("pages", "index"), [(MANUAL, "mkdocs.yml"), (BENCHMARKS, "docs/benchmarks.md")]
)
def test_a_reader_can_find_every_page(pages, index):
    listed = (ROOT / index).read_text("utf-8")
    names = [page.relative_to(ROOT / "docs").as_posix() for page in pages]
    assert [name for name in names if name not in listed] == []
