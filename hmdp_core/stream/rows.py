"""The counts of each piece, assigned at random to folds, and the sums that come back from them."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..contexts import Context
from ..contexts.grouping import groups_of
from ..inference.constants import N_FOLDS
from ..inference.folds import stacked, statistics_of
from ..inference.graph import ContextGraph, Corpus
from ..inference.state import State, Statistics
from ..kernels.threads import Threads
from ..text import Reader
from ..text.counts import originals
from .survey import Read, sample_keys_of
from .vocabulary import counts_of


class Rows(NamedTuple):
    """Documents of one piece, in the least room."""

    place: tuple[int, int]
    counts: sparse.csr_array
    nodes: np.ndarray
    sample_keys: np.ndarray

    def chosen(self, rows: np.ndarray) -> "Rows":
        return Rows(self.place, self.counts[rows], self.nodes[rows], self.sample_keys[rows])


def rows_of(
    read: Read, reader: Reader, words: list[str], contexts: dict[str, Context], graph: ContextGraph,
    seed: int,
) -> Rows:  # fmt: skip
    counts = counts_of(read.documents, reader, words)
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
    nodes = graph.nodes(groups_of(contexts, read.metadata), len(read.metadata))
    return Rows(read.place, counts, nodes, sample_keys_of(read.place, len(nodes), seed))


def corpus_of(pieces: Iterable[Rows]) -> Corpus:
    return stacked([Corpus(rows.counts, rows.nodes) for rows in pieces])


def assign_folds(rows: Rows, seed: int) -> list[Rows]:
    """Each fold's rows, shuffled. Empty ones, and reposts within the piece, are in none."""
    fold = np.random.default_rng([seed, *rows.place, 1]).integers(N_FOLDS, size=len(rows.nodes))
    counts = corpus_of([rows]).counts
    fold[(np.diff(counts.indptr) == 0) | (originals(counts) != np.arange(len(fold)))] = -1
    order = np.argsort(rows.sample_keys, kind="stable")
    return [rows.chosen(order[fold[order] == f]) for f in range(N_FOLDS)]


class Packed(NamedTuple):
    """Statistics as they travel: n_kt without its rows of zeros."""

    words: np.ndarray
    n_words: int
    statistics: Statistics

    @classmethod
    def of(cls, statistics: Statistics) -> "Packed":
        words = np.flatnonzero(statistics.words.any(axis=1)).astype(np.int32)
        return cls(words, len(statistics.words), replace(statistics, words=statistics.words[words]))

    def unpacked(self) -> Statistics:
        counts = np.zeros((self.n_words, self.statistics.words.shape[1]), np.float32)
        counts[self.words] = self.statistics.words
        return replace(self.statistics, words=counts)


def refit(fold: Iterable[Rows], share: float, others: State, threads: Threads) -> Packed:
    """All that leaves a part in a round."""
    pieces = (Corpus(*drawn(rows, share)[1:3]) for rows in fold)
    return Packed.of(statistics_of(pieces, others, False, threads))


def summed(parts: list[Packed]) -> Packed:
    return Packed.of(sum((part.unpacked() for part in parts[1:]), parts[0].unpacked()))


def drawn(rows: Rows, share: float) -> Rows:
    """A fair sample, which holds every smaller one."""
    return rows if share >= 1 else rows.chosen(np.flatnonzero(rows.sample_keys < share))


def listed(rows: Rows, share: float) -> list[Rows]:
    return [drawn(rows, share)]


def chained(lists: list[list[Rows]]) -> list[Rows]:
    return [rows for some in lists for rows in some]


class Sizes(NamedTuple):
    """Of the whole corpus."""

    word_totals: np.ndarray
    n_documents: int  # that have words
    digest: int  # changes with any count or cluster, and with the order of the rows

    @property
    def n_tokens(self) -> float:
        return float(self.word_totals.sum())


def sizes_of(rows: Rows) -> Sizes:
    counts, digest = rows.counts, sha256(repr(rows.place).encode())
    for array in (counts.indptr, counts.indices, counts.data, rows.nodes):
        digest.update(array.tobytes())
    totals = np.bincount(counts.indices, counts.data, counts.shape[1])
    return Sizes(totals, int(np.count_nonzero(np.diff(counts.indptr))), int(digest.hexdigest(), 16))


def summed_sizes(sizes: list[Sizes]) -> Sizes:
    sums: list[Any] = [*map(sum, zip(*sizes, strict=True))]
    return Sizes(*sums)
