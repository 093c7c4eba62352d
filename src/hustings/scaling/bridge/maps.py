"""The linear maps between each body's own scale and the common one.

    y_s = a_b + c_b · θ_p + error,   error ~ N(0, v_s + c_b² ω²)

for person p's seat s in body b. Both sides of every link are noisy, so least squares would flatten
the maps. Maximum likelihood with each θ_p free (Deming's regression, over any graph of bodies)
does not. ω is how far people really differ between bodies; a questionnaire has its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from hustings.errors import InputError, some
from hustings.numerics.arrays import Bools, Floats, Ints

FEWEST_LINKS = 3  # two people fix a line, and a third shows its error
_MAX_STEPS = 200
_TOLERANCE = 1e-7
_BISECTIONS, _LARGEST_DRIFT = 30, 4.0
_MEDIAN_ERROR = 0.6745  # the median size of a standard normal
# The rest are judgements, meant to catch only two people under one id, or unrelated scales.
_OUTLIER_ERRORS = 4.0
_OUTLIER_GAP = 1.0  # standard deviations of the common scale
_MOST_DISAGREEMENT = 0.75  # the largest ω, on the same scale

_MOST_VARIANCE = 0.9  # of a posterior whose prior has variance 1


@dataclass(frozen=True)
class Seats:
    """One measurement of one person in one body, for each row.

    Attributes:
        body: Numbers from 0.
        person: Numbers from 0.
        value: On the body's own scale, not shrunk by any prior.
        variance: Of ``value``.
        surveyed: Whether the body is the questionnaire.
    """

    body: Ints
    person: Ints
    value: Floats
    variance: Floats
    surveyed: Bools

    def only(self, keep: Bools) -> "Seats":
        return Seats(*(column[keep] for column in vars(self).values()))

    def linked(self) -> Bools:
        """Seats whose holder has another."""
        return np.bincount(self.person)[self.person] > 1

    def totals(self, terms: Floats) -> Floats:
        """For each seat, the sum over its holder's seats."""
        return np.asarray(np.bincount(self.person, terms), np.float64)[self.person]


@dataclass(frozen=True)
class Maps:
    """``a`` and ``c`` for each body, and ω between bodies and for the questionnaire."""

    offset: Floats
    slope: Floats
    drift: float = 0.0
    survey_drift: float = 0.0

    def common(self, seats: Seats) -> Floats:
        """Each measurement on the common scale."""
        return (seats.value - self.offset[seats.body]) / self.slope[seats.body]

    def drifts(self, seats: Seats) -> Floats:
        return np.where(seats.surveyed, self.survey_drift, self.drift)

    def weights(self, seats: Seats) -> Floats:
        """The precision of :meth:`common`."""
        return 1 / (seats.variance / self.slope[seats.body] ** 2 + self.drifts(seats) ** 2)

    def centres(self, seats: Seats) -> Floats:
        """For each seat, the weighted mean of its holder's measurements."""
        weights = self.weights(seats)
        return seats.totals(weights * self.common(seats)) / seats.totals(weights)

    def standardised(self, seats: Seats) -> "Maps":
        """The same maps, with the measurements at mean 0 and SD 1 on the common scale."""
        common = self.common(seats)
        mean, sd = float(common.mean()), float(common.std())
        offset = self.offset + self.slope * mean
        return Maps(offset, self.slope * sd, self.drift / sd, self.survey_drift / sd)


def fit_maps(seats: Seats, labels: Sequence[str]) -> tuple[Maps, Bools]:
    """The maps, and which seats fixed them: all links but those far out of line."""
    used = seats.linked()
    while True:
        links = seats.only(used)
        maps = _settled(links, _start(links, labels).standardised(seats)).standardised(seats)
        if not max(maps.drift, maps.survey_drift) < _MOST_DISAGREEMENT:
            raise InputError(
                "People who appear in two bodies have unrelated positions in them, so no one scale "
                "holds both. Check that an id means the same person everywhere, and that the "
                "questionnaire is about the same dimension as the votes."
            )
        weights, gaps = maps.weights(links), maps.common(links) - maps.centres(links)
        others = 1 - weights / links.totals(weights)
        errors = np.abs(gaps) * np.sqrt(weights / others)
        # Outliers inflate ω, and so would hide.
        errors /= np.clip(np.median(errors) / _MEDIAN_ERROR, 0.5, 1)
        wild = np.bincount(links.person, far_apart(gaps / others, errors))[links.person] > 0
        if not wild.any():
            return maps, used
        used[np.flatnonzero(used)[wild]] = False


def far_apart(gaps: Floats, errors: Floats) -> Bools:
    """Whether gaps on the common scale, also given in standard errors, suggest two people."""
    return (np.abs(gaps) > _OUTLIER_GAP) & (np.abs(errors) > _OUTLIER_ERRORS)


def response(links: Seats, maps: Maps, errors: Floats) -> tuple[Floats, Floats]:
    """How the best maps follow ``errors`` (links, cases) in :meth:`Maps.common`.

    Returns:
        Two of (bodies, cases): each body's measurements should fall by ``first + second · θ``.
        The first body is held still.
    """
    from scipy import sparse

    def matrix(values: Floats, columns: Ints, width: int) -> Any:
        return sparse.csr_array((values, (np.arange(len(values)), columns)), (len(values), width))

    bodies, weights = len(maps.slope), maps.weights(links)
    root = np.sqrt(weights)
    design = sparse.hstack(
        [matrix(root * term, links.body, bodies)[:, 1:] for term in (1.0, maps.centres(links))]
    )
    people = matrix(root / np.sqrt(links.totals(weights)), links.person, links.person.max() + 1)
    design = design - people @ (people.T @ design)
    information = (design.T @ design).toarray()
    information += 1e-12 * np.diag(information.diagonal() + 1)
    moves = np.linalg.solve(information, design.T @ (root[:, None] * errors))
    first, second = np.pad(moves.reshape(2, bodies - 1, -1), ((0, 0), (1, 0), (0, 0)))
    return first, second


def _start(links: Seats, labels: Sequence[str]) -> Maps:
    """Join bodies one by one, matching the mean and spread of the people they share."""
    count = len(labels)
    offset, slope, group = np.zeros(count), np.ones(count), np.full(count, -1)
    position = np.full(links.person.max(initial=0) + 1, np.nan)
    while (group < 0).any():
        position[:] = np.nan
        waiting = np.flatnonzero(group < 0)
        body = leader = waiting[np.bincount(links.body, minlength=count)[waiting].argmax()]
        while True:
            group[body], here = leader, links.body == body
            position[links.person[here]] = Maps(offset, slope).common(links.only(here))
            placed = ~np.isnan(position[links.person]) & (group[links.body] < 0)
            shared = np.bincount(links.body[placed], minlength=count)
            if shared.max() < FEWEST_LINKS:
                break
            body = shared.argmax()
            here = placed & (links.body == body)
            own, common = links.value[here], position[links.person[here]]
            sign = 1 if np.cov(own, common)[0, 1] >= 0 else -1
            slope[body] = sign * (own.std() + 1e-3) / (common.std() + 1e-3)
            offset[body] = own.mean() - slope[body] * common.mean()
    if len(leaders := np.unique(group)) > 1:
        named = [f"({some(np.array(labels)[group == leader], 4)})" for leader in leaders]
        raise InputError(
            f"The bodies fall into {len(named)} groups that share fewer than {FEWEST_LINKS} "
            f"people, so no one scale holds them: {some(named, 6)}. Add a questionnaire that their "
            "members answered, give each person one id everywhere, or leave a group out."
        )
    return Maps(offset, slope)


def _settled(links: Seats, maps: Maps) -> Maps:
    """Gauss-Newton steps, between which ω is set to explain what is left."""
    for _ in range(_MAX_STEPS):
        maps = _with_drifts(links, maps)
        gaps = maps.common(links) - maps.centres(links)
        shift, stretch = (part[:, 0] for part in response(links, maps, gaps[:, None]))
        damping = max(1.0, 2 * np.abs(stretch).max())
        offset = maps.offset + maps.slope * shift / damping
        maps = replace(maps, offset=offset, slope=maps.slope * (1 + stretch / damping))
        if max(np.abs(shift).max(), np.abs(stretch).max()) < _TOLERANCE:
            break
    return maps


def _with_drifts(links: Seats, maps: Maps) -> Maps:
    """Each ω makes a chi-squared equal its degrees of freedom."""

    def repeats(seats: Seats) -> int:
        return len(seats.person) - len(np.unique(seats.person))

    def solved(seats: Seats, with_drift: Callable[[float], Maps]) -> Maps:
        low, high, freedom = 0.0, _LARGEST_DRIFT, repeats(seats) * free_share
        for _ in range(_BISECTIONS if freedom else 0):
            trial = with_drift((low + high) / 2)
            misfit = trial.weights(seats) @ (trial.common(seats) - trial.centres(seats)) ** 2
            if misfit > freedom:
                low = (low + high) / 2
            else:
                high = (low + high) / 2
        return with_drift(low)

    free_share = max(repeats(links) - 2 * (len(maps.slope) - 1), 1) / repeats(links)
    voted = solved(links.only(~links.surveyed), lambda drift: replace(maps, drift=drift))
    if not links.surveyed.any():
        return voted
    return solved(links, lambda drift: replace(voted, survey_drift=drift))


@dataclass(frozen=True)
class Bridge:
    """The fitted maps.

    Attributes:
        ids: The people, in the order of their numbers in ``seats``.
        used: The seats that fixed the maps.
    """

    ids: pl.Series
    seats: Seats
    maps: Maps
    used: Bools

    def disagree(self, one: Ints, other: Ints) -> Bools:
        """Whether each pair of seats is too far apart to be one person's."""
        common, variance = self.maps.common(self.seats), 1 / self.maps.weights(self.seats)
        gaps = common[one] - common[other]
        return far_apart(gaps, gaps / np.sqrt(variance[one] + variance[other]))


@dataclass(frozen=True)
class CommonDraws:
    """``people`` is (draws, people). A body's own score x is at ``shift + stretch · x``.

    Those two are (draws, bodies).
    """

    people: Floats
    shift: Floats
    stretch: Floats


def fit_bridge(rows: pl.DataFrame, ids: pl.Series, labels: Sequence[str]) -> Bridge:
    """From the bodies' ``seats`` tables end to end, and the id of each seat's holder.

    A posterior mean m of variance s² has been pulled towards its body's mean. Dividing out the
    prior leaves the measurement m/(1 − s²), of variance s²/(1 − s²).
    """
    kept = 1 - np.clip(rows["se"].to_numpy() ** 2, 1e-8, _MOST_VARIANCE)
    people = ids.unique(maintain_order=True)
    seats = Seats(
        body=rows["label"].cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.int64),
        person=ids.cast(pl.Enum(people)).to_physical().to_numpy().astype(np.int64),
        value=rows["score"].to_numpy() / kept,
        variance=1 / kept - 1,
        surveyed=rows["surveyed"].to_numpy(),
    )
    return Bridge(people, seats, *fit_maps(seats, labels))


def common_draws(bridge: Bridge, local: Floats, seed: int) -> CommonDraws:
    """Carry each of the ``local`` draws (draws, seats) through the maps' linear response.

    A person's prior is the spread of the body that measures them best. Each draw is standardised.
    """
    from scipy import sparse

    seats, maps, rng = bridge.seats, bridge.maps, np.random.default_rng(seed)
    count, weights = len(local), maps.weights(seats)
    offset, slope = maps.offset[seats.body], maps.slope[seats.body]
    errors = (local - local.mean(axis=0)).T * (np.sqrt(1 + seats.variance) / slope)[:, None]
    errors += maps.drifts(seats)[:, None] * _noise(rng, errors.shape)
    shift, stretch = response(seats.only(bridge.used), maps, errors[bridge.used])

    by_weight = np.lexsort((-weights, seats.person))
    home = by_weight[np.unique(seats.person[by_weight], return_index=True)[1]]
    rows = np.concatenate([np.arange(len(weights)), home])
    weights = np.concatenate([weights, slope[home] ** 2])
    values = np.concatenate([maps.common(seats), -offset[home] / slope[home]])
    errors = np.vstack([errors, _noise(rng, (len(home), count)) / slope[home, None]])
    person, body = seats.person[rows], seats.body[rows]
    shares = weights / np.bincount(person, weights)[person]
    average = sparse.csr_array((shares, (person, np.arange(len(rows)))))
    best = (average @ values)[:, None]
    people = (best + average @ (errors - shift[body] - stretch[body] * best[person])).T

    mean, sd = people.mean(axis=1, keepdims=True), people.std(axis=1, ddof=1, keepdims=True)
    factor = (1 - stretch.T) / maps.slope
    return CommonDraws(
        (people - mean) / sd, (-maps.offset * factor - shift.T - mean) / sd, factor / sd
    )


def _noise(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Standard normals whose rows have mean 0, so that they move no estimate."""
    noise = rng.standard_normal(shape)
    return np.asarray(noise - noise.mean(axis=1, keepdims=True))
