"""`factorize` and Schur complements, beside NumPy's dense results."""

import numpy as np
import pytest
import scipy.sparse
from systems import assert_close, laplacian, random_array

import clsolve

GRID = laplacian(7) + scipy.sparse.eye_array(49)
SKEW = scipy.sparse.triu(GRID, 1) - scipy.sparse.tril(GRID, -1)
SIGNS = scipy.sparse.diags_array(np.where(np.arange(49) % 3 == 0, -12.0, 0.0))
CASES = {
    "definite": (GRID, "cholesky"),
    "indefinite": (GRID + SIGNS, "ldl"),
    "unsymmetric": (GRID + SKEW / 2, "lu"),
    "triangular": (scipy.sparse.tril(GRID), "lu"),
    "hermitian": (GRID + 0.1j * SKEW, "cholesky"),
    "complex symmetric": (GRID + 1j * SIGNS, "ldl"),
    "single": (GRID.astype(np.float32), "cholesky"),
}


@pytest.mark.parametrize(("a", "kind"), CASES.values(), ids=CASES)
def test_one_object_gives_every_result(a, kind):
    dense = a.toarray().astype(np.result_type(a.dtype, np.float64))
    inverse = np.linalg.inv(dense)
    factors = clsolve.factorize(a)
    assert (factors.kind, factors.rank, factors.shape) == (kind, 49, (49, 49))
    b = random_array((49, 3), np.complex128)
    assert_close(factors.solve(b), inverse @ b)
    assert_close(factors.solve(b[:, 0], "transposed"), inverse.T @ b[:, 0])
    assert_close(factors.solve(b.real, "adjoint"), inverse.conj().T @ b.real)
    np.testing.assert_allclose(factors.slogdet(), np.linalg.slogdet(dense), rtol=1e-5)
    assert_close(factors.inverse_diagonal(), np.diag(inverse))
    assert_close(factors.inverse_entries().toarray(), np.where(dense != 0, inverse, 0))

    kept = [48, 3, 20]
    schur = factors.schur_complement(kept)
    s = schur.toarray()
    assert_close(s, np.linalg.inv(inverse[np.ix_(kept, kept)]))
    assert_close(
        schur.expand(b, np.linalg.solve(s, schur.condense(b))).astype(
            np.result_type(s, np.complex64)
        ),
        inverse @ b,
    )


def test_samples_have_the_inverse_as_their_covariance():
    factors = clsolve.factorize(GRID)
    root = factors.solve_factor(np.eye(49), adjoint=True)
    assert_close(root @ root.T, np.linalg.inv(GRID.toarray()))
    assert_close(factors.solve_factor(np.eye(49)), root.T)
    with pytest.raises(ValueError, match="only a Cholesky"):
        clsolve.factorize(GRID + SIGNS).solve_factor(np.ones(49))


def test_new_values_may_change_the_kind():
    factors = clsolve.factorize(GRID)
    schur = clsolve.SchurComplement(GRID, [0])
    assert factors.inertia == (49, 0, 0)
    for a, kind in (GRID + SIGNS, "ldl"), (GRID + SKEW / 2, "lu"), (2 * GRID, "lu"):
        factors.refresh(a)
        schur.refresh(a)
        assert factors.kind == kind
        np.testing.assert_allclose(factors.slogdet(), np.linalg.slogdet(a.toarray()))
        assert_close(1 / schur.toarray(), np.linalg.inv(a.toarray())[:1, :1])
    with pytest.raises(ValueError, match="must be symmetric"):
        clsolve.factorize(GRID, "ldl").refresh(GRID + SKEW / 2)


def test_a_floating_part_is_condensed_though_it_has_no_inverse():
    a = laplacian(9, 1).tolil()
    a[0, 0] = a[8, 8] = 1
    ends = np.arange(9) % 8 == 0
    schur = clsolve.SchurComplement(a, ends)
    assert_close(schur.toarray(), np.array([[1, -1], [-1, 1]]) / 8)
    assert schur.inertia == (7, 0, 0)
    assert schur.slogdet().logabsdet == pytest.approx(np.log(8))
    factors = clsolve.factorize(a)
    assert (factors.rank, factors.inertia, factors.slogdet()) == (8, (8, 0, 1), (0, -np.inf))
    z = factors.null_vectors()
    assert_close(z / z[0], np.ones((9, 1)))
    with pytest.raises(clsolve.SolveError, match="its rank is 8"):
        factors.inverse_diagonal()


@pytest.mark.parametrize(
    ("kept", "cause"),
    [
        ([49], "from 0 to 48"),
        ([-1], "from 0 to 48"),
        ([2**40], "from 0 to 48"),
        ([1, 1], "twice"),
        ([0.5], "integers"),
        ([[1]], "integers"),
        ([True], "49 booleans"),
    ],
)
def test_bad_unknowns_are_refused(kept, cause):
    with pytest.raises(ValueError, match=cause):
        clsolve.SchurComplement(GRID, kept)


def test_other_bad_input_is_refused():
    with pytest.raises(clsolve.SolveError, match="singular"):
        clsolve.SchurComplement([[0, 1], [1, 0]], [1])
    with pytest.raises(MemoryError, match="Schur complement on 40 unknowns"):
        clsolve.SchurComplement(GRID, range(40), memory_limit=10000)
    with pytest.raises(ValueError, match="kind is 'amg'"):
        clsolve.factorize(GRID, "amg")
    with pytest.raises(ValueError, match="y has the shape"):
        clsolve.SchurComplement(GRID, [0]).expand(np.ones(49), np.ones(2))


def test_a_tiny_diagonal_does_not_hide_a_lack_of_symmetry():
    unit = scipy.sparse.eye_array(49)
    a = scipy.sparse.block_array([[GRID + SKEW, unit], [unit, -1e-40 * unit]])
    assert clsolve.factorize(a).kind == "lu"


@pytest.mark.parametrize("kind", ["cholesky", "ldl"])
def test_one_triangle_refreshes_a_matrix_that_was_given_whole(kind):
    a = GRID + 0.1j * SKEW
    factors = clsolve.factorize(a, kind)
    for half in scipy.sparse.tril(2 * a), np.triu(2 * a.toarray()):
        factors.refresh(half)
        assert_close(factors.solve(2 * a @ np.ones(49)), np.ones(49))


def test_a_definite_matrix_gets_its_cholesky_factor_back():
    factors = clsolve.factorize(GRID + SIGNS)
    factors.refresh(GRID)
    assert factors.kind == "cholesky"


def test_results_that_are_not_finite_are_failures():
    schur = clsolve.SchurComplement([[2, 1], [3, 4]], [1])
    with pytest.raises(clsolve.SolveError, match="NaN or infinite"):
        schur.condense([1, np.nan])
    schur.refresh([[2, 1], [3, np.nan]])
    with pytest.raises(clsolve.SolveError, match="NaN or infinite"):
        schur.toarray()
    with pytest.raises(clsolve.SolveError, match="NaN or infinite"):
        clsolve.SchurComplement([[1e-200, 1e200], [1e200, 1]], [1]).toarray()


def test_a_singular_matrix_has_no_solve_with_its_factor():
    factors = clsolve.factorize([[1, 1], [1, 1 + 2.0**-51]], "cholesky")
    with pytest.raises(clsolve.SolveError, match="its rank is 1"):
        factors.solve_factor([1, 0])
