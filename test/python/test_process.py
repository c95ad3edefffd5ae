"""Threads, signals and the disk cache."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from systems import assert_close, laplacian, random_array

import clsolve


def test_ctrl_c_ends_a_solve_from_a_thread_that_runs_meanwhile():
    a = laplacian(20000, 1)
    expected = random_array(20000)
    solver = clsolve.Solver(a, method="gmres", preconditioner="none", estimate_error=False)
    solver.solve(a @ expected, tolerance=0.5, componentwise=False)
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    before = solver.reports
    with pytest.raises(KeyboardInterrupt):
        solver.solve(np.ones((20000, 50)), max_iterations=10**9)
    assert solver.reports is before
    solver.solve(a @ expected, tolerance=0.5, componentwise=False)
    assert 0 < solver.report.relative_residual <= 0.5


def test_threads_share_a_solver_or_have_their_own():
    a = laplacian(15)
    shared = clsolve.Solver(a)

    def solve(k):
        expected = random_array(225, seed=k)
        b = a @ expected
        assert_close(shared.solve(b) if k % 2 else clsolve.solve(a, b), expected)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(solve, range(16)))


@pytest.mark.parametrize("call", ["solve(a, b)", "lstsq(a[:90, :80].toarray(), b[:90])"])
def test_a_daemon_thread_may_be_solving_at_exit(call):
    program = f"""
import threading, time, numpy as np, clsolve, systems
a, b = systems.laplacian(60), np.ones(3600)
def work():
    while True: clsolve.{call}
for _ in range(2): threading.Thread(target=work, daemon=True).start()
time.sleep(0.7)
"""
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=os.path.dirname(__file__),
        capture_output=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_exit_handler_may_wait_for_a_daemon_thread():
    program = """
import atexit, queue, threading, time
jobs = queue.Queue()
atexit.register(jobs.join)
import clsolve
def work():
    while True:
        print(clsolve.solve([[2]], [jobs.get()]), flush=True)
        time.sleep(0.2)
        jobs.task_done()
threading.Thread(target=work, daemon=True).start()
jobs.put(2), jobs.put(4)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, b"[1.]\n[2.]\n")


def test_programs_are_kept_on_disk(tmp_path):
    program = "import clsolve; clsolve.precompile('sort_rows', 'f')"
    for switch, entries in ("1", False), ("", True):
        environment = {**os.environ, "CLSOLVE_NO_CACHE": switch, "XDG_CACHE_HOME": str(tmp_path)}
        environment.setdefault("POCL_CACHE_DIR", os.path.expanduser("~/.cache/pocl/kcache"))
        done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        assert any(tmp_path.glob("clsolve/*.clsolve")) == entries


def test_precompile_names_what_is_wrong(tmp_path):
    with pytest.raises(ValueError, match=r"no set of kernels 'LU'.* lu, cholesky"):
        clsolve.precompile(["solver", "LU"])
    (tmp_path / "file").touch()
    with pytest.raises(ValueError, match="cannot write"):
        clsolve.precompile("sort_rows", cache_folder=tmp_path / "file" / "kernels")


def test_a_report_gives_the_wait_for_the_compiler(tmp_path):
    a = scipy.sparse.diags(np.arange(3.0, 12))
    waits = []
    for _ in range(2):
        solver = clsolve.Solver(a, method="cg", cache_folder=tmp_path)
        solver.solve(np.ones((9, 2)) * [0, 1])
        waits.append(solver.report.compile_seconds)
    assert waits[0] > 0 == waits[1]


def test_a_signal_ends_precompile():
    program = """if True:
        import clsolve, signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        clsolve.precompile(dtype=complex)"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30)
    assert b"KeyboardInterrupt" in done.stderr


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_is_told_instead_of_hanging():
    clsolve.devices()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        call = pool.apply_async(clsolve.solve, ([[2]], [4]))
        with pytest.raises(clsolve.DeviceError, match="spawn"):
            call.get(60)


def test_devices():
    best = clsolve.devices()[0]
    assert best.memory > 0
    assert_close(clsolve.solve([[2]], [4], device=best.index), np.array([2.0]))
