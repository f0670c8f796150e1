"""Call a function in a fresh process, and find what that process took (Linux).

This module imports little, since whatever it imports counts against every model.
"""

import os
import pickle
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("NUMBA", "OMP", "OPENBLAS", "MKL")}


class Spent(NamedTuple):
    result: Any
    wall: float
    cpu: float
    megabytes: float


def peak_megabytes() -> float:
    """Of this process so far. ``ru_maxrss`` would start from the size of its parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def _children_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def in_fresh_process(
    function: Callable[..., Any], *args: Any, variables: Mapping[str, str] = ONE_THREAD
) -> Spent:
    """Of a child of that process, only pages that it shares with nobody count."""
    import psutil

    inherited = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    with tempfile.TemporaryDirectory() as folder:
        call, children = Path(folder, "call"), 0
        call.write_bytes(pickle.dumps((function, args)))
        start, before = time.perf_counter(), _children_seconds()
        command = [sys.executable, "-m", __name__, call]
        with psutil.Popen(command, env={**inherited, **variables}) as run:
            while run.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    sizes = (child.memory_full_info().uss for child in run.children(recursive=True))
                    children = max(children, sum(sizes))
                time.sleep(0.1)
        wall, cpu = time.perf_counter() - start, _children_seconds() - before
        if run.returncode:
            raise subprocess.CalledProcessError(run.returncode, function.__name__)
        result, own = pickle.loads(call.read_bytes())
    return Spent(result, wall, cpu, own + children / 1e6)


if __name__ == "__main__":
    call = Path(sys.argv[1])
    function, args = pickle.loads(call.read_bytes())
    call.write_bytes(pickle.dumps((function(*args), peak_megabytes())))
