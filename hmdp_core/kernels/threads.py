"""The threads that run kernels, which release the GIL.

A thread without work sleeps. Those of OpenMP and BLAS spin instead, which on a busy machine takes
the processor from the very thread that they wait for.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any, NamedTuple

import numba
import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

PIECES = 32  # of each parallel loop, and so the most threads that are of use
_LEAST_CELLS = 2**18  # tokens times topics that a call must have, or waking a thread costs more


class Threads(NamedTuple):
    """``size`` threads, of which the caller's is one."""

    size: int = 1
    helpers: Any = None

    def given(self, cells: float) -> "Threads":
        """Those that a call of so much work can keep busy."""
        return self._replace(size=int(min(self.size, max(2 * cells // _LEAST_CELLS, 1))))

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Each item goes to the first free thread, so none waits for one that has not begun."""
        results, left = [None] * len(items), enumerate(items)

        def work() -> None:
            for place, item in left:
                results[place] = function(item)

        calls = [self.helpers.submit(work) for _ in range(min(self.size, len(items)) - 1)]
        work()
        for call in calls:
            if not call.cancel():
                call.result()
        return results

    def over(self, cuts: np.ndarray, kernel: Callable[..., Any], *arguments: Any) -> list[Any]:
        """``kernel(*arguments, first, last)`` for a run of pieces each; ``cuts`` bounds those."""
        runs = min(self.size, len(cuts) - 1)
        bounds = [int(cuts[n * (len(cuts) - 1) // runs]) for n in range(runs + 1)]
        return self.map(lambda n: kernel(*arguments, bounds[n], bounds[n + 1]), range(runs))


ONE_THREAD = Threads()
_limits: list[Any] = []
_counting = Lock()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Meanwhile, BLAS's threads neither spin nor change the last digits of a product."""
    with _counting:  # the setting is the process's, so the last to leave restores the first's
        _limits.append(_limits[0] if _limits else _libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _counting:
            if (limit := _limits.pop()) and not _limits:
                limit.restore_original_limits()


def _how_many(n_jobs: int | None) -> int:
    wanted = 1 if n_jobs is None else n_jobs
    if not isinstance(wanted, Integral) or wanted == 0:
        raise ValueError(f"n_jobs must be a number of threads, or -1 for all, not {n_jobs!r}")
    if wanted < 0:
        wanted += cpu_count() + 1
    return int(max(min(wanted, PIECES, numba.config.NUMBA_NUM_THREADS), 1))


@contextmanager
def thread_pool(n_jobs: int | None) -> Iterator[Threads]:
    """``n_jobs`` threads (-1: every core). None outlives the block, so a process may fork."""
    size = _how_many(n_jobs)
    with ThreadPoolExecutor(max(size - 1, 1)) as helpers, one_blas_thread():
        yield Threads(size, helpers)
