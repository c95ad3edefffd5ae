#!/usr/bin/env python3
"""Times clsolve.solve beside SciPy's spsolve and PyAMG, and prints JSON as clsolve-bench does.

Each time is from the arrays to x, and is the median of warm runs in alternation.
"""

import json
import statistics
import sys
import time
from unittest import mock

import numpy as np
import pyamg
import scipy.sparse
import scipy.sparse.linalg

import clsolve
from clsolve import _core


def grid(side, drift):
    """The command's poisson3d, or with a drift of 0.1 its convection3d."""
    line = scipy.sparse.diags([-1 - drift, 2.0, -1 + drift], [-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_matrix(scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line))


def spsolve_settings(a, b, _symmetric):
    columns = a.tocsc()
    return {
        order: lambda order=order: scipy.sparse.linalg.spsolve(columns, b, permc_spec=order)
        for order in ("COLAMD", "MMD_AT_PLUS_A")
    }


def pyamg_settings(a, b, symmetric):
    krylov = {"tol": 1e-8, "accel": "cg" if symmetric else "bicgstab", "maxiter": 200}
    symmetry = "symmetric" if symmetric else "nonsymmetric"
    aggregation = pyamg.smoothed_aggregation_solver
    return {
        "aggregation": lambda: aggregation(a, symmetry=symmetry).solve(b, **krylov),
        "Ruge-Stuben": lambda: pyamg.ruge_stuben_solver(a).solve(b, **krylov),
    }


def seconds(run, a, b):
    start = time.perf_counter()
    x = run()
    taken = time.perf_counter() - start
    assert np.linalg.norm(b - a @ x) <= 2e-8 * np.linalg.norm(b)
    return taken


def race(case, side, drift, peer, settings_for):
    a, b = grid(side, drift), np.ones(side**3)
    settings = settings_for(a, b, drift == 0)
    best = min(settings, key=lambda name: seconds(settings[name], a, b))
    clsolve.solve(a, b)
    runs = [
        (seconds(lambda: clsolve.solve(a, b), a, b), seconds(settings[best], a, b))
        for _ in range(3)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*runs, strict=True))
    print(f"{case:28}{peer:9}{ours:8.3f}{theirs:8.3f}{theirs / ours:7.1f}  {best}", file=sys.stderr)
    times = {"seconds": ours, "peer_seconds": theirs}
    return {"case": case, "peer": peer, **times, "peer_settings": best}


def overhead(a):
    """The time of a call outside the C++ solver's constructor and solve, over that inside them."""
    inside = []

    def timed(function):
        def call(*arguments):
            start = time.perf_counter()
            result = function(*arguments)
            inside.append(time.perf_counter() - start)
            return result

        return call

    b = np.ones(a.shape[0])
    with mock.patch.multiple(
        _core.Solver,
        of_matrix=timed(_core.Solver.of_matrix),
        solve_on_host=timed(_core.Solver.solve_on_host),
    ):
        whole = seconds(lambda: clsolve.solve(a, b), a, b)
    return whole / sum(inside) - 1


if __name__ == "__main__":
    results = [
        race(f"python-{name}:{side}", side, drift, peer, settings)
        for peer, side, settings in (
            ("spsolve", 30, spsolve_settings),
            ("PyAMG", 100, pyamg_settings),
        )
        for name, drift in (("poisson3d", 0.0), ("convection3d", 0.1))
    ]
    for form in "csr", "csc":
        a = grid(100, 0.0).asformat(form)
        share = statistics.median(overhead(a) for _ in range(5))
        print(f"the call adds {share:.1%} to the C++ time, from {form}", file=sys.stderr)
    print(json.dumps(results, indent=2))
