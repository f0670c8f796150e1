"""Exact counts of more keys than fit in memory: those of one range of hashes at a time."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .mapping import Items

MOST_KEYS = 2**18  # in a range
_SKETCH = 256  # the least hashes, which tell the number of distinct keys within a tenth or so


def tally(
    items: Items, counts_of: Callable[..., tuple[Any, np.ndarray]], least: int, *args: Any
) -> Iterator[tuple[list[Any], np.ndarray]]:
    """Runs of the keys whose counts, from ``counts_of(item, *args)``, add up to ``least``."""
    tables = items.map(_hashed, counts_of, args)
    lowest = tables.total(_lowest, _lowest_of_all)
    distinct = _SKETCH * 2.0**64 / float(lowest[-1]) if len(lowest) == _SKETCH else 1
    n_ranges = int(distinct // MOST_KEYS) + 1
    for n in range(n_ranges if len(lowest) else 0):
        sums = tables.total(_in_range, _summed, n, n_ranges)
        sums = sums.filter(sums["count"].to_numpy() >= least)
        yield sums["key"].to_pylist(), sums["count"].to_numpy()
    tables.release()


def _hashed(
    item: Any, counts_of: Callable[..., tuple[Any, np.ndarray]], args: tuple[Any, ...]
) -> tuple[np.ndarray, pa.Table]:
    keys, counts = counts_of(item, *args)
    kind = pa.large_string() if isinstance(keys, list) else None
    table = pa.table({"key": pa.array(keys, kind), "count": pa.array(counts, pa.int64())})
    return pd.util.hash_array(np.asarray(keys, kind and object), categorize=False), table


def _lowest(item: tuple[np.ndarray, pa.Table]) -> np.ndarray:
    return _lowest_of_all([item[0]])


def _lowest_of_all(hashes: list[np.ndarray]) -> np.ndarray:
    return np.sort(pd.unique(np.concatenate(hashes)))[:_SKETCH].copy()


def _in_range(item: tuple[np.ndarray, pa.Table], n: int, n_ranges: int) -> pa.Table:
    return item[1].filter(item[0] % np.uint64(n_ranges) == n)


def _summed(tables: list[pa.Table]) -> pa.Table:
    """Not ``group_by``, which warns of the unaligned buffers that come from other processes."""
    table = pa.concat_tables(tables)
    keys = table["key"].combine_chunks().dictionary_encode()
    sums = np.bincount(keys.indices.to_numpy(), table["count"].to_numpy())
    return pa.table({"key": keys.dictionary, "count": sums.astype(np.int64)})
