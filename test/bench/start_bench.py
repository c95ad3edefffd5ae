#!/usr/bin/env python3
"""Times first solves on PoCL, with the command that is named and from Python, and prints JSON.

Each is a new process: with every cache empty, then again, and then with only what `precompile`
saved. A time is the median of three.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

IN_PYTHON = """
import time, numpy, scipy.sparse, clsolve
line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(40, 40))
a = scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line).tocsr()
start = time.perf_counter()
clsolve.solve(a, numpy.ones(40**3))
print(time.perf_counter() - start)
"""


def seconds(words, ours, drivers):
    """The whole process's, or those that it prints if it is Python."""
    caches = {"XDG_CACHE_HOME": ours, "POCL_CACHE_DIR": drivers, "CLSOLVE_NO_CACHE": ""}
    start = time.perf_counter()
    printed = subprocess.check_output(words, env={**os.environ, **caches})
    return float(printed) if words[0] == sys.executable else time.perf_counter() - start


def three_starts(words, filled):
    with tempfile.TemporaryDirectory() as home:
        first, second = (seconds(words, home, f"{home}/driver") for _ in range(2))
        return first, second, seconds(words, filled, f"{home}/other")


if __name__ == "__main__":
    command = sys.argv[1]
    cases = {
        "command": [command, "solve", "convection3d:40"],
        "python": [sys.executable, "-c", IN_PYTHON],
        "direct": [command, "solve", "poisson3d:24", "--method", "direct"],
    }
    with tempfile.TemporaryDirectory() as filled:
        filling = seconds([command, "precompile"], filled, f"{filled}/driver")
        entries = list(os.scandir(f"{filled}/clsolve"))
        size = sum(entry.stat().st_size for entry in entries)
        results = [
            {"case": "precompile", "seconds": filling, "programs": len(entries), "bytes": size}
        ]
        for case, words in cases.items():
            runs = zip(*(three_starts(words, filled) for _ in range(3)), strict=True)
            medians = map(statistics.median, runs)
            names = "first", "second", "precompiled"
            results.append({"case": case, **dict(zip(names, medians, strict=True))})
    print(json.dumps(results, indent=2))
