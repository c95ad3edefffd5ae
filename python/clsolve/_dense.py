"""Stacks of dense systems, and least squares."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _arrays, _core
from ._contexts import new_context
from ._options import DeviceOptions, check_names
from ._report import Report, heed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _FitFields(NamedTuple):
    x: Any
    residual_norms: NDArray[np.float64]
    rank: int
    reciprocal_condition: float


class Fit(_FitFields):
    """What `lstsq` found. `residual_norms` has the 2-norm of b - a @ x for each column.

    It unpacks to four values. `used_qr` is not one of them, and says whether x is from the QR of a
    dense matrix, and not from sparse factors.
    """

    used_qr: bool = True

    def _replace(self, /, **changes: Any) -> Fit:
        fit = super()._replace(**changes)
        fit.used_qr = self.used_qr
        return fit


def lstsq(
    a: Any,
    b: Any,
    rcond: float | None = None,
    *,
    dense_limit: int | None = None,
    **options: Unpack[DeviceOptions],
) -> Fit:
    """Find the shortest x that minimises the 2-norm of b - a @ x.

    `a` may have any shape and rank. `rcond` is the reciprocal condition number below which it
    counts as deficient in rank. A sparse `a` gets sparse factors. If those cannot show that x is
    accurate, it is made dense for QR, unless that takes over `dense_limit` entries, by default
    2**26. That also bounds a basis of over 256 null vectors.
    """
    check_names(options, DeviceOptions, "lstsq")
    a, b = _arrays.as_matrix(a), _arrays.as_dense(b)
    is_sparse = scipy.sparse.issparse(a)
    if a.ndim != 2:
        raise ValueError(f"the matrix must have two dimensions, not {a.ndim}")
    if dense_limit is not None and not is_sparse:
        raise ValueError("dense_limit is only for a sparse matrix")
    limit = None if dense_limit is None else min(max(operator.index(dense_limit), -1), 2**62)
    _arrays.check_columns(b, a.shape[0])
    dtype = _arrays.scalar_type(a, b)
    queue = _arrays.queue_of(options.get("queue"), a, b)
    x = _arrays.empty((a.shape[1], *b.shape[1:]), dtype, queue, _arrays.is_on_device(b))
    context = new_context(options, queue)
    of_b, of_x = (_arrays.stack(columns, dtype, queue, b.ndim) for columns in (b, x))
    outcome, message, norms, rank, condition, is_shortest, used_qr = (
        _core.fit_sparse(context, _arrays.host_matrix(a, dtype), of_b, of_x, rcond, limit)
        if is_sparse
        else _core.fit(context, dtype.char, _arrays.stack(a, dtype, queue, 2), of_b, of_x, rcond)
    )
    doubt = "the columns differ so much in scale that x is not the shortest solution"
    heed([Report(outcome, message)], x, 2, "" if is_shortest else doubt)
    fit = Fit(x, np.array(norms), rank, condition)
    fit.used_qr = used_qr
    return fit


def _broadcast(first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...] | None:
    try:
        return np.broadcast_shapes(first, second)
    except ValueError:
        return None


def _members_of(a_shape: tuple[int, ...], b_shape: tuple[int, ...]) -> tuple[tuple[int, ...], int]:
    """Find the shape of the stack, and whether b's members have one axis or two."""
    *members, rows, order = a_shape
    if rows != order:
        raise ValueError(f"the matrices are {rows} by {order}, but must be square")
    as_vectors = b_shape in ((order,), a_shape[:-1])
    stacked = _broadcast(tuple(members), b_shape[:-2]) if b_shape[-2:-1] == (order,) else None
    if as_vectors and stacked is not None:
        raise ValueError(
            f"b of shape {b_shape} may be a vector for each matrix, or a matrix that they share; "
            "pass b[..., None] for the first or b[None] for the second"
        )
    if as_vectors:
        return tuple(members), 1
    if stacked is None:
        raise ValueError(f"b of shape {b_shape} does not fit a stack of shape {a_shape}")
    return stacked, 2


def _spread(a: Any, members: tuple[int, ...], axes: int) -> Any:
    """Give each member its own, unless they all share one."""
    if a.shape[:-axes] == members or math.prod(a.shape[:-axes]) == 1:
        return a
    if _arrays.is_on_device(a):
        raise ValueError("a PyOpenCL array must have one member, or as many as the stack")
    return np.broadcast_to(a, members + a.shape[-axes:])


def solve_stack(a: Any, b: Any, options: Mapping[str, Any]) -> Any:
    """Solve each member by LU and refinement, all in one batch."""
    members, axes = _members_of(a.shape, b.shape)
    dtype = _arrays.scalar_type(a, b)
    queue = _arrays.queue_of(options.get("queue"), a, b)
    on_device = _arrays.is_on_device(b)
    x = _arrays.empty(members + b.shape[-axes:], dtype, queue, on_device)
    if x.size == 0:
        return x
    worst, outcome, message = _core.solve_stack(
        new_context(options, queue),
        dtype.char,
        _arrays.stack(_spread(a, members, 2), dtype, queue, 2),
        _arrays.stack(_spread(b, members, axes), dtype, queue, axes),
        _arrays.stack(x, dtype, queue, axes),
    )
    place = [int(k) for k in np.unravel_index(worst, members)]
    heed([Report(outcome, message.replace(f"member {worst}", f"member {place}", 1))], x, 3)
    return x
