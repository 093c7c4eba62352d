"""Estimated positions: the result of every scaling method."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from hustings.core.parties import party_name
from hustings.core.result import detail, diagnostic
from hustings.core.tables.rollcalls import RollCalls, publishers_of
from hustings.errors import InputError, some
from hustings.output.figures import chance, position
from hustings.scaling.benches import Bench, sittings
from hustings.scaling.drawn import Drawn
from hustings.scaling.orientation import rows_of
from hustings.scaling.spells import spell_pairs

_SHOWN = ("id", "name", "party", "body", "congress", "session", "cycle", "district", "score")
_SHOWN_AFTER = ("score2", "se", "lower", "upper", "correct")
_MOST_PARTIES = 4
_SMALL_PARTY = 0.05  # of the members: the headline leaves it out


@dataclass(frozen=True, kw_only=True)
class ChartChoice:
    """What the chart shows.

    Attributes:
        label: The id or name of a member to name on the map or among the careers. May be repeated.
        cutting_lines: Draw every vote's cutting line on the map.
        vote: Draw this one vote, with its misclassified members ringed.
    """

    label: tuple[str, ...] = ()
    cutting_lines: bool = False
    vote: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Scores(Drawn):
    """Positions, with higher scores more conservative.

    ``table`` starts ``id, name, party, score``. Where they apply it adds ``score2``, ``se``,
    ``se2``, a 95% interval ``lower, upper``, and ``congress``, ``session`` or ``cycle``.
    """

    def headline(self) -> list[str]:
        lines = [_standing(self.table.drop_nulls("score"))]
        if not any(self.table[name].count() for name in ("se", "lower") if name in self.table):
            lines.append("These scores have no intervals, so small differences may be noise.")
        return lines

    def preview(self) -> pl.DataFrame:
        """The two ends of the scale; in a long table, each member's last row."""
        columns = [name for name in (*_SHOWN, *_SHOWN_AFTER) if name in self.table.columns]
        rows = self.table.select(columns)
        if "district" in columns and not rows["district"].count():  # as in a Senate
            rows = rows.drop("district")
        if rows.height > 20:
            rows = rows.unique("id", keep="last", maintain_order=True)
        ranked = rows.sort("score", nulls_last=True, maintain_order=True)
        return ranked if ranked.height <= 20 else pl.concat([ranked.head(8), ranked.tail(8)])

    def plot(self) -> Any:
        """Positions with their intervals, or a map when there are two dimensions."""
        from hustings.scaling import charts

        if "score2" in self.table.columns:
            return charts.position_map(self.table, self.title)
        return charts.ranked_positions(self.table, self.title)

    def to_arviz(self) -> Any:
        """The draws as the ``xarray.DataTree`` that ArviZ works on.

        ArviZ before version 1 needs ``arviz.from_datatree`` around it.
        """
        import xarray as xr

        return xr.DataTree.from_dict({"posterior": xr.Dataset(self._drawn())})

    def _drawn(self) -> dict[str, Any]:
        """Each quantity that has draws, as a labelled array."""
        import xarray as xr

        draws = self._required_draws()
        chains, count, _, dims = draws.shape
        axes = {"chain": range(chains), "draw": range(count), "id": self._labels(self.table, "id")}
        return {"score": xr.DataArray(draws, coords=axes | {"dimension": range(1, dims + 1)})}

    @staticmethod
    def _labels(frame: pl.DataFrame, column: str) -> list[str]:
        """A column's values, followed by the body and session if they repeat."""
        if not frame[column].is_duplicated().any():
            return frame[column].to_list()
        parts = [name for name in (column, "body", "session") if name in frame.columns]
        return frame.select(pl.concat_str(parts, separator=" ")).to_series().to_list()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class RollCallScores(Scores):
    """Positions from votes, with each member's ``votes, errors, correct, gmp`` in ``table``.

    Attributes:
        sessions: The screened votes that were fitted.
        unit_circle: Whether the method bounds its members by that circle.
        view: What :meth:`plot` shows.
        items: Each vote's fit and cutting line: the points ``x`` with ``normal · x = cutpoint``,
            where the unit vector ``normal`` (``normal2``, ...) points to the yeas.
        choices: How many yeas and nays were fitted, of which ``errors`` are misclassified.
        apre: The aggregate proportional reduction in error, against predicting each majority.
        gmp: The geometric mean probability of the choices, if the method gives probabilities.
        abstentions: How many the input marks, if any. They count as neither yea nor nay.
    """

    sessions: tuple[RollCalls, ...]
    unit_circle: bool = False
    view: ChartChoice = field(default_factory=ChartChoice)
    items: pl.DataFrame = detail()
    choices: int = diagnostic()
    errors: int = diagnostic()
    correct: float = diagnostic()
    apre: float = diagnostic()
    log_likelihood: float | None = diagnostic(optional=True)
    gmp: float | None = diagnostic(optional=True)
    abstentions: int | None = diagnostic(optional=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        publishers = {*self.publishers, *publishers_of(self.sessions)}
        object.__setattr__(self, "publishers", tuple(sorted(publishers)))

    def headline(self) -> list[str]:
        standing, *rest = super().headline()
        fit = f"The scores classify {self.correct:.1%} of choices on {self.items.height:,} votes."
        return [standing, " ".join([fit, *rest]), *self._likeliest_median()]

    def _likeliest_median(self) -> list[str]:
        """In the last session."""
        if "p_median" not in self.table.columns:
            return []
        bench = self._benches()[-1]
        rows = self.table[bench.members["row"]].sort("p_median", descending=True)
        who, likely = rows.select(pl.coalesce("name", "id"), "p_median").row(0)
        when = f" in {bench.labels['session']}" if self._time() else ""
        return [f"The likeliest median member{when} is {who}, at {chance(likely)}."]

    def _is_of_chambers(self) -> bool:
        return True

    def _benches(self) -> list[Bench]:
        draws, table, benches = self._first_dimension(), self.table.with_row_index("row"), []
        for part in self.sessions:
            scored = _within(table, part).select("id", "name", "party", "row")
            for sitting in sittings(part):
                sat = scored.filter(pl.col("id").is_in(sitting.ids.implode()))
                benches.append(Bench(sitting.labels, sat, draws[:, sat["row"]], sitting.vote))
        return benches

    def _spells(self) -> list[tuple[int, int]]:
        if len(self.sessions) > 1:  # a member then has a row for each session already
            return []
        return spell_pairs(self.sessions[0])

    def remarks(self) -> list[str]:
        lines = [f"The share of errors removed (APRE) is {self.apre:.3f}."]
        if self.gmp is not None:
            lines.append(f"The mean probability of the votes cast (GMP) is {self.gmp:.3f}.")
        if self.abstentions:
            lines.append(f"Abstentions, which count as absences: {self.abstentions:,}.")
        return lines

    def plot(self) -> Any:
        """Careers if members are scored in several sessions; else as for any scores."""
        view = self.view
        if view.vote is not None:
            return self.plot_vote(view.vote)
        if self._time() and not view.cutting_lines:
            return self.plot_careers(*self._ids(view.label))
        if "score2" in self.table.columns or view.label or view.cutting_lines:
            return self.plot_map(*view.label, cutting_lines=view.cutting_lines)
        return super().plot()

    def plot_map(self, *members: str | int, cutting_lines: bool = False) -> Any:
        """Two dimensions, with the ``members`` (ids or names) labelled, and perhaps all lines.

        A member of several sessions is drawn in the last.
        """
        from hustings.scaling.charts import position_map

        if "score2" not in self.table.columns:
            raise InputError("A map, its labels and its cutting lines need two dimensions.")
        return position_map(
            self.table.unique("id", keep="last", maintain_order=True),
            self.title,
            unit_circle=self.unit_circle,
            named=self._ids(members),
            lines=self.items if cutting_lines else None,
        )

    def _ids(self, members: Sequence[str | int]) -> list[str]:
        rows = [rows_of(self.table, str(member), "The label")[0] for member in members]
        return [self.table["id"][row] for row in rows]

    def plot_careers(self, *ids: str | int) -> Any:
        """The first dimension over time, with the members ``ids`` picked out by name."""
        time, named = self._time(), [str(id_) for id_ in ids]
        if time is None:
            raise InputError("Careers need members who are scored in two or more sessions.")
        if unknown := [id_ for id_ in named if id_ not in self.table["id"]]:
            raise InputError(f"No member has the id {some(unknown)}. See .table for the ids.")
        return self._careers_chart(time, named)

    def _careers_chart(self, time: str, named: list[str]) -> Any:
        from hustings.scaling.charts import careers

        return careers(self.table, time, self.title, named)

    def _time(self) -> str | None:
        """The column of sessions, if some member is in more than one."""
        members = self.table.n_unique("id")
        for name in ("congress", "session"):
            if name in self.table.columns and self.table.n_unique(["id", name]) > members:
                return name
        return None

    def plot_vote(self, item: str | int, session: str | int | None = None) -> Any:
        """One vote's yeas, nays and cutting line. Name the ``session`` if there are several."""
        from hustings.scaling import charts

        found = []
        for part in self.sessions:
            column = part.items["item"].index_of(str(item))
            if column is not None and (
                session is None or str(session) in (part.session, part.label)
            ):
                found.append((part, column))
        if len(found) != 1:
            problem = "is in several sessions: name one" if found else "was not scaled"
            raise InputError(f"Vote {item!r} {problem}. See .items and .dropped.")
        part, column = found[0]
        votes = part.members.select("id", vote=pl.Series(part.votes[:, column]))
        members = _within(self.table, part).join(votes.filter(pl.col("vote") != 0), on="id")
        line = _within(self.items, part).filter(pl.col("item") == str(item)).row(0, named=True)
        title = f"Vote {item} {part.label}".strip()
        return charts.cutting_line(members, line, title, unit_circle=self.unit_circle)


def _standing(table: pl.DataFrame) -> str:
    """Where the largest parties stand in the last session; without parties, who is at each end."""
    rows, whom = table, f"the {table['id'].n_unique():,} scored"
    for time in ("congress", "session", "cycle"):
        if time in table.columns and table[time].n_unique() > 1:
            last = table[time].max() if table[time].dtype.is_numeric() else table[time][-1]
            rows = table.filter(pl.col(time) == last)
            whom = f"the {rows['id'].n_unique():,} scored in {time} {last!s}"
            break
    parties = rows.drop_nulls("party").group_by("party").agg(pl.median("score"), pl.len())
    parties = parties.filter(pl.col("len") >= _SMALL_PARTY * rows.height)
    parties = parties.sort("len", "party", descending=[True, False]).head(_MOST_PARTIES)
    if parties.height > 1:
        medians = parties.sort("score", "party").select("party", "score").rows()
        *first, final = (f"{party_name(party)} at {position(score)}" for party, score in medians)
        return f"Among {whom}, the party medians put {', '.join(first)} and {final}."
    ends = rows.sort("score", maintain_order=True).select(pl.coalesce("name", "id"), "score")
    if ends.is_empty():
        return "Nobody could be scored."
    low, high = (f"{name} at {position(score)}" for name, score in (ends.row(0), ends.row(-1)))
    return f"Among {whom}, the scale runs from {low} to {high}."


def _within(frame: pl.DataFrame, part: RollCalls) -> pl.DataFrame:
    """The rows of one session, where the frame tells sessions apart."""
    labels = {"congress": part.session, "session": part.session, "body": part.body}
    for name, label in labels.items():
        if name in frame.columns and label is not None:
            frame = frame.filter(pl.col(name).cast(pl.String) == label)
    return frame
