"""Gifts (``donor, id, amount``) and follows (``user, id``) of any size, and saved fits."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hustings.core.calendar import federal_cycle
from hustings.core.result import OWN_COLUMN, OWN_ROW, dropped
from hustings.core.spelling import identity_keys
from hustings.core.tables.ties import Ties
from hustings.errors import InputError
from hustings.files.citizens import cells
from hustings.files.citizens.cells import CANDIDATE, CANDIDATE_PARTY, CITIZEN_ID, Labels
from hustings.files.reading import unknown, values
from hustings.files.reading.batches import read_batches
from hustings.files.reading.own import Source
from hustings.files.reading.schema import (
    DATE,
    FLAG,
    ID,
    INTEGER,
    MONEY,
    NUMBER,
    TEXT,
    Column,
    Schema,
)
from hustings.files.reading.table import Table
from hustings.files.reading.totals import without_total_rows
from hustings.files.votes import members as who
from hustings.files.votes.vote_tables import without_repeated_rows
from hustings.numerics.arrays import Floats, Ints

_DONOR = Column(
    "donor",
    CITIZEN_ID,
    "Who gave.",
    also=("donor_id", "contributor", "contributor_id", "user"),
    required=True,
)
_AMOUNT = Column(
    "amount",
    MONEY,
    "Dollars; negative for a refund.",
    also=("dollars", "transaction_amt"),
    required=True,
    filled=True,
)
_CYCLE = Column("cycle", ID, "The election that the gift is for.", also=("year",), filled=True)
_DATE = Column("date", DATE, "The day of the gift.", required=True, filled=True)
_TRANSACTION = Column(
    "transaction_id",
    TEXT,
    "What tells a repeated row from a second gift.",
    also=("tran_id", "gift_id", "sub_id"),
)
_FILING = Column(
    "filing_id", ID, "The report that lists the gift.", also=("filing_number", "report_id")
)
_AMENDMENT = Column(
    "amendment",
    INTEGER,
    "Which version of its report the row is from. The highest replaces the others whole.",
    also=("amend_id", "amendment_id", "amendment_number", "amend_no", "version", "version_number"),
)
_NOT_ALL_GIFTS = r"^(sup(port)? (or )?opp(ose)?|transaction (tp|type)|memo (cd|code)|(is )?refund)"
_ABOUT_GIFTS = (
    *("city", "state", "county", "district", "employer", "occupation", "industry", "sector"),
    *("donor_name", "contributor_name", "donor_type", "election", "method", "description"),
)
_GIFTS = Schema(
    "The gifts table",
    (_AMOUNT, _DONOR, CANDIDATE),
    consulted=(_CYCLE, _DATE, _TRANSACTION, _FILING, _AMENDMENT, who.NAME, CANDIDATE_PARTY),
    key=("donor", "id", "cycle"),
    harmless=(*who.TRAITS, *_ABOUT_GIFTS),
    advice="Every row counts as a gift, so remove any that should not.",
    doubtful=((_NOT_ALL_GIFTS, "Keep only gifts, with refunds negative."),),
    headers=(*_DONOR.names, "id"),
)
"""A row for each gift. A wide table has a row for each donor and a column for each candidate."""

_USER = Column(
    "user", CITIZEN_ID, "Who follows.", also=("user_id", "follower", "follower_id"), required=True
)
_ACCOUNT = replace(CANDIDATE, also=(*CANDIDATE.also, "account", "account_id", "followed"))
_FLAG = Column("follows", FLAG, "Whether the user follows the account; by default yes.")
_FOLLOWS = Schema(
    "The follows table",
    (_USER, _ACCOUNT),
    consulted=(_FLAG, who.NAME, CANDIDATE_PARTY),
    key=("user", "id"),
    harmless=(*who.TRAITS, "followers", "followers_count", "friends_count", "date"),
    headers=(*_USER.names, "id"),
)
"""A row for each follow. A wide table has a row for each user and a column for each account."""

MAX_CYCLES = 200

_FLAGS = ("true", "false", "t", "f", "yes", "no", "y", "n")

_FITTED = "The fitted table"
_SHARED = ("eigenvalue", "gamma", "propensity_sd")


def read_gifts(sources: Sequence[Source], as_of: dt.date | None = None) -> Ties:
    """Dollars net of refunds, for each donor, candidate and cycle.

    The cycle is a ``cycle`` column, or else the two years that hold the ``date``. Rows that
    are alike are so many gifts, unless they share a transaction id. Of an amended report, only the
    latest version counts.
    """
    entries, later = _Entries("donor"), []
    for source in sources:
        batches = read_batches(source, expect=_GIFTS.headers, name=_GIFTS.title)
        first = list(islice(batches, 2))
        for batch in chain(first, batches):
            table = _gift_rows(batch, whole=len(first) == 1)
            if as_of is not None:
                known = _DATE.read(table) <= as_of
                rows = map(table.reading.row_label, table.rows.filter(~known))
                later.append(dropped(OWN_ROW, rows, f"it is dated after {as_of}"))
                table = table.filter(known)
            _add_gifts(entries, table)
    ties = entries.ties()
    return replace(ties, dropped=pl.concat([ties.dropped, *later]))


def read_follows(sources: Sequence[Source]) -> Ties:
    """A 1 for each user and account that they follow, however often it is listed."""
    entries = _Entries("user")
    for source in sources:
        for table in read_batches(source, expect=_FOLLOWS.headers, name=_FOLLOWS.title):
            _add_follows(entries, table)
    ties = entries.ties()
    ties.matrix.eliminate_zeros()
    return replace(
        ties,
        matrix=ties.matrix.astype(np.float32, copy=False).sign(),
        dropped=pl.concat([ties.dropped, _repeated_follows(ties)]),
    )


def _repeated_follows(ties: Ties) -> pl.DataFrame:
    """A line for each listing of a follow after its first. The matrix holds how many there were."""
    matrix = ties.matrix
    again = np.flatnonzero(matrix.data > 1)
    times = matrix.data[again].astype(np.int64)
    copies = pl.DataFrame(
        {
            "user": ties.citizens["user"].gather(
                np.searchsorted(matrix.indptr, again, "right") - 1
            ),
            "id": ties.candidates["id"].gather(matrix.indices[again]),
            "copy": pl.int_ranges(2, pl.Series(times + 1), eager=True),
        }
    ).explode("copy")
    labels = copies.select(pl.format("{} follows {}, listing {}", "user", "id", "copy"))
    return dropped(OWN_ROW, labels.to_series(), who.REPEAT)


class _Entries:
    """Entries gathered batch by batch, as numbers."""

    def __init__(self, role: str) -> None:
        self._role = role
        self._citizens, self._candidates, self._cycles = Labels(), Labels(), Labels()
        self._rows: list[Ints] = []
        self._columns: list[Ints] = []
        self._periods: list[Ints] = []
        self._values: list[Floats] = []
        self._descriptions: list[pl.DataFrame] = []
        self._transactions: list[pl.DataFrame] = []
        self._wide_rows = 0
        self._remarks: dict[str, list[str]] = {}

    def filled(self, table: Table, others: Sequence[str | None], layout: str) -> cells.FilledCells:
        """A wide table's cells, but for columns that held only words in the file's first batch."""
        names = cells.candidate_columns(table, others, layout)
        if table.origin not in self._remarks:
            wordy = [one.name for one in table.frame if cells.holds_only_words(one, _FLAGS)]
            scaled = [name for name in names if name not in wordy]
            odd = dict.fromkeys(unknown.out_of_series(scaled), unknown.OUT_OF_SERIES)
            wordy += unknown.settle_odd_columns(table, odd, "a candidate")
            self._remarks[table.origin] = [name for name in wordy if name in names]
        if remarks := self._remarks[table.origin]:
            names = cells.candidate_columns(table, [*others, *remarks], layout)
            table.use(*remarks)
        # In about the matrix's order, which then has little left to sort.
        return cells.filled_cells(table, sorted(names), zeros=False)

    def add_long(self, table: Table, citizens: pl.Series, ids: pl.Series, amounts: Floats) -> None:
        self._rows.append(self._citizens.codes(citizens))
        self._columns.append(self._candidates.codes(ids))
        self._values.append(amounts)
        self._descriptions.append(cells.described(table, ids))

    def add_transactions(self, table: Table, gift: pl.DataFrame | None) -> None:
        """Enter what names the rows last added: the ``gift``, and its report's version."""
        start, height = sum(map(len, self._values[:-1])), table.frame.height
        self._transactions.append(
            pl.DataFrame(
                [
                    _key(gift, height).alias("gift"),
                    _key(identity_keys(_FILING.read(table)).to_frame(), height).alias("filing"),
                    _AMENDMENT.read(table).fill_null(0).alias("version"),
                ]
            ).with_columns(
                amount=pl.Series(self._values[-1]),
                entry=pl.int_range(start, start + height),
                origin=pl.lit(table.reading.origin, pl.Categorical),
                row=table.rows,
            )
        )

    def add_wide(self, filled: cells.FilledCells, citizen: str | None, amounts: Floats) -> None:
        ids = cells.row_labels(filled.wide, citizen, self._wide_rows + 1)
        self._wide_rows += len(ids)
        self._rows.append(self._citizens.codes(ids)[filled.row])
        self._columns.append(self._candidates.codes(pl.Series(filled.names))[filled.column])
        self._values.append(amounts)

    def add_cycles(self, cycles: pl.Series) -> None:
        self._periods.append(self._cycles.codes(cycles).astype(np.uint16))

    def ties(self) -> Ties:
        """Entries for the same citizen, candidate and cycle are summed."""
        citizens, rows = _placed(self._citizens, self._rows, natural=False)
        ids, columns = _placed(self._candidates, self._columns, natural=True)
        cycles: tuple[str, ...] = ()
        if self._periods:
            labels, periods = _placed(self._cycles, self._periods, natural=True)
            if len(periods) != len(rows):
                raise InputError("Some files give a cycle or date and some do not. Add it to all.")
            if len(labels) > MAX_CYCLES:
                raise InputError(
                    f"The cycle column has {len(labels):,} values, past the limit of "
                    f"{MAX_CYCLES}. Give the election year, such as 2016."
                )
            cycles, columns = tuple(labels), columns * np.int32(len(labels)) + periods
        amounts = np.concatenate(self._values)
        self._values.clear()
        remarks = dropped(OWN_COLUMN, chain(*self._remarks.values()), "with only words")
        repeats = dropped()
        if self._transactions:
            void = _void(pl.concat(self._transactions))
            amounts[void["entry"].to_numpy()] = 0
            labels = void.select(pl.format("{} row {}", "origin", "row")).to_series()
            repeats = dropped(OWN_ROW, labels).with_columns(void["reason"])
        shape = (len(citizens), len(ids) * (len(cycles) or 1))
        return Ties(
            role=self._role,
            citizens=citizens.to_frame(self._role),
            candidates=cells.candidates_table(ids, self._descriptions),
            matrix=csr_array((amounts, (rows, columns)), shape=shape),
            cycles=cycles,
            dropped=pl.concat([repeats, remarks]),
        )


def _key(parts: pl.DataFrame | None, height: int) -> pl.Series:
    """One number for each row's ``parts``; null where the first of them is."""
    if parts is None:
        return pl.Series(dtype=pl.UInt64).clear(height)
    return parts.select(pl.when(pl.first().is_not_null()).then(pl.struct(pl.all()).hash()))[:, 0]


def _void(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows that an amendment replaces or that repeat another, each with its ``reason``."""
    amended, version = pl.coalesce("filing", "gift"), pl.col("version")
    replaced = rows.select(amended.is_not_null() & (version < version.max().over(amended)))[:, 0]
    named = rows.filter(~replaced).drop_nulls("gift")
    repeat = named.select(~pl.struct("gift", "amount").is_first_distinct()).to_series()
    given = named.filter(~repeat, pl.col("amount") > 0)  # a refund may carry its gift's id
    if (unclear := given.filter(pl.col("gift").is_duplicated())).height:
        one, other = unclear.filter(gift=unclear["gift"][0]).head(2).iter_rows(named=True)
        raise InputError(
            f"{one['origin']} row {one['row']} and {other['origin']} row {other['row']} have one "
            f"transaction id, and the amounts {one['amount']:,.2f} and {other['amount']:,.2f}. If "
            "one amends the other, number the versions in a column named amendment. If both were "
            "given, give them different ids."
        )
    return pl.concat(
        [
            rows.filter(replaced).with_columns(reason=pl.lit("a later amendment replaces it")),
            named.filter(repeat).with_columns(reason=pl.lit(who.REPEAT)),
        ]
    ).sort("entry")


def _placed(labels: Labels, batches: list[Ints], *, natural: bool) -> tuple[pl.Series, Ints]:
    """The ids in order and each entry's place among them. The batches are freed on the way."""
    ids, places = labels.finish(natural=natural)
    joined = np.empty(sum(map(len, batches)), np.int32)
    stop = len(joined)
    while batches:
        codes = batches.pop()
        joined[stop - len(codes) : stop] = places[codes]
        stop -= len(codes)
    return ids, joined


def _is_long(gifts: Table) -> bool:
    named = _DONOR.find(gifts) and CANDIDATE.find(gifts)
    return bool(_AMOUNT.find(gifts) or named)


def _gift_rows(table: Table, *, whole: bool) -> Table:
    """A batch less its totals, which check the rows if it is the ``whole`` file."""
    if not _is_long(table):
        return cells.citizens_rows(table, _DONOR.find(table))
    sums = [_AMOUNT.require(table)]
    labels = _DONOR.require(table), CANDIDATE.require(table)
    return without_total_rows(table, *labels, sums=sums if whole else (), names=True)


def _add_gifts(entries: _Entries, table: Table) -> None:
    donor, cycle, date = (column.find(table) for column in (_DONOR, _CYCLE, _DATE))
    cycles = None
    if cycle:
        cycles = _CYCLE.read(table)
    elif date:
        year = _DATE.read(table).dt.year()
        cycles = pl.select(federal_cycle(pl.lit(year))).to_series().cast(pl.String)
    if _is_long(table):
        gifts = _GIFTS.read(table)
        entries.add_long(table, gifts["donor"], gifts["id"], gifts["amount"].to_numpy())
        if transaction := _TRANSACTION.find(table):
            # Where only the gift's id links its versions, an amendment may correct its date.
            when = () if _AMENDMENT.find(table) and not _FILING.find(table) else (cycle, date)
            exact = (values.text(table, name) for name in (transaction, *when) if name)
            people = (identity_keys(gifts[name]) for name in ("donor", "id"))
            entries.add_transactions(table, pl.DataFrame([*exact, *people]))
        elif _AMENDMENT.find(table):
            _FILING.require(table)
            entries.add_transactions(table, None)
    else:
        filled = entries.filled(table, (donor, cycle, date), "donor, id and amount")
        amounts = values.money(filled, "value").fill_null(0).to_numpy()
        entries.add_wide(filled, donor, amounts)
        cycles = None if cycles is None else cycles.gather(filled.row)
    if cycles is not None:
        entries.add_cycles(cycles)


def _add_follows(entries: _Entries, table: Table) -> None:
    user, account = _USER.find(table), _ACCOUNT.find(table)
    if user and account:
        table = without_total_rows(table, user, account, names=True)
        flag = _FLAG.find(table)
        follows = _follows(table, flag) if flag else np.ones(table.frame.height, np.float32)
        rows = _FOLLOWS.read(table)
        entries.add_long(table, rows["user"], rows["id"], follows)
    else:
        filled = entries.filled(cells.citizens_rows(table, user), (user,), "user and id")
        entries.add_wide(filled, user, _follows(filled, "value"))


def _follows(table: Table, column: str) -> Floats:
    typed = table.frame[column]
    if (typed.cast(pl.Float32, strict=False) == 1).sum() == len(typed):
        return np.ones(len(typed), np.float32)
    return values.flags(table, column).fill_null(False).to_numpy().astype(np.float32)


def read_fitted(source: Source, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """An id column and its figures, for the first key of ``columns`` that the table has."""
    batches = read_batches(source, expect=tuple(columns), name=_FITTED)
    rows = pl.concat([_figures(table, columns) for table in batches])
    for name in set(_SHARED) & set(rows.columns):
        if rows[name].n_unique() > 1 or rows[name][0] <= 0:
            raise InputError(f"The fitted table must have one positive {name}. Use a single fit.")
    return rows


def _figures(table: Table, columns: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    *others, last = columns
    key = next((key for key in others if table.find(key)), last)
    who_column = Column(key, ID, "Who was fitted.", required=True, filled=True)
    figures = (Column(x, NUMBER, "As fitted.", required=True, filled=True) for x in columns[key])
    fit = Schema(_FITTED, (who_column, *figures), written_by=("Scores",))
    table = without_repeated_rows(fit.table(table), who_column.require(table))
    rows = fit.read(table)
    table.use(*table.frame.columns)  # it is our own layout, whose other columns need no listing
    table.reject_repeats(rows.select(key), key)
    return rows
