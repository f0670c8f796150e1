"""How many threads a kernel may use.

Each threaded kernel has a serial branch, because GNU OpenMP ends a forked process that starts
threads after its parent did. Both branches loop to ``PIECES``: numba 0.68 miscompiles the second
of two branches that each take the length of an array in a named tuple.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any, TypeAlias

import numba
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

PIECES = 32  # of each parallel loop, and so the most threads that are of use

Map: TypeAlias = Callable[..., Iterator[Any]]

_forked = False
# One of numba's threading layers aborts when two Python threads enter it at once.
_in_use = threading.RLock()


def _note_fork() -> None:
    global _forked
    _forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> Any:
    """A context in which the last digits of a matrix product do not depend on the threads."""
    return _libraries().limit(limits=1, user_api="blas")


def _how_many(n_jobs: int | None) -> int:
    wanted = 1 if n_jobs is None else n_jobs
    if not isinstance(wanted, Integral) or wanted == 0:
        raise ValueError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}")
    if wanted < 0:
        wanted += cpu_count() + 1
    return int(min(wanted, PIECES, numba.config.NUMBA_NUM_THREADS))


@contextmanager
def threaded_map(n_jobs: int | None) -> Iterator[Map]:
    """A ``map`` on ``n_jobs`` threads, for kernels whose calls are long and release the GIL."""
    count = _how_many(n_jobs)
    if count <= 1:
        yield map
        return
    with ThreadPoolExecutor(count) as pool:
        yield pool.map


@contextmanager
def threads(n_jobs: int | None) -> Iterator[bool]:
    """Give kernels ``n_jobs`` threads (-1: every core). Yields their ``threaded`` argument."""
    count = _how_many(n_jobs)
    if count <= 1 or _forked:
        yield False
        return
    # The optimiser wakes BLAS's threads, which then spin on the cores that the kernels need.
    with _in_use, one_blas_thread():
        before = numba.get_num_threads()
        numba.set_num_threads(count)
        try:
            yield True
        finally:
            numba.set_num_threads(before)
