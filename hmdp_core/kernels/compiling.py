"""How a kernel is compiled, and whether its machine code is kept for the next process."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit``, cached in ``NUMBA_CACHE_DIR``, beside the source or in the user's home.

    Where none of them is writable, each process compiles anew. A cache is code that will be run,
    so a shared temporary folder is no place for it.
    """

    def compiled(function: Callable[..., Any]) -> Any:
        if _has_a_place():
            with suppress(RuntimeError):  # numba found no writable folder
                return numba.njit(cache=True, **options)(function)
        return numba.njit(**options)(function)

    return compiled


def _has_a_place() -> bool:
    # For a user without a home, numba would trust a folder named "~" in the working directory.
    return (
        bool(numba.config.CACHE_DIR)
        or os.access(os.path.dirname(__file__), os.W_OK)
        or os.path.isabs(os.path.expanduser("~"))
    )
