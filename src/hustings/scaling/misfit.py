"""Members who vote no far more often than their place on the scale explains.

That is the mark of an end voting against the middle, which reads as moderation to any method whose
curves only rise or fall.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from hustings.core.notes import CHANGES, Note
from hustings.numerics.arrays import Floats, Ints
from hustings.scaling.blocks import cast_votes
from hustings.wording import command

_NEIGHBOURS = 7  # on each side
_LEAST_RATIO, _LEAST_SURPRISE = 2.5, 5.0
_MOST_NAMED = 8


@dataclass(frozen=True)
class StrayNays:
    """Each member's nays where a yea was predicted, and the number usual among their neighbours."""

    count: Floats
    usual: Floats

    @property
    def ratio(self) -> Floats:
        """Of the count to the usual, which is taken to be at least 1."""
        return np.asarray(self.count / np.maximum(self.usual, 1))

    @property
    def surprise(self) -> Floats:
        """The excess in SDs of a Poisson count, by Anscombe's transformation."""
        return np.asarray(2 * (np.sqrt(self.count + 3 / 8) - np.sqrt(self.usual + 3 / 8)))

    def badly_fitted(self, members: pl.DataFrame) -> pl.DataFrame:
        """``id, name, stray_nays, usual, ratio`` where the excess is large and beyond chance."""
        found = members.select("id", "name").with_columns(
            stray_nays=self.count.astype(np.int64), usual=self.usual, ratio=self.ratio
        )
        return found.filter((self.ratio >= _LEAST_RATIO) & (self.surprise >= _LEAST_SURPRISE))


def among_neighbours(votes: Ints, scores: Floats, count: Floats, error_rates: Floats) -> StrayNays:
    """Set each member's ``count`` beside those of the members with the nearest scores.

    They may have sat in other years, so each is first divided by the ``error_rates`` of the votes
    that they cast.
    """
    order = np.argsort(scores, kind="stable")
    faced = abs(cast_votes(votes)) @ error_rates.astype(np.float32) + 1e-9
    rates = np.pad((count / faced)[order], _NEIGHBOURS, mode="reflect")
    usual = np.empty(len(count))
    usual[order] = np.median(sliding_window_view(rates, 2 * _NEIGHBOURS + 1), axis=1)
    return StrayNays(count, usual * faced)


def badly_fitted_note(members: pl.DataFrame) -> Note:
    """Names the first few of ``members``, a table of ``StrayNays.badly_fitted``."""
    names = members.unique("id", maintain_order=True).select(pl.coalesce("name", "id")).to_series()
    rest = f"; and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return Note(
        "badly-fitted",
        CHANGES,
        "Badly fitted, with far more unexplained nays than their neighbours on the scale: {names}. "
        "A member who votes no with the other side may be at an end, but is scored as a moderate.",
        f"Try {command('scale unfolding', 'unfolding')}.",
        names="; ".join(names[:_MOST_NAMED]) + rest,
    )
