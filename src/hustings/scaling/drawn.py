"""The tables that any positions with draws can give. Each is made only when it is asked for."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import polars as pl

from hustings.core.result import Result
from hustings.errors import InputError
from hustings.numerics.arrays import Floats
from hustings.scaling import questions
from hustings.scaling.benches import Bench
from hustings.scaling.comparison import Comparison, chosen_pairs
from hustings.wording import option

_OF_ANY = ("ranks", "parties", "draws")
_OF_A_CHAMBER = ("pivots", "pivotal")
_SWITCHERS = "switchers"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Drawn(Result):
    """Positions, and perhaps draws of them.

    Attributes:
        draws: (chains, draws, rows of ``table``, dimensions) from a posterior or a bootstrap.
    """

    draws: Floats | None = None

    def table_names(self) -> list[str]:
        main, *others = super().table_names()
        if self.draws is None:
            return [main, *others]
        chamber = _OF_A_CHAMBER if self._is_of_chambers() else ()
        switchers = [_SWITCHERS] if self._spells() else []
        return [main, *_OF_ANY, *chamber, *switchers, *others]

    def named_table(self, name: str) -> pl.DataFrame:
        """Draws add ``ranks``, ``parties``, ``pivots``, ``pivotal``, ``switchers``, ``draws``."""
        match name:
            case "draws":
                return questions.draws_table(self.table, self._required_draws())
            case "ranks":
                ranks = questions.rank_columns(self.table, self._first_dimension())
                times = [time for time in questions.TIMES if time in self.table.columns]
                rows = self.table.select("id", "name", "party", *times, "score")
                rows = rows.with_columns(**ranks)
                parts = [rows[at] for _, at in questions.rows_by_time(self.table)]
                return pl.concat(part.sort("rank", "score") for part in parts)
            case "parties":
                return questions.party_table(self._benches())
            case "pivots" if self._is_of_chambers():
                return questions.pivot_table(self._benches())
            case "pivotal" if self._is_of_chambers():
                return questions.pivotal_table(self._benches())
            case "switchers":
                return questions.pair_table(self.table, self._first_dimension(), self._spells())
        return super().named_table(name)

    def compare(self, *members: str | int) -> Comparison:
        """The chance that each of ``members`` (ids or names) is left of each other, and the gap.

        One member with a position in several sessions is compared with themself: first with last.
        """
        draws, pairs = self._first_dimension(), chosen_pairs(self.table, members)
        return Comparison(
            title=f"{self.title}: who is left of whom",
            table=questions.pair_table(self.table, draws, pairs),
            notes=self.notes,
            publishers=self.publishers,
        )

    def _required_draws(self) -> Floats:
        if self.draws is None:
            raise InputError(
                f"This fit has no draws. Ask for a posterior or a bootstrap: {option('draws')} for "
                f"irt and unfolding, {option('trials')} for wnominate, {option('bootstrap')} for "
                f"cfscore, or {option('bayes', True)} for placements."
            )
        return self.draws

    def _first_dimension(self) -> Floats:
        """(draws, rows of ``table``), chain after chain."""
        return self._required_draws()[..., 0].reshape(-1, self.table.height)

    def _is_of_chambers(self) -> bool:
        """Whether :meth:`_benches` are members who sat together."""
        return False

    def _benches(self) -> list[Bench]:
        draws, who = self._first_dimension(), self.table.select("id", "name", "party")
        times = questions.rows_by_time(self.table)
        return [Bench(labels, who[rows], draws[:, rows]) for labels, rows in times]

    def _spells(self) -> list[tuple[int, int]]:
        """The rows of each switcher's spell and of their next."""
        return []


Kind = TypeVar("Kind", bound=Drawn)


def ranked(scores: Kind) -> Kind:
    """With each row's ``rank``, its interval and ``p_median`` after ``upper`` in the table.

    A member of several pooled sessions gets the chance of being the median of their last.
    """
    table = scores.table
    chances = np.zeros(table.height)
    for bench in scores._benches():
        chances[bench.members["row"]] = questions.pivot_draws(bench)["median"][1]
    added = questions.rank_columns(table, scores._first_dimension()) | {"p_median": chances}
    after = 1 + max(at for at, name in enumerate(table.columns) if name.startswith("upper"))
    order = [*table.columns[:after], *added, *table.columns[after:]]
    return replace(scores, table=table.with_columns(**added).select(order))
