import datetime as dt
import gzip
import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import polars as pl
import pytest
from loopback import place, served_bytes

import hustings
from hustings.core import clock
from hustings.data import catalogue, remembered
from hustings.data.cache import download
from hustings.data.cache.derived import derived
from hustings.data.cache.entry import FOREVER, Entry, github
from hustings.data.cache.store import Store
from hustings.data.publishers import fec_bulk, legislators, nyt, voteview
from hustings.files.reading.table import read_table
from hustings.folders import cache_folder

GOOD = b"id,score\n1,0.5\n"
CHECKSUM = hashlib.sha256(GOOD).hexdigest()


def entry(server, name="a", **options):
    def read(path):
        table = read_table(path)
        return table.frame[table.require("score")].to_list()

    url, path = f"{server.url}/{name}", f"area/{name}.csv"
    return Entry(name=name, url=url, path=path, read=read, credit="", terms="", **options)


def cached_files():
    return [path for path in cache_folder().rglob("*") if path.is_file()]


def test_a_pinned_file_is_downloaded_once(server):
    server.files["/a"] = GOOD
    pinned = entry(server, sha256=CHECKSUM)
    assert Store().load(pinned) == Store().load(pinned) == ["0.5"]
    assert server.requests == 1


def test_runs_that_share_a_cache_do_not_collide(server):
    server.files["/a"] = GOOD
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Store().load, [entry(server)] * 4)) == [["0.5"]] * 4
    assert len(cached_files()) == 1


@pytest.mark.parametrize(
    ("content", "withheld", "cause"),
    [
        (b"<!DOCTYPE html><html>Sign in</html>", 0, "web page"),
        (GOOD, 100, "transfer failed"),
        (None, 0, "404"),
        (b"id,other\n1,2\n", 0, "layout"),
    ],
)
def test_a_bad_download_is_refused_and_the_last_good_copy_stays(
    server, capsys, content, withheld, cause
):
    live = entry(server, updated_until=FOREVER)
    server.files["/a"], server.withheld = content, withheld
    with pytest.raises(hustings.MissingDataError, match=cause):
        Store().load(live)
    assert cached_files() == []
    earlier = cache_folder() / "dated" / str(clock.today() - dt.timedelta(2)) / live.path
    earlier.parent.mkdir(parents=True)
    earlier.write_bytes(GOOD)
    assert Store().load(live) == ["0.5"]
    assert cause in capsys.readouterr().err
    assert cached_files() == [earlier]


def test_a_wrong_checksum_is_refused(server):
    server.files["/a"] = GOOD
    with pytest.raises(hustings.MissingDataError, match="checksum"):
        Store().load(entry(server, sha256="0" * 64))
    assert cached_files() == []


def test_offline_one_message_lists_every_missing_file(server, monkeypatch, tmp_path, cli):
    monkeypatch.setenv("HUSTINGS_OFFLINE", "1")
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    code, _, message = cli("scale", "irt", "--chamber", "senate", "--congress", "110-111")
    assert code == 1
    for stem in ("S110_votes", "S110_members", "S111_votes", "S111_members"):
        assert f"{stem}.csv\n    -> {tmp_path}/positions/" in message


def test_get_builds_a_portable_folder_that_check_verifies(server, monkeypatch, tmp_path, cli):
    server.files = {"/a": GOOD, "/b": GOOD}
    entries = [
        entry(server, sha256=CHECKSUM),
        entry(server, "b", updated_until=FOREVER),
    ]
    monkeypatch.setattr(catalogue, "catalogue", lambda: entries)
    assert cli("data", "get", "--to", tmp_path / "portable")[0] == 0
    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path / "another machine"))
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path / "portable"))
    monkeypatch.setenv("HUSTINGS_OFFLINE", "1")
    assert hustings.check_data().table["status"].to_list() == ["ok", "ok"]
    (tmp_path / "portable/area/a.csv").write_bytes(GOOD + b"2,0.1\n")
    code, _, message = cli("data", "check")
    assert code == 1
    assert "checksum" in message


def test_the_catalogue_agrees_with_the_manifest(data):
    manifest = pl.read_csv(data / "manifest.csv")
    pinned = dict(manifest.select("pinned_url", "pinned_sha256").iter_rows())
    entries = catalogue.catalogue()
    assert len({each.name for each in entries}) == len(entries)
    entries += [each.behind for each in entries if each.behind]
    classic = catalogue.select("forecast-538-classic")[0]  # its host's README gives the checksum
    pinned[classic.url] = hashlib.sha256(served_bytes(classic, data)).hexdigest()
    on_github = [each for each in entries if each.mirror]
    assert [each.name for each in on_github if pinned[each.url] != each.sha256] == []
    assert all(each.mirror for each in entries if each.sha256)


def test_each_reader_takes_the_bytes_that_its_address_serves(data, server):
    samples = {}
    for each in catalogue.catalogue():
        if (content := served_bytes(each, data)) is not None:
            reader = getattr(each.read, "func", each.read).__qualname__
            samples.setdefault((reader, each.sha256), (each, content))
    assert len(samples) > 20
    for each, content in samples.values():
        server.files[f"/{each.name}"] = content
        [path] = Store().locate([replace(each, url=f"{server.url}/{each.name}")])
        assert path.read_bytes() == content
        assert each.read(path) is not None


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait, on a clock that moves only by them."""
    slept = []
    timer = SimpleNamespace(sleep=slept.append, monotonic=lambda: 1 + sum(slept), time=lambda: 0)
    monkeypatch.setattr(download, "time", timer)
    return slept


def on_github(name="a"):
    url = github("someone/copies", "0123456789" * 4, f"data/{name}.csv")
    return replace(entry(SimpleNamespace(url=""), name), url=url, sha256=CHECKSUM)


@pytest.mark.parametrize(("status", "requests"), [(503, 3), (429, 3), (404, 1)])
def test_a_download_is_tried_again_only_where_that_can_help(server, status, requests):
    server.refused["/a"] = status
    with pytest.raises(hustings.MissingDataError, match=str(status)):
        Store().optional(entry(server))
    assert server.requests == requests


@pytest.mark.parametrize("header", ["45", "Thu, 01 Jan 1970 00:00:45 GMT"])
def test_retry_after_is_waited_out(server, waits, header):
    server.files["/a"], server.refusals, server.retry_after = GOOD, [429], header
    assert Store().load(entry(server)) == ["0.5"]
    assert (sum(waits), server.requests) == (45, 2)


def test_a_host_that_asks_for_an_hour_is_left_alone_for_an_hour(server, waits):
    server.files, server.refusals, server.retry_after = {"/a": GOOD, "/b": GOOD}, [429], "3600"
    job = Store()
    for name in "ab":
        with pytest.raises(hustings.MissingDataError, match="again in 60 min"):
            job.part().load(entry(server, name))
    assert (sum(waits), server.requests) == (0, 1)
    waits.append(3600)
    assert job.load(entry(server)) == ["0.5"]


def test_the_mirror_serves_while_github_rests_or_once_a_repository_is_gone(server, waits):
    mirrors = [
        f"/cdn.jsdelivr.net/gh/someone/copies@{'0123456789' * 4}/data/{x}.csv" for x in "abc"
    ]
    server.files = dict.fromkeys(mirrors, GOOD)
    assert Store().load(on_github("a")) == ["0.5"]
    server.refusals, server.retry_after = [429], "60"
    job = Store()
    assert job.load(on_github("b")) == job.load(on_github("c")) == ["0.5"]
    first, second = (place(on_github(name).url) for name in "ab")
    assert server.asked == [first, mirrors[0], second, *mirrors[1:]]
    assert sum(waits) == 0


def test_github_is_waited_for_if_the_mirror_has_other_bytes(server, waits):
    pinned = on_github()
    server.files = {place(pinned.url): GOOD, place(pinned.mirror): GOOD.replace(b"5", b"7")}
    server.refusals, server.retry_after = [429], "60"
    assert Store().load(pinned) == ["0.5"]
    assert sum(waits) == 60


@pytest.mark.parametrize("content", [None, b"", b"id,other\n"])
def test_a_file_is_not_out_yet_only_until_it_is_due(server, monkeypatch, content):
    server.files["/a"] = content
    awaited = entry(server, updated_until=FOREVER, out_by=dt.date(2027, 5, 1))
    job = Store()
    assert [job.optional(awaited) for _ in range(3)] == [None] * 3
    assert server.requests == 1
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-05-01")
    with pytest.raises(hustings.MissingDataError):
        Store().optional(awaited)


def test_the_fec_is_believed_only_about_cycles_too_early_or_too_late_to_have_a_file(server):
    assert [Store().optional(fec_bulk.totals_entry(year)) for year in (1978, 2028)] == [None, None]
    with pytest.raises(hustings.MissingDataError, match="404"):
        Store().optional(fec_bulk.totals_entry(2026))


def test_an_empty_file_is_the_way_to_go_without_a_feed(server, monkeypatch, tmp_path):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    with pytest.raises(hustings.MissingDataError, match="An empty file"):
        Store().optional(nyt.CURRENT)
    (tmp_path / nyt.CURRENT.path).parent.mkdir(parents=True)
    (tmp_path / nyt.CURRENT.path).touch()
    assert Store().optional(nyt.CURRENT) is None


def test_a_busy_server_or_a_file_once_seen_does_not_mean_not_out_yet(server, monkeypatch):
    awaited = entry(server, updated_until=FOREVER, out_by=dt.date(2027, 5, 1))
    server.files["/a"], server.refusals = GOOD, [429] * 3
    with pytest.raises(hustings.MissingDataError, match="429"):
        Store().optional(awaited)
    assert Store().optional(awaited)
    server.files = {}
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-01-05")
    job = Store()
    assert job.optional(awaited)
    assert job.gaps == {"the latest a (the copy of 2027-01-02 stands in)"}
    monkeypatch.setenv("HUSTINGS_TODAY", "2027-01-06")
    with pytest.raises(hustings.MissingDataError, match="2027-01-02 is too old"):
        Store().optional(awaited)


def test_a_pinned_copy_stands_behind_a_file_until_that_answers_but_not_behind_a_feed(server):
    server.files["/pinned"] = GOOD
    pinned = entry(server, "pinned", sha256=CHECKSUM)
    settled = entry(server, updated_until=dt.date(2025, 3, 1), behind=pinned)
    assert Store().load(settled) == ["0.5"]
    with pytest.raises(hustings.MissingDataError, match="404"):
        Store().load(entry(server, "feed", updated_until=FOREVER, behind=pinned))
    server.files = {"/a": b"id,score\n1,0.7\n"}
    assert Store().load(settled) == ["0.7"]


def test_roll_calls_come_from_pinned_copies_while_voteview_is_down(data, server):
    votes, members = voteview.votes_entry("house", 112), voteview.members_entry("house", 112)
    server.files = {
        place(votes.behind.url): gzip.decompress((data / f"{votes.also[0]}.gz").read_bytes()),
        place(members.behind.url): served_bytes(members, data),
    }
    [house] = voteview.congress_votes(Store(), ["house"], [112])
    assert house.items.height == 1602
    assert house.members["bioguide"].n_unique() > 435


def test_a_feed_that_shrinks_is_questioned_unless_its_election_is_over(
    data, server, monkeypatch, capsys, cli
):
    def polls(day, content):
        monkeypatch.setenv("HUSTINGS_TODAY", day)
        server.files = {place(nyt.CURRENT.url): content}
        return Store().load(nyt.CURRENT)["poll"].n_unique()

    whole = served_bytes(nyt.CYCLE_2026, data)
    few, none = (pl.read_csv(whole, infer_schema=False, n_rows=n).write_csv() for n in (40, 0))
    many = polls("2026-10-01", whole)
    assert polls("2026-10-02", few.encode()) == polls("2026-10-03", none.encode()) == many > 400
    assert "has shrunk from" in capsys.readouterr().err
    with pytest.raises(hustings.MissingDataError, match="has shrunk from"):
        polls("2026-10-09", few.encode())
    assert cli("data", "get", "polls-current", "--accept-shrunk")[0] == 0
    assert Store().load(nyt.CURRENT)["poll"].n_unique() < 30
    assert polls("2026-11-02", whole) == many
    assert polls("2026-11-10", none.encode()) == 0
    assert "of a past election" in capsys.readouterr().err


def test_get_fetches_the_live_roster_beside_the_pinned_one(data, server, tmp_path, cli):
    pinned, live = legislators.EVERYONE[0], legislators.ROSTER
    content = served_bytes(pinned, data)
    server.files = {place(pinned.url): content, place(live.url): content.replace(b"Maria", b"May")}
    assert cli("data", "get", pinned.name, live.name, "--to", tmp_path)[0] == 0
    assert "May Cantwell" in live.read(tmp_path / live.path)["name"]


@pytest.mark.parametrize(
    ("public", "last_live_day", "settled"),
    [
        (voteview.members_entry("house", 119), "2027-01-02", "2027-01-03"),
        (voteview.members_entry("house", 119), "2027-02-28", "2027-03-01"),
        (fec_bulk.totals_entry(2026), "2027-02-28", "2027-03-01"),
    ],
)
def test_dated_copies_outlive_their_feed(server, monkeypatch, public, last_live_day, settled):
    feed = entry(server, updated_until=public.updated_until)
    server.files["/a"] = GOOD
    monkeypatch.setenv("HUSTINGS_TODAY", last_live_day)
    assert Store().load(feed) == ["0.5"]

    monkeypatch.setenv("HUSTINGS_TODAY", settled)
    monkeypatch.setenv("HUSTINGS_OFFLINE", "1")
    assert Store().load(feed) == ["0.5"]
    monkeypatch.delenv("HUSTINGS_OFFLINE")
    server.files = {"/a": b"id,score\n1,0.7\n"}
    assert Store().load(feed) == ["0.7"]
    assert Store({feed.name: CHECKSUM}).load(feed) == ["0.5"]

    for day in ("2027-03-02", "2027-03-03", "2028-01-01"):
        monkeypatch.setenv("HUSTINGS_TODAY", day)
        Store().load(feed)
    assert server.requests == (2 if settled >= "2027-03-01" else 3)


def test_an_undated_file_is_taken_from_no_later_than_the_day_asked_for(server, monkeypatch):
    feed = entry(server, updated_until=FOREVER)
    for day in ("2027-02-01", "2027-02-10"):
        monkeypatch.setenv("HUSTINGS_TODAY", day)
        server.files["/a"] = f"id,score\n1,{day}\n".encode()
        Store().load(feed)
    assert feed.read(Store().optional(feed, by=dt.date(2027, 2, 9))) == ["2027-02-01"]
    assert Store().optional(feed, by=dt.date(2027, 1, 31)) is None


def test_a_damaged_download_is_fetched_again(server):
    server.files["/a"] = GOOD
    pinned = entry(server, sha256=CHECKSUM)
    [path] = Store().locate([pinned])
    path.write_bytes(GOOD.replace(b"5", b"7"))
    assert Store().load(pinned) == ["0.5"]


def test_no_flipped_bit_changes_a_derived_table(server):
    table = pl.DataFrame({"share": [0.25, 0.5, 0.75]})
    derived("shares", [], lambda: table)
    [path] = cached_files()
    whole = path.read_bytes()
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert derived("shares", [], lambda: table).equals(table)
    assert derived("shares", [], lambda: None).equals(table)


def test_a_job_is_remembered_until_a_file_that_it_read_or_lacked_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSTINGS_DATA", str(tmp_path))
    first, later = (entry(SimpleNamespace(url=""), name, updated_until=FOREVER) for name in "ab")
    (tmp_path / "area").mkdir()
    (tmp_path / first.path).write_bytes(GOOD)
    monkeypatch.setattr(remembered, "catalogue", lambda: [first, later])
    runs = []

    def job(store):
        runs.append(store.optional(later))
        return {"scores": pl.DataFrame({"score": store.load(first)})}

    def account():
        store = Store()
        [table] = remembered.remembered(store, "job", job, ["scores"])
        return table["score"].to_list(), set(store.read), store.gaps, len(runs)

    assert account() == account() == (["0.5"], {"a"}, {"b"}, 1)
    (tmp_path / first.path).write_bytes(GOOD.replace(b"5", b"75"))
    assert account() == (["0.75"], {"a"}, {"b"}, 2)
    (tmp_path / later.path).write_bytes(GOOD)
    assert account() == account() == (["0.75"], {"a", "b"}, set(), 3)
