import numpy as np
import pytest
import scipy.sparse
from systems import assert_close, random_array, regular

import clsolve


@pytest.mark.parametrize(
    ("of_a", "of_b"),
    [
        ((7, 4, 4), (4,)),
        ((7, 4, 4), (7, 4, 2)),
        ((7, 4, 4), (4, 3)),
        ((1, 4, 4), (7, 4, 2)),
        ((2, 1, 4, 4), (3, 4, 1)),
        ((3, 40, 40), (3, 40, 2)),
    ],
)
@pytest.mark.parametrize("dtype", "dF")
def test_stacks_broadcast_as_in_numpy(of_a, of_b, dtype):
    a, b = regular(of_a, dtype).swapaxes(-1, -2), random_array(of_b, dtype)
    expected = np.linalg.solve(a, b if b.ndim > 1 else b[:, None])
    assert_close(clsolve.solve(a, b), expected if b.ndim > 1 else expected[..., 0])


def test_a_vector_for_each_member():
    a, b = regular((7, 4, 4)), random_array((7, 4))
    assert_close(clsolve.solve(a, b), np.linalg.solve(a, b[..., None])[..., 0])
    assert clsolve.solve(a[:0], b[:0]).shape == (0, 4)
    with pytest.raises(ValueError, match="may be a vector for each"):
        clsolve.solve(a[:4], b[:4])
    with pytest.raises(ValueError, match="does not fit"):
        clsolve.solve(a, b[:5])
    with pytest.raises(TypeError, match="method"):
        clsolve.solve(a, b, method="cg")


def test_a_bad_member_is_named():
    a, b = regular((5, 3, 3)), random_array((5, 3, 1))
    a[2] = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6], [0.7, 0.8, 0.9]]
    b[2] = a[2].sum(axis=1, keepdims=True)
    with pytest.warns(clsolve.AccuracyWarning, match=r"member \[2\]"):
        clsolve.solve(a, b)
    b[4] = np.nan
    with pytest.raises(clsolve.SolveError, match=r"member \[4\]"):
        clsolve.solve(a, b)
    a[3] = 0
    with pytest.raises(clsolve.SolveError, match="3"):
        clsolve.solve(a, b)


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
@pytest.mark.parametrize("dtype", "dD")
@pytest.mark.parametrize("form", [np.array, np.asfortranarray, scipy.sparse.coo_array])
def test_least_squares(shape, dtype, form):
    a, b = random_array(shape, dtype), random_array((shape[0], 2), dtype, 3)
    a[3] = a[2]
    a[:, 3] = a[:, 2]
    fit = clsolve.lstsq(form(a), b)
    assert_close(fit.x, np.linalg.pinv(a, 1e-12) @ b)
    assert_close(fit.residual_norms, np.linalg.norm(b - a @ fit.x, axis=0))
    assert fit.rank == 4
    assert_close(clsolve.lstsq(a, b[:, 1]).x, fit.x[:, 1])
    with pytest.raises(clsolve.SolveError):
        clsolve.lstsq(a * np.nan, b)
