"""What a user runs, as functions for ``in_fresh_process``. Each imports what it needs itself."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from time import perf_counter, process_time
from typing import Any


def statement(code: str) -> None:
    exec(code, {})


def command(*arguments: object) -> None:
    from hmdp_core.cli import app

    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        app(list(map(str, arguments)), standalone_mode=False)


def fit(model: Any, counts: Any, table: Any) -> tuple[float, float, int]:
    """Seconds by the clock and of the CPU, once the kernels are loaded; and the topics in use."""
    from sklearn.base import clone

    clone(model).set_params(max_iter=60).fit(counts[:300], table[:300])
    wall, cpu = perf_counter(), process_time()
    model.fit(counts, table)
    return perf_counter() - wall, process_time() - cpu, int((model.topic_shares_ > 0).sum())


def load_stream_kernels(model: Any, parts: Path) -> None:
    from pyarrow import parquet
    from sklearn.base import clone

    few = next(parquet.ParquetFile(parts / "part-0.parquet").iter_batches(500)).to_pandas()
    clone(model).set_params(max_iter=8).fit_stream(few, sample_tokens=100)


def fit_stream(model: Any, parts: Path, options: dict[str, Any], saved: Path) -> float:
    """CPU seconds from the files to the model."""
    load_stream_kernels(model, parts)
    start = process_time()
    model.fit_stream(parts, **options)
    seconds = process_time() - start
    model.save(saved)
    return seconds
