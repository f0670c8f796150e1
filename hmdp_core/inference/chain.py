"""Every token's topic, the counts that follow from them, and the order of a sweep."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from ..kernels.gibbs import dense, sparse
from ..kernels.gibbs.tokens import FIRST_SOURCE, Tokens, document_seats
from ..kernels.gibbs.uniforms import new_key
from ..kernels.lanes import pad, padded
from ..kernels.layout import even_cuts
from ..kernels.threads import ONE_THREAD, PIECES, Threads
from . import constants
from .own_words import OwnWordsChain
from .seats import Seats
from .state import Priors

Kernel: TypeAlias = Callable[[np.ndarray, np.ndarray, int, int], None]


class Chain(ABC):
    """The corpus is cut into B × B blocks, where B depends on its size and not on the threads.

    The B blocks of a round share no document and no word. They see each other's changes to the
    totals n_k only when the round ends. With one block the sampler is exact. ``groups`` has
    the nodes that make up each document's prior, and ``own_nodes`` those with words of their own.
    """

    word_counts: Any

    def __init__(
        self,
        counts: csr_array,
        n_topics: int,
        blocks: int | None = None,
        groups: np.ndarray | None = None,
        own_nodes: np.ndarray | None = None,
        n_nodes: int = 1,
    ) -> None:
        lengths, self.frequencies = counts.sum(axis=1), counts.sum(axis=0)
        if blocks is None:
            side = np.cbrt(max(lengths.sum() / constants.BLOCK_TOKENS, 1))
            blocks = min(2 ** int(np.log2(side)), PIECES)
        run_sizes = np.diff(even_cuts(np.append(0, np.cumsum(self.frequencies)), blocks))
        in_runs = counts @ np.eye(blocks, dtype=np.int64).repeat(run_sizes, axis=0)
        words = np.repeat(counts.indices.astype(np.uint32), counts.data)
        self.homes = np.array(
            np.zeros((len(lengths), 1)) if groups is None else groups, np.uint32, order="C"
        )
        self.tokens = Tokens(
            np.append(0, np.cumsum(in_runs)).astype(np.uint64),
            words,
            np.zeros(len(words), np.uint16),
            even_cuts(np.append(0, np.cumsum(lengths)), blocks).astype(np.uint64),
            self.homes.copy(),
        )
        self.totals, self._lengths = np.zeros(n_topics), Seats.of(np.bincount(lengths))
        own_nodes = np.empty((len(lengths), 0), int) if own_nodes is None else own_nodes
        self.own = OwnWordsChain(own_nodes, self.documents(), words, (n_nodes, counts.shape[1]))

    def assign(self, topics: np.ndarray) -> None:
        """Give each token a topic. A chain needs this before its first sweep."""
        self.tokens.topics[:] = topics
        self.totals[:] = np.bincount(self.tokens.topics, minlength=len(self.totals))[
            : len(self.totals)
        ]
        self.own.count(self.tokens.topics)
        self._count_words()

    def sweep(
        self,
        parts: np.ndarray,
        priors: Priors,
        rng: np.random.Generator,
        threads: Threads = ONE_THREAD,
    ) -> None:
        """Draw each token's topic. ``parts`` has each node's part of π^s."""
        sample, masses = self._kernel(parts, priors, new_key(rng)), self.own.sources.masses
        rows = range(len(self.tokens.cuts) - 1)

        def changes(shift: int, row: int) -> tuple[np.ndarray, np.ndarray]:
            totals, own_masses = self.totals.copy(), masses.copy()
            sample(totals, own_masses, row, (row + shift) % len(rows))
            return totals - self.totals, own_masses - masses

        for shift in rows:
            by_topic, by_cluster = zip(*threads.map(partial(changes, shift), rows), strict=True)
            self.totals += sum(by_topic)
            masses += sum(by_cluster)

    def document_lengths(self) -> Seats:
        """The seats of the tokens that each document has from topics."""
        if not self.own.sources.pairs.size:
            return self._lengths
        topical = self.own.documents[self.tokens.topics < FIRST_SOURCE]
        return Seats.of(np.bincount(np.bincount(topical)))

    def documents(self) -> np.ndarray:
        """Each token's document."""
        lengths = np.diff(self.tokens.starts[:: len(self.tokens.cuts) - 1]).astype(np.int64)
        return np.arange(len(lengths), dtype=np.uint32).repeat(lengths)

    def document_seats(self) -> tuple[np.ndarray, Seats]:
        """A topic for each row of seats, and the seats of all n_mk."""
        room = np.minimum(self.totals, len(self._lengths.number)).astype(np.int64)
        offsets = np.cumsum(room) - room
        seats = np.zeros(room.sum(), np.int64)
        document_seats(self.tokens, offsets.astype(np.uint64), seats)
        taken = np.flatnonzero(seats)
        topics = np.searchsorted(offsets + room, taken, side="right")
        return topics, Seats(taken - offsets[topics], seats[taken])

    def blank_word_counts(self) -> np.ndarray:
        """Zeros for n_kt, as words by padded topics."""
        return np.zeros((len(self.frequencies), padded(len(self.totals))), np.float32)

    def word_seats(self) -> Seats:
        """The seats of all n_kt."""
        return Seats.of(np.bincount(self.cells()[1]))

    @abstractmethod
    def _kernel(self, parts: np.ndarray, priors: Priors, key: np.uint64) -> Kernel:
        """A function that samples a block, given the totals, the masses, its row and its column."""

    @abstractmethod
    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The word and the value of each n_kt that is not zero."""

    @abstractmethod
    def add_word_counts(self, sums: np.ndarray) -> None:
        """Add n_kt to a matrix like ``blank_word_counts``."""

    @abstractmethod
    def _count_words(self) -> None:
        """Set ``word_counts`` from the tokens."""


class DenseChain(Chain):
    """n_kt is a matrix."""

    def _kernel(self, parts: np.ndarray, priors: Priors, key: np.uint64) -> Kernel:
        n_words, alpha, own = len(self.frequencies), float(priors.alpha), self.own.sources
        beta = priors.smoothing(n_words), np.float32(n_words * priors.beta)
        given = (pad(alpha * parts), alpha, *beta, key)

        def sample(totals: np.ndarray, masses: np.ndarray, row: int, column: int) -> None:
            sources = own._replace(masses=masses) if own.pairs.size else None
            dense.sample_block(self.tokens, sources, self.word_counts, totals, *given, row, column)

        return sample

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        places = np.flatnonzero(self.word_counts > 0)
        return places // self.word_counts.shape[1], self.word_counts.take(places).astype(np.int64)

    def add_word_counts(self, sums: np.ndarray) -> None:
        sums += self.word_counts

    def _count_words(self) -> None:
        self.word_counts = self.blank_word_counts()
        topical = self.tokens.topics < FIRST_SOURCE
        places = (self.tokens.words[topical], self.tokens.topics[topical])
        cells = np.ravel_multi_index(places, self.word_counts.shape)
        np.add.at(self.word_counts.ravel(), cells, np.float32(1))


class SparseChain(Chain):
    """n_kt is a list for each word. It takes no own words and no seeds."""

    def _kernel(self, parts: np.ndarray, priors: Priors, key: np.uint64) -> Kernel:
        n_words = len(self.frequencies)
        beta = priors.smoothing(n_words), float(n_words * priors.beta)
        given = (pad(priors.alpha * parts), *beta, len(self._lengths.number), key)

        def sample(totals: np.ndarray, _: np.ndarray, row: int, column: int) -> None:
            sparse.sample_block(self.tokens, self.word_counts, totals, *given, row, column)

        return sample

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        starts, ends, items = self.word_counts
        words = np.arange(len(starts)).repeat((ends - starts).astype(np.int64))
        return words, (items[items > 0] >> sparse.SHIFT).astype(np.int64)

    def add_word_counts(self, sums: np.ndarray) -> None:
        sparse.add_counts(self.word_counts, sums)

    def _count_words(self) -> None:
        room = np.minimum(self.frequencies, len(self.totals)).astype(np.uint64)
        starts = np.cumsum(room) - room
        self.word_counts = sparse.WordCounts(starts, starts.copy(), np.zeros(room.sum(), np.uint64))
        sparse.count_words(self.tokens, self.word_counts)
