"""Which end of a scale is positive: one rule for every method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.tables.rollcalls import natural_order
from hustings.errors import InputError, some
from hustings.numerics.arrays import Floats
from hustings.wording import option

Anchors = str | Sequence[str] | None
"""A member's id or name, or one for each dimension in order."""

_SEPARATED = 0.9  # the chance that a member of one party is beyond a member of the other


@dataclass(frozen=True)
class Orientation:
    """Multiply the scores by ``signs`` (dimensions,). ``rule`` says what chose the first."""

    signs: Floats
    rule: str
    notes: tuple[Note, ...]


def orient(members: pl.DataFrame, scores: Floats, anchor: Anchors = None) -> Orientation:
    """Choose signs for ``scores`` (members, dimensions); ``members`` has ``id, name, party``.

    Each dimension's ``anchor`` (an id or a name) is above the mean. Failing that, Republicans are
    above Democrats on the first. Otherwise the first id in sorted order among members at least
    half a standard deviation from the mean is below it.
    """
    centred = scores - scores.mean(axis=0)
    order = natural_order(members["id"]).to_numpy()
    clear = np.abs(centred[order]) >= 0.5 * centred.std(axis=0)
    first = order[clear.argmax(axis=0)]
    signs = np.where(centred[first, np.arange(scores.shape[1])] > 0, -1.0, 1.0)
    rule = f"{members['id'][int(first[0])]} is negative"
    party = members["party"].fill_null("").to_numpy()
    left, right = centred[party == "D", 0], centred[party == "R", 0]
    notes = []
    anchors = listed_anchors(anchor, scores.shape[1])
    for dimension, name in enumerate(anchors):
        place = centred[rows_of(members, name, "The anchor"), dimension].mean()
        signs[dimension] = -1.0 if place < 0 else 1.0
    if anchors:
        later = [f", {name} on dimension {d}" for d, name in enumerate(anchors[1:], 2)]
        rule = f"{anchors[0]} is positive{''.join(later)}"
    elif len(left) and len(right):
        signs[0] = -1.0 if right.mean() < left.mean() else 1.0
        rule = "Republicans are positive"
    else:
        notes.append(
            Note(
                "arbitrary-sign",
                ASSUMPTION,
                "With no Democrats and Republicans to compare, the sign is set so that {rule}.",
                f"Name a conservative with {option('anchor')} to make higher mean more "
                "conservative.",
                rule=rule,
            )
        )
    return Orientation(signs, rule, (*notes, *_separation_notes(members["party"], centred[:, 0])))


def orient_placements(candidates: pl.DataFrame, scores: Floats, anchor: str | None) -> Orientation:
    """The usual rule if there is an anchor or two parties; otherwise the raters' own direction."""
    if anchor is None and not {"D", "R"} <= set(candidates["party"]):
        return Orientation(np.ones(1), "higher placements are positive", ())
    return orient(candidates, scores[:, None], anchor)


def listed_anchors(anchor: Anchors, dims: int) -> list[str]:
    """The anchors of the first dimensions, in order."""
    if anchor is None:
        return []
    several = isinstance(anchor, Sequence) and not isinstance(anchor, str)
    anchors = [str(name) for name in anchor] if several else [str(anchor)]
    if len(anchors) > dims:
        raise InputError(
            f"Give at most one anchor for each dimension: {dims} here; got {some(anchors)}."
        )
    return anchors


def rows_of(members: pl.DataFrame, anchor: str, role: str) -> list[int]:
    """The rows of the one member with this id, name or word of a name. ``role`` leads an error."""
    matches = members["id"] == anchor
    if not matches.any():
        names = members["name"].fill_null("").str.to_lowercase()
        matches = names == anchor.lower()
        if not matches.any():
            matches = names.str.contains(rf"\b{pl.escape_regex(anchor.lower())}\b")
    ids = members["id"].filter(matches).unique(maintain_order=True)
    if len(ids) != 1:
        problem = f"fits {some(ids)}" if len(ids) else "is not among those scaled"
        raise InputError(f"{role} {anchor!r} {problem}. Give one id or name.")
    return matches.arg_true().to_list()


def _separation_notes(parties: pl.Series, scores: Floats) -> list[Note]:
    """Say so if the two largest parties overlap much."""
    sizes = parties.drop_nulls().rename("party").value_counts().sort("count", "party")
    if sizes.height < 2 or sizes["count"][-2] < 2:
        return []
    one, other = sizes["party"][-1], sizes["party"][-2]
    labels = parties.fill_null("").to_numpy()
    ours, theirs = np.sort(scores[labels == one]), scores[labels == other]
    ranks = np.searchsorted(ours, theirs, "left") + np.searchsorted(ours, theirs, "right")
    share = ranks.mean() / (2 * len(ours))
    share = max(share, 1 - share)
    if share >= _SEPARATED:
        return []
    return [
        Note(
            "parties-overlap",
            CHANGES,
            "The first dimension does not separate the parties: it puts only {share:.0%} of "
            "{one}-{other} pairs in the same order. It may show a split within a party.",
            share=float(share),
            one=one,
            other=other,
        )
    ]
