"""Ctrl-C during a long kernel. Python acts on a signal only between calls of compiled code."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np

_BRIEF = 3e8  # steps, each a vectorised multiply-add: about a tenth of a second


def stoppable(function: Callable[..., Any], *arguments: Any, steps: float) -> Any:
    """Call a kernel that releases the GIL, and returns once its last argument ``stop[0]`` is set.

    A long call runs in another thread, and leaves this one free to be interrupted.
    """
    stop = np.zeros(1, bool)
    if steps < _BRIEF:
        return function(*arguments, stop)
    function(*arguments, ~stop)  # only compiles, which no flag could stop in the other thread
    with ThreadPoolExecutor(1) as pool:
        try:
            call = pool.submit(function, *arguments, stop)
            while not call.done():
                wait([call], timeout=0.1)  # on Windows, Ctrl-C ends no wait
        finally:
            stop[0] = True
    return call.result()
