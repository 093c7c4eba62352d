"""Link the bodies' seats, map them onto one scale, and make the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from hustings.core.notes import ASSUMPTION, CHANGES, Note
from hustings.core.result import detail, diagnostic
from hustings.core.tables.rollcalls import natural_order
from hustings.errors import some
from hustings.numerics.arrays import Floats
from hustings.scaling.benches import Bench
from hustings.scaling.bridge.local import LocalFit
from hustings.scaling.bridge.maps import Bridge, CommonDraws, common_draws, fit_bridge
from hustings.scaling.bridge.seat_links import SeatLinks, link_seats
from hustings.scaling.chains import interval_columns
from hustings.scaling.orientation import Anchors, orient
from hustings.scaling.scores import Scores
from hustings.wording import option

_WEAK = 0.25  # the standard error of a body's stretch, as a share of it
_FIT = ("correct", "apre", "gmp", "converged")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BridgedScores(Scores):
    """One row per person, with the latest ``body`` and how many ``seats`` they held.

    ``details`` has ``bodies`` (each one's map and median), ``seats`` (each person in each body),
    and the ``links`` made by name and the ``ambiguous`` ones that were not.

    Attributes:
        benches: Those who sat together in each body, with draws of their records there.
    """

    benches: tuple[Bench, ...]
    bodies: pl.DataFrame = detail()
    bridges: int = diagnostic()

    def headline(self) -> list[str]:
        return [
            f"{self.table.height:,} people in {self.bodies.height:,} separately scaled bodies, "
            f"joined through {self.bridges:,} who are in more than one."
        ]

    def _is_of_chambers(self) -> bool:
        return True

    def _benches(self) -> list[Bench]:
        return list(self.benches)

    def plot_bodies(self) -> Any:
        """Each body's median member, with its interval."""
        from hustings.scaling.charts import ranked_positions

        medians = self.bodies.select(
            id="label",
            name="label",
            party=pl.lit(None, pl.String),
            score="median",
            lower="median_lower",
            upper="median_upper",
        )
        return ranked_positions(medians, "The median member of each body")


def join_bodies(
    fits: Sequence[LocalFit],
    given_ids: Mapping[int, str | None],
    *,
    anchor: Anchors,
    min_votes: int | None,
    seed: int,
) -> BridgedScores:
    """Sign, summarise and label the draws. For ``given_ids``, see :func:`link_seats`."""
    seats = pl.concat([fit.seats for fit in fits])
    linked, bridge = _consistent_links(seats, given_ids)
    local = np.hstack([fit.draws for fit in fits]).astype(np.float64)
    draws = common_draws(bridge, local, seed)
    seats = seats.with_columns(id=bridge.ids[bridge.seats.person])
    people = (
        seats.sort(~pl.col("surveyed"), maintain_order=True)
        .group_by("id")
        .agg(pl.col("name", "party", "state", "body").drop_nulls().last(), seats=pl.len())
    )
    people = bridge.ids.to_frame("id").join(people, on="id", maintain_order="left")
    orientation = orient(people, draws.people.mean(axis=0)[:, None], anchor)
    draws = CommonDraws(*(part * orientation.signs[0] for part in vars(draws).values()))
    body = bridge.seats.body
    mapped = draws.shift[:, body] + draws.stretch[:, body] * local
    sitting = [np.flatnonzero((body == b) & seats["sitting"].to_numpy()) for b in range(len(fits))]
    medians = np.column_stack([np.median(mapped[:, rows], axis=1) for rows in sitting])
    bodies = _bodies(fits, bridge, draws, medians)
    benches = [
        _bench(seats[rows], mapped[:, rows])
        for rows in sitting
        if not seats["surveyed"][int(rows[0])]
    ]
    seats = seats.select(
        *("id", "name", "party", "body", "session"),
        *(pl.Series(name, column) for name, column in interval_columns(mapped[..., None]).items()),
        "votes",
        own_score=pl.col("score") * np.sign(draws.stretch.mean(axis=0))[body],
        bridge=pl.Series(bridge.used),
    )
    order = natural_order(bridge.ids).to_numpy()
    ordered = draws.people[:, order, None]
    table = people[order].with_columns(**interval_columns(ordered))
    known = [name for name in ("state", "body") if table[name].count()]
    converged = bool(bodies["converged"].all())
    survey_drift = bridge.maps.survey_drift if bridge.seats.surveyed.any() else None
    return BridgedScores(
        title="Ideal points bridged across bodies",
        table=table.select("id", "name", "party", "score", "se", "lower", "upper", *known, "seats"),
        bodies=bodies,
        benches=tuple(benches),
        details={"seats": seats, "links": linked.links, "ambiguous": linked.ambiguous},
        bridges=len(np.unique(bridge.seats.person[bridge.used])),
        diagnostics={
            "bodies": len(fits),
            "drift": bridge.maps.drift,
            "questionnaire_drift": survey_drift,
            "converged": converged,
        },
        settings={
            "method": "bridge",
            "draws": len(local),
            "min_votes": min_votes,
            "seed": seed,
            "sign": orientation.rule,
        },
        dropped=pl.concat([fit.dropped for fit in fits]),
        notes=(
            *_warnings(bodies, bridge, linked),
            *(note for fit in fits for note in fit.notes),
            *orientation.notes,
        ),
        publishers=tuple(sorted({name for fit in fits for name in fit.publishers})),
        draws=ordered[None].astype(np.float32),
    )


def _consistent_links(
    seats: pl.DataFrame, given_ids: Mapping[int, str | None]
) -> tuple[SeatLinks, Bridge]:
    """Link seats and fit the maps, undoing each link by name that the positions contradict."""
    labels = seats["label"].unique(maintain_order=True).to_list()
    apart: set[int] = set()
    while True:
        linked = link_seats(seats, given_ids, apart)
        bridge = fit_bridge(seats, linked.ids, labels)
        later, earlier = np.array(linked.pairs, np.int64).reshape(-1, 2).T
        contradicted = later[bridge.disagree(later, earlier)]
        if not len(contradicted):
            return linked, bridge
        apart.update(contradicted.tolist())


def _bench(seats: pl.DataFrame, draws: Floats) -> Bench:
    labels = {name: label for name in ("body", "session") if (label := seats[name][0])}
    return Bench(labels, seats.select("id", "name", "party"), draws.astype(np.float32))


def _bodies(
    fits: Sequence[LocalFit], bridge: Bridge, draws: CommonDraws, medians: Floats
) -> pl.DataFrame:
    body = bridge.seats.body
    median = interval_columns(medians[..., None])
    labels = pl.concat([fit.seats.select("label", "body", "session").head(1) for fit in fits])
    figures = pl.DataFrame([dict(fit.diagnostics) for fit in fits], infer_schema_length=None)
    return labels.with_columns(
        members=np.bincount(body),
        bridges=np.bincount(body[bridge.used], minlength=len(fits)),
        median=median["score"],
        median_lower=median["lower"],
        median_upper=median["upper"],
        shift=draws.shift.mean(axis=0),
        shift_se=draws.shift.std(axis=0),
        stretch=np.abs(draws.stretch.mean(axis=0)),
        stretch_se=draws.stretch.std(axis=0),
    ).hstack(figures.select(_FIT))


def _warnings(bodies: pl.DataFrame, bridge: Bridge, linked: SeatLinks) -> list[Note]:
    unsettled = bodies.filter(~pl.col("converged"))["label"]
    weak = bodies.filter(pl.col("stretch_se") > _WEAK * pl.col("stretch"))["label"]
    wild = bridge.ids[np.unique(bridge.seats.person[bridge.seats.linked() & ~bridge.used])]
    notes = []
    if len(unsettled):
        text = "The fit has NOT converged for {bodies}. Do not rely on their positions."
        notes.append(Note("not-converged", CHANGES, text, bodies=some(unsettled)))
    if len(weak):
        text = "Few or similar people tie {bodies} to the rest: treat those positions as rough."
        notes.append(Note("weak-link", CHANGES, text, bodies=some(weak)))
    if len(wild):
        text = "Far apart in different bodies, so not used as bridges: {ids}. See the seats table."
        notes.append(Note("outlying-bridges", ASSUMPTION, text, ids=some(wild)))
    if linked.ambiguous.height:
        notes.append(
            Note(
                "ambiguous-links",
                ASSUMPTION,
                "{count:,} ambiguous links by name were not made ({names}).",
                "The ambiguous table lists them; correct its ids and give it as "
                f"{option('overrides')}.",
                count=linked.ambiguous.height,
                names=some(linked.ambiguous["name"].unique(maintain_order=True)),
            )
        )
    return notes
