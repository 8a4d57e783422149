"""How inner loops are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numba

index = cast(Callable[[Any], int], numba.int64)
"""Widens a number inside a kernel, so that what it is passed to is compiled for one type only."""

_njit: Any = numba.njit


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function that allocates nothing, to run without the GIL or reference counts. Takes njit's options."""
    if function is None:
        return lambda function: kernel(function, **options)
    options = {"nogil": True, "_nrt": False, "error_model": "numpy"} | options
    try:
        return _njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no folder that it may write to
        return _njit(**options)(function)


inner = kernel(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Compiles a function that only kernels call. It becomes part of its caller."""
