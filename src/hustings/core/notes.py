"""What a result tells its reader beside the answer."""

import datetime as dt
from collections.abc import Mapping
from typing import Any, Literal, Self

from hustings.output.figures import long_date
from hustings.wording import Reader, worded

Weight = Literal["changes the answer", "assumption", "routine"]
Fact = str | int | float | bool | dt.date | None

CHANGES: Weight = "changes the answer"
ASSUMPTION: Weight = "assumption"
ROUTINE: Weight = "routine"
WEIGHTS = (CHANGES, ASSUMPTION, ROUTINE)
"""In the order in which notes are shown."""


class Note(str):
    """A note as data. As a string, it is its wording for Python.

    Attributes:
        code: What kind of note it is, such as ``stale-input``. Programs should test this, and not
            its words.
        weight: Whether it ``changes the answer``, is an ``assumption`` or is ``routine``.
        template: Its sentences, with a ``{name}`` for each fact. They name no option or command.
        facts: The values that it is about.
        remedy: What whoever runs hustings can do, from ``hustings.wording``. A page leaves it out.
    """

    code: str
    weight: Weight
    template: str
    facts: Mapping[str, Fact]
    remedy: str

    def __new__(
        cls, code: str, weight: Weight, template: str, /, remedy: str = "", **facts: Fact
    ) -> Self:
        note = super().__new__(cls, _sentences(template, facts, remedy, "python"))
        note.code, note.weight, note.template = code, weight, template
        note.facts, note.remedy = facts, remedy
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str, ...], dict[str, Any]]:
        return (self.code, self.weight, self.template, self.remedy), dict(self.facts)

    def worded(self, reader: Reader) -> str:
        """For a terminal or Python, with the remedy; for a page, without it and with long dates."""
        return _sentences(self.template, self.facts, self.remedy, reader)

    def about(self, subject: str) -> "Note":
        """The same note, marked as being of one ``subject`` among several, such as an office."""
        template, facts = f"{{subject}}: {self.template}", {**self.facts, "subject": subject}
        return Note(self.code, self.weight, template, self.remedy, **facts)


def _sentences(template: str, facts: Mapping[str, Fact], remedy: str, reader: Reader) -> str:
    if reader != "page":
        return f"{template.format_map(facts)} {worded(remedy, reader)}".rstrip()
    dates = {name: long_date(fact) for name, fact in facts.items() if isinstance(fact, dt.date)}
    return template.format_map({**facts, **dates})
