"""One round: the documents of a fold, given all others, yield their sufficient statistics."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ...kernels.totals import add_word_counts
from ..forest import Forest
from ..pcsvb.batch import Batch, Corpus
from ..pcsvb.state import Clusters, Counts, State
from .folds import Rows, corpus_of, drawn

STEPS = (1.0, 8.0, 3.0, 1.0)  # q starts from nothing, so the first sweep cannot overshoot
BATCH_CELLS = 2**24  # entries times topics


class Thinned(NamedTuple):
    """A matrix without its rows of zeros, as it travels."""

    rows: np.ndarray
    values: np.ndarray
    n_rows: int

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Thinned":
        rows = np.flatnonzero(matrix.any(axis=1))
        return cls(rows.astype(np.int32), matrix[rows], len(matrix))


def _sum(matrices: Iterable[Thinned]) -> np.ndarray:
    first, *_ = matrices = list(matrices)
    total = np.zeros((first.n_rows, first.values.shape[1]), first.values.dtype)
    for rows, values, _ in matrices:
        total[rows] += values
    return total


class Statistics(NamedTuple):
    """All that leaves a part in a round."""

    words: Thinned
    tables: Thinned
    group_sizes: Thinned

    def counts(self) -> Counts:
        words, tables, sizes = (_sum([matrix]) for matrix in self)
        tokens = float(words.sum(dtype=np.float64))
        return Counts(words, tables, sizes[:, 0], sizes[:, 0].copy(), tokens, tokens)


def summed(statistics: list[Statistics]) -> Statistics:
    return Statistics(*(Thinned.of(_sum(some)) for some in zip(*statistics, strict=True)))


def refit(
    fold: Iterable[Rows], state: State, forest: Forest, share: float, threaded: bool
) -> Statistics:
    """``state.main`` counts the other folds only, so no document hears its own echo."""
    clusters, seen = Clusters(state, forest, state.main), state.main.words.copy()
    own, none = Counts.zeros(len(seen), state.n_topics, forest), np.zeros(forest.n_nodes)
    for corpus in _batches(fold, share, BATCH_CELLS // seen.shape[1]):
        # After endless visits the online step is nil, and a batch simply adds to the counts.
        counts = Counts(seen, np.zeros_like(own.tables), none, none, size=1, visits=np.inf)
        batch = Batch(corpus, forest, counts, threaded)
        batch.cycle(state, clusters, STEPS)
        words = np.zeros_like(seen)  # small shares would be lost in large float32 sums
        add_word_counts(batch.entries, batch.q, words)
        own.words += words
        own.tables += batch.tables
        own.group_sizes += counts.group_sizes
        del batch, words
    return Statistics(*map(Thinned.of, (own.words, own.tables, own.group_sizes[:, None])))


def _batches(fold: Iterable[Rows], share: float, n_entries: int) -> Iterator[Corpus]:
    """Small pieces are joined, and large ones cut, to about ``n_entries`` each."""
    waiting: list[Rows] = []
    size = 0
    for rows in fold:
        rows = drawn(rows, share)
        batch_of_row = (size + rows.counts.indptr[:-1].astype(np.int64)) // n_entries
        for run in np.split(np.arange(len(rows.lots)), np.flatnonzero(np.diff(batch_of_row)) + 1):
            waiting.append(rows if len(run) == len(rows.lots) else rows.chosen(run))
            size += waiting[-1].counts.nnz
            if size >= n_entries:
                yield corpus_of(waiting)
                waiting, size = [], size % n_entries
    if any(len(rows.lots) for rows in waiting):
        yield corpus_of(waiting)
