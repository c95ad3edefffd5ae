"""Preconditioners and sparse factorizations, for SciPy's own iterative methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scipy.sparse.linalg import LinearOperator

from . import _arrays, _core
from ._direct import Factored
from ._options import PreconditionerOptions, check_names, settings_from

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Preconditioner(Factored, LinearOperator):  # type: ignore[misc]
    """An operator that is near to the inverse of `a`: the `M` of `scipy.sparse.linalg.cg`.

    `name` is one of the library's, such as "amg", "ilu", "ic" or "jacobi". With "lu", "cholesky"
    or "ldl" the operator is the inverse itself. A bad pivot raises `SolveError`.
    """

    def __init__(self, a: Any, name: str = "amg", **options: Unpack[PreconditionerOptions]) -> None:
        check_names(options, PreconditionerOptions, "Preconditioner")
        a = _arrays.as_matrix(a)
        context, matrix = self._prepare(a, options)
        self._core = _core.Factors.of_matrix(context, name, matrix, settings_from(options))
        LinearOperator.__init__(self, self.dtype, a.shape)

    def apply(self, b: Any, adjoint: bool = False) -> Any:
        """Return `self @ b`. Unlike that, this also takes a PyOpenCL array, and returns one."""
        b = _arrays.as_dense(b)
        _arrays.check_columns(b, self.shape[0])
        settings = settings_from({"operation": "adjoint" if adjoint else "plain"})
        return self._found(lambda *arrays: self._core.apply(*arrays, settings), b.shape, b)

    def _matvec(self, b: Any) -> Any:
        return self.apply(b)

    def _rmatvec(self, b: Any) -> Any:
        return self.apply(b, adjoint=True)

    _matmat = _matvec
    _rmatmat = _rmatvec
