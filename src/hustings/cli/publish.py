"""``hustings publish``."""

from pathlib import Path

from cyclopts import Parameter

import hustings
from hustings.cli.derive import options_of
from hustings.cli.output import Given
from hustings.cli.report import SPELT
from hustings.output.text import printable

_SPELT = SPELT | {"plans": Parameter(negative="--no-plans")}


@options_of(hustings.publish, positional="folder", spelt=_SPELT)
def publish(given: Given) -> None:
    """Add today's forecast to a folder, and rewrite a static site from all that it holds."""
    report = hustings.publish(**given)
    given.renaming.check(given.tables)
    written = f"Wrote the site to {Path(given['folder']) / 'site'}."
    notes = [f"Note: {note.worded('terminal')}" for note in report.key_notes()]
    for line in (report.contents.forecast.title, *report.headline(), *notes, written):
        print(printable(line))
