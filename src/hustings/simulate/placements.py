"""Simulated voters and experts, who place candidates on scales of their own."""

import numpy as np
import polars as pl

from hustings.numerics.arrays import Floats, Ints
from hustings.simulate.citizens import Simulated, field

_ANCHORS = {
    "id": ["Democrats", "Republicans", "President", "Court"],
    "name": ["Democratic Party", "Republican Party", "President", "Supreme Court"],
    "party": ["D", "R", None, None],
    "score": [-1.0, 1.0, 1.4, 0.3],
}


def survey(
    candidates: pl.DataFrame | int = 20,
    raters: int = 1000,
    *,
    reversed_share: float = 0.05,
    seed: int = 0,
) -> Simulated:
    """``rater, id, placement``: each places four anchors, ``self`` and one district's candidates.

    Candidates share a ``district`` if they have one, and are otherwise paired in order. The
    returned candidates include the anchors, and the raters have their ``stretch``.
    """
    random = np.random.default_rng(seed)
    local = field(candidates, random)
    rater, chosen = _by_district(local, raters, random)
    people = pl.concat([local, pl.DataFrame(_ANCHORS)], how="diagonal_relaxed")
    own = random.standard_normal(raters)
    shift = 4 - 0.3 * own + 0.4 * random.standard_normal(raters)
    stretch = random.gamma(8, 1.3 / 8, raters) * np.where(
        random.random(raters) < reversed_share, -1, 1
    )
    noise, blur = (
        random.gamma(4, 1 / 2, raters) ** -0.5,
        random.gamma(8, 1 / 8, people.height) ** -0.5,
    )

    def placed(who: Ints, position: Floats, extra: Floats | float) -> Floats:
        error = noise[who] * extra * random.standard_normal(len(who))
        return np.asarray((shift[who] + stretch[who] * position + error).round(2))

    everyone = np.arange(raters)
    anchors = np.arange(local.height, people.height)
    rater = np.r_[rater, np.repeat(everyone, len(anchors))]
    chosen = np.r_[chosen, np.tile(anchors, raters)]
    others = placed(rater, people["score"].to_numpy()[chosen], blur[chosen])
    rows = pl.concat(
        [
            pl.DataFrame(
                {"rater": everyone + 1, "id": "self", "placement": placed(everyone, own, 1)}
            ),
            pl.DataFrame({"rater": rater + 1, "id": people["id"][chosen], "placement": others}),
        ]
    )
    truth = pl.DataFrame({"rater": everyone + 1, "score": own, "stretch": stretch})
    return Simulated(rows.sort("rater", maintain_order=True), people, truth)


def expert_panel(
    candidates: pl.DataFrame | int = 40, raters: int = 200, *, bias: float = 0.5, seed: int = 0
) -> Simulated:
    """``rater, id, placement, rater_party``: each rates one district's candidates.

    A fair rating is 4 + 1.5 × score. Partisans push everyone ``bias`` away from their own side,
    and the other party's candidates twice that.
    """
    random = np.random.default_rng(seed)
    people = field(candidates, random)
    rater, chosen = _by_district(people, raters, random)
    side = random.choice([-1, 0, 1], raters, p=[0.4, 0.2, 0.4])
    party = np.array(["D", "I", "R"])[side + 1]
    position = people["score"].to_numpy()[chosen]
    opposed = (
        people["party"].fill_null("").to_numpy()[chosen]
        == np.array(["R", "-", "D"])[side + 1][rater]
    )
    rating = 4 + 1.5 * position - bias * side[rater] * (1 + opposed)
    rating += 0.7 * random.standard_normal(len(rater))
    rows = {"rater": rater + 1, "id": people["id"][chosen], "placement": rating.round(2)}
    truth = pl.DataFrame({"rater": np.arange(1, raters + 1), "party": party})
    return Simulated(pl.DataFrame({**rows, "rater_party": party[rater]}), people, truth)


def _by_district(
    people: pl.DataFrame, raters: int, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Each rater beside each candidate of a district drawn for them."""
    seat = (
        pl.col("district").rank("dense") - 1
        if "district" in people.columns
        else pl.col("index") // 2
    )
    seats = people.with_row_index().select("index", seat=seat.cast(pl.Int64))
    homes = pl.DataFrame({"seat": random.integers(seats["seat"].n_unique(), size=raters)})
    pairs = homes.with_row_index("rater").join(seats, on="seat").sort("rater", "index")
    return pairs["rater"].to_numpy().astype(int), pairs["index"].to_numpy().astype(int)
