#!/usr/bin/env python3
"""Times pypardiso with our library beside MKL's, on the A.mtx and b.mtx in each folder named.

A time is that of factorize and solve, and the least of runs that alternate. `spsolve` does the
same with a general matrix. A symmetric one is timed again as a triangle of its own type. It prints
JSON, and a table on standard error.
"""

import json
import os
import pathlib
import sys
import time

import numpy as np
import pypardiso
import scipy.io
import scipy.sparse

import clsolve


def solve(path, a, b, mtype):
    os.environ["PYPARDISO_MKL_RT"] = path
    solver = pypardiso.PyPardisoSolver(mtype)
    start = time.perf_counter()
    x = pypardiso.spsolve(a, b, solver=solver)
    seconds = time.perf_counter() - start
    solver.free_memory(everything=True)
    return seconds, x


def race(name, whole, b, mtype):
    a = whole
    if mtype != 11:
        # MKL wants the whole diagonal stored.
        upper, places = scipy.sparse.triu(whole, format="coo"), np.arange(len(b))
        entries = np.r_[upper.row, places], np.r_[upper.col, places]
        a = scipy.sparse.csr_matrix((np.r_[upper.data, 0 * places], entries))
    paths, runs = (clsolve.pardiso_library(), pypardiso.ps.libmkl._name), []
    while len(runs) < 3 and sum(theirs[0] for _, theirs in runs) < 6:
        runs.append([solve(path, a, b, mtype) for path in paths])
    ours, theirs = (min(one[0] for one in side) for side in zip(*runs, strict=True))
    residuals = [np.linalg.norm(b - whole @ x) / np.linalg.norm(b) for _, x in runs[0]]
    print(
        f"{name:20}{mtype:3}{ours:8.2f}{theirs:8.2f}{theirs / ours:6.2f}"
        f"{residuals[0]:8.0e}{residuals[1]:8.0e}",
        file=sys.stderr,
    )
    return {"case": name, "mtype": mtype, "seconds": ours, "peer_seconds": theirs}


if __name__ == "__main__":
    results = []
    print("The type; seconds, ours and theirs; relative residuals", file=sys.stderr)
    for folder in map(pathlib.Path, sys.argv[1:]):
        a, b = scipy.io.mmread(folder / "A.mtx").tocsr(), scipy.io.mmread(folder / "b.mtx")[:, 0]
        results.append(race(folder.name, a, b, 11))
        if abs(a - a.T).max() <= 1e-14 * abs(a).max():
            results.append(race(folder.name, a, b, 2 if a.diagonal().min() > 0 else -2))
    print(json.dumps(results, indent=2))
