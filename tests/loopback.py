"""A web server on this machine, which stands in for the publishers."""

import gzip
import io
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from hustings.core.offices import GOVERNOR, SENATE
from hustings.data import catalogue
from hustings.data.publishers import fec_committees, legislators, nyt


class Site(ThreadingHTTPServer):
    """Serves ``files``, after answering once with each status in ``refusals``.

    ``refused`` gives paths a status for good, and a refusal carries any ``retry_after``.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.refusals, self.refused, self.asked = {}, [], {}, []
        self.withheld, self.retry_after = 0, None
        self.url = f"http://127.0.0.1:{self.server_port}"

    @property
    def requests(self):
        return len(self.asked)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.asked.append(self.path)
        content = site.files.get(self.path)
        status = site.refused.get(self.path, 404 if content is None else 200)
        status = site.refusals.pop() if site.refusals else status
        content = content if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(content) + site.withheld))
        if status != 200 and site.retry_after:
            self.send_header("Retry-After", site.retry_after)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def place(url):
    """Where the loopback server has what a public address serves."""
    return url.removeprefix("https:/")


def public_files(data):
    """All that the publishers serve, as far as the data folder shows. A feed is its last copy."""
    senate, senate_2026 = nyt.STATEWIDE[SENATE]
    copies = {
        nyt.CURRENT.name: nyt.CYCLE_2026,
        nyt.APPROVAL.name: nyt.APPROVAL_2026,
        senate.name: senate_2026,
        legislators.ROSTER.name: legislators.EVERYONE[0],
    }
    for kind in (
        fec_committees.master_entry,
        fec_committees.links_entry,
        fec_committees.totals_entry,
    ):
        if served_bytes(kind(2024), data) is None:
            copies[kind(2024).name] = kind(2026)
    files = {}
    for entry in catalogue.catalogue():
        files[entry.url] = served_bytes(copies.get(entry.name, entry), data)
        if entry.behind and "voteview" in entry.name and entry.behind.path.endswith(".csv"):
            files[entry.behind.url] = files[entry.url]
    files[nyt.STATEWIDE[GOVERNOR][0].url] = files[senate.url].splitlines(keepends=True)[0]
    return {place(url): content for url, content in files.items() if content is not None}


def _zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def served_bytes(each, data):
    """The data folder's copy in the form that the address serves, where that can be rebuilt."""
    zipped = each.url.endswith(".zip")
    alike = [name for name in each.also if zipped or Path(name).suffix == Path(each.path).suffix]
    for name in (each.path, *alike):
        for path in (data / name, data / f"{name}.gz"):
            if path.is_file():
                content = path.read_bytes()
                content = content if path == data / name else gzip.decompress(content)
                if name.endswith(".zip") or not zipped:
                    return content
                return _zipped(Path(name).name, content)
    return None
