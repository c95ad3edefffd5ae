#!/usr/bin/env python3
"""Runs the benchmarks of docs/performance.md, and prints their results as one JSON object.

    measure.py PROBLEMS

The systems are made in the folder PROBLEMS, unless it has them. It also keeps each finished stage,
so a run that was stopped goes on from there, on the same commit. `tools/dev measure` provides the
programs and packages that this needs.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build/bin"

ENGINEERING = {
    **{"heat2": 56, "heat3": 36, "bracket": 42, "bracket_sliding": 42, "bracket_native": 42},
    **{"rubber": 16, "shell": 70, "magnetostatic": 22, "eddy": 22, "dg": 45, "newton3d": 10},
    **{"biot": 10, "reservoir": 55, "stirred": 64},
}
# On the others, PETSc's multigrids are far slower than PARDISO, or fail.
FOR_MULTIGRID = "heat2", "heat3", "bracket", "magnetostatic", "reservoir"
MODELS = {"jump3d": 54, "neumann2d": 600, "aniso2d": 600, "graph": 200000, "elasticity": 11}
GRIDS = "n1:case1354pegase", "case300", "case2869pegase", "case9241pegase"

DENSE = """gemm trsm trsv lu cholesky ldl qr least-squares mixed small tridiagonal tridiagonal-long
varied-cholesky batch-fused-8 batch-lu-32"""
SPARSE = """spmv sort ilu0-apply ilu0-bicgstab ic0-cg amg-poisson viennacl-pipeline petsc-ranks"""


def results_of(*words: object, **variables: object) -> Any:
    """The tables that a benchmark prints for people go to standard error."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return json.loads(subprocess.check_output([str(word) for word in words], env=environment))


def bench(*words: object, **variables: object) -> Any:
    return results_of(BIN / "clsolve-bench", "--json", *words, **variables)


def bench_direct(*words: object) -> Any:
    mkl = next(Path(sys.prefix, "lib").glob("libmkl_rt.so*"))
    pardiso = "--peer", "pardiso", "--setting", 3
    return results_of(
        BIN / "clsolve-bench-direct", "--json", *pardiso, *words, CLSOLVE_PEER_MKL=mkl
    )


def in_python(name: str, *words: object, **variables: object) -> Any:
    script = ROOT / f"test/bench/{name}_bench.py"
    return results_of(sys.executable, script, *words, PYTHONPATH=ROOT / "build/python", **variables)


def make_problems(home: Path) -> None:
    def make(tool: str, *words: object) -> None:
        command = [sys.executable, str(ROOT / "tools" / tool), *map(str, words)]
        subprocess.run(command, check=True, stdout=sys.stderr)

    for tool, sizes in ("applications.py", ENGINEERING), ("problems.py", MODELS):
        for name, size in sizes.items():
            if not (home / name).exists():
                make(tool, name, size, home / name)
    if not (home / "grids").exists():
        make("grids.py", home / "grids", *GRIDS)
    (home / "multigrid").mkdir(exist_ok=True)
    for name in (*FOR_MULTIGRID, *MODELS):
        if not (home / "multigrid" / name).exists():
            (home / "multigrid" / name).symlink_to(home / name)


def stages(home: Path) -> dict[str, Callable[[], Any]]:
    systems = [home / name for name in ENGINEERING]
    real = [folder for folder in systems if folder.name != "eddy"]
    once = "--rounds", 1, "--columns", 0
    batches = "sparse-outages", "sparse-batch", "sparse-sequence"
    return {
        "device": lambda: results_of(BIN / "clsolve", "devices", "--json")[0],
        "start": lambda: in_python("start", BIN / "clsolve"),
        "direct": lambda: bench_direct("--peer", "clsolve-auto", *once, *systems),
        "results": lambda: bench_direct("--rounds", 2, "--results", home / "shell"),
        "multigrid": lambda: bench(
            "--rounds", 3, "auto-hinted", CLSOLVE_PROBLEMS=home / "multigrid"
        ),
        "batches": lambda: bench(*batches, CLSOLVE_PROBLEMS=home / "grids"),
        "dense": lambda: (
            bench("--rounds", 5, "--peer", "openblas", "--peer", "eigen", *DENSE.split())
            + bench("--rounds", 3, "--peer", "viennacl", "trsm", "lu")
        ),
        "sparse": lambda: bench("--rounds", 3, "--side", 64, *SPARSE.split()),
        "python": lambda: in_python("python"),
        "ipopt": lambda: in_python("ipopt", OPENBLAS_NUM_THREADS=1),
        "pardiso": lambda: in_python("pardiso", *real),
        "gradients": lambda: in_python("gradient", "jax"),
    }


def measure(home: Path) -> dict[str, Any]:
    describe = ["git", "-C", str(ROOT), "describe", "--always", "--dirty"]
    commit = subprocess.check_output(describe, text=True).strip()
    unfinished = home / "unfinished.json"
    run = json.loads(unfinished.read_bytes()) if unfinished.exists() else {}
    if run.get("commit") != commit:
        run = {"commit": commit}
    for name, stage in stages(home).items():
        if name not in run:
            run[name] = stage()
            unfinished.write_text(json.dumps(run), "utf-8")
    unfinished.unlink()
    return run


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    problems = Path(sys.argv[1]).resolve()
    make_problems(problems)
    print(json.dumps(measure(problems), indent=1))
