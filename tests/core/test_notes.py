"""Notes as data, and as each reader sees them."""

import datetime as dt
import pickle

import polars as pl

import hustings
from hustings.core.notes import CHANGES, ROUTINE, Note
from hustings.core.result import OWN_ROW, dropped
from hustings.wording import option

STALE = Note(
    "stale",
    CHANGES,
    "{file} ends on {day}.",
    f"Give {option('add_polls')}.",
    file="{polls} --new",
    day=dt.date(2024, 9, 1),
)
RESULT = hustings.Result(
    title="Races",
    table=pl.DataFrame({"n": [1]}),
    notes=(Note("usual", ROUTINE, "All is as usual."), STALE),
    dropped=dropped(OWN_ROW, ["row 2"], "empty"),
)


def test_each_reader_gets_their_own_remedy_and_the_facts_as_they_are():
    assert STALE == "{polls} --new ends on 2024-09-01. Give `add_polls`."
    assert STALE.worded("terminal") == "{polls} --new ends on 2024-09-01. Give --add-polls."
    assert STALE.worded("page") == "{polls} --new ends on 1 September 2024."


def test_a_note_that_changes_the_answer_comes_first():
    assert RESULT.caveats() == [
        f"Note: {STALE}",
        "Left out (your row, 1): empty [row 2]",
        "Note: All is as usual.",
    ]
    assert RESULT.named_table("notes").rows() == [
        ("stale", "changes the answer", STALE),
        ("usual", "routine", "All is as usual."),
    ]
    assert RESULT.page().alerts[0] == STALE.worded("page")


def test_a_note_reaches_another_process_whole():
    copy = pickle.loads(pickle.dumps(STALE))
    assert copy == STALE and vars(copy) == vars(STALE)
