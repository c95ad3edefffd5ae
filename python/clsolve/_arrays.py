"""Converts the arrays of NumPy, SciPy and PyOpenCL for the extension. It never writes to them."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

from . import _core


def is_on_device(a: Any) -> bool:
    arrays = sys.modules.get("pyopencl.array")
    return arrays is not None and isinstance(a, arrays.Array)


def _is_only_indexable(a: Any) -> bool:
    """NumPy would fetch each element of such an object, as of another library's sparse array."""
    protocols = ("__array__", "__array_interface__", "__array_struct__")
    if isinstance(a, Sequence) or any(hasattr(a, name) for name in protocols):
        return False
    try:
        memoryview(a)
    except TypeError:
        return hasattr(a, "__getitem__")
    return False


def as_matrix(a: Any) -> Any:
    """Leave a sparse matrix or a PyOpenCL array as it is, and make the rest NumPy's."""
    if scipy.sparse.issparse(a) or is_on_device(a):
        return a
    if np.ma.is_masked(a):
        raise ValueError("an array has masked elements; fill them first")
    array = None if _is_only_indexable(a) else np.asarray(a)
    if array is None or array.dtype.kind not in "biufc":
        raise TypeError(
            f"expected an array of numbers or a sparse matrix of SciPy, not {type(a).__name__}"
        )
    return array


def as_dense(a: Any) -> Any:
    return a.toarray() if scipy.sparse.issparse(a) else as_matrix(a)


def scalar_type(*arrays: Any) -> np.dtype[Any]:
    """Find the type to solve in. Integers count as doubles, as in numpy.linalg."""
    types = (a.dtype if a.dtype.kind in "fc" else np.float64 for a in arrays)
    found = np.result_type(np.float32, *types)
    if found.char not in "fdFD":
        raise TypeError(f"no OpenCL device has {found}; convert the arrays to double precision")
    return found


def queue_of(given: Any, *arrays: Any) -> Any:
    """Find the queue to work on: the one that was given, or that of a PyOpenCL array, or None."""
    if given is not None and not hasattr(given, "finish"):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(given).__name__}")
    on_device = [a for a in arrays if is_on_device(a)]
    queues = [q for q in (given, *(a.queue for a in on_device)) if q is not None]
    if on_device and not queues:
        raise ValueError("the PyOpenCL arrays have no queue; give one as queue=")
    return queues[0] if queues else None


def packed(a: Any, dtype: DTypeLike, order: Literal["C", "F"]) -> NDArray[Any]:
    """Copy it only if it has another type or order, or is not aligned."""
    if a.dtype.char in "dD" and np.dtype(dtype).char in "fF":
        sizes, limits = np.abs(a), np.finfo(np.float32)
        # Each column, and each stored entry of a sparse matrix, has to keep its digits.
        kept = sizes.max(axis=-2, initial=0) if a.ndim > 1 else sizes
        if np.any((kept > 0) & (kept < limits.tiny) | (kept > limits.max) & (kept < math.inf)):
            raise ValueError("an array is outside the range of single precision; scale it")
    return np.require(a, dtype, (order, "A"))


def host_matrix(a: Any, dtype: np.dtype[Any]) -> _core.Matrix:
    if is_on_device(a):
        raise TypeError("this matrix must be on the host")
    if a.ndim != 2:
        raise ValueError(f"the matrix must have two dimensions, not {a.ndim}")
    if a.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError("the matrix is complex, but the solver is real")
    if not scipy.sparse.issparse(a):
        return _core.Matrix.dense(dtype.char, packed(a, dtype, "F"))
    if a.format == "coo" and a.dtype.kind in "iu":
        # Repeated entries would overflow if they were summed as integers.
        a = scipy.sparse.coo_array((a.data.astype(dtype), (a.row, a.col)), a.shape)
    # The sparse matrix's own `astype` would sort and sum the caller's arrays.
    rows = a.tocsr()
    index = np.int32 if rows.indptr.dtype == rows.indices.dtype == np.int32 else np.int64
    return _core.Matrix.sparse(
        dtype.char,
        a.shape[0],
        a.shape[1],
        packed(rows.indptr, index, "C"),
        packed(rows.indices, index, "C"),
        packed(rows.data, dtype, "C"),
    )


def device_array(a: Any, dtype: np.dtype[Any], queue: Any, axes: int) -> _core.DeviceArray:
    """Describe `a` as a stack of matrices, or of vectors if `axes` is 1, and wait for it."""
    import pyopencl

    if queue is None:
        raise ValueError("to take PyOpenCL arrays, a solver must have been made with queue=")
    if a.context != queue.context:
        raise ValueError("a PyOpenCL array belongs to another context than the queue")
    if a.dtype != dtype:
        raise TypeError(f"a PyOpenCL array is {a.dtype}, but must be {dtype} as the rest are")
    if not isinstance(a.base_data, pyopencl.MemoryObjectHolder | None):
        raise TypeError("a PyOpenCL array must be in a buffer, not in shared virtual memory")
    if any(step % dtype.itemsize for step in (a.offset, *a.strides)):
        raise ValueError("a PyOpenCL array's offset and strides must be whole elements")
    shape = (*a.shape, 1)[: a.ndim + 2 - axes]
    strides = (*(step // dtype.itemsize for step in a.strides), 1)[: len(shape)]
    outer = [(n, step) for n, step in zip(shape[:-2], strides[:-2], strict=True) if n != 1]
    if any(outer[k][1] != n * step for k, (n, step) in enumerate(outer[1:])):
        raise ValueError("the matrices of a PyOpenCL array must be evenly spaced")
    for event in a.events:
        # A driver may hold a command back for ever, unless its own queue is flushed.
        if event.command_execution_status == pyopencl.command_execution_status.QUEUED:
            event.command_queue.flush()
    pyopencl.enqueue_barrier(queue, wait_for=a.events or None)
    return _core.DeviceArray(
        a.base_data.int_ptr if a.base_data is not None else 0,
        a.offset // dtype.itemsize,
        (math.prod(shape[:-2]), shape[-2], shape[-1]),
        (outer[-1][1] if outer else 0, strides[-2], strides[-1]),
    )


def stack(a: Any, dtype: np.dtype[Any], queue: Any, axes: int) -> Any:
    """Do the same for an array anywhere. One from `empty` stays where it is."""
    if is_on_device(a):
        return device_array(a, dtype, queue, axes)
    whole = a if axes == 2 else a[..., None]
    by_columns = whole.ndim == 2 and whole.flags.f_contiguous
    members = math.prod(whole.shape[:-2])
    return packed(whole, dtype, "F" if by_columns else "C").reshape(members, *whole.shape[-2:])


def empty(shape: tuple[int, ...], dtype: np.dtype[Any], queue: Any, on_device: bool) -> Any:
    if not on_device:
        return np.empty(shape, dtype)
    import pyopencl.array

    if queue is None:
        raise ValueError("to take PyOpenCL arrays, a solver must have been made with queue=")
    return pyopencl.array.empty(queue, shape, dtype)


def check_columns(b: Any, rows: int, name: str = "b") -> None:
    if b.ndim not in (1, 2) or b.shape[0] != rows:
        raise ValueError(f"{name} has the shape {b.shape}, but should be ({rows},) or ({rows}, k)")


def split_parts(b: Any) -> Any:
    """Put each complex column's real and imaginary parts side by side, for a real matrix."""
    columns = np.ascontiguousarray(b if b.ndim == 2 else b[:, None], np.complex128)
    return columns.view(np.float64)


def join_parts(x: Any, shape: tuple[int, ...]) -> Any:
    return np.ascontiguousarray(x).view(np.result_type(x, np.complex64)).reshape(shape)
