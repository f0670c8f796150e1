"""Expected table counts, which carry the documents' topics up to the clusters and the priors."""

import math
from typing import NamedTuple

import numpy as np

from .compiling import kernel
from .cvb0 import TINY, multiply_absence
from .lanes import LANES, larger, load, prefetch, spread, store


class Members(NamedTuple):
    """The items of each key: a group's documents, or a word's entries."""

    items: np.ndarray
    starts: np.ndarray  # (keys + 1,)
    cuts: np.ndarray  # (PIECES + 1,) first key of each piece


@kernel(error_model="numpy")
def _digamma_rise(a: float, n: float) -> float:
    """ψ(a + n) − ψ(a), to about seven digits."""
    b, rise = a + n, 0.0
    for _ in range(4):
        rise += n / (a * b)
        a, b = a + 1, b + 1
    x, y = 1 / (a * a), 1 / (b * b)
    series = (x - y) / 12 - (x * x - y * y) / 120 + (x * x * x - y * y * y) / 252
    return rise + math.log1p(n / a) + n / (2 * a * b) + series


@kernel(error_model="numpy")
def _tables(a: float, n: float, seen: float, absent: float) -> float:
    """T(a, n, p) = a p (ψ(a + n/p) − ψ(a)), where p is the chance that the count is positive.

    The part ``seen`` of the mean n is zero with probability ``absent``. The rest, from documents
    whose q is gone, is taken to be Poisson.
    """
    if n < 1e-3 or a <= 0:
        return max(n, 0.0)
    p = 1 - absent * math.exp(min(seen - n, 0.0))
    return a * p * _digamma_rise(a, max(n / p, 1.0)) if p > 0 else 0.0


@kernel()
def tables_by_topic(
    a: np.ndarray, n: np.ndarray, seen: np.ndarray, absent: np.ndarray
) -> np.ndarray:
    """T for each row and topic of four float32 matrices."""
    result = np.empty(n.shape, np.float64)
    for row in range(n.shape[0]):
        for k in range(n.shape[1]):
            result[row, k] = _tables(
                float(a[row, k]), float(n[row, k]), float(seen[row, k]), float(absent[row, k])
            )
    return result


@kernel()
def word_tables(
    by_word: Members,
    counts: np.ndarray,
    q: np.ndarray,
    word_counts: np.ndarray,
    beta: np.ndarray,
    result: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Set ``result`` to Σ_k T(β b_t, n_kt, p_kt) for these words."""
    items, starts, _ = by_word
    width = q.shape[1]
    work = np.zeros((2, width), np.float32)
    for word in range(first, last):
        result[word] = 0
        for k in range(0, width, LANES):
            store(work, 0, k, spread(0))
            store(work, 1, k, spread(1))
        for place in range(starts[word], starts[word + 1]):
            entry = items[place]
            for k in range(0, width, 4 * LANES):
                prefetch(q, items[min(place + 12, len(items) - 1)], k)
            for k in range(0, width, LANES):
                store(work, 0, k, load(work, 0, k) + load(q, entry, k) * spread(counts[entry]))
            multiply_absence(work, 1, q, entry, counts[entry])
        for k in range(width):
            n = float(word_counts[word, k])
            result[word] += _tables(float(beta[word]), n, float(work[0, k]), float(work[1, k]))


@kernel()
def share_tables(
    by_group: Members,
    edge_starts: np.ndarray,
    offers: np.ndarray,
    ratios: np.ndarray,
    tables: np.ndarray,
    absent: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Share the tables of these groups' documents among their parents: x = T ζ η π^c / π^s.

    ``offers`` is ζ η π^c for each edge, and ``ratios`` is T / π^s for each document. Adds x to an
    edge's row of ``tables``, and multiplies its row of ``absent`` by 1 − x.
    """
    items, starts, _ = by_group
    one, tiny, width = spread(1), spread(TINY), ratios.shape[1]
    for group in range(first, last):
        for place in range(starts[group], starts[group + 1]):
            document = items[place]
            for k in range(0, width, 2 * LANES):
                prefetch(ratios, items[min(place + 8, len(items) - 1)], k)
            for edge in range(edge_starts[group], edge_starts[group + 1]):
                for k in range(0, width, LANES):
                    x = load(offers, edge, k) * load(ratios, document, k)
                    store(tables, edge, k, load(tables, edge, k) + x)
                    store(absent, edge, k, larger(load(absent, edge, k) * (one - x), tiny))
