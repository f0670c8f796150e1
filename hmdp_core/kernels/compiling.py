"""How a kernel is compiled, and whether its machine code is kept for the next process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import event

# For the steps of a kernel. numba's own inlining compiles more slowly than LLVM's.
_NO_WRAPPERS: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inlined: Any = numba.njit(forceinline=True, error_model="numpy", **_NO_WRAPPERS)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` without the GIL, cached in ``NUMBA_CACHE_DIR``, by the source or at home.

    Where none of them is writable, each process compiles anew. A cache is code that will be run,
    so a shared temporary folder is no place for it.
    """

    options |= {"nogil": True, "no_cfunc_wrapper": True}  # only C would call that wrapper

    def compiled(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no writable folder
            return numba.njit(**options)(function)

    return compiled


@contextmanager
def on_compiling(tell: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, ``tell`` is called once, as soon as something has to be compiled."""
    untold = [tell]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            while untold:
                untold.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
