"""How a solve ended: its report, its exceptions and its warning."""

from __future__ import annotations

import math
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

    `forward_error` estimates the largest error in x over its largest element.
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

    @property
    def ok(self) -> bool:
        """Whether x meets the tolerance, or is as accurate as its type allows."""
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
    return Report(
        outcome,
        message,
        int(figures["iterations"]),
        figures["relative_residual"],
        figures["backward_error"],
        figures["forward_error"],
        int(figures["nullity"]),
        figures["inconsistency"],
        tuple(Attempt(*attempt) for attempt in attempts),
    )


def doubt_about(report: Report, dtype: np.dtype[Any], expects_null_space: bool) -> str | None:
    """Say what a user should know about a solution that is ok, if there is anything."""
    large = 1e-4 if np.finfo(dtype).bits == 64 else 1e-2
    if report.forward_error > max(large, 100 * report.relative_residual):
        return (
            "the matrix is singular or badly conditioned, and x may be wrong by "
            f"{min(report.forward_error, 1):.0e} of its size"
        )
    if report.nullity > 0 and not expects_null_space:
        return "the matrix is singular, so x is one of many solutions; null_space= says it is meant"
    return report.message if report.outcome == "precision_limit" else None
