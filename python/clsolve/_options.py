"""The options, which the library checks by name and value. docs/options.md describes them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from . import _arrays, _core


class DeviceOptions(TypedDict, total=False):
    device: str | int | None
    queue: Any
    cache_folder: str | os.PathLike[str] | None
    profile_file: str | os.PathLike[str] | None


class StopOptions(TypedDict, total=False):
    tolerance: float | None
    absolute_tolerance: float | None
    max_iterations: int | None
    restart: int | None
    componentwise: bool | None
    operation: str | None


class DirectOptions(DeviceOptions, total=False):
    ordering: str | None
    match: bool | None
    memory_limit: int | None
    single_precision: bool | None
    pivot_tolerance: float | None
    pivot_threshold: float | None


class BatchOptions(DeviceOptions, total=False):
    method: str | None
    preconditioner: str | None
    tolerance: float | None
    max_iterations: int | None
    memory_limit: int | None


class FactorOptions(DirectOptions, total=False):
    fill: int | None
    block_size: int | None
    smoother: str | None
    sweeps: int | None
    strength_threshold: float | None
    coordinates: ArrayLike | None
    near_null: ArrayLike | None
    gradient: Any


class PreconditionerOptions(FactorOptions, total=False):
    pivot_boost: float | None


class SolverOptions(FactorOptions, StopOptions, total=False):
    method: str | None
    preconditioner: str | None
    null_space: ArrayLike | None
    estimate_error: bool | None
    reuse: bool | None


def check_names(options: Mapping[str, object], allowed: type, caller: str) -> None:
    names = allowed.__annotations__
    for name in options.keys() - names.keys():
        raise TypeError(f"{caller} has no option {name!r}; it takes {', '.join(names)}")


def _real_matrix(name: str, value: Any) -> _core.Matrix:
    table = value if scipy.sparse.issparse(value) else np.asarray(value)
    if table.ndim not in (1, 2):
        raise ValueError(f"{name} must have one or two dimensions, not {table.ndim}")
    if not np.can_cast(table.dtype, np.float64, "same_kind"):
        raise TypeError(f"{name} must be real, not {table.dtype}")
    return _arrays.host_matrix(table if table.ndim == 2 else table[:, None], np.dtype(np.float64))


def settings_from(options: Mapping[str, Any]) -> _core.Settings:
    """Convert them for the library. None stands for the default."""
    settings = _core.Settings()
    for name, value in options.items():
        if value is None or name == "queue":
            continue
        if name in ("coordinates", "near_null", "null_space", "gradient"):
            settings.set_matrix(name, _real_matrix(name, value))
        elif isinstance(value, bool | np.bool_):
            settings.set(name, str(value).lower())
        elif isinstance(value, float) and value.is_integer():
            settings.set(name, str(int(value)))
        else:
            settings.set(name, str(value))
    return settings
