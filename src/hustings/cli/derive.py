"""Commands made from the public functions, so that no option, default or help is written twice."""

import collections.abc
import inspect
import os
import re
import textwrap
import types
import typing
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter as Argument
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hustings.cli.output import PRINT, USUAL_NAMES, ColumnNames, Given, Output
from hustings.core.result import Result
from hustings.files.reading.own import takes_tables

Command = Callable[..., None]

# Headings in the help. A command shows one if it has all of its keywords; the first to claim a
# keyword keeps it.
HEADINGS = {
    "Votes": "chamber congress members yea nay transpose",
    "Scaling": "anchor min_votes",
    "Candidates": "members anchor",
    "Questionnaire": "answers missing items",
    "Priors": "priors item_variance covariates position_priors fixed",
    "Over time": "dynamic step_variance sessions",
    "Posterior": "draws max_draws chains seed",
    "Forecast": "forecast year as_of district_sd national_sd",
    "Your own data": "races polls add_polls results ratings events returns",
    "Added money": "spent whole_budget theta curve floor max_growth early_premium "
    "opponent_budget opponent_plan compare",
    "Limits": "donor channels cap minimum most_races round_to exclude min_chance limits",
}

_SECTION = re.compile(r"^(Args|Returns|Raises|Examples?):\n", re.MULTILINE)
_COLUMN_NAMES = Argument(
    "names_", Argument.KEYWORD_ONLY, default=USUAL_NAMES, annotation=ColumnNames
)


def command(
    job: Callable[..., Result],
    *,
    positional: str | None = None,
    spelt: Mapping[str, Parameter] | None = None,
) -> Command:
    """The command that runs ``job`` and prints or saves its result; see :func:`options_of`."""

    def run(given: Given, *, output: Output = PRINT) -> None:
        output.deliver(given, lambda: job(**given))

    return options_of(job, positional=positional, spelt=spelt)(run)


def options_of(
    job: Callable[..., object],
    *,
    positional: str | None = None,
    spelt: Mapping[str, Parameter] | None = None,
) -> Callable[[Command], Command]:
    """Give a command every keyword of ``job``, beside its own. They arrive as its first argument.

    Args:
        job: A public function.
        positional: The keyword that is typed with no flag.
        spelt: Changes to how a keyword is typed, such as another flag.
    """
    keywords = inspect.signature(job, eval_str=True).parameters
    tables = [name for name, argument in keywords.items() if takes_tables(argument.annotation)]
    settings = {name: [Parameter(group=heading)] for name, heading in _headings(keywords).items()}
    for name, spelling in (spelt or {}).items():
        settings.setdefault(name, []).append(spelling)
    shared = [
        _as_typed(argument, name == positional, settings.get(name, []))
        for name, argument in keywords.items()
    ]
    shared.sort(key=lambda argument: argument.kind)
    several = any(argument.kind is Argument.VAR_POSITIONAL for argument in shared)

    def extend(body: Command) -> Command:
        _, *own = inspect.signature(body, eval_str=True).parameters.values()

        def run(*unnamed: str, **named: Any) -> None:
            mine = {each.name: named.pop(each.name) for each in own if each.name in named}
            given = Given(named.pop("names_", USUAL_NAMES).renaming())
            if positional and unnamed:
                named[positional] = unnamed if several else unnamed[0]
            for name, typed in named.items():
                given[name] = given.own(typed) if name in tables else typed
            body(given, **mine)

        arguments = [*shared, *own, *([_COLUMN_NAMES] if tables else [])]
        typing.cast(Any, run).__signature__ = inspect.Signature(arguments)
        run.__annotations__ = {each.name: each.annotation for each in arguments}
        run.__doc__ = _help(job, body, keywords)
        return run

    return extend


def _headings(keywords: Collection[str]) -> dict[str, str]:
    """The heading of each keyword that has one."""
    headings: dict[str, str] = {}
    for heading, names in HEADINGS.items():
        if all(name in keywords for name in names.split()):
            headings = dict.fromkeys(names.split(), heading) | headings
    return headings


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _choices(annotation: Any) -> list[Any]:
    """The values of every ``Literal`` in a type."""
    if typing.get_origin(annotation) is Literal:
        return list(typing.get_args(annotation))
    return [value for part in typing.get_args(annotation) for value in _choices(part)]


def _as_typed(argument: Argument, positional: bool, settings: list[Parameter]) -> Argument:
    """A keyword as a terminal can give it: text where that will do, and a sequence by repeating.

    A choice is passed on as it was typed, since the function knows its other spellings.
    """
    default = argument.default
    allowed = [*_alternatives(argument.annotation), *map(type, _choices(argument.annotation))]
    origins = [typing.get_origin(each) for each in allowed]
    repeated = collections.abc.Sequence in origins
    typed: Any = next((kind for kind in (bool, str, float, int) if kind in allowed), str)
    kind: Any = Argument.KEYWORD_ONLY
    if positional and repeated:
        typed, kind, default = str, Argument.VAR_POSITIONAL, Argument.empty
    elif repeated:
        typed = tuple[str, ...]
        settings = [Parameter(consume_multiple=False), *settings]
    elif positional:
        kind = Argument.POSITIONAL_ONLY
    if os.PathLike in origins:
        settings = [Parameter(metavar="PATH"), *settings]
    if default in (None, ()):
        settings = [Parameter(show_default=False), *settings]
    annotation = Annotated[typed, Parameter(), *settings]
    return Argument(argument.name, kind, default=default, annotation=annotation)


def _help(job: object, body: object, keywords: Mapping[str, Argument]) -> str:
    """The command's own summary if it has one, then the help on both sets of options."""
    entries = explanations(job) | explanations(body)
    for name, argument in keywords.items():
        choices = [str(value) for value in _choices(argument.annotation)]
        if not set(choices) <= set(re.findall(r"[\w-]+", entries.get(name, ""))):
            entries[name] = f"{entries.get(name, '')} Choices: {', '.join(choices)}."
    summary = _SECTION.split(inspect.getdoc(body) or inspect.getdoc(job) or "")[0].strip()
    return "\n".join([summary, "", "Args:", *(f"    {n}: {text}" for n, text in entries.items())])


def explanations(function: object) -> dict[str, str]:
    """What the ``Args`` section of a docstring says of each keyword."""
    _, *parts = _SECTION.split(inspect.getdoc(function) or "")
    section = dict(zip(parts[::2], parts[1::2], strict=True)).get("Args", "")
    entries = re.findall(r"^\**(\w+): (.*(?:\n +.*)*)", textwrap.dedent(section), re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}
