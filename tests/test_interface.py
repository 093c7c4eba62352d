"""What editors, ``help`` and doc tools show of the public names."""

import doctest
import inspect
import tomllib
import typing
from pathlib import Path

import pytest

import hustings
from hustings.cli.derive import explanations

ROOT = Path(__file__).parents[1]
PUBLIC = {name: getattr(hustings, name) for name in hustings.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
# These take long or need a scheduler. The manual's tests and the replications' own run them.
MAY_SKIP = {"cluster", "demo", "replicate_incerti", "replicate_tausanovitch_warshaw"}


def examples(name):
    text = inspect.getdoc(PUBLIC[name])
    return doctest.DocTestParser().get_doctest(text, {}, name, None, 0)


def classes_in(annotation):
    yield typing.get_origin(annotation) or annotation
    for part in typing.get_args(annotation):
        yield from classes_in(part)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_keywords_are_written_out_typed_and_explained(name):
    function = inspect.unwrap(PUBLIC[name])
    assert "__signature__" not in vars(function), "an editor reads only the source"
    keywords = inspect.signature(function).parameters
    assert sorted(explanations(function)) == sorted(keywords)
    assert all(each.annotation is not each.empty for each in keywords.values())
    if name != "columns":  # its keywords are the names of columns
        assert all(each.kind is not each.VAR_KEYWORD for each in keywords.values())


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_type_of_the_result_is_exported(name):
    result = inspect.signature(PUBLIC[name], eval_str=True).return_annotation
    assert result not in (inspect.Signature.empty, typing.Any)
    ours = [x for x in classes_in(result) if getattr(x, "__module__", "").startswith("hustings.")]
    assert [kind for kind in ours if PUBLIC.get(kind.__name__) is not kind] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_in_the_docstring_runs(name, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test, report = examples(name), []
    assert any(f"hustings.{name}(" in example.source for example in test.examples)
    assert name in MAY_SKIP or not any(doctest.SKIP in each.options for each in test.examples)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, _ = runner.run(test, out=report.append)
    assert not failed, "".join(report)


def test_ci_tries_the_lowest_version_of_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    everywhere = [each for each in project["dependencies"] if ";" not in each]
    floors = [each.partition(",")[0].replace(">=", "==") for each in everywhere]
    lines = (ROOT / ".ci/floors.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == floors
