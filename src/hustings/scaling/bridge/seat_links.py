"""Which seats in different sessions and bodies were held by one person.

Ids are trusted. Where a file has only names, a link is made only if nobody else could be meant.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import polars as pl

from hustings.core import names
from hustings.core.tables.rollcalls import time_order
from hustings.errors import InputError, some

_CHAMBERS = {"house", "assembly", "senate", "lower", "upper"}
SEAT_KEYS = ("name", "body", "session")


@dataclass(frozen=True, eq=False)
class SeatLinks:
    """Each seat's holder.

    Attributes:
        ids: One for each seat.
        pairs: The rows of each link made by name: a seat, and the earlier one that it continues.
        links: Those links: ``name, body, session, id, earlier``.
        ambiguous: Links not made: ``name, body, session, id, candidates, reason``.
    """

    ids: pl.Series
    pairs: list[tuple[int, int]]
    links: pl.DataFrame
    ambiguous: pl.DataFrame


@dataclass(eq=False)
class _Seat:
    row: int
    id: str | None
    name: str
    body: str | None
    session: str | None
    label: str
    state: str | None
    first: date | None
    last: date | None
    surveyed: bool
    by_name: bool

    @property
    def legislature(self) -> str | None:
        """``CA`` for both ``CA assembly`` and ``CA senate``."""
        place, _, chamber = (self.body or "").lower().rpartition(" ")
        return place if chamber in _CHAMBERS else self.body


def link_seats(
    table: pl.DataFrame, given_ids: Mapping[int, str | None], apart: Collection[int] = ()
) -> SeatLinks:
    """Link the seats of ``table``.

    Args:
        table: ``id, name, body, session, label, state, first, last, surveyed``.
        given_ids: The user's ids, by row. Seats given one id are one person's. ``None`` keeps a
            seat apart from all earlier ones.
        apart: Rows whose link by name has been contradicted by the votes.
    """
    table = with_names(table).with_columns(row=pl.int_range(pl.len()))
    _require_one_person_an_id(table.filter(~pl.col("by_name")))
    seats = [_Seat(**row) for row in table.select(*_Seat.__annotations__).iter_rows(named=True)]
    linker = _Linker(given_ids, set(apart))
    for seat in seats:
        seat.id = linker.fixed.get(seat.row, None if seat.by_name else seat.id)
    linker.taken = {seat.id for seat in seats if seat.id and seat.row not in linker.fixed}
    order = time_order(table["session"].fill_null(""))
    members = [seats[row] for row in order if not seats[row].surveyed]
    members.sort(key=lambda seat: seat.legislature or "")
    for _, legislature in groupby(members, lambda seat: seat.legislature or ""):
        earlier: list[list[_Seat]] = []
        for _, session in groupby(legislature, lambda seat: seat.session):
            earlier.append(linker.link_session(list(session), earlier))
    linker.link_respondents([seat for seat in seats if seat.surveyed], members)
    ids = pl.Series("id", [seat.id for seat in seats], pl.String)
    for (label, id_), count in Counter((seat.label, seat.id) for seat in seats).items():
        if count > 1:
            raise InputError(f"The overrides give {count} members of {label} the id {id_!r}.")
    links = [(*_described(seat), f"{old.name}, {old.label}") for seat, old in linker.pairs]
    doubts = [
        (*_described(seat), "; ".join(dict.fromkeys(str(old.id) for old in fits)), reason)
        for seat, fits, reason in linker.doubts
    ]
    return SeatLinks(
        ids,
        [(seat.row, old.row) for seat, old in linker.pairs],
        _frame(links, "earlier"),
        _frame(doubts, "candidates", "reason"),
    )


def with_names(table: pl.DataFrame) -> pl.DataFrame:
    """Give every seat a ``name``. A session whose ids are mostly names goes ``by_name``."""
    by_name = pl.col("id").eq_missing(pl.col("name")).mean().over("label") > 0.5
    name = pl.when(by_name).then("id").otherwise(pl.coalesce("name", "id"))
    return table.with_columns(by_name=by_name, name=name)


class _Linker:
    def __init__(self, fixed: Mapping[int, str | None], apart: set[int]) -> None:
        self.fixed, self.apart = fixed, apart
        self.taken: set[str] = set()
        self.pairs: list[tuple[_Seat, _Seat]] = []
        self.doubts: list[tuple[_Seat, list[_Seat], str]] = []

    def link_session(self, seats: list[_Seat], earlier: list[list[_Seat]]) -> list[_Seat]:
        """The same name in the same chamber first, then those who left and those who came."""
        previous = earlier[-1] if earlier else []
        sitting = {(old.body, names.normalise(old.name)): old for old in previous}
        placed = {seat.id for seat in seats}
        for seat in self._open(seats):
            old = sitting.get((seat.body, names.normalise(seat.name)))
            if old and old.id not in placed:
                self._join(seat, old)
        placed = {seat.id for seat in seats}
        self._link_unique(self._open(seats), [old for old in previous if old.id not in placed])
        rest = [seat for seat in seats if seat.id is None]
        past = [old for session in earlier for old in session]
        for seat in sorted(rest, key=lambda seat: seat.first or date.min):
            if seat.row not in self.fixed:
                self._link_late(seat, seats, past)
            if seat.id is None:
                self._newcomer(seat)
        return seats

    def link_respondents(self, respondents: list[_Seat], members: list[_Seat]) -> None:
        """By id; by name where either side has no ids."""
        serving, answered = {seat.id for seat in members}, {seat.id for seat in respondents}
        waiting = [old for old in members if old.id not in answered]
        loose = [s for s in respondents if s.id not in serving and s.row not in self.fixed]
        if not any(seat.by_name for seat in loose):
            waiting = [old for old in waiting if old.by_name]
        self._link_unique(loose, waiting)
        for seat in respondents:
            if seat.id is None:
                self._newcomer(seat)

    def _open(self, seats: list[_Seat]) -> list[_Seat]:
        return [seat for seat in seats if seat.id is None and seat.row not in self.fixed]

    def _link_unique(self, seats: list[_Seat], others: list[_Seat]) -> None:
        found = list(_fits(seats, others))
        claims = Counter(old.id for _, fits in found for old in fits)
        for seat, fits in found:
            if len(fits) == 1 and claims[fits[0].id] == 1:
                self._join(seat, fits[0])
            elif fits:
                reason = "several people fit" if len(fits) > 1 else "another name fits them too"
                self._doubt(seat, fits, reason)

    def _link_late(self, seat: _Seat, present: list[_Seat], past: list[_Seat]) -> None:
        """A move to the other chamber within a session, or a return after a gap."""
        key, full = names.normalise(seat.name), bool(names.parse(seat.name).given)
        across = [old for old in present if old.id and old.body != seat.body]
        across = [old for old in across if names.normalise(old.name) == key]
        placed = {old.id for old in present}
        gone = [old for old in past if old.id not in placed]
        dated = [old for old in across if old.last and seat.first]
        moved = [old for old in dated if old.last and seat.first and old.last <= seat.first]
        if len(moved) == 1 or (full and len(across) == 1 and not dated):
            self._join(seat, (moved or across)[0])
        elif across and not dated:
            self._doubt(seat, across, "the same surname in the other chamber")
        for _, fits in _fits([seat] if seat.id is None else [], gone):
            if full and len(fits) == 1 and names.normalise(fits[0].name) == key:
                self._join(seat, fits[0])
            elif fits:
                self._doubt(seat, fits, "the same surname after a gap")

    def _join(self, seat: _Seat, old: _Seat) -> None:
        if seat.row in self.apart:
            self._doubt(seat, [old], "their positions are too far apart")
        else:
            seat.id = old.id
            self.pairs.append((seat, old))

    def _doubt(self, seat: _Seat, fits: list[_Seat], reason: str) -> None:
        self.doubts.append((seat, fits, reason))
        if seat.id is None:
            self._newcomer(seat)

    def _newcomer(self, seat: _Seat) -> None:
        seat.id = f"{seat.name} ({seat.label})" if seat.name in self.taken else seat.name
        self.taken.add(seat.id)


def _fits(seats: list[_Seat], others: list[_Seat]) -> Iterator[tuple[_Seat, list[_Seat]]]:
    """For each seat, the latest seat of each person in ``others`` who could be its holder."""
    index: dict[str, list[_Seat]] = {}
    for old in others if seats else ():
        index.setdefault(_last_word(old.name), []).append(old)
    for seat in seats:
        near = index.get(_last_word(seat.name), [])
        near = [old for old in near if not (seat.state and old.state) or seat.state == old.state]
        fit = {old.id: old for old in near if names.likeness(seat.name, old.name)}
        yield seat, list(fit.values())


def _last_word(name: str) -> str:
    return "".join(names.parse(name).surname[-1:])


def _require_one_person_an_id(table: pl.DataFrame) -> None:
    named = table.filter(pl.col("name") != pl.col("id"))
    shared = named.group_by("id", maintain_order=True).agg("name", "label")
    shared = shared.filter(pl.col("name").list.len() > 1)
    clashes = [
        f"{id_} is {known[0]} in {labels[0]} and {known[-1]} in {labels[-1]}"
        for id_, known, labels in shared.iter_rows()
        if known[0] != known[-1] and not names.likeness(known[0], known[-1], loose=True)
    ]
    if 2 * len(clashes) > shared.height:
        raise InputError(
            f"Ids must mean the same person in every body, but {some(clashes, 2)}. Make them "
            "unique, for example by putting the state in front."
        )


def _described(seat: _Seat) -> tuple[str | None, ...]:
    return seat.name, seat.body, seat.session, seat.id


def _frame(rows: Sequence[tuple[str | None, ...]], *columns: str) -> pl.DataFrame:
    return pl.DataFrame(rows, dict.fromkeys((*SEAT_KEYS, "id", *columns), pl.String), orient="row")
