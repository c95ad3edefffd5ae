"""Poisson's equation in a cube, by one multigrid on the devices of all ranks.

mpirun -n 2 python3 petsc_poisson.py build/lib/libclsolve_petsc.so
"""

import ctypes
import sys

from petsc4py import PETSc

ctypes.CDLL(sys.argv[1]).PCRegisterCLSolve()

SIDE = 31
grid = PETSc.DMDA().create([SIDE] * 3, stencil_width=1)
a = grid.createMatrix()
row, column = PETSc.Mat.Stencil(), PETSc.Mat.Stencil()
(x0, x1), (y0, y1), (z0, z1) = grid.getRanges()
for point in ((x, y, z) for z in range(z0, z1) for y in range(y0, y1) for x in range(x0, x1)):
    row.index = point
    a.setValueStencil(row, row, 6)
    for axis in range(3):
        for step in -1, 1:
            if 0 <= point[axis] + step < SIDE:
                column.index = [at + step * (k == axis) for k, at in enumerate(point)]
                a.setValueStencil(row, column, -1)
a.assemble()
x, b = a.createVecs()
b.set(1 / (SIDE + 1) ** 2)

PETSc.Options().insertString("-ksp_type clsolve -pc_type clsolve -pc_clsolve_preconditioner amg")
ksp = PETSc.KSP().create()
ksp.setOperators(a)
ksp.setFromOptions()
ksp.solve(b, x)
if ksp.getConvergedReason() < 0:
    sys.exit("The system was not solved.")
PETSc.Sys.Print(f"The middle is at {x.max()[1]:.4f}, after {ksp.getIterationNumber()} iterations.")
