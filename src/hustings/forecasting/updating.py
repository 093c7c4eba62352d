"""Updating the joint distribution of races on some of their winners and final shares.

A dozen results already leave few of the old nodes with any weight, so new ones are laid out where
the results put the shocks. Expectation propagation (Minka 2001) finds a normal distribution with
the posterior's mean and covariance. The first factor, which is the national swing, then gets its
own skew and tails back (Cseke and Heskes 2011).

``output/page/updating.js`` does the same for winners in a reader's browser.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hustings.forecasting.outcomes import MOST_CELLS, Outcomes
from hustings.numerics.arrays import Bools, Floats
from hustings.numerics.nodes import normal_nodes

SCALES = np.linspace(-4.8, 4.8, 17)  # the sizes of error that are tried, in standard deviations
SWINGS = np.linspace(-6.4, 6.4, 65)  # and the swings, in those of their posterior
SMOOTHING = 0.2  # the width of the kernel that makes a density of the old nodes' swings
STEP, SETTLED, MOST_STEPS = 0.6, 1e-4, 100  # whole steps overshoot when many races agree
_NODES = 1536  # they leave no spread, and so must cover every factor
_LEAST_LEAD = 1e-6  # of a winner


class Prior(NamedTuple):
    """Shocks as ``mean + root @ θ``, where θ is standardised and begins with the swing.

    Attributes:
        mean: (factors,).
        root: (factors, factors), lower triangular.
        swings: (nodes,): the first of θ at each node.
        log_scale: The mean of the logarithm of the errors' scale.
        log_scale_sd: Its standard deviation.
        tail_weight: The chance of a wide error.
    """

    mean: Floats
    root: Floats
    swings: Floats
    log_scale: float
    log_scale_sd: float
    tail_weight: float

    @classmethod
    def of(cls, outcomes: Outcomes) -> "Prior":
        """The signs of θ depend on neither the races' order nor the factors' own signs."""
        weights, mean = outcomes.weights, outcomes.weights @ outcomes.shocks
        centred = outcomes.shocks - mean
        covariance = (centred.T * weights) @ centred + outcomes.spread @ outcomes.spread.T
        # A national vote that is fixed leaves the covariance singular.
        root = np.linalg.cholesky(covariance + np.diag(1e-9 * covariance.diagonal() + 1e-18))
        root *= np.where(((outcomes.loadings @ root) ** 3).sum(axis=0) < 0, -1, 1)
        log_scale = _moments(np.log(outcomes.scale), weights)
        tail_weight = float(weights @ outcomes.tail_weight)
        return cls(mean, root, centred[:, 0] / root[0, 0], *log_scale, tail_weight)


@dataclass(frozen=True, eq=False)
class _Results:
    """The known races. Each one's lead is ``lead + exposure @ θ`` and an error of its own.

    Attributes:
        lead: (races,): its expected share, less its final share or else one half.
        exposure: (races, factors).
        side: (races,): 1 or −1 for the winner's party.
        final: (races,): whether the share is known, and so the lead is exactly zero.
        variance: (races, scales, 2): that of its narrow error and of its wide one.
        log_parts: (2,): the log chance of each of those.
    """

    lead: Floats
    exposure: Floats
    side: Floats
    final: Bools
    variance: Floats
    log_parts: Floats

    def likelihood(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        """Each result's log chance, and its slope and negative curvature in ``mean``.

        All are (races, scales, 2). ``mean`` and ``variance`` are those of ``exposure @ θ``.
        """
        from scipy.special import log_ndtr

        sd = np.sqrt(self.variance + variance[:, None, None])
        side, called = self.side[:, None, None], ~self.final
        z = side * (self.lead + mean)[:, None, None] / sd
        log_height = -0.5 * z**2 - 0.5 * np.log(2 * np.pi)
        log_chance, slope, curvature = log_height - np.log(sd), -z, np.ones_like(z)
        log_chance[called] = log_ndtr(z[called])
        slope[called] = np.exp(log_height[called] - log_chance[called])
        curvature[called] = slope[called] * (slope[called] + z[called])
        return log_chance + self.log_parts, side * slope / sd, curvature / sd**2


class _Fit(NamedTuple):
    """Each result is stood in for by exp(``shift``·e − ``precision``·e²/2), where e = exposure @ θ.

    Attributes:
        mean: (factors,): that of θ.
        root: (factors, factors): the Cholesky factor of its covariance.
        precision: (races,).
        shift: (races,).
        log_scales: (races, scales): the log chance of each scale, given the other results.
        scales: (scales,): the chance of each, given all.
        leads: (races,): each one's expected lead.
    """

    mean: Floats
    root: Floats
    precision: Floats
    shift: Floats
    log_scales: Floats
    scales: Floats
    leads: Floats


def given_results(outcomes: Outcomes, sides: Floats, shares: Floats) -> Outcomes:
    """Given some races' results. Each becomes certain, at its final or its expected share.

    Args:
        sides: (races,): 1 where a Democrat has won, −1 where a Republican has, and otherwise 0.
        shares: (races,): the final share of those races, or NaN if only the winner is known.
    """
    known = sides != 0
    if not known.any():
        return outcomes
    prior, final = Prior.of(outcomes), ~np.isnan(shares[known])
    log_scales = prior.log_scale + prior.log_scale_sd * SCALES
    widths = np.outer(np.exp(log_scales), [1, outcomes.tail_ratio])
    results = _Results(
        lead=outcomes.expected[known] - np.where(final, shares[known], 0.5),
        exposure=outcomes.loadings[known] @ prior.root,
        side=sides[known],
        final=final,
        variance=(outcomes.sd[known, None, None] * widths) ** 2,
        log_parts=np.log(np.maximum([1 - prior.tail_weight, prior.tail_weight], 1e-300)),
    )
    fit = _propagated(results)
    normals, sizes, weights = standard_nodes(outcomes)
    log_density = _swing_log_density(results, fit, prior.swings, outcomes.weights)
    normals[:, 0] = _quantiles(log_density, normals[:, 0])
    log_scale, log_scale_sd = _moments(log_scales, fit.scales)
    settled = shares.copy()
    expected = 0.5 + results.side * np.clip(results.side * fit.leads, _LEAST_LEAD, 0.5)
    settled[known] = np.where(final, shares[known], expected)
    return replace(
        outcomes.settled(known, settled),
        shocks=prior.mean + (fit.mean + normals @ fit.root.T) @ prior.root.T,
        weights=weights,
        scale=np.exp(log_scale + log_scale_sd * sizes),
        tail_weight=np.full(len(weights), prior.tail_weight),
        spread=np.zeros((0, 0)),
    )


def standard_nodes(outcomes: Outcomes) -> tuple[Floats, Floats, Floats]:
    """Standard normals for θ (nodes, factors) and for the errors' scale (nodes,), and weights."""
    races, factors = outcomes.loadings.shape
    half = min(_NODES, MOST_CELLS // races) // 2
    normals, weights = normal_nodes(2 * half, factors + 1)
    column = min(factors, 4)  # the earlier a column, the more evenly it is covered
    sizes = np.concatenate([normals[half:, column][::-1], normals[half:, column]])
    return np.delete(normals, column, axis=1), sizes - weights @ sizes, weights


def _propagated(results: _Results) -> _Fit:
    """Refit all the stand-ins at once, each to its result given the others, until they settle."""
    from scipy.special import log_softmax, softmax

    exposure = results.exposure
    precision, shift = np.zeros((2, len(exposure)))
    before = np.full(exposure.shape[1], np.inf)
    for _ in range(MOST_STEPS):
        covariance = np.linalg.inv(np.eye(len(before)) + (exposure.T * precision) @ exposure)
        mean = covariance @ (shift @ exposure)
        variances = ((exposure @ covariance) * exposure).sum(axis=1)
        centre, variance = _without(exposure @ mean, variances, precision, shift)
        log_chance, slope, curvature = results.likelihood(centre, variance)
        by_scale = np.logaddexp(log_chance[..., 0], log_chance[..., 1])
        given_all = by_scale.sum(axis=0) - 0.5 * SCALES**2
        log_scales = log_softmax(given_all - by_scale, axis=1)
        parts = softmax(log_chance + log_scales[..., None], axis=(1, 2))
        pull = (parts * slope).sum(axis=(1, 2))
        # A result far in the tails would widen the belief. Here it only moves it.
        bend = np.maximum((parts * (curvature - slope**2)).sum(axis=(1, 2)) + pull**2, 0)
        new_precision, new_shift = np.array([bend, pull + centre * bend]) / (1 - bend * variance)
        state = mean + covariance.diagonal()
        if np.abs(state - before).max() < SETTLED:
            break
        before = state
        precision = precision + STEP * (new_precision - precision)
        shift = shift + STEP * (new_shift - shift)
    own = (parts * slope * results.variance).sum(axis=(1, 2))
    leads = results.lead + centre + variance * pull + own
    root = np.linalg.cholesky(covariance)
    return _Fit(mean, root, precision, shift, log_scales, softmax(given_all), leads)


def _without(
    mean: Floats, variance: Floats, precision: Floats, shift: Floats
) -> tuple[Floats, Floats]:
    """The mean and variance of each race's ``exposure @ θ``, without its own stand-in."""
    kept = 1 - precision * variance
    return (mean - variance * shift) / kept, variance / kept


def _swing_log_density(results: _Results, fit: _Fit, old: Floats, weights: Floats) -> Floats:
    """At ``SWINGS``: the fit's normal, times all that it left out of the prior and the results.

    Args:
        old: (nodes,): the prior's swings, which have these ``weights``.
    """
    from scipy.special import logsumexp

    swings = fit.mean[0] + fit.root[0, 0] * SWINGS
    apart = (swings[:, None] - old * np.sqrt(1 - SMOOTHING**2)) / SMOOTHING
    prior = logsumexp(-0.5 * apart**2, b=weights, axis=1)
    log_density: Floats = prior + 0.5 * (swings**2 - SWINGS**2)
    exposure, precision, shift = results.exposure @ fit.root, fit.precision, fit.shift
    means, variances = results.exposure @ fit.mean, (exposure[:, 1:] ** 2).sum(axis=1)
    for place, swing in enumerate(SWINGS):
        centre, variance = _without(means + swing * exposure[:, 0], variances, precision, shift)
        log_chance = results.likelihood(centre, variance)[0] + fit.log_scales[..., None]
        stand_in = (shift * centre - 0.5 * precision * centre**2) / (1 + precision * variance)
        log_density[place] += (logsumexp(log_chance, axis=(1, 2)) - stand_in).sum()
    return log_density


def _quantiles(log_density: Floats, normals: Floats) -> Floats:
    """Carry standard ``normals`` to the distribution with this density at ``SWINGS``."""
    from scipy.special import ndtri, softmax

    mass = np.maximum(softmax(log_density), 1e-300)
    below, above = np.cumsum(mass)[:-1], np.cumsum(mass[::-1])[::-1][1:]
    scores = np.sign(above - below) * ndtri(np.minimum(below, above))
    return np.interp(normals, scores, (SWINGS[:-1] + SWINGS[1:]) / 2)


def _moments(values: Floats, weights: Floats) -> tuple[float, float]:
    mean = float(weights @ values)
    return mean, float(np.sqrt(weights @ (values - mean) ** 2))
