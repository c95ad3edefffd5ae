"""Batches of sparse systems."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve

import clsolve

RANDOM = np.random.default_rng(0)
PATTERN = sp.csr_array(sp.random(30, 30, 0.1, random_state=1) + 4 * sp.identity(30))


def members(count):
    return [PATTERN.multiply(RANDOM.uniform(1, 2, (30, 30))).tocsr() for _ in range(count)]


def solutions(matrices, b):
    return np.array([spsolve(a.tocsc(), own) for a, own in zip(matrices, b, strict=True)])


@pytest.mark.parametrize("shape", [(11, 30), (11, 30, 3), (30,)])
def test_a_list_in_any_formats_is_solved_for_b_of_any_shape(shape):
    matrices, b = members(11), RANDOM.random(shape)
    expected = solutions(matrices, b if b.ndim > 1 else [b] * 11)
    for formats in ["csr"], ["csc"], ["coo", "lil", "csr"]:
        given = [a.asformat(formats[k % len(formats)]) for k, a in enumerate(matrices)]
        np.testing.assert_allclose(clsolve.solve(given, b), expected, atol=1e-13)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_values_come_in_the_order_of_the_typical_members_data(layout):
    matrices, b = [a.asformat(layout) for a in members(9)], RANDOM.random((9, 30))
    values = np.array([a.data for a in matrices])
    values[2], values[5, 0] = 0, np.nan
    result = clsolve.SparseBatch(matrices[0]).solve(values, b)
    assert list(result.outcomes[[2, 5]]) == ["singular", "not_finite"]
    assert result.ok.sum() == 7 and result.worst_member == 2 and not result.alone.any()
    assert np.isnan(result.x[~result.ok]).all()
    np.testing.assert_allclose(result.x[result.ok], solutions(matrices, b)[result.ok], atol=1e-13)


def test_an_iteration_counts_for_each_member():
    matrices, b = members(9), RANDOM.random((9, 30))
    batch = clsolve.SparseBatch(matrices[0], method="bicgstab", preconditioner="jacobi")
    result = batch.solve([a.data for a in matrices], b)
    assert result.ok.all() and result.iterations.min() > 2
    np.testing.assert_allclose(result.x, solutions(matrices, b), atol=1e-8)


def test_a_list_raises_for_a_member_that_fails_even_if_it_is_the_first():
    matrices, b = members(9), RANDOM.random((9, 30))
    matrices[0].data[:] = np.nan
    with pytest.raises(clsolve.SolveError, match="member 0") as caught:
        clsolve.solve(matrices, b)
    np.testing.assert_allclose(caught.value.x[1:], solutions(matrices[1:], b[1:]), atol=1e-13)


def test_what_does_not_fit_is_refused_with_its_cause():
    b, batch = np.ones(30), clsolve.SparseBatch(PATTERN)
    for words, call in {
        "member 1 has another pattern": lambda: clsolve.solve([PATTERN, PATTERN.T], b),
        "member 1 is not a sparse": lambda: clsolve.solve([PATTERN, np.eye(30)], b),
        "no option 'fill'": lambda: clsolve.solve([PATTERN], b, fill=1),
        "lu, cholesky, ldl, cg or bicgstab": lambda: clsolve.SparseBatch(PATTERN, method="gmres"),
        "repeats an entry": lambda: clsolve.SparseBatch(sp.coo_array(([1, 1], ([0, 0], [0, 0])))),
        "values has the shape": lambda: batch.solve(PATTERN.data, b),
        "b has the shape": lambda: batch.solve([PATTERN.data], [b, b]),
        "are complex": lambda: batch.solve([PATTERN.data], 1j * b),
    }.items():
        with pytest.raises((TypeError, ValueError), match=words):
            call()
