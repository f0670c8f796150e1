"""Our side of the streaming benchmarks: one timed ``fit_stream``."""

from pathlib import Path
from time import process_time
from typing import Any

from pyarrow import parquet
from sklearn.base import clone

from hmdp_core import HMDP
from hmdp_core.contexts import Context


def new_model(n_topics: int, contexts: list[Context], seed: int = 0, **options: Any) -> HMDP:
    return HMDP(n_topics, contexts, random_state=seed, n_jobs=1, verbose=False, **options)


def warm_up(model: HMDP, parts: Path) -> None:
    """Load the compiled kernels, which is measured on its own."""
    few = next(parquet.ParquetFile(parts / "part-0.parquet").iter_batches(500)).to_pandas()
    clone(model).set_params(max_iter=8).fit_stream(few, sample_tokens=100)


def timed_fit(model: HMDP, parts: Path, options: dict[str, Any], saved: Path) -> float:
    """CPU seconds from the files to the model."""
    warm_up(model, parts)
    start = process_time()
    model.fit_stream(parts, **options)
    seconds = process_time() - start
    model.save(saved)
    return seconds
