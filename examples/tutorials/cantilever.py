#!/usr/bin/env python3
"""Bends a steel I-beam that Netgen has meshed, with and without holes in its web.

docs/tutorials/cantilever.md walks through it.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import scipy.sparse.linalg
import skfem
from matplotlib.tri import Triangulation
from netgen import occ
from numpy.typing import NDArray
from skfem.models.elasticity import lame_parameters, linear_elasticity

import clsolve

Array = NDArray[np.float64]

# In metres, pascals and newtons. x runs along the beam, y across it, and z up.
LENGTH, WIDTH, HEIGHT, FLANGE, WEB = 2.4, 0.15, 0.3, 0.02, 0.015
YOUNG, POISSON = 210e9, 0.3
LOADS = {"down": (0, 0, -50e3), "sideways": (0, 5e3, 0)}
HOLES, RADIUS = (0.4, 0.8, 1.2, 1.6, 2.0), 0.1


def box(width: float, height: float) -> Any:
    return occ.Box((0, -width / 2, -height / 2), (LENGTH, width / 2, height / 2))


def make_mesh(holes: tuple[float, ...]) -> Any:
    between = HEIGHT - 2 * FLANGE
    beam = box(WIDTH, HEIGHT) - (box(2 * WIDTH, between) - box(WEB, between))
    for x in holes:
        beam -= occ.Cylinder((x, -WIDTH, 0), occ.Y, r=RADIUS, h=2 * WIDTH)
    mesh = occ.OCCGeometry(beam).GenerateMesh(maxh=0.1, curvaturesafety=4)
    corners = mesh.Elements3D().NumPy()["nodes"][:, :4] - 1
    return skfem.MeshTet(mesh.Coordinates().T.copy(), corners.T.copy())


class Model:
    """A beam that is clamped at x = 0, with each load spread evenly over its other end."""

    def __init__(self, mesh: Any) -> None:
        element = skfem.ElementVector(skfem.ElementTetP2())
        self.basis = basis = skfem.Basis(mesh, element, intorder=2)
        self.stiffness = linear_elasticity(*lame_parameters(YOUNG, POISSON)).assemble(basis)
        self.free = basis.complement_dofs(basis.get_dofs(lambda p: np.isclose(p[0], 0)))

        tip = basis.boundary(lambda p: np.isclose(p[0], LENGTH))
        share = skfem.LinearForm(lambda v, _: v[0]).assemble(tip)[::3]
        self.loads = np.column_stack([np.kron(share / share.sum(), f) for f in LOADS.values()])

    def solve(self) -> Array:
        """Return the displacements, with a column for each load."""
        k = self.stiffness[self.free][:, self.free]
        solver = clsolve.Solver(k, coordinates=self.basis.doflocs.T[self.free])
        u = np.zeros_like(self.loads)
        u[self.free] = solver.solve(self.loads[self.free])
        require(solver.report.ok, solver.report.message)
        return u

    def solve_by_superlu(self) -> Array:
        k = self.stiffness[self.free][:, self.free].tocsc()
        factors = scipy.sparse.linalg.splu(k, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        u = np.zeros_like(self.loads)
        u[self.free] = factors.solve(self.loads[self.free])
        return u

    def deflections(self, u: Array) -> Array:
        """Each load's work over its size, which is the mean motion of the end along it."""
        return np.array((self.loads * u).sum(axis=0) / np.linalg.norm([*LOADS.values()], axis=1))


def beam_theory() -> Array:
    """Timoshenko's deflections. The web carries a vertical shear, and the flanges a lateral one."""
    between = HEIGHT - 2 * FLANGE
    strong = (WIDTH * HEIGHT**3 - (WIDTH - WEB) * between**3) / 12
    weak = (2 * FLANGE * WIDTH**3 + between * WEB**3) / 12
    areas = np.array([WEB * HEIGHT, 5 / 6 * 2 * FLANGE * WIDTH])
    bending = LENGTH**3 / (3 * YOUNG * np.array([strong, weak]))
    shear = LENGTH / (YOUNG / (2 + 2 * POISSON) * areas)
    return np.array(np.linalg.norm([*LOADS.values()], axis=1) * (bending + shear))


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise SystemExit(complaint)


def draw(model: Model, u: Array) -> None:
    """Colour the faces that look towards -y by von Mises's stress, averaged at each vertex."""
    mesh, element = model.basis.mesh, model.basis.elem
    at_corners = skfem.Basis(mesh, element, quadrature=(np.eye(4)[1:], np.ones(4)))
    gradient = at_corners.interpolate(u).grad
    strain = (gradient + gradient.swapaxes(0, 1)) / 2
    deviator = strain - np.eye(3)[..., None, None] * np.trace(strain) / 3
    stress = YOUNG / (1 + POISSON) * np.sqrt(1.5 * (deviator**2).sum(axis=(0, 1)))
    mean = np.bincount(mesh.t.T.ravel(), stress.ravel()) / np.bincount(mesh.t.ravel())

    faces = mesh.facets[:, mesh.boundary_facets()].T
    y = mesh.p[1, faces]
    faces = faces[(np.ptp(y, axis=1) < 1e-9) & (y[:, 0] < 0)]
    x, _, z = mesh.p + 20 * u[model.basis.nodal_dofs]
    triangles = Triangulation(x, z, faces)

    plt.rcParams["svg.fonttype"] = "none"
    figure, axes = plt.subplots(figsize=(8, 3), layout="constrained")
    colours = axes.tripcolor(triangles, mean / 1e6, shading="gouraud", vmin=0, rasterized=True)
    axes.triplot(triangles, color="white", linewidth=0.3, rasterized=True)
    axes.set(aspect="equal", xlabel="x, m", ylabel="z, m")
    axes.set_title("Under the downward load, with the motion magnified 20 times")
    figure.colorbar(colours, location="bottom", label="Von Mises stress, MPa", shrink=0.5)
    figure.savefig("cantilever.svg", dpi=110, metadata={"Date": None})


def main() -> None:
    plain = Model(make_mesh(()))
    deflections = plain.deflections(plain.solve())
    for name, found, expected in zip(LOADS, deflections, beam_theory(), strict=True):
        print(f"{name}: {1e3 * found:.1f} mm, and {1e3 * expected:.1f} mm by beam theory")
        require(abs(found / expected - 1) < 0.01, "beam theory disagrees")

    pierced = Model(make_mesh(HOLES))
    u = pierced.solve()
    for name, found in zip(LOADS, pierced.deflections(u), strict=True):
        print(f"{name}, with holes: {1e3 * found:.1f} mm")
    errors = np.abs(u - pierced.solve_by_superlu()).max(axis=0) / np.abs(u).max(axis=0)
    require(errors.max() < 1e-5, "SuperLU disagrees")
    print("SuperLU agrees to five digits")

    try:
        clsolve.solve(pierced.stiffness, pierced.loads[:, 0])
    except clsolve.SolveError as error:
        print(f"without the clamp: {error.report.outcome}")
    else:
        raise SystemExit("a beam with no support was solved")
    draw(pierced, u[:, 0])


if __name__ == "__main__":
    main()
