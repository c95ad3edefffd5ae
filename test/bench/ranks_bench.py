"""Counts what the multigrid under PETSc does on many ranks, and prints that as JSON.

    ranks_bench.py BUILD PROBLEM...

A PROBLEM is as clsolve-bench-petsc takes it. The ranks may be far more than the cores, so nothing
is timed. 64 of them take up to 20 GB.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

RANKS = 1, 8, 27, 64
# The side of each rank's cube, when the grid grows with the ranks.
SIDE = 40


def counts(build: Path, problem: str, ranks: int) -> Any:
    launcher = """mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1
        --mca mpi_yield_when_idle 1 -x OWN_MEMORY=1"""
    options = """-partition -counts -pc_type clsolve -pc_clsolve_preconditioner amg
        -ksp_type clsolve -ksp_clsolve_componentwise false -dll_append"""
    command = [
        *launcher.split(),
        *("-x", "OPENBLAS_NUM_THREADS=1", "-n", str(ranks)),
        *(str(build / "bin/clsolve-bench-petsc"), problem, os.devnull),
        *(*options.split(), str(build / "lib/libclsolve_petsc.so")),
    ]
    found = {"problem": Path(problem).name, "ranks": ranks}
    found.update(json.loads(subprocess.check_output(command)))
    print(found, file=sys.stderr)
    return found


def main(build: Path, problems: list[str]) -> None:
    fixed = [counts(build, problem, ranks) for problem in problems for ranks in RANKS]
    grown = [counts(build, f"poisson3d:{SIDE * across}", across**3) for across in (2, 3, 4)]
    print(json.dumps({"fixed": fixed, "grown": grown}))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
