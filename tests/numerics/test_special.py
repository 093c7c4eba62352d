import numba
import numpy as np
import pytest
from scipy import special as sp

from hustings.numerics.nodes import normal_nodes
from hustings.numerics.special import exp, log, logit, normal, probit, rough_probit_slope


@numba.njit
def evaluate(z, out):
    for i in range(len(z)):
        out[0, i], out[1, i] = exp(z[i]), log(abs(z[i]))
        out[2, i], out[3, i] = normal(z[i])
        out[4, i], out[5, i], out[6, i] = probit(z[i])
        out[7, i], out[8, i], out[9, i] = logit(z[i])


@pytest.mark.parametrize(
    ("dtype", "reach", "error"), [(np.float64, 30, 1e-10), (np.float32, 9, 2e-5)]
)
def test_functions_match_scipy(dtype, reach, error):
    given = np.linspace(-reach, reach, 2000).astype(dtype)
    out = np.empty((10, len(given)), dtype)
    evaluate(given, out)
    z = given.astype(float)
    density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    mills = density / sp.ndtr(z)
    relative = {0: np.exp(z), 2: sp.ndtr(z), 3: density, 5: mills, 8: sp.expit(-z)}
    for row, expected in relative.items():
        np.testing.assert_allclose(out[row], expected, rtol=error)
    absolute = {1: np.log(abs(z)), 4: sp.log_ndtr(z), 7: sp.log_expit(z)}
    for row, expected in (absolute | {9: sp.expit(z) * sp.expit(-z)}).items():
        np.testing.assert_allclose(out[row], expected, rtol=error, atol=error)
    np.testing.assert_allclose(out[6], mills * (mills + z), atol=100 * error)


def test_the_rough_slope_is_as_close_as_it_says():
    z = np.linspace(-30, 30, 6001)
    rough = numba.njit(lambda given: [rough_probit_slope(x) for x in given])(z.astype(np.float32))
    mills = np.exp(-z * z / 2 - sp.log_ndtr(z)) / np.sqrt(2 * np.pi)
    assert (np.abs(rough - mills) < np.where(z < -4, 0.02 * mills, 5e-4)).all()


def test_nodes_integrate_normal_moments_and_far_tails():
    nodes, weights = normal_nodes(1024, 6)
    np.testing.assert_allclose(nodes.T @ (nodes * weights[:, None]), np.eye(6), atol=1e-12)
    np.testing.assert_array_equal(nodes, -nodes[::-1])
    far = weights @ sp.ndtr((nodes[:, 0] - 8) / 0.5)
    assert far == pytest.approx(sp.ndtr(-8 / np.hypot(1, 0.5)), rel=1e-6)
