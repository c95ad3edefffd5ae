"""The automatic solver."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _core
from ._batch import is_sparse_list, solve_list
from ._contexts import Turn, new_context
from ._dense import solve_stack
from ._options import (
    BatchOptions,
    DeviceOptions,
    SolverOptions,
    StopOptions,
    check_names,
    settings_from,
)
from ._report import Report, heed, report_of

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from typing_extensions import Unpack


class Solver:
    """Solves systems with one square matrix, and keeps its factors between them.

    `a` is a SciPy sparse matrix, a NumPy array or a PyOpenCL array. The solver takes a copy, and
    works in its type unless `dtype` is given. Threads that share a solver take turns.
    """

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    reports: tuple[Report, ...]
    """One for each column of the last solve."""

    def __init__(
        self, a: Any, *, dtype: DTypeLike | None = None, **options: Unpack[SolverOptions]
    ) -> None:
        check_names(options, SolverOptions, "Solver")
        a = _arrays.as_matrix(a)
        self.shape = a.shape
        self.dtype = _arrays.scalar_type(a if dtype is None else np.empty(0, dtype))
        self.reports = ()
        self._turn = Turn()
        self._queue = _arrays.queue_of(options.get("queue"), a)
        self._stops = {name: options.get(name) for name in StopOptions.__annotations__}
        self._expects_null_space = options.get("null_space") is not None
        settings = settings_from({**options, "emulate_double": True})
        context = new_context(options, self._queue)
        matrix = self._converted(a)
        if isinstance(matrix, _core.Matrix):
            self._core = _core.Solver.of_matrix(context, matrix, settings)
        else:
            self._core = _core.Solver.of_array(context, self.dtype.char, matrix, settings)

    @property
    def report(self) -> Report:
        """The report of the last solve's worst column, with the whole call's `compile_seconds`."""
        if not self.reports:
            raise ValueError("there is no report until a column has been solved")
        worst = max(
            self.reports,
            key=lambda r: (
                not r.ok,
                not r.ok and r.outcome != "ill_conditioned",
                r.relative_residual,
            ),
        )
        return replace(worst, compile_seconds=sum(r.compile_seconds for r in self.reports))

    def refresh(self, a: Any) -> None:
        """Take new values, for the same pattern or a part of it, and keep the analysis."""
        matrix = self._converted(_arrays.as_matrix(a))
        with self._turn:
            self._core.refresh(matrix)

    def solve(self, b: Any, x0: Any = None, **options: Unpack[StopOptions]) -> Any:
        """Return x, with the shape of b and where b is. Raise `SolveError` if that fails."""
        check_names(options, StopOptions, "Solver.solve")
        return self._solve(_arrays.as_dense(b), x0, options)

    def _converted(self, a: Any) -> _core.Matrix | _core.DeviceArray:
        if _arrays.is_on_device(a) and a.ndim == 2:
            return _arrays.device_array(a, self.dtype, self._queue, 2)
        return _arrays.host_matrix(a, self.dtype)

    def _solve(self, b: Any, x0: Any, options: Mapping[str, Any]) -> Any:
        _arrays.check_columns(b, self.shape[0])
        guess = None if x0 is None else _arrays.as_dense(x0)
        if guess is not None and guess.shape != b.shape:
            raise ValueError(f"x0 has the shape {guess.shape}, but b has {b.shape}")
        if (
            guess is not None
            and guess.dtype.kind == "c"
            and "c" not in b.dtype.kind + self.dtype.kind
        ):
            raise TypeError("x0 is complex, but the system is real")
        given = {name: value for name, value in options.items() if value is not None}
        settings = settings_from({**self._stops, **given, "use_initial_guess": guess is not None})
        on_device = _arrays.is_on_device(b) or _arrays.is_on_device(guess)
        with self._turn:
            x, found = (self._on_device if on_device else self._on_host)(b, guess, settings)
            self.reports = reports = tuple(report_of(fields) for fields in found)
        is_surprise = not self._expects_null_space and any(r.nullity > 0 for r in reports)
        remark = (
            "the matrix is singular, so x is one of many solutions; null_space= says it is meant"
        )
        heed(reports, x, 3, remark if is_surprise else "")
        return x

    def _on_host(self, b: Any, guess: Any, settings: _core.Settings) -> tuple[Any, list[Any]]:
        if b.dtype.kind == "c" and self.dtype.kind != "c":
            parts = None if guess is None else _arrays.split_parts(guess)
            x, found = self._on_host(_arrays.split_parts(b), parts, settings)
            return _arrays.join_parts(x, b.shape), found
        columns = _arrays.packed(b if b.ndim == 2 else b[:, None], self.dtype, "F")
        x = np.empty(columns.shape, self.dtype, order="F")
        if guess is not None:
            x[...] = guess.reshape(x.shape)
        return x.reshape(b.shape), self._core.solve_on_host(columns, x, settings)

    def _on_device(self, b: Any, guess: Any, settings: _core.Settings) -> tuple[Any, list[Any]]:
        def stack(a: Any) -> Any:
            return None if a is None else _arrays.stack(a, self.dtype, self._queue, b.ndim)

        if b.dtype.kind == "c" and self.dtype.kind != "c":
            raise TypeError("b is complex, but the solver is real")
        x = _arrays.empty(b.shape, self.dtype, self._queue, _arrays.is_on_device(b))
        return x, self._core.solve_on_device(stack(b), stack(guess), stack(x), settings)


def solve(a: Any, b: Any, x0: Any = None, **options: Unpack[SolverOptions]) -> Any:
    """Return the x with `a @ x = b`, by whichever method should be the quickest.

    `a` is a SciPy sparse matrix, a NumPy array or a PyOpenCL array, and `b` has one column or
    many. With more than two dimensions `a` is a stack of dense matrices, as in numpy.linalg. A list
    of sparse matrices with one pattern is solved as a `SparseBatch`.

    A failure raises `SolveError`, and a solution that is in doubt gives an `AccuracyWarning`.
    """
    names = {**options, **({} if x0 is None else {"x0": x0})}
    if is_sparse_list(a):
        check_names(names, BatchOptions, "a list of sparse matrices")
        return solve_list(a, _arrays.as_dense(b), options)
    a, b = _arrays.as_matrix(a), _arrays.as_dense(b)
    if a.ndim > 2:
        check_names(names, DeviceOptions, "a stack")
        return solve_stack(_arrays.as_dense(a), b, options)
    check_names(options, SolverOptions, "solve")
    options["queue"] = _arrays.queue_of(options.get("queue"), a, b, x0)
    return Solver(a, dtype=_arrays.scalar_type(a, b), **options)._solve(b, x0, {})
