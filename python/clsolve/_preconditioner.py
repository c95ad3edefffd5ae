"""Preconditioners and sparse factorizations, for SciPy's own iterative methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scipy.sparse.linalg import LinearOperator

from . import _arrays, _core
from ._contexts import Turn, new_context
from ._options import PreconditionerOptions, check_names, settings_from
from ._report import heed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Preconditioner(LinearOperator):  # type: ignore[misc]
    """An operator that is near to the inverse of `a`: the `M` of `scipy.sparse.linalg.cg`.

    `name` is one of the library's, such as "amg", "ilu", "ic" or "jacobi". With "lu", "cholesky"
    or "ldl" the operator is the inverse itself. A bad pivot raises `SolveError`.
    """

    def __init__(self, a: Any, name: str = "amg", **options: Unpack[PreconditionerOptions]) -> None:
        check_names(options, PreconditionerOptions, "Preconditioner")
        a = _arrays.as_matrix(a)
        dtype = _arrays.scalar_type(a)
        self._turn = Turn()
        self._queue = _arrays.queue_of(options.get("queue"))
        context = new_context(options, self._queue)
        matrix = _arrays.host_matrix(a, dtype)
        self._core = _core.Factors.of_matrix(context, name, matrix, settings_from(options))
        super().__init__(dtype, a.shape)

    def refresh(self, a: Any) -> None:
        """Take new values, for the same pattern or a part of it, and keep the analysis."""
        matrix = _arrays.host_matrix(_arrays.as_matrix(a), self.dtype)
        with self._turn:
            self._core.refresh(matrix)

    def apply(self, b: Any, adjoint: bool = False) -> Any:
        """Return `self @ b`. Unlike that, this also takes a PyOpenCL array, and returns one."""
        b = _arrays.as_dense(b)
        _arrays.check_columns(b, self.shape[0])
        on_device = _arrays.is_on_device(b)
        if b.dtype.kind == "c" and self.dtype.kind != "c" and not on_device:
            return _arrays.join_parts(self.apply(_arrays.split_parts(b), adjoint), b.shape)
        x = _arrays.empty(b.shape, self.dtype, self._queue, on_device)
        given, result = (_arrays.stack(a, self.dtype, self._queue, b.ndim) for a in (b, x))
        with self._turn:
            doubt = self._core.apply(given, result, adjoint)
        heed([], x, 2, doubt)
        return x

    def _matvec(self, b: Any) -> Any:
        return self.apply(b)

    def _rmatvec(self, b: Any) -> Any:
        return self.apply(b, adjoint=True)

    _matmat = _matvec
    _rmatmat = _rmatvec
