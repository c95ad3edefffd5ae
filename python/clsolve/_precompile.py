"""Fills the cache of compiled kernels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from . import _arrays, _core
from ._contexts import new_context
from ._options import DeviceOptions, check_names

if TYPE_CHECKING:
    from typing_extensions import Unpack


def precompile(
    sets: str | Iterable[str] = "all", dtype: DTypeLike = float, **options: Unpack[DeviceOptions]
) -> None:
    """Compile the kernels of some operations, for this process and for later ones.

    `sets` names them, such as "solver" or ["lu", "cholesky"]. It raises `ValueError` if the cache
    folder cannot be written.
    """
    check_names(options, DeviceOptions, "precompile")
    known = _core.kernel_set_names()
    wanted = [sets] if isinstance(sets, str) else list(sets)
    for name in wanted:
        if name not in known:
            raise ValueError(f"there is no set of kernels {name!r}; they are {', '.join(known)}")
    scalar = _arrays.scalar_type(np.empty(0, dtype))
    context = new_context(options, options.get("queue"))
    _core.precompile(context, scalar.char, [known.index(name) for name in wanted])
