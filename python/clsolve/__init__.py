"""Dense and sparse linear solvers for any OpenCL device.

>>> import clsolve
>>> clsolve.solve([[4, 2], [2, 5]], [8, 12])
array([1., 2.])

Its nested dissection is Scotch's, copyright ENSEIRB, INRIA and CNRS, under the CeCILL-C licence
(http://www.cecill.info). The package's file NOTICES has the notices of the libraries that it uses.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from _clsolve_launcher import offer_cpu_driver as _offer_cpu_driver

from . import _core
from ._batch import BatchResult, SparseBatch
from ._contexts import Device, devices
from ._dense import Fit, lstsq
from ._direct import Factorization, Inertia, SchurComplement, Slogdet, factorize
from ._precompile import precompile
from ._preconditioner import Preconditioner
from ._report import AccuracyWarning, Attempt, DeviceError, Report, SolveError
from ._solver import Solver, solve
from ._stand_ins import ipopt_options, pardiso_library

if TYPE_CHECKING:
    from . import jax as jax
    from . import torch as torch

_offer_cpu_driver()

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
    "ipopt_options",
    "lstsq",
    "pardiso_library",
    "precompile",
    "solve",
]


def __getattr__(name: str) -> ModuleType:
    """Import a framework only when its module is first used."""
    if name not in ("jax", "torch"):
        raise AttributeError(f"module 'clsolve' has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
