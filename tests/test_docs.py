"""The guides are run as written. Every other example must at least fit the interface."""

import ast
import inspect
import re
import shlex
from pathlib import Path

import pytest

import hustings
from hustings.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"```({languages})\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(block):
    lines = (line.removeprefix("$ ") for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("hustings ")]


@pytest.mark.parametrize(
    "page", sorted((ROOT / "docs/guides").glob("*.md")), ids=lambda page: page.stem
)
def test_a_guide_runs_from_top_to_bottom(page, demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    (tmp_path / "demo").symlink_to(demo[0])
    for language, block in blocks(page, "sh|python"):
        if language == "python":
            exec(block, {})
        for command in commands(block) if language == "sh" else []:
            if command != ["demo", "--out", "demo"]:
                code, _, message = cli(*command)
                assert code == 0, message


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_fit_the_interface_and_links_lead_somewhere(page):
    app = build_app()
    for _, block in blocks(page, "sh|console"):
        for command in commands(block):
            _, arguments, _ = app.meta.parse_args(command, exit_on_error=False)
            app.parse_args(arguments.args, exit_on_error=False)
    for _, block in blocks(page, "python"):
        for node in ast.walk(ast.parse(block)):
            if isinstance(node, ast.Call) and (
                name := re.fullmatch(r"hustings\.(\w+)", ast.unparse(node.func))
            ):
                keywords = {word.arg: None for word in node.keywords if word.arg}
                inspect.signature(getattr(hustings, name[1])).bind(*node.args, **keywords)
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
