#!/usr/bin/env python3
"""Draws docs/performance.json into the tables of the manual and the README, and into the chart.

    draw_results.py [--check]

A page has each part between `<!-- NAME -->` and `<!-- end -->`. With --check it writes nothing,
and fails if something is out of date.
"""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from draw_chart import chart

ROOT = Path(__file__).resolve().parents[1]
Row = dict[str, Any]
Run = dict[str, Any]

SYSTEMS = {
    "heat2": "Heat, quadratic elements",
    "heat3": "Heat, cubic elements",
    "bracket": "A steel bracket",
    "bracket_sliding": "The bracket with a plane of symmetry",
    "bracket_native": "The bracket, numbered by component",
    "rubber": "Nearly incompressible rubber",
    "shell": "A thin shell",
    "magnetostatic": "Magnetostatics, edge elements",
    "eddy": "Eddy currents, complex",
    "dg": "Transport, discontinuous Galerkin",
    "newton3d": "A Newton step for flow in a duct",
    "biot": "Poroelasticity",
    "reservoir": "A layered reservoir",
    "stirred": "Recirculating convection",
}
WORK = {
    "gemm": "Product, n = 2048",
    "trsm": "Triangular solve, n = 2048, with 2048 columns",
    "trsv": "Triangular solve, n = 4096, with one",
    "lu": "LU, n = 2048",
    "cholesky": "Cholesky, n = 4096",
    "ldl": "LDLᵀ, n = 4096",
    "qr": "QR, 4096 by 2048",
    "least-squares": "Least squares, a million by 32",
    "mixed": "Mixed precision, n = 4096, beside `dsgesv`",
    "small": "The geometric mean of four operations, n = 100",
    "tridiagonal": "20,000 tridiagonal systems of order 256",
    "tridiagonal-long": "One of order 5,120,000",
    "varied-cholesky": "Cholesky of 10,000 matrices of orders 4 to 200",
    "batch-fused-8": "100,000 systems of order 8",
    "batch-lu-32": "20,000 systems of order 32",
    "spmv": "Product with a vector",
    "sort": "Sorting shuffled rows of 27",
    "ilu0-apply": "Both solves of ILU0",
    "ilu0-bicgstab": "BiCGStab with ILU0",
    "ic0-cg": "CG with IC0, on `poisson3d`",
    "amg-poisson": "CG with multigrid, on `poisson3d`",
    "viennacl-pipeline": "ViennaCL's BiCGStab with our ILU0, or with its own",
    "petsc-ranks": "PETSc's BiCGStab on two ranks with our blocks, or with its own",
    "sparse-outages": "1,000 outages of a grid with 2,447 rows",
    "sparse-batch": "100,000 systems of 50 rows",
    "sparse-sequence": "New values and a solve through a `solver`, on three grids",
}
PEERS = {
    **{"openblas": "OpenBLAS", "viennacl": "ViennaCL", "eigen": "Eigen", "petsc": "PETSc"},
    **{"klu": "KLU", "host": "A loop on the host", "spsolve": "SciPy's `spsolve`"},
}


def figure(value: float) -> str:
    """Give two significant digits, or all of those before the point."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def gain(row: Row) -> float:
    return float(row["peer_seconds"] / row["seconds"])


def speed_up(ratio: float) -> str:
    """A loss is in bold."""
    return f"**{ratio:.2f}**" if ratio < 0.995 else figure(ratio)


def table(heading: str, rows: Iterable[Iterable[object]]) -> str:
    names = heading.split(" | ")
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (names, *rows)]
    return "\n".join([lines[0], "|---" * len(names) + "|", *lines[1:]])


def of(rows: list[Row], case: str, library: str) -> Row:
    return next(row for row in rows if (row["case"], row["library"]) == (case, library))


def multigrid_races(run: Run) -> dict[str, Row]:
    return {part["case"]: part for race in run["multigrid"] for part in race["parts"]}


def engineering_races(run: Run) -> list[Row]:
    """For each system, the race in which clsolve did worst."""
    worst = []
    for name in SYSTEMS:
        ours, theirs = (of(run["direct"], name, who)["to x"] for who in ("clsolve-auto", "pardiso"))
        races = [{"case": name, "peer": "PARDISO", "seconds": ours, "peer_seconds": theirs}]
        if race := multigrid_races(run).get(name):
            races.append({**race, "peer": multigrid_of(race)})
        worst.append(min(races, key=gain))
    return worst


def multigrid_of(race: Row) -> str:
    names = {"ams": "hypre's AMS", "gamg": "GAMG", "boomeramg": "BoomerAMG"}
    settings = race["peer_settings"].split(";")[0].lower()
    return next(name for word, name in names.items() if word in settings)


def mean_gain(rows: Iterable[Row]) -> str:
    return figure(geometric_mean(map(gain, rows)))


def engineering(run: Run) -> str:
    races = engineering_races(run)
    rows = [
        (f"`{r['case']}`", SYSTEMS[r["case"]], figure(r["seconds"]), r["peer"], speed_up(gain(r)))
        for r in races
    ]
    mean = "Geometric mean", "", "", "", mean_gain(races)
    return table("System | What it is | Seconds | Quickest peer | Speed-up", [*rows, mean])


def direct(run: Run) -> str:
    pairs = [[of(run["direct"], name, who) for who in ("clsolve", "pardiso")] for name in SYSTEMS]
    ratios = [(b["to x"] / a["to x"], b["again"] / a["again"], a["MB"] / b["MB"]) for a, b in pairs]
    rows = [
        (
            f"`{ours['case']}`",
            figure(ours["to x"]),
            speed_up(first),
            speed_up(again),
            figure(memory),
        )
        for (ours, _), (first, again, memory) in zip(pairs, ratios, strict=True)
    ]
    means = (figure(geometric_mean(column)) for column in zip(*ratios, strict=True))
    heading = "System | To x, s | Speed-up | With new values | Memory over PARDISO's"
    return table(heading, [*rows, ("Geometric mean", "", *means)])


def direct_results(run: Run) -> str:
    ours, theirs = (of(run["results"], "shell", who) for who in ("clsolve", "pardiso"))
    work = {"columns": "32 columns", "units": "32 unit vectors", "Schur": "A Schur complement"}
    rows = [(name, figure(ours[k]), speed_up(theirs[k] / ours[k])) for k, name in work.items()]
    inverse = (
        f"The inverse's diagonal takes {figure(ours['diagonal'])} times a factorization there."
    )
    return table("On `shell` | Seconds | Speed-up", rows) + "\n\n" + inverse


def multigrid(run: Run) -> str:
    races = [race for name, race in multigrid_races(run).items() if name not in SYSTEMS]
    rows = [
        (f"`{r['case']}`", figure(r["seconds"]), multigrid_of(r), speed_up(gain(r))) for r in races
    ]
    mean = "Geometric mean", "", "", mean_gain(races)
    left_out = [f"\n\nLeft out: {part}." for race in run["multigrid"] for part in race["left_out"]]
    return table("Problem | Seconds | Quickest peer | Speed-up", [*rows, mean]) + "".join(left_out)


def cases(races: list[Row]) -> str:
    rows = (
        (
            f"`{r['case']}`",
            WORK[r["case"]],
            figure(1000 * r["seconds"]),
            PEERS[r["peer"]],
            speed_up(gain(r)),
        )
        for r in sorted(races, key=lambda r: list(WORK).index(r["case"]))
    )
    return table("Case | Work | Milliseconds | Peer | Speed-up", rows)


def start(run: Run) -> str:
    filling, *starts = run["start"]
    names = {
        "command": "`clsolve solve convection3d:40`",
        "python": "The call `clsolve.solve`, on a grid of 40³",
        "direct": "`clsolve solve poisson3d:24 --method direct`",
    }
    rows = (
        (names[s["case"]], *(figure(s[k]) for k in ("first", "second", "precompiled")))
        for s in starts
    )
    return (
        table("Seconds | Every cache empty | A second process | After `precompile`", rows)
        + f"\n\n`clsolve precompile` takes {filling['seconds']:.0f} s, and saves"
        f" {filling['programs']} programs in {filling['bytes'] / 1e6:.0f} MB."
    )


def python(run: Run) -> str:
    rows = (
        (
            f"`{r['case'].removeprefix('python-')}`",
            figure(r["seconds"]),
            PEERS.get(r["peer"], r["peer"]),
            speed_up(gain(r)),
        )
        for r in run["python"]
    )
    return table("Problem | Seconds | Peer | Speed-up", rows)


def span(values: Iterable[float], form: Any = figure) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys((form(ordered[0]), form(ordered[-1]))))


def solved_programs(run: Run) -> list[Row]:
    return [row for row in run["ipopt"] if all(row["solved"])]


def large_programs(run: Run) -> list[Row]:
    return [row for row in solved_programs(run) if row["rows"] > 10000]


def ipopt(run: Run) -> str:
    kinds: dict[str, list[Row]] = {}
    for row in solved_programs(run):
        kinds.setdefault(row["case"].split(":")[0], []).append(row)
    rows = (
        (
            f"`{kind}`" + (f", {len(all_)} of them" if len(all_) > 1 else ""),
            span((r["rows"] for r in all_), "{:,}".format),
            span(r["seconds"] for r in all_),
            span(map(gain, all_), speed_up),
        )
        for kind, all_ in kinds.items()
    )
    programs, large = solved_programs(run), sorted(large_programs(run), key=gain)
    slower = sum(r["iterations"][0] > r["iterations"][1] for r in programs)
    return (
        f"Both solve {len(programs)} of the {len(run['ipopt'])}, to"
        f" objectives that agree to {max(r['difference'] for r in programs):.0e}. clsolve takes"
        f" more iterations on {slower or 'none'}.\n"
        f"On the {len(large)} with over 10,000 rows, the geometric mean of the speed-up is"
        f" {mean_gain(large)}, or {mean_gain(large[:-1])} without the best.\n\n"
    ) + table("Programs | Rows | Seconds | Speed-up", rows)


def pardiso(run: Run) -> str:
    general = [r for r in run["pardiso"] if r["mtype"] == 11]
    own = [r for r in run["pardiso"] if r["mtype"] != 11]
    groups = {
        "11, which is pypardiso's default": general,
        "Of those, the unsymmetric ones": [
            r for r in general if all(r["case"] != other["case"] for other in own)
        ],
        "2 or -2, on a triangle of the symmetric ones": own,
    }
    rows = ((k, len(v), mean_gain(v), span(map(gain, v), speed_up)) for k, v in groups.items())
    return table("`mtype` | Systems | Speed-up, as the geometric mean | Range", rows)


def gradients(run: Run) -> str:
    rows = (
        (r["case"], figure(r["alone"]), figure(r["with_gradient"] / r["alone"]))
        for r in run["gradients"]
    )
    return table("System | The solve, s | With its gradient, over that", rows)


def machine(run: Run) -> str:
    device = run["device"]
    return (
        f"They are of commit {run['commit']}, on PoCL {device['driver']} and"
        f" {device['compute_units']} virtual cores of an {device['name'].split('-', 3)[-1]}."
    )


def headline(run: Run) -> str:
    races = engineering_races(run)
    return (
        f"On {len(races)} engineering systems, clsolve is {mean_gain(races)} times as fast as"
        " MKL's PARDISO or, where they are quicker, hypre or GAMG, as the geometric mean;\n"
        f"the range is {span(map(gain, races))}. Ipopt runs {mean_gain(large_programs(run))} times"
        f" as fast as with MUMPS. A first solve takes {figure(run['start'][1]['first'])} s to"
        f" compile and run, and {figure(run['start'][1]['second'])} s from then on."
    )


def drawn(run: Run) -> dict[Path, str]:
    makers = engineering, direct, direct_results, multigrid, start, python, ipopt, pardiso
    parts = {make.__name__: make(run) for make in (*makers, gradients, machine, headline)}
    parts |= {name: cases(run[name]) for name in ("dense", "sparse", "batches")}
    bars = [(SYSTEMS[r["case"]], r["peer"], gain(r)) for r in engineering_races(run)]
    files = {ROOT / "docs/speedups.svg": chart(bars)}
    for page in ROOT / "README.md", ROOT / "docs/performance.md":
        files[page] = re.sub(
            r"<!-- (\w+) -->\n.*?<!-- end -->",
            lambda found: f"<!-- {found[1]} -->\n\n{parts[found[1]]}\n\n<!-- end -->",
            page.read_text("utf-8"),
            flags=re.DOTALL,
        )
    return files


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--check"]):
        sys.exit(__doc__)
    for path, text in drawn(json.loads((ROOT / "docs/performance.json").read_bytes())).items():
        if not sys.argv[1:]:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{path} is not as docs/performance.json has it; run tools/draw_results.py")
