import pickle

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from systems import assert_close, laplacian, random_array, regular

import clsolve

A = np.triu(regular((12, 12)), -2)
B = random_array((12, 3))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_sparse_format(form, kind):
    a = getattr(scipy.sparse, f"{form}_{kind}")(A)
    assert_close(clsolve.solve(a, B[:, 0]), np.linalg.solve(A, B[:, 0]))


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [("f", "f", "f"), ("f", "d", "d"), ("d", "D", "D"), ("D", "f", "D"), ("i2", "?", "d")],
)
def test_types_combine_as_in_numpy(of_a, of_b, of_x):
    a, b = regular((12, 12), of_a), random_array((12, 2), of_b)
    x = clsolve.solve(a, b)
    assert x.dtype == of_x
    assert_close(x, np.linalg.solve(a.astype("D"), b))


def test_any_strides_and_byte_order():
    wide = np.zeros((24, 36))
    wide[::-2, ::3] = A
    b = np.broadcast_to(B[::-1, :1], (12, 2))
    for a in wide[::-2, ::3], np.asfortranarray(A), A.astype(">f8"), A.tolist():
        assert_close(clsolve.solve(a, b), np.linalg.solve(A, b))
    assert_close(clsolve.solve(A, scipy.sparse.csc_array(B)), np.linalg.solve(A, B))
    assert clsolve.solve(A, B[:, :0]).shape == (12, 0)


@pytest.mark.parametrize("index", [np.int32, np.int64, np.uint16])
def test_unsorted_and_repeated_entries_are_left_as_they_are(index):
    a = scipy.sparse.csr_array(([1, 3, 1, 5, 2], [1, 0, 1, 1, 0], [0, 3, 5]))
    a.indices, a.indptr = a.indices.astype(index), a.indptr.astype(index)
    b, guess = np.array([7.0, 12.0]), np.ones(2)
    for array in a.data, a.indices, a.indptr, b, guess:
        array.flags.writeable = False
    assert_close(clsolve.solve(a, b, guess), np.array([1.0, 2.0]))
    assert a.indices.tolist() == [1, 0, 1, 1, 0]
    assert guess.tolist() == [1, 1]


def test_conversions_lose_nothing():
    small = scipy.sparse.coo_array((np.array([100, 100, 1], "i1"), ([0, 0, 1], [0, 0, 1])))
    assert_close(clsolve.solve(small, [200, 1]), np.ones(2))
    for scale in 1e-50, 1e50:
        with pytest.raises(ValueError, match="range of single"):
            clsolve.Solver(A, dtype="f").solve(scale * B)


def test_badly_scaled_rows():
    a, expected = laplacian(12), random_array(144)
    scaled = scipy.sparse.diags(np.logspace(-12, 12, 144)) @ a
    assert_close(clsolve.solve(scaled, scaled @ expected, tolerance=1e-12), expected)


def test_a_failure_carries_its_report():
    with pytest.raises(np.linalg.LinAlgError, match="iteration") as caught:
        clsolve.solve(laplacian(20), np.ones(400), preconditioner="none", max_iterations=3)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.report.outcome, copy.report.iterations) == ("iteration_limit", 3)
    assert not copy.report.ok
    assert copy.x.shape == (400,)


@pytest.mark.parametrize("a", [[[1, 2], [2, 4]], [[1, 0], [1, 0]]])
@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
def test_a_system_with_no_solution(a, form):
    with pytest.raises(clsolve.SolveError, match="singular"):
        clsolve.solve(form(a), [1, 5])


def test_a_doubtful_solution_warns():
    hilbert = 1 / (np.arange(14) + np.arange(14)[:, None] + 1)
    with pytest.warns(clsolve.AccuracyWarning, match="ill-conditioned") as seen:
        clsolve.solve(hilbert, hilbert.sum(axis=1))
    assert seen[0].filename == __file__
    free = scipy.sparse.csr_array([[1, -1, 0], [-1, 2, -1], [0, -1, 1]])
    with pytest.warns(clsolve.AccuracyWarning, match="many solutions"):
        clsolve.solve(free, [-1, 0, 1])
    x = clsolve.solve(free, [-1, 0, 1], null_space=np.ones(3))
    assert_close(x - x[1], np.array([-1.0, 0, 1]))


@pytest.mark.parametrize(
    ("error", "text", "arguments", "options"),
    [
        (ValueError, "square", (A[:, :5], B), {}),
        (ValueError, r"should be \(12,\)", (A, B.T), {}),
        (ValueError, "two dimensions", (B[:, 0], B), {}),
        (ValueError, "NaN", (A * np.nan, B), {}),
        (ValueError, "NaN", (A, B * np.inf), {}),
        (ValueError, "x0 has", (A, B, B[:, 0]), {}),
        (ValueError, "masked", (A, np.ma.masked_less(B, 0)), {}),
        (ValueError, "gmres", (A, B), {"method": "magic"}),
        (ValueError, "not negative", (A, B), {"tolerance": -1}),
        (TypeError, "tolerance", (A, B), {"rtol": 1e-3}),
        (TypeError, "x0 is complex", (A, B, B * 1j), {}),
        (TypeError, "double precision", (A.astype(np.longdouble), B), {}),
        (TypeError, "LinearOperator", (scipy.sparse.linalg.aslinearoperator(A), B), {}),
        (clsolve.DeviceError, "abacus", (A, B), {"device": "abacus"}),
    ],
)
def test_bad_input(error, text, arguments, options):
    with pytest.raises(error, match=text):
        clsolve.solve(*arguments, **options)


def test_damaged_indices_are_refused():
    a = scipy.sparse.csr_array(A)
    a.indices[3] = 99
    with pytest.raises(ValueError, match="column 99"):
        clsolve.solve(a, B)


def test_a_solver_refreshes():
    a = scipy.sparse.csc_array(A)
    solver = clsolve.Solver(a, method="direct")
    a.data *= 2
    assert_close(solver.solve(B), np.linalg.solve(A, B))
    assert len(solver.reports) == 3
    solver.refresh(a)
    assert_close(solver.solve(B[:, 0] + 1j * B[:, 1]), np.linalg.solve(2 * A, B @ [1, 1j, 0]))
    with pytest.raises(ValueError, match="pattern"):
        solver.refresh(a.T)
    with pytest.raises(TypeError, match="complex"):
        solver.refresh(a * 1j)
    with pytest.raises(TypeError, match="method"):
        solver.solve(B, method="cg")
    x = solver.solve(B)
    assert "LU" in solver.report.method
    assert_close(solver.solve(B, x), np.linalg.solve(2 * A, B))
    assert solver.report.unused_options == ("use_initial_guess",)


@pytest.mark.parametrize("name", ["amg", "ic", "jacobi", "cholesky"])
def test_preconditioners_serve_scipy(name):
    a, expected = laplacian(30), random_array(900)
    m = clsolve.Preconditioner(a, name)
    most = {"amg": 25, "ic": 50, "jacobi": 150, "cholesky": 2}[name]
    x, failed = scipy.sparse.linalg.cg(a, a @ expected, M=m, rtol=1e-10, maxiter=most)
    assert not failed
    assert_close(x, expected)


def test_factors_have_an_adjoint_and_refresh():
    a = scipy.sparse.csr_array(A * (1 + 2j) + np.eye(12))
    inverse = clsolve.Preconditioner(a, "lu")
    assert_close(inverse.H @ B, np.linalg.solve(a.toarray().conj().T, B))
    inverse.refresh(2 * a)
    assert_close(inverse @ B[:, 0], np.linalg.solve(2 * a.toarray(), B[:, 0]))
    dense = clsolve.Preconditioner(A.T, "lu")
    dense.refresh(A)
    assert_close(dense @ (1j * B), np.linalg.solve(A, 1j * B))
    with pytest.raises(clsolve.SolveError, match="positive"):
        clsolve.Preconditioner(-laplacian(3), "cholesky")


def test_another_library_s_sparse_array_is_not_read_element_by_element():
    class Foreign:
        def __len__(self):
            return 40

        def __getitem__(self, index):
            pytest.fail("an element was fetched")

    with pytest.raises(TypeError, match="not Foreign"):
        clsolve.solve(Foreign(), np.ones(40))
