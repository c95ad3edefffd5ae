"""Sparse factorizations, and what they give besides a solve."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core
from ._contexts import Turn, new_context
from ._options import DirectOptions, check_names, settings_from
from ._report import heed

if TYPE_CHECKING:
    from typing_extensions import Unpack

_KINDS = ("lu", "cholesky", "ldl")


class Inertia(NamedTuple):
    """How many eigenvalues have each sign."""

    positive: int
    negative: int
    zero: int


class Slogdet(NamedTuple):
    """A determinant is `sign * exp(logabsdet)`, as from numpy.linalg.slogdet."""

    sign: Any
    logabsdet: float


class Factored:
    """What factors and Schur complements share. Threads that share one take turns."""

    dtype: np.dtype[Any]
    _core: Any

    def _prepare(self, a: Any, options: Mapping[str, Any]) -> tuple[_core.Context, _core.Matrix]:
        self.dtype = _arrays.scalar_type(a)
        self._turn = Turn()
        self._queue = _arrays.queue_of(options.get("queue"))
        return new_context(options, self._queue), _arrays.host_matrix(a, self.dtype)

    def refresh(self, a: Any) -> None:
        """Take new values, for the same pattern or a part of it, and keep the analysis."""
        matrix = _arrays.host_matrix(_arrays.as_matrix(a), self.dtype)
        with self._turn:
            self._core.refresh(matrix)

    def _found(self, find: Callable[..., str], shape: tuple[int, ...], *given: Any) -> Any:
        """Return the array that `find(*given, result)` writes, where the first of those is."""
        on_device = bool(given) and _arrays.is_on_device(given[0])
        in_parts = self.dtype.kind != "c" and any(a.dtype.kind == "c" for a in given)
        if in_parts and any(_arrays.is_on_device(a) for a in given):
            raise TypeError("an array is complex, but the factors are real")
        arrays = [_arrays.split_parts(a) for a in given] if in_parts else given
        own_shape = (shape[0], arrays[0].shape[1]) if in_parts else shape
        x = _arrays.empty(own_shape, self.dtype, self._queue, on_device)
        stacks = [_arrays.stack(a, self.dtype, self._queue, a.ndim) for a in (*arrays, x)]
        with self._turn:
            doubt = find(*stacks)
        x = _arrays.join_parts(x, shape) if in_parts else x
        heed([], x, 3, doubt)
        return x


class _Complete(Factored):
    @property
    def inertia(self) -> Inertia:
        """Of a real symmetric or a Hermitian matrix."""
        with self._turn:
            return Inertia(*self._core.inertia())

    def slogdet(self) -> Slogdet:
        """Return the determinant's sign and logarithm. The sign is 0 if the rank falls short."""
        with self._turn:
            sign, logarithm = self._core.determinant()
        return Slogdet(self.dtype.type(sign if self.dtype.kind == "c" else sign.real), logarithm)


def _columns(b: Any, rows: int, name: str = "b") -> Any:
    b = _arrays.as_dense(b)
    _arrays.check_columns(b, rows, name)
    return b


def _checked_kind(kind: str) -> str:
    if kind not in ("auto", *_KINDS):
        raise ValueError(f"kind is {kind!r}, but must be auto, {', '.join(_KINDS)}")
    return kind


def _unknowns(kept: ArrayLike, rows: int) -> list[int]:
    chosen = np.asarray(kept)
    if chosen.dtype.kind == "b" and chosen.shape == (rows,):
        chosen = np.flatnonzero(chosen)
    if chosen.ndim != 1 or (chosen.size > 0 and chosen.dtype.kind not in "iu"):
        raise ValueError(f"kept must be a list of integers, or a mask of {rows} booleans")
    for k in chosen[(chosen < 0) | (chosen >= rows)]:
        raise ValueError(f"unknown {k} is to be kept, but they are numbered from 0 to {rows - 1}")
    return [int(k) for k in chosen]


class SchurComplement(_Complete):
    """A system with all but the `kept` unknowns eliminated, so that a @ x = b becomes S @ y = g.

    Only the block of the other unknowns has to be regular. `inertia` and `slogdet` are that
    block's. `kind` is as for `factorize`.
    """

    shape: tuple[int, int]
    """That of S."""

    def __init__(
        self, a: Any, kept: ArrayLike, kind: str = "auto", **options: Unpack[DirectOptions]
    ) -> None:
        check_names(options, DirectOptions, "SchurComplement")
        a = _arrays.as_matrix(a)
        context, matrix = self._prepare(a, options)
        unknowns = _unknowns(kept, a.shape[0])
        settings = settings_from(options)
        core = _core.Schur.of_matrix(context, _checked_kind(kind), matrix, unknowns, settings)
        self._hold(core, a.shape[0], len(unknowns))

    def _hold(self, core: _core.Schur, rows: int, kept: int) -> None:
        self._core, self._rows, self.shape = core, rows, (kept, kept)

    def toarray(self) -> NDArray[Any]:
        """Return S, with its rows and columns in the order of `kept`."""
        return np.asarray(self._found(self._core.copy_to, self.shape))

    def condense(self, b: Any) -> Any:
        """Return g, for one column of b or many."""
        b = _columns(b, self._rows)
        return self._found(self._core.condense, (self.shape[0], *b.shape[1:]), b)

    def expand(self, b: Any, y: Any) -> Any:
        """Return all of x, from the kept unknowns y."""
        b, y = _columns(b, self._rows), _columns(y, self.shape[0], "y")
        if b.shape[1:] != y.shape[1:]:
            raise ValueError(f"b has the shape {b.shape}, so y cannot have {y.shape}")
        return self._found(self._core.expand, b.shape, b, y)


class Factorization(_Complete):
    """The sparse factors of a square matrix, which `factorize` makes."""

    shape: tuple[int, int]

    def __init__(self, a: Any, kind: str = "auto", **options: Unpack[DirectOptions]) -> None:
        check_names(options, DirectOptions, "factorize")
        a = _arrays.as_matrix(a)
        context, matrix = self._prepare(a, options)
        self.shape = a.shape
        settings = settings_from(options)
        self._core = _core.Factors.of_matrix(context, _checked_kind(kind), matrix, settings)

    @property
    def kind(self) -> str:
        """One of "lu", "cholesky" and "ldl"."""
        with self._turn:
            return _KINDS[int(self._core.kind())]

    @property
    def rank(self) -> int:
        """The order, less the pivots that are zero to rounding."""
        with self._turn:
            return int(self._core.rank())

    def null_vectors(self) -> NDArray[Any]:
        """Return a basis of the null space, as columns. It is not orthonormal."""
        shape = (self.shape[0], self.shape[0] - self.rank)
        return np.asarray(self._found(self._core.null_vectors, shape))

    def solve(self, b: Any, operation: str = "plain") -> Any:
        """Return x, refined and judged. `operation` may also be "transposed" or "adjoint"."""
        b = _columns(b, self.shape[0])
        settings = settings_from({"operation": operation})
        return self._found(lambda *arrays: self._core.apply(*arrays, settings), b.shape, b)

    def solve_factor(self, b: Any, adjoint: bool = False) -> Any:
        """Solve with F or its adjoint alone, where the matrix is F @ F.conj().T, by Cholesky.

        With `adjoint`, standard normal b gives x whose covariance is the matrix's inverse.
        """
        b = _columns(b, self.shape[0])
        return self._found(lambda *arrays: self._core.solve_factor(*arrays, adjoint), b.shape, b)

    def inverse_diagonal(self) -> NDArray[Any]:
        """Return the diagonal of the inverse, in the time of a few factorizations."""
        return np.asarray(self._found(lambda x: self._core.find_inverse(x, True), self.shape[:1]))

    def inverse_entries(self) -> Any:
        """Return the inverse's entries where the matrix has stored ones, as a `csr_array`."""
        with self._turn:
            offsets, columns = (np.frombuffer(p, np.int32).copy() for p in self._core.pattern())
        values = self._found(lambda x: self._core.find_inverse(x, False), columns.shape)
        return scipy.sparse.csr_array((values, columns, offsets), self.shape)

    def schur_complement(self, kept: ArrayLike) -> SchurComplement:
        """Factor the current values again, with these unknowns kept."""
        unknowns = _unknowns(kept, self.shape[0])
        made = SchurComplement.__new__(SchurComplement)
        # The two share a context.
        made.dtype, made._turn, made._queue = self.dtype, self._turn, self._queue
        with self._turn:
            made._hold(self._core.schur(unknowns), self.shape[0], len(unknowns))
        return made


def factorize(a: Any, kind: str = "auto", **options: Unpack[DirectOptions]) -> Factorization:
    """Factor a sparse matrix once, for many solves, its determinant, its inertia and more.

    `kind` is "lu", "cholesky" or "ldl". By default it is the cheapest of those that suits `a`.
    """
    return Factorization(a, kind, **options)
