"""Exact counts of more keys than fit in memory: those of one range of hashes at a time."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from .mapping import Items

MOST_KEYS = 2**18  # in a range
_SKETCH = 256  # the least hashes, which tell the number of distinct keys within a tenth or so
_WAYS = 8  # the most ranges that are taken from the same tables

Hashed: TypeAlias = tuple[np.ndarray, pa.Table]


def tally(
    items: Items, counts_of: Callable[..., tuple[Any, np.ndarray]], least: int, *args: Any
) -> Iterator[tuple[list[Any], np.ndarray]]:
    """Runs of the keys whose counts, from ``counts_of(item, *args)``, add up to ``least``."""
    tables = items.map(_hashed, counts_of, args)
    lowest = tables.total(_lowest, _lowest_of_all)
    distinct = _SKETCH * 2.0**64 / float(lowest[-1]) if len(lowest) == _SKETCH else 1
    n_ranges = int(distinct // MOST_KEYS) + 1 if len(lowest) else 0
    if n_ranges <= _WAYS:  # summed where they lie, which costs a pass for each range
        ranges = (tables.total(_in_range, _summed, n, n_ranges) for n in range(n_ranges))
    else:
        ranges = (one.total(itemgetter(1), _summed) for one in _dealt_out(tables, n_ranges))
    for sums in ranges:
        sums = sums.filter(sums["count"].to_numpy() >= least)
        yield sums["key"].to_pylist(), sums["count"].to_numpy()
    tables.release()


def _dealt_out(tables: Items, n_ranges: int) -> Iterator[Items]:
    """Each range in a file of this process. A radix sort, so that few files are open at once."""
    if n_ranges == 1:
        yield tables
        return
    ways = min(n_ranges, _WAYS)
    heaps = tables.regrouped(_in_long_runs).split(_dealt, ways, ways)
    tables.release()
    for heap in heaps:
        yield from _dealt_out(heap, -(-n_ranges // ways))
        heap.release()


def _in_long_runs(items: Iterable[Hashed]) -> Iterator[Hashed]:
    """Otherwise the tables would grow more and smaller with each dealing."""

    def joined(run: list[Hashed]) -> Hashed:
        hashes, tables = zip(*run, strict=True)
        return np.concatenate(hashes), pa.concat_tables(tables).combine_chunks()

    run: list[Hashed] = []
    size = 0
    for item in items:
        if size >= MOST_KEYS:
            yield joined(run)
            run, size = [], 0
        run.append(item)
        size += len(item[0])
    yield joined(run)


def _dealt(item: Hashed, ways: int) -> list[Hashed]:
    """By the last digit of the hash. The other digits are left for the next dealing."""
    rest, digit = np.divmod(item[0], np.uint64(ways))
    heaps = (np.flatnonzero(digit == n) for n in range(ways))
    return [(rest[rows], item[1].take(rows)) for rows in heaps]


def _hashed(
    item: Any, counts_of: Callable[..., tuple[Any, np.ndarray]], args: tuple[Any, ...]
) -> Hashed:
    keys, counts = counts_of(item, *args)
    kind = pa.large_string() if isinstance(keys, list) else None
    table = pa.table({"key": pa.array(keys, kind), "count": pa.array(counts, pa.int64())})
    return pd.util.hash_array(np.asarray(keys, kind and object), categorize=False), table


def _lowest(item: Hashed) -> np.ndarray:
    return _lowest_of_all([item[0]])


def _lowest_of_all(hashes: list[np.ndarray]) -> np.ndarray:
    return np.sort(pd.unique(np.concatenate(hashes)))[:_SKETCH].copy()


def _in_range(item: Hashed, n: int, n_ranges: int) -> pa.Table:
    return item[1].filter(item[0] % np.uint64(n_ranges) == n)


def _summed(tables: list[pa.Table]) -> pa.Table:
    """Not ``group_by``, which warns of the unaligned buffers that come from other processes."""
    table = pa.concat_tables(tables)
    keys = table["key"].combine_chunks().dictionary_encode()
    sums = np.bincount(keys.indices.to_numpy(), table["count"].to_numpy())
    return pa.table({"key": keys.dictionary, "count": sums.astype(np.int64)})
