"""How a solve ended: its report, its exceptions and its warning."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._core import _Report


@dataclass(frozen=True)
class Attempt:
    """One method that a solver tried. `reason` says why it was left, and is empty if it worked."""

    description: str
    rationale: str
    reason: str
    iterations: int
    seconds: float


@dataclass(frozen=True)
class Report:
    """How the solve for one right-hand side ended. A figure that is not known is NaN.

    `forward_error` estimates the largest error in x over its largest element, and
    `error_bound` is a bound on that which has been proven, for an M-matrix. `unused_options` names
    those that were set but had no effect on the last method. `compile_seconds` went on waiting for
    kernels to be compiled or loaded, which the attempts' `seconds` leave out.
    """

    outcome: str
    message: str
    iterations: int = 0
    relative_residual: float = math.nan
    backward_error: float = math.nan
    forward_error: float = math.nan
    nullity: int = 0
    inconsistency: float = math.nan
    attempts: tuple[Attempt, ...] = ()
    error_bound: float = math.nan
    unused_options: tuple[str, ...] = ()
    compile_seconds: float = 0.0

    @property
    def ok(self) -> bool:
        """Whether the system is solved. An `ill_conditioned` one is not, though x is returned."""
        return self.outcome in ("converged", "precision_limit")

    @property
    def method(self) -> str:
        """The last method that was tried, in a few words."""
        return self.attempts[-1].description if self.attempts else ""


class SolveError(np.linalg.LinAlgError):
    """A numerical failure. `report` says why, and `x` is the best solution found, or None."""

    def __init__(self, report: Report, x: Any = None) -> None:
        super().__init__(report, x)
        self.report = report
        self.x = x

    def __str__(self) -> str:
        return self.report.message


class DeviceError(RuntimeError):
    """There is no such OpenCL device, it lacks a feature, or its driver failed."""


class AccuracyWarning(RuntimeWarning):
    """A solution was returned, but it may be far from the one that you want."""


def exception_for(kind: str, text: bytes) -> Exception:
    """Make what the extension raises for an error of the library."""
    message = text.decode(errors="replace")
    if kind == "numerical":
        return SolveError(Report("failed", message))
    return {"value": ValueError, "memory": MemoryError}.get(kind, DeviceError)(message)


def report_of(fields: _Report) -> Report:
    outcome, message, figures, attempts = fields
    return Report(outcome, message, attempts=tuple(Attempt(*one) for one in attempts), **figures)


def heed(reports: Iterable[Report], x: Any, stacklevel: int, doubt: str = "") -> None:
    """Raise if one has failed. Otherwise warn of the first that is in doubt, or of `doubt`."""
    unsolved = [report for report in reports if not report.ok]
    for report in unsolved:
        if report.outcome != "ill_conditioned":
            raise SolveError(report, x)
    if message := unsolved[0].message if unsolved else doubt:
        warnings.warn(message, AccuracyWarning, stacklevel=stacklevel + 1)
