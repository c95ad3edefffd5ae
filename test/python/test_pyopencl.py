import threading
import types

import numpy as np
import pyopencl
import pytest
import scipy.sparse
from pyopencl.array import Array, to_device
from systems import assert_close, random_array, regular

import clsolve

A = regular((12, 12))
B = random_array((12, 6))


@pytest.fixture(scope="module")
def queue():
    return pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))


def test_slices_are_used_where_they_are(queue):
    b = to_device(queue, B)
    for a in scipy.sparse.csr_array(A), to_device(queue, A.T.copy()).T:
        for part in np.s_[:, 1::2], np.s_[::-1, 4]:
            x = clsolve.solve(a, b[part], x0=b[part])
            assert isinstance(x, Array)
            assert x.queue == queue
            assert_close(x.get(), np.linalg.solve(A, B[part]))
    np.testing.assert_array_equal(b.get(), B)


def test_a_solver_and_a_preconditioner_on_a_queue(queue):
    solver = clsolve.Solver(A, queue=queue)
    solver.refresh(to_device(queue, 2 * A))
    assert_close(solver.solve(to_device(queue, B)).get(), np.linalg.solve(2 * A, B))
    assert_close(solver.solve(B), np.linalg.solve(2 * A, B))
    m = clsolve.Preconditioner(A, "jacobi", queue=queue)
    assert_close(m.apply(to_device(queue, B)).get(), B / A.diagonal()[:, None])


def test_stacks_and_fits_leave_their_inputs(queue):
    a, b = regular((2, 3, 4, 4)), random_array((2, 3, 4))
    on_device = to_device(queue, a)
    x = clsolve.solve(on_device, to_device(queue, b))
    assert_close(x.get(), np.linalg.solve(a, b[..., None])[..., 0])
    np.testing.assert_array_equal(on_device.get(), a)
    with pytest.raises(ValueError, match="evenly spaced"):
        clsolve.solve(on_device[:, :2], b[:, :2])
    tall = to_device(queue, B)
    fit = clsolve.lstsq(tall[:, :4], tall[:, 5])
    assert_close(fit.x.get(), np.linalg.pinv(B[:, :4]) @ B[:, 5])
    np.testing.assert_array_equal(tall.get(), B)


def test_it_waits_for_another_queue(queue):
    other = pyopencl.CommandQueue(queue.context)
    b = to_device(other, np.zeros(12))
    gate = pyopencl.UserEvent(queue.context)
    b.add_event(
        pyopencl.enqueue_copy(other, b.data, A[:, 0].copy(), is_blocking=False, wait_for=[gate])
    )
    solver = clsolve.Solver(A, queue=queue)
    solver.solve(B[:, 0])
    threading.Timer(0.3, gate.set_status, [pyopencl.command_execution_status.COMPLETE]).start()
    assert_close(solver.solve(b).get(), np.eye(12)[0])


def test_the_other_queue_is_flushed(queue):
    flushed = []

    class Held(pyopencl.UserEvent):
        """Stands for a command that its driver starts only once its queue is flushed."""

        command_execution_status = pyopencl.command_execution_status.QUEUED
        command_queue = types.SimpleNamespace(flush=lambda: flushed.append(True))

    held = Held(queue.context)
    held.set_status(pyopencl.command_execution_status.COMPLETE)
    b = to_device(queue, B)
    b.add_event(held)
    clsolve.solve(A, b)
    assert flushed


def test_misuse(queue):
    with pytest.raises(ValueError, match="queue="):
        clsolve.Solver(A).solve(to_device(queue, B))
    with pytest.raises(TypeError, match="float32"):
        clsolve.solve(A, to_device(queue, B.astype("f")))
    stranger = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    with pytest.raises(ValueError, match="context"):
        clsolve.solve(A, to_device(stranger, B), queue=queue)


def test_a_sparse_batch_takes_its_members_from_the_device(queue):
    typical = scipy.sparse.csr_array(A)
    factors = np.arange(1.0, 7.0)[:, None]
    values = to_device(queue, factors * typical.data)
    result = clsolve.SparseBatch(typical, queue=queue).solve(values, to_device(queue, B).T)
    assert isinstance(result.x, Array)
    assert_close(result.x.get(), np.linalg.solve(A, B).T / factors)
