#!/usr/bin/env python3
"""Finds the shape of a hanging chain by Ipopt, with clsolve as its linear solver.

docs/tutorials/hanging-chain.md walks through it.
"""

from typing import Any

import casadi
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

import clsolve

Array = NDArray[np.float64]

# The chain's ends are at (-1, 0) and (1, 0). A shape has a row for x and a row for y.
LINKS, LENGTH, FLOOR = 100, 3.0, -0.7


def make_problem() -> dict[str, Any]:
    x, y = casadi.MX.sym("x", LINKS - 1), casadi.MX.sym("y", LINKS - 1)
    dx = casadi.diff(casadi.vertcat(-1, x, 1))
    dy = casadi.diff(casadi.vertcat(0, y, 0))
    link = LENGTH / LINKS
    stretch = (dx**2 + dy**2 - link**2) / (2 * link)
    return {"x": casadi.vertcat(x, y), "f": casadi.sum1(y), "g": stretch}


def make_optimiser(linear_solver: dict[str, str | int]) -> Any:
    options = {**linear_solver, "print_level": 0, "sb": "yes"}
    return casadi.nlpsol("chain", "ipopt", make_problem(), {"ipopt": options, "print_time": False})


def settle(optimiser: Any, start: Array, floor: float = -np.inf) -> Array:
    lowest = np.repeat([-np.inf, floor], LINKS - 1)
    result = optimiser(x0=start.ravel(), lbx=lowest, lbg=0, ubg=0)
    require(optimiser.stats()["success"], optimiser.stats()["return_status"])
    return np.array(result["x"]).reshape(2, -1)


def arch() -> Array:
    """An arc of a circle that is as long as the chain, and stands above its ends."""
    angle = brentq(lambda t: LENGTH * np.sin(t) - 2 * t, 0.1, np.pi)
    turns = np.linspace(-angle, angle, LINKS + 1)[1:-1]
    return np.array([np.sin(turns), np.cos(turns) - np.cos(angle)] / np.sin(angle))


def catenary(x: Array) -> Array:
    a = brentq(lambda a: 2 * a * np.sinh(1 / a) - LENGTH, 0.1, 10)
    return np.array(a * (np.cosh(x / a) - np.cosh(1 / a)))


def catenary_on_floor(x: Array) -> Array:
    """A flat stretch, and on each side of it a catenary that leaves the floor at a tangent."""

    def reach(a: float) -> float:
        return float(a * np.arccosh(1 - FLOOR / a))

    a = brentq(lambda a: 2 * (a * np.sinh(reach(a) / a) + 1 - reach(a)) - LENGTH, 0.01, 10)
    return np.array(FLOOR + a * (np.cosh(np.maximum(np.abs(x) - 1 + reach(a), 0) / a) - 1))


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise SystemExit(complaint)


def draw(start: Array, free: Array, resting: Array) -> None:
    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(6.6, 4.6), layout="compressed")
    for label, shape in {"The start": start, "Hanging free": free, "On a floor": resting}.items():
        axes.plot(*np.column_stack([(-1, 0), shape, (1, 0)]), linewidth=3, label=label)
    x = np.linspace(-1, 1, 201)
    axes.plot(x, catenary(x), "k--", linewidth=1, label="Exact")
    axes.plot(x, catenary_on_floor(x), "k--", linewidth=1)
    axes.axhline(FLOOR, color="grey", linewidth=1, zorder=0)
    axes.set(aspect="equal", xlabel="x", ylabel="y", title=f"A chain of {LINKS} links")
    axes.locator_params(nbins=5)
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    figure.savefig("hanging-chain.svg", metadata={"Date": None})


def main() -> None:
    optimiser = make_optimiser(clsolve.ipopt_options())

    free = settle(optimiser, arch())
    shifts = optimiser.stats()["iterations"]["regularization_size"]
    require(max(shifts) > 0 and shifts[-1] == 0, "the inertia was not as expected")
    print("Ipopt shifted the Hessian on the way, but not at the minimum")
    require(np.abs(free[1] - catenary(free[0])).max() < 1e-3, "it is not the catenary")
    print(f"free: the chain sags by {-free[1].min():.3f}, and is within 0.001 of the catenary")

    resting = settle(optimiser, free, FLOOR)
    require(np.abs(resting[1] - catenary_on_floor(resting[0])).max() < 1e-3, "it is not at rest")
    touching = np.count_nonzero(resting[1] < FLOOR + 1e-5)
    print(f"on a floor: {touching} joints touch it, and all are within 0.001 of the exact shape")

    mumps = make_optimiser({"linear_solver": "mumps"})
    require(np.abs(settle(mumps, free, FLOOR) - resting).max() < 1e-6, "MUMPS disagrees")
    print("with MUMPS, Ipopt finds the same shape")
    draw(arch(), free, resting)


if __name__ == "__main__":
    main()
