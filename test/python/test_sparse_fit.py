import pickle

import numpy as np
import pytest
import scipy.sparse
from systems import assert_close, random_array

import clsolve

pytestmark = pytest.mark.filterwarnings("error::clsolve.AccuracyWarning")


def differences(n):
    return scipy.sparse.diags([-1.0, 1.0], [0, 1], shape=(n - 1, n))


def gradient(side):
    line, same = differences(side), scipy.sparse.identity(side)
    parts = [scipy.sparse.kron(line, same), scipy.sparse.kron(same, line)]
    return scipy.sparse.csr_array(scipy.sparse.vstack(parts))


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("nullity", [0, 2])
def test_it_agrees_with_the_pseudo_inverse(dtype, wide, nullity):
    a = random_array((40, 15), dtype) * (random_array((40, 15), seed=2) > 0.5)
    a[:, :nullity] = a[:, 5 : 5 + nullity]
    a = a.T if wide else a
    b = random_array((len(a), 2), dtype, 3)
    fit = clsolve.lstsq(scipy.sparse.csc_array(a), b)
    x, norms, rank, condition = fit
    expected = np.linalg.pinv(a.astype("D"), 1e-12) @ b
    assert_close(x, expected)
    np.testing.assert_allclose(norms, np.linalg.norm(b - a @ expected, axis=0), atol=1e-5)
    assert (x.dtype, rank, fit.used_qr) == (dtype, 15 - nullity, False)
    assert not pickle.loads(pickle.dumps(fit)).used_qr
    scaled = np.linalg.svd(a / np.linalg.norm(a, axis=int(wide), keepdims=True))[1]
    assert condition == pytest.approx(scaled[-1] / scaled[0], rel=0.5, abs=1e-6)


def test_a_gradient_far_too_large_to_be_dense():
    a = gradient(300)
    x = np.round(9 * random_array(a.shape[1]))
    # Each of these circulates round one cell, so it is orthogonal to every gradient.
    line, same = differences(300), scipy.sparse.identity(299)
    curl = scipy.sparse.hstack([scipy.sparse.kron(same, line), -scipy.sparse.kron(line, same)])
    residual = curl.T @ np.round(9 * random_array(299**2, seed=2))
    fit = clsolve.lstsq(a, a @ x + residual)
    assert_close(fit.x, x - x.mean())
    assert_close(fit.residual_norms, np.linalg.norm([residual], axis=1))
    assert (fit.rank, fit.used_qr) == (300**2 - 1, False)
    assert_close(clsolve.lstsq(a.T, a.T @ (a @ x) + 1).x, a @ x)


def test_second_differences_beyond_the_normal_equations():
    n = 100_000
    a = (differences(n + 1) @ differences(n + 2)).T
    x = np.round(9 * random_array(n))
    fit = clsolve.lstsq(a, a @ x + 1)
    assert_close(fit.x, x)
    assert fit.reciprocal_condition < 1e-8


def test_a_large_tolerance_goes_on_to_qr_or_warns():
    a = np.array([[1, 1], [1, 1.001], [1, 0.999]])
    b = np.array([1.0, 2, 4])
    fit = clsolve.lstsq(scipy.sparse.csr_array(a), b, 0.01)
    assert (fit.rank, fit.used_qr) == (1, True)
    assert_close(fit.x, clsolve.lstsq(a, b, 0.01).x)
    assert not clsolve.lstsq(scipy.sparse.csr_array(a), b)._replace(x=None).used_qr
    with pytest.warns(clsolve.AccuracyWarning, match="ill-conditioned"):
        clsolve.lstsq(scipy.sparse.csr_array(a), b, 0.01, dense_limit=5)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 4)])
def test_no_entries(shape):
    fit = clsolve.lstsq(scipy.sparse.csr_array(shape), np.ones(shape[0]))
    assert fit.rank == 0
    np.testing.assert_array_equal(fit.x, np.zeros(shape[1]))


def test_bad_input():
    a, b = gradient(3), np.ones(12)
    with pytest.raises(clsolve.SolveError, match="of A is NaN"):
        clsolve.lstsq(a * np.nan, b)
    with pytest.raises(clsolve.SolveError, match="of X is NaN"):
        clsolve.lstsq(a * 1e-300, b * 1e300)
    with pytest.raises(ValueError, match="has the shape"):
        clsolve.lstsq(a, b[1:])
    with pytest.raises(ValueError, match="cannot be negative"):
        clsolve.lstsq(a, b, dense_limit=-1)
    with pytest.raises(ValueError, match="only for a sparse"):
        clsolve.lstsq(a.toarray(), b, dense_limit=0)
