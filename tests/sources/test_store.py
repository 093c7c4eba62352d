import datetime as dt
import gzip
import hashlib
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest

import hustings
from hustings.sources.files.table import read_table
from hustings.sources.public import catalogue, store
from hustings.sources.public.entry import Entry

GOOD = b"id,score\n1,0.5\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server, with an empty cache and downloads allowed. It serves ``.files``."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests += 1
            content = site.files.get(self.path)
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"") + site.withheld))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    site = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    site.files, site.withheld, site.requests = {}, 0, 0
    site.url = f"http://127.0.0.1:{site.server_port}"
    threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HUSTINGS_OFFLINE")
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    yield site
    site.shutdown()
    site.server_close()


def entry(server, name="a", **options):
    def read(path):
        table = read_table(path)
        return table.frame[table.require("score")].to_list()

    url, path = f"{server.url}/{name}", f"area/{name}.csv"
    return Entry(name=name, url=url, path=path, read=read, credit="", terms="", **options)


def cached_files():
    return [path for path in store.cache_folder().rglob("*") if path.is_file()]


def test_a_pinned_file_is_downloaded_once(server):
    server.files["/a"] = GOOD
    pinned = entry(server, sha256=hashlib.sha256(GOOD).hexdigest())
    assert store.load(pinned) == store.load(pinned) == ["0.5"]
    assert server.requests == 1


def test_runs_that_share_a_cache_do_not_collide(server):
    server.files["/a"] = GOOD
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(store.load, [entry(server)] * 4)) == [["0.5"]] * 4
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
    live = entry(server, live=True)
    server.files["/a"], server.withheld = content, withheld
    with pytest.raises(hustings.MissingDataError, match=cause):
        store.load(live)
    assert cached_files() == []
    earlier = store.cache_folder() / "dated" / str(dt.date.today() - dt.timedelta(2)) / live.path
    earlier.parent.mkdir(parents=True)
    earlier.write_bytes(GOOD)
    assert store.load(live) == ["0.5"]
    assert cause in capsys.readouterr().err
    assert cached_files() == [earlier]


def test_a_wrong_checksum_is_refused(server):
    server.files["/a"] = GOOD
    with pytest.raises(hustings.MissingDataError, match="checksum"):
        store.load(entry(server, sha256="0" * 64))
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
        entry(server, sha256=hashlib.sha256(GOOD).hexdigest()),
        entry(server, "b", live=True),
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
    assert [
        each.name for each in entries if each.sha256 and pinned.get(each.url) != each.sha256
    ] == []


def test_each_reader_takes_the_bytes_that_its_address_serves(data, server):
    samples = {}
    for each in catalogue.catalogue():
        if (content := served_bytes(each, data)) is not None:
            reader = getattr(each.read, "func", each.read).__qualname__
            samples.setdefault((reader, each.sha256), (each, content))
    assert len(samples) > 20
    for each, content in samples.values():
        server.files[f"/{each.name}"] = content
        [path] = store.locate([replace(each, url=f"{server.url}/{each.name}")])
        assert path.read_bytes() == content
        assert each.read(path) is not None


def served_bytes(each, data):
    """The data folder's copy in the form that the address serves, where that can be rebuilt."""
    zipped = each.url.endswith(".zip")
    for name in (each.path, *(each.also if zipped else ())):
        for path in (data / name, data / f"{name}.gz"):
            if path.is_file():
                content = path.read_bytes()
                content = content if path == data / name else gzip.decompress(content)
                if name.endswith(".zip") or not zipped:
                    return content
                with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
                    archive.writestr(Path(name).name, content)
                return buffer.getvalue()
    return None
