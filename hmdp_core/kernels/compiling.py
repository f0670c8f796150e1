"""How a kernel is compiled, and whether its machine code is kept for the next process."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit``, cached in ``NUMBA_CACHE_DIR``, beside the source or in the user's home.

    Where none of them is writable, each process compiles anew. A cache is code that will be run,
    so a shared temporary folder is no place for it.
    """

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable folder
            return numba.njit(**options)(function)

    return compiled
