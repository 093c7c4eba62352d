"""A cycle's made-up ``pas2``, notices and committee list, as the FEC serves them."""

import datetime as dt
import io
import zipfile
from dataclasses import dataclass

import numpy as np
import polars as pl
from loopback import place
from money_files import NOTICE_HEADER

from hustings.data.publishers import fec_committees, fec_transactions

_CONDUIT = "C00694323"
_PACS, _GROUPS = 4000, 600
_PIPES = {"separator": "|", "include_header": False, "quote_style": "never"}


@dataclass(frozen=True, eq=False)
class Served:
    """The files' bytes, and the money that truly counts.

    ``truth`` has ``district, side, kind, amount``, and ``independent`` has ``date, amount``.
    """

    pas2: bytes
    notices: bytes
    committees: bytes
    truth: pl.DataFrame
    independent: pl.DataFrame


def serve(made: Served, year: int) -> dict[str, bytes]:
    """The files by their paths on the loopback server."""
    return {
        place(fec_transactions.pas2_entry(year).url): made.pas2,
        place(fec_transactions.notices_entry(year).url): made.notices,
        place(fec_committees.master_entry(year).url): made.committees,
    }


def committees_money(nominees: pl.DataFrame, rows: int, seed: int = 0) -> Served:
    """Gifts and spending about one year's opposed ``nominees``, with their traps.

    As in 2024, half the rows are a conduit's. A tenth are independent spending, each also in a
    notice: a tenth of those were amended, and one is a hoax. Of all rows, 2% are memo lines and 5%
    are about a candidate for president. Reports are monthly.
    """
    random, year = np.random.default_rng(seed), nominees["year"][0]
    nominees = nominees.filter(pl.col("party").n_unique().over("district") > 1)
    nominees = nominees.select("district", "party", "fec_id").drop_nulls()
    nominees = nominees.filter(pl.col("fec_id").is_unique())
    codes = ["conduit", "24K", "24C", "24E", "24A"]
    made = nominees[random.integers(nominees.height, size=rows)].with_columns(
        row=np.arange(rows),
        code=random.choice(codes, rows, p=[0.5, 0.39, 0.01, 0.05, 0.05]),
        who=random.integers(_PACS, size=rows),
        day=random.integers(670, size=rows),
        amount=np.ceil(random.lognormal(7.5, 1.2, rows)).astype(np.int64),
        memo=random.random(rows) < 0.02,
        president=random.random(rows) < 0.05,
        amended=random.random(rows) < 0.1,
    )
    code, who = pl.col("code"), pl.col("who")
    independent = code.is_in(["24E", "24A"])
    made = made.with_columns(
        date=pl.lit(dt.date(year - 1, 1, 1)) + pl.duration(days="day"),
        candidate=pl.when("president").then(pl.lit("P80001571")).otherwise("fec_id"),
        filer=pl.when(code == "conduit")
        .then(pl.lit(_CONDUIT))
        .when(code == "24C")
        .then(pl.col("party").replace({"D": "C00010603", "R": "C00003418"}))
        .when(independent)
        .then("C098" + _digits(who % _GROUPS, 5))
        .otherwise("C099" + _digits(who, 5)),
    ).sort("filer", "date", "row")
    counted = made.filter(code != "conduit", ~pl.col("memo"), ~pl.col("president"))
    other = pl.col("party").replace({"D": "R", "R": "D"})
    truth = counted.group_by(
        "district",
        side=pl.when(code == "24A").then(other).otherwise("party"),
        kind=code.replace_strict({"24K": "direct", "24C": "coordinated"}, default="independent"),
    ).agg(pl.col("amount").sum().cast(pl.Float64))
    return Served(
        _zipped("itpas2.txt", _pas2(made)),
        _notices(made.filter(independent, ~pl.col("memo")), year),
        _zipped("cm.txt", _master(made)),
        truth.sort("district", "side", "kind"),
        counted.filter(independent).select("date", "amount"),
    )


def _pas2(made: pl.DataFrame) -> pl.DataFrame:
    row, date, none = pl.col("row"), pl.col("date"), pl.lit(None, pl.String)
    month, filed = date.dt.month(), date.dt.month_end() + dt.timedelta(days=20)
    return made.select(
        "filer",
        amendment=pl.lit("N"),
        report=pl.when(month == 12).then(pl.lit("YE")).otherwise(pl.format("M{}", month + 1)),
        election=pl.when(pl.col("code") != "24C").then(pl.format("G{}", date.dt.year().max())),
        image=filed.dt.strftime("%Y%m%d") + _digits(row, 10),
        type=pl.col("code").replace({"conduit": "24K"}),
        entity=pl.lit("ORG"),
        name=pl.format('THE "PAYEE NUMBER {} COMPANY', "who"),
        city=pl.lit("SPRINGFIELD"),
        state=pl.lit("IL"),
        zip=pl.lit("627011234"),
        employer=none,
        occupation=none,
        day=date.dt.strftime("%m%d%Y"),
        amount="amount",
        other="candidate",
        candidate="candidate",
        transaction=pl.format("SE.{}", row),
        filing=pl.struct("filer", filed).rle_id() + 1_000_000,
        memo=pl.when("memo").then(pl.lit("X")),
        memo_text=none,
        record=row + 4 * 10**18,
    )


def _notices(made: pl.DataFrame, year: int) -> bytes:
    made = made.with_columns(filing=pl.col("row") + 2_000_000, replaces=pl.lit(None, pl.Int64))
    again = made.filter("amended").with_columns(
        filing=pl.col("filing") + 2_000_000, replaces="filing"
    )
    hoax = made.head(1).with_columns(
        filer=pl.lit("C09700000"), amount=pl.lit(9 * 10**9), filing=pl.lit(1, pl.Int64)
    )
    day = pl.col("date").dt.strftime("%d-%b-%y").str.to_uppercase()
    cells = {
        "cand_id": pl.col("candidate"),
        "cand_name": pl.lit("NOMINEE, THE"),
        "spe_id": pl.col("filer"),
        "spe_nam": pl.format("PEOPLE FOR {}, INC.", "filer"),
        "ele_type": pl.lit("G"),
        "can_office_state": pl.col("district").str.head(2),
        "can_office_dis": pl.col("district").str.extract(r"(\d\d)").fill_null("00"),
        "can_office": pl.col("candidate").str.head(1),
        "exp_amo": pl.col("amount") + 0.25,
        "exp_date": pl.when(pl.col("row") % 6 > 0).then(day),
        "sup_opp": pl.col("code").replace({"24E": "S", "24A": "O"}),
        "pur": pl.lit("Digital advertising, production and placement"),
        "file_num": pl.col("filing"),
        "amndt_ind": pl.when(pl.col("replaces") > 0).then(pl.lit("A1")).otherwise(pl.lit("N")),
        "tran_id": pl.format("SE.{}", "row"),
        "image_num": pl.col("date").dt.strftime("%Y%m%d") + _digits(pl.col("filing"), 10),
        "receipt_dat": day,
        "fec_election_yr": pl.lit(year),
        "prev_file_num": pl.col("replaces"),
        "dissem_dt": day,
    }
    rows = pl.concat([made, again, hoax]).select(
        cells.get(name, pl.lit("")).cast(pl.String).fill_null("").alias(name)
        for name in NOTICE_HEADER.split(",")
    )
    return f"{NOTICE_HEADER}\n{rows.write_csv(include_header=False, quote_style='always')}".encode()


def _master(made: pl.DataFrame) -> pl.DataFrame:
    filer, none = pl.col("filer"), pl.lit(None, pl.String)
    return made.unique("filer", maintain_order=True).select(
        filer,
        name=pl.format("PEOPLE FOR {}", filer),
        **{f"address{line}": none for line in range(6)},
        designation=pl.lit("U"),
        type=pl.col("code").replace_strict({"24C": "Y", "24E": "O", "24A": "O"}, default="Q"),
        party=pl.when(code="24C").then(pl.col("party").replace({"D": "DEM", "R": "REP"})),
        **{f"rest{field}": none for field in range(4)},
    )


def _digits(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)


def _zipped(name: str, rows: pl.DataFrame) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, rows.write_csv(**_PIPES))
    return buffer.getvalue()
