"""Notes as data, and as each reader sees them."""

import datetime as dt
import pickle
from dataclasses import replace

import polars as pl

import hustings
from hustings.core.notes import ASSUMPTION, CHANGES, ROUTINE, Note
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
        ("left-out", "assumption", "Left out (your row, 1): empty [row 2]"),
        ("usual", "routine", "All is as usual."),
    ]
    assert RESULT.page().alerts[0] == STALE.worded("page")


class Wordy(hustings.Result):
    def headline(self):
        return ["Ann leads."]

    def remarks(self):
        return ["By {some} method."]


def test_the_finding_comes_first_then_the_rows_then_three_notes_and_none_is_lost():
    weights = (ROUTINE, ASSUMPTION, CHANGES, CHANGES, CHANGES, CHANGES)
    result = Wordy(
        title="Races",
        table=pl.DataFrame({"name": ["Ann"]}),
        notes=tuple(Note("n", weight, f"Number {n}.") for n, weight in enumerate(weights)),
        dropped=dropped(OWN_ROW, ["row 2", "row 3"], "empty"),
    )
    assert result.summary("terminal").splitlines() == [
        *("Races", "Ann leads.", "", "Name", "Ann", ""),
        *("Note: Number 2.", "Note: Number 3.", "Note: Number 4."),
        "See --table notes for 5 more notes, of which 1 can change the answer. "
        "Left out of your own tables: 2 in all.",
    ]
    every = result.named_table("notes")["text"].to_list()
    assert len(every) == 8 and every[-1] == "By {some} method."
    page = result.page()
    assert (page.alerts, page.notes) == (every[:3], every[3:])
    places = [result._repr_html_().index(x) for x in ("leads", "<table", "Number 4", "<details")]
    assert places == sorted(places) and places[-1] < result._repr_html_().index("Number 5")


def test_one_kind_of_note_does_not_crowd_out_another():
    notes = tuple(Note(code, CHANGES, code) for code in ("stale", "stale", "stale", "unofficial"))
    assert replace(RESULT, notes=notes).key_notes() == ["stale", "unofficial", "stale"]


def test_a_note_reaches_another_process_whole():
    copy = pickle.loads(pickle.dumps(STALE))
    assert copy == STALE and vars(copy) == vars(STALE)
