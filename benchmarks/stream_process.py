"""Call a function in a fresh process on one thread, and find that process's peak memory (Linux).

This module imports little, since whatever it imports counts against every model.
"""

import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("NUMBA", "OMP", "OPENBLAS", "MKL")}


def peak_megabytes() -> float:
    """Of this process so far. ``ru_maxrss`` would start from the size of its parent."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def in_fresh_process(function: Callable[..., Any], *args: Any) -> tuple[Any, float]:
    """The result, and the peak in MB. Of a child, only pages that it shares with nobody count."""
    with tempfile.TemporaryDirectory() as folder:
        call, children = Path(folder, "call"), 0
        call.write_bytes(pickle.dumps((function, args)))
        with psutil.Popen(
            [sys.executable, "-m", __name__, call], env=os.environ | ONE_THREAD
        ) as run:
            while run.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    sizes = (child.memory_full_info().uss for child in run.children(recursive=True))
                    children = max(children, sum(sizes))
                time.sleep(0.25)
        if run.returncode:
            raise subprocess.CalledProcessError(run.returncode, function.__name__)
        result, own = pickle.loads(call.read_bytes())
    return result, own + children / 1e6


if __name__ == "__main__":
    call = Path(sys.argv[1])
    function, args = pickle.loads(call.read_bytes())
    call.write_bytes(pickle.dumps((function(*args), peak_megabytes())))
