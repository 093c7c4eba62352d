"""Whatever one file a server refuses, a default command gives the same answer or stops."""

import datetime as dt
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from loopback import place, public_files

import hustings
from hustings.data.cache import store
from hustings.data.cache.store import Store
from hustings.data.catalogue import catalogue
from hustings.data.publishers import shor_mccarty

COMMANDS = {
    "races": hustings.races,
    "forecast": hustings.forecast,
    "forecast --office senate,governor": partial(hustings.forecast, office="senate,governor"),
    "data status": hustings.data_status,
    "predict": hustings.predict,
    "next-house": hustings.next_house,
    "allocate": partial(hustings.allocate, party="D", budget=5e6),
}
PACKAGE = str(Path(hustings.__file__).parent)


def run_and_trace(job, monkeypatch):
    """A job's table, and each file that it asks for with the lines that first lead there."""
    asked, newest = {}, store.Store._newest

    def traced(self, entry):
        stack = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(None)]
        asked.setdefault(entry.name, (entry, {one for one in stack if one[0].startswith(PACKAGE)}))
        return newest(self, entry)

    with monkeypatch.context() as patch:
        patch.setattr(store.Store, "_newest", traced)
        return job().table, list(asked.values())


def with_one_refused(job, entry, server, aside):
    """A job's table, or its error, if a file is at none of its addresses and not in the cache."""
    # Before a file is due, only a server that is out of order can be told from one without it.
    status = 503 if entry.awaited else 404
    server.refused = {place(url): status for url in (entry.url, entry.mirror) if url}
    if copy := store.find(replace(entry, behind=None)):
        copy.rename(aside)
    try:
        return job().table
    except hustings.MissingDataError as error:
        return error
    finally:
        server.refused = {}
        if copy:
            aside.rename(copy)


def test_with_any_file_refused_each_command_stops_or_agrees(data, server, monkeypatch, tmp_path):
    """Every file is refused in turn. It is refused again to each later command that reaches it
    through a line which no refusal has yet passed, since only there could the error be lost."""
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-01-04")  # the new Congress sits
    server.files = public_files(data)
    tried, stopped, passed, changed = set(), set(), set(), []
    for command, job in COMMANDS.items():
        answer, asked = run_and_trace(job, monkeypatch)
        for entry, lines in asked:
            if entry.name in tried and (lines <= passed or entry.name not in stopped):
                continue
            tried.add(entry.name)
            outcome = with_one_refused(job, entry, server, tmp_path / "aside")
            if isinstance(outcome, Exception):
                assert entry.name in str(outcome)
                stopped.add(entry.name)
                passed |= lines
            elif not (entry.behind and outcome.equals(answer)):
                changed.append((command, entry.name))
    assert changed == []
    assert len(stopped) > 70
    assert {name.split("-")[0] for name in tried - stopped} == {"voteview"}

    # A report is made of those commands, but leaves off a part whose data is not at hand.
    report = partial(hustings.report, budgets=["5m"])
    outcome = with_one_refused(report, shor_mccarty.LEGISLATORS, server, tmp_path / "aside")
    assert isinstance(outcome, hustings.MissingDataError)


@pytest.mark.parametrize("status", [403, 404, 429])
def test_no_file_that_is_due_is_done_without(server, status):
    due = [entry for entry in catalogue() if not entry.awaited]
    assert len(due) > 290
    for entry in due if status == 404 else due[::10]:
        server.refusals = [status] * 9
        with pytest.raises(hustings.MissingDataError, match=entry.name):
            Store().optional(entry)


def test_a_first_forecast_resumes_after_a_rate_limit(data, server, monkeypatch, tmp_path, cli):
    server.files, saved = public_files(data), tmp_path / "house.forecast"
    late = [path for path in server.files if "/Gov1347/" in path or "memorizing-congress" in path]
    server.refused = dict.fromkeys(late, 429)
    code, printed, message = cli("forecast")
    assert (code, printed) == (1, "")
    assert "429" in message

    arrived = set(server.asked) & server.files.keys() - server.refused.keys()
    server.refused, server.asked = {}, []
    code, printed, message = cli("forecast", "--out", saved)
    assert code == 0
    assert any("fec-weball-2028" in note for note in hustings.load_forecast(saved).notes)
    assert arrived
    assert arrived.isdisjoint(server.asked)
    assert len(arrived) + server.requests <= 32

    # Months on, when the FEC's cycle and the Congress have ended, it reruns with no network.
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-03-15")
    monkeypatch.setenv("HUSTINGS_OFFLINE", "1")
    assert hustings.rerun_forecast(saved).diagnostics["rerun_difference"] == 0
    assert hustings.forecast().as_of == dt.date(2027, 3, 15)
