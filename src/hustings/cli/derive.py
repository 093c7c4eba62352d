"""Commands made from the public functions, so that no option, default or help is written twice."""

import collections.abc
import inspect
import os
import types
import typing
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter as Argument
from typing import Annotated, Any

from cyclopts import Parameter

from hustings.cli.output import PRINT, USUAL_NAMES, ColumnNames, Given, Output
from hustings.core.result import Result
from hustings.files.reading.own import takes_tables

Command = Callable[..., None]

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
    without: Collection[str] = (),
) -> Callable[[Command], Command]:
    """Give a command every keyword of ``job``, beside its own. They arrive as its first argument.

    Args:
        job: A public function.
        positional: The keyword that is typed with no flag.
        spelt: Changes to how a keyword is typed, such as another flag.
        without: Keywords that the command does not offer.
    """
    keywords = inspect.signature(job, eval_str=True).parameters
    tables = [name for name, argument in keywords.items() if takes_tables(argument.annotation)]
    shared = [
        _as_typed(argument, argument.name == positional, _settings(job, name, spelt or {}))
        for name, argument in keywords.items()
        if name not in without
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
            given.update(named | {name: given.own(named[name]) for name in tables if name in named})
            body(given, **mine)

        arguments = [*shared, *own, *([_COLUMN_NAMES] if tables else [])]
        typing.cast(Any, run).__signature__ = inspect.Signature(arguments)
        run.__annotations__ = {each.name: each.annotation for each in arguments}
        run.__doc__ = _help(job, body)
        return run

    return extend


def _settings(job: object, name: str, spelt: Mapping[str, Parameter]) -> list[Parameter]:
    """A shared option is listed under the ``heading`` of the class that declares it."""
    owners = getattr(job, "options", object).__mro__
    headings = [
        vars(owner)["heading"]
        for owner in owners
        if "heading" in vars(owner) and name in inspect.get_annotations(owner)
    ]
    settings = [Parameter(group=heading) for heading in headings[:1]]
    if name in spelt:
        settings.append(spelt[name])
    return settings


def _as_typed(argument: Argument, positional: bool, settings: list[Parameter]) -> Argument:
    """A keyword as a terminal can give it: text where that will do, and a sequence by repeating."""
    annotation, default = argument.annotation, argument.default
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    choices = typing.get_args(annotation) if is_union else (annotation,)
    repeated = any(typing.get_origin(each) is collections.abc.Sequence for each in choices)
    typed: Any = next((kind for kind in (bool, str, float, int) if kind in choices), str)
    kind: Any = Argument.KEYWORD_ONLY
    if positional and repeated:
        typed, kind, default = str, Argument.VAR_POSITIONAL, Argument.empty
    elif repeated:
        typed = tuple[str, ...]
        settings = [Parameter(consume_multiple=False), *settings]
    elif positional:
        kind = Argument.POSITIONAL_ONLY
    if any(typing.get_origin(each) is os.PathLike for each in choices):
        settings = [Parameter(metavar="PATH"), *settings]
    if default in (None, ()):
        settings = [Parameter(show_default=False), *settings]
    annotation = Annotated[typed, Parameter(), *settings]
    return Argument(argument.name, kind, default=default, annotation=annotation)


def _help(job: object, body: object) -> str:
    """The command's own summary if it has one, then the help on both sets of options."""
    parts = [(inspect.getdoc(each) or "").partition("\n\nArgs:\n") for each in (body, job)]
    summary = next(text for text, _, _ in parts if text)
    return "\n".join([summary, "", "Args:", *(entries for _, _, entries in parts if entries)])
