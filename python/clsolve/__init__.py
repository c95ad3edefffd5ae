"""Dense and sparse linear solvers for any OpenCL device.

>>> import clsolve
>>> clsolve.solve([[4, 2], [2, 5]], [8, 12])
array([1., 2.])

Its nested dissection is Scotch's, copyright ENSEIRB, INRIA and CNRS, under the CeCILL-C licence
(http://www.cecill.info). The package's file NOTICES has the notices of the libraries that it uses.
"""

from . import _core
from ._batch import BatchResult, SparseBatch
from ._contexts import Device, devices
from ._dense import Fit, lstsq
from ._direct import Factorization, Inertia, SchurComplement, Slogdet, factorize
from ._preconditioner import Preconditioner
from ._report import AccuracyWarning, Attempt, DeviceError, Report, SolveError
from ._solver import Solver, solve

__version__: str = _core.version
__all__ = [
    "AccuracyWarning",
    "Attempt",
    "BatchResult",
    "Device",
    "DeviceError",
    "Factorization",
    "Fit",
    "Inertia",
    "Preconditioner",
    "Report",
    "SchurComplement",
    "Slogdet",
    "SolveError",
    "Solver",
    "SparseBatch",
    "devices",
    "factorize",
    "lstsq",
    "solve",
]
