"""Hints for multigrid, as NumPy and SciPy hold them."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import spsolve

import clsolve


def edges_of_a_grid(side):
    """Return curl-curl with a small mass on squares, its gradient, and the vertices."""
    step = sp.diags([-1.0, 1.0], [0, 1], (side, side + 1))
    cells, points = sp.identity(side), sp.identity(side + 1)
    gradient = sp.vstack([sp.kron(points, step), sp.kron(step, points)]).tocsr()
    curl = sp.hstack([-sp.kron(step, cells), sp.kron(cells, step)])
    a = curl.T @ curl + 1e-4 * sp.identity(gradient.shape[0])
    y, x = np.divmod(np.arange((side + 1) ** 2), side + 1)
    return a.tocsr(), gradient, np.column_stack([x, y])


@pytest.mark.parametrize("form", [sp.csr_matrix, sp.coo_matrix, lambda g: g.toarray().astype(int)])
def test_a_gradient_makes_curl_curl_quick(form):
    a, gradient, vertices = edges_of_a_grid(30)
    b = np.random.default_rng(1).standard_normal(a.shape[0])
    solver = clsolve.Solver(a, preconditioner="amg", gradient=form(gradient), coordinates=vertices)
    x, expected = solver.solve(b), spsolve(a, b)
    assert np.abs(x - expected).max() < 1e-6 * np.abs(expected).max()
    assert solver.report.iterations <= 25


def test_a_gradient_must_be_real_and_have_its_coordinates():
    a, gradient, vertices = edges_of_a_grid(2)
    with pytest.raises(TypeError, match="gradient must be real"):
        clsolve.Solver(a, gradient=1j * gradient, coordinates=vertices)
    with pytest.raises(ValueError, match="needs coordinates"):
        clsolve.Solver(a, gradient=gradient)
