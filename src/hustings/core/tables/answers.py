"""Answers to a questionnaire."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from hustings.core.notes import Note
from hustings.core.result import dropped
from hustings.errors import InputError
from hustings.numerics.arrays import Ints

MAX_LEVELS = 21


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers:
    """Binary or ordered answers.

    Attributes:
        members: ``id, name, party`` as text, with any further columns. Ids are unique.
        items: ``item`` as text, one row per question.
        levels: (members, items) int8: the answer's place in ``scale`` from 1, or 0 for none.
        scale: The possible answers, lowest first.
        dropped: What has been left out so far, and why.
        notes: What was assumed in reading them.
        body: With ``session``, whose ordered votes these are; neither, for a questionnaire.
    """

    members: pl.DataFrame
    items: pl.DataFrame
    levels: Ints
    scale: tuple[str, ...]
    dropped: pl.DataFrame = field(default_factory=dropped)
    notes: tuple[Note, ...] = ()
    body: str | None = None
    session: str | None = None

    def __post_init__(self) -> None:
        shape = (self.members.height, self.items.height)
        if self.levels.shape != shape or self.levels.dtype != np.int8:
            raise InputError(f"Answers must be int8 of shape {shape}; got {self.levels.shape}.")

    @property
    def label(self) -> str:
        """Such as ``assembly 74``; empty for a questionnaire."""
        return " ".join(part for part in (self.body, self.session) if part)
