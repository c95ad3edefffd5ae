"""A program written against the Python package of 0.2."""

import numpy as np
import pytest
import scipy.sparse

import clsolve

A = scipy.sparse.csr_array([[4.0, 2.0], [2.0, 5.0]])
B = np.array([8.0, 12.0])


def test_the_interface_of_0_2():
    device = clsolve.devices()[0]
    assert isinstance(device, clsolve.Device) and device.kind in ("gpu", "cpu", "other")
    assert np.allclose(clsolve.solve(a=A, b=B, x0=None, device=device.index, queue=None), [1, 2])
    assert np.allclose(clsolve.solve(A.toarray()[None], B), [[1, 2]])

    solver = clsolve.Solver(A, dtype=float, method="direct", tolerance=1e-10, cache_folder="")
    solver.refresh(2 * A)
    assert np.allclose(solver.solve(B, x0=B, max_iterations=50), [0.5, 1])
    assert (solver.shape, solver.dtype, solver.reports) == ((2, 2), float, (solver.report,))
    report = solver.report
    assert report.ok and report.outcome == "converged" and report.message and report.nullity == 0
    assert max(report.relative_residual, report.backward_error, report.forward_error) < 1e-8
    assert report.method == report.attempts[-1].description

    inverse = clsolve.Preconditioner(A, name="cholesky", ordering="natural")
    inverse.refresh(2 * A)
    assert np.allclose([inverse @ B, inverse.apply(B, adjoint=True)], [0.5, 1])

    fit = clsolve.lstsq([[1], [1]], [1, 3], rcond=None)
    assert np.allclose([*fit.x, *fit.residual_norms**2, fit.rank], [2, 2, 1])
    assert fit.reciprocal_condition == fit[3]

    with pytest.raises(clsolve.SolveError) as failure:
        clsolve.solve([[1, 1], [1, 1]], [1, 2])
    assert not failure.value.report.ok and hasattr(failure.value, "x")
    assert issubclass(clsolve.AccuracyWarning, Warning)
    assert issubclass(clsolve.DeviceError, RuntimeError)
