"""Which publisher's file a path holds, told from its first line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from hustings.data.money import parsers
from hustings.data.money.rules import COMMITTEE_TYPES, PERSON_TYPES
from hustings.files.reading.blocks import first_lines


@dataclass(frozen=True, eq=False)
class Layout:
    """One kind of file.

    Attributes:
        name: What a reconciliation calls it.
        pattern: What its first line looks like.
        holds: Whose money it lists. Two publishers' lists of one kind must never be added.
        parse: A block and the file's first line as ``rules.FIELDS``; ``None`` if it is read whole.
        types: The transaction types that count, and the kind of each.
        donor: The donor's key, from the parsed columns.
        quoted: Whether a cell may span lines.
    """

    name: str
    pattern: bytes
    holds: tuple[str, ...] = ()
    parse: Callable[[bytes, bytes], pl.LazyFrame] | None = None
    types: dict[str, str] = field(default_factory=dict)
    donor: pl.Expr = field(default_factory=lambda: pl.col("donor"))
    quoted: bool = False

    @property
    def publisher(self) -> str:
        """FEC, OpenSecrets or DIME."""
        return self.name.split()[0]


def _pipes(first: bytes, columns: int) -> bytes:
    return rb"(%s)(\|[^|]*){%d}$" % (first, columns - 1)


_COMMITTEE, _CANDIDATE, _CYCLE = rb"C\w{8}|CMTE_ID", rb"[HSP]\w{8}", rb"\|\d{4}\|,"
_ANY = rb"\|[^|]*\|,"

PAS2 = Layout("FEC pas2", _pipes(_COMMITTEE, 22), ("committees",), parsers.pas2, COMMITTEE_TYPES)
ITCONT = Layout(
    "FEC itcont",
    _pipes(_COMMITTEE, 21),
    ("individuals",),
    parsers.itcont,
    PERSON_TYPES | {"24I": "direct"},  # counted only when a candidate's own committee filed it
    pl.col("person"),
)
# itoth has the columns of itcont, and is told from it by having none of its types.
_NOT_A_PERSONS_TYPE = rb"(?=([^|]*\|){5}(?!(1[0159]|15[CEIT]|2[012]Y|24[IT]|[34]\d[ETY]?)\|)\d\d)"
ITOTH = Layout(
    "FEC itoth",
    _NOT_A_PERSONS_TYPE + _pipes(_COMMITTEE, 21),
    ("committees", "individuals"),
    parsers.itoth,
    COMMITTEE_TYPES | PERSON_TYPES,
)
NOTICES = Layout("FEC notices", rb"(?i).*\bspe_id\b.*\bexp_amo\b", types=COMMITTEE_TYPES)
PACS = Layout(
    "OpenSecrets pacs",
    _CYCLE + _ANY * 3 + rb"-?[\d.]+,",
    ("committees",),
    parsers.opensecrets_pacs,
    COMMITTEE_TYPES,
)
INDIVS = Layout(
    "OpenSecrets indivs",
    _CYCLE + rb"\|\d+\|," + rb"\|[^|]*\|,.*\|,[\d/]*,-?[\d.]+,",
    ("individuals",),
    parsers.opensecrets_indivs,
    PERSON_TYPES,
)
CONTRIBDB = Layout(
    "DIME contribDB",
    rb"(?=.*bonica\.cid)(?=.*bonica\.rid)(?=.*transaction\.type)",
    ("committees", "individuals"),
    parsers.dime,
    COMMITTEE_TYPES | PERSON_TYPES | {"15S": "direct", "15L": "direct"},
    quoted=True,
)
LEDGERS = (PAS2, ITOTH, ITCONT, NOTICES, PACS, INDIVS, CONTRIBDB)

CN = Layout("FEC cn", _pipes(_CANDIDATE, 15))
CM = Layout("FEC cm", _pipes(rb"C\d{8}", 15))
CCL = Layout("FEC ccl", _pipes(_CANDIDATE, 7))
WEBALL = Layout("FEC weball", _pipes(_CANDIDATE, 30))
SUMMARY = Layout(
    "FEC candidate summary",
    rb"(?i)(?=.*\bcand?[_ ]id\b)(?=.*\b(total[_ ]receipt|tot_rec|ttl_receipts)\b)",
)
WEBK = Layout("FEC webk", _pipes(rb"C\d{8}", 27))
CANDS = Layout("OpenSecrets cands", _CYCLE + _ANY + rb"\|N\d{8}\|,")
CMTES = Layout("OpenSecrets cmtes", _CYCLE + rb"\|C\d{8}\|,")
RECIPIENTS = Layout("DIME recipients", rb"(?=.*bonica\.rid)(?=.*Cand\.ID)")
DIRECTORIES = (CN, CM, CCL, WEBALL, SUMMARY, WEBK, CANDS, CMTES, RECIPIENTS)


def layout_of(path: Path) -> Layout | None:
    """The layout of a publisher's file, or ``None`` for any other."""
    line, second = first_lines(path)
    if line.startswith(b"CMTE_ID|") and second.count(b"|") == line.count(b"|"):
        line = second
    return next((one for one in (*LEDGERS, *DIRECTORIES) if re.match(one.pattern, line)), None)
