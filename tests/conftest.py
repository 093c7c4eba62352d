import gc
import os
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from loopback import Site, place

import benchmarks  # noqa: F401  (holds Numba to AVX2, where a lost vector loop would show)
import hustings
from hustings import progress
from hustings.cli.main import main
from hustings.data.cache import download
from hustings.numerics import jit

gc.set_threshold(30_000)  # as the command does
settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test downloads from the internet or touches the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HUSTINGS_OFFLINE", "1")
        patch.setenv("HUSTINGS_DEBUG", "1")
        patch.setenv("HUSTINGS_TODAY", "2027-01-02")  # the day on which the real data was copied
        run = tmp_path_factory.getbasetemp()
        run = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run  # so workers share it
        patch.setenv("HUSTINGS_CACHE", str(run / "cache"))
        # Notices of slow work would come and go with the machine's load and the tests' order.
        patch.setattr(progress, "_DELAY_SECONDS", 3600)
        patch.setattr(jit, "_say_compiling", lambda: None)
        if folder := os.environ.get("HUSTINGS_DATA"):
            patch.setenv("HUSTINGS_DATA", str(Path(folder).resolve()))
        yield


@pytest.fixture(scope="session")
def data(_isolated):
    """The folder of real data. Tests that need it skip without it, except in CI."""
    folder = Path(os.environ.get("HUSTINGS_DATA", ""))
    if not (folder / "reference").is_dir():
        reason = "HUSTINGS_DATA does not name the folder of real data and reference results"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session")
def demo(_isolated, tmp_path_factory):
    """The demo's folder and its result, made with no public data."""
    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("HUSTINGS_DATA", raising=False)
        return folder, hustings.demo(folder)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server that takes every request, with an empty cache and downloads allowed."""
    site = Site()
    threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HUSTINGS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HUSTINGS_OFFLINE")
    monkeypatch.delenv("HUSTINGS_DATA", raising=False)
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    transfer = download._transfer

    def from_loopback(name, url, path):
        return transfer(name, url if url.startswith(site.url) else site.url + place(url), path)

    monkeypatch.setattr(download, "_transfer", from_loopback)
    yield site
    site.shutdown()
    site.server_close()


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process; returns its exit code, output and messages."""

    def run(*arguments):
        for name in ("HUSTINGS_THREADS", "HUSTINGS_QUIET"):
            monkeypatch.setenv(name, os.environ.get(name, ""))
        code, message = 0, ""
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code, "")
        printed = capsys.readouterr()
        return code, printed.out, printed.err + message

    return run
