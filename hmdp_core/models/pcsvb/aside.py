"""The documents that are set aside, and what the model foresees of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...kernels import cvb0
from ...kernels.forecast import Evidence, Reading, Sources, forecast
from ...kernels.layout import as_entries, even_cuts
from ...text import shuffled_tokens
from ..forest import Forest, summing
from .batch import Corpus
from .state import Clusters, State, topic_totals

MOST_DOCUMENTS = 4_000
MOST_TOKENS = 2**15
STREAM_SHARE = 0.1  # of the documents of a stream, whose length is unknown


def aside_share(n_documents: int) -> float:
    """A tenth of the documents; up to a fifth of a small corpus, and less of a large one."""
    return float(min(np.clip(500 / n_documents, 0.1, 0.2), MOST_DOCUMENTS / n_documents))


class AsideRule(NamedTuple):
    """All that ``choose_aside`` needs of a state."""

    aside_share: float
    first_words: int


def choose_aside(corpus: Corpus, state: State | AsideRule, seed: int) -> np.ndarray:
    """Mark documents by a hash of their words, so that each keeps its side when it comes again."""
    counts = corpus.counts
    words = pd.util.hash_array(np.arange(counts.shape[1], dtype=np.uint64) + np.uint64(seed << 32))
    words[state.first_words :] = 0
    contents = counts.astype(np.uint64) @ words
    # Copies of a common text are told apart, or few distinct texts could all end on one side.
    copies = pd.Series(contents).groupby(contents, sort=False)
    common = copies.transform("size").to_numpy() > len(contents) / 100
    contents += copies.cumcount().to_numpy(np.uint64) * common
    return np.asarray(pd.util.hash_array(contents) < state.aside_share * 2.0**64)


class Examination:
    """Documents that test the model, with their words in a random order."""

    def __init__(
        self, corpus: Corpus, forest: Forest, known: np.ndarray, rng: np.random.Generator
    ) -> None:
        """``known`` marks the words that the topics are trained on. Others cannot test them."""
        corpus = corpus.rows(np.arange(min(len(corpus.nodes), 2 * MOST_DOCUMENTS)))
        counts = corpus.counts.copy()
        counts.data = np.minimum(counts.data, 1000) * known[counts.indices]
        tokens = shuffled_tokens(counts, rng)
        tokens = tokens[tokens["position"] < max(16, MOST_TOKENS // max(len(corpus.nodes), 1))]
        documents = tokens["document"].to_numpy()
        starts = np.searchsorted(documents, np.arange(len(corpus.nodes) + 1))
        self.reading = Reading(starts, np.array(tokens["word"], np.int32), even_cuts(starts))
        self.positions = np.array(tokens["position"], np.float32)
        self.forest, self.nodes = forest, corpus.nodes
        groups = corpus.nodes[:, :-1].astype(np.int64)

        self.used_words, columns = np.unique(self.reading.words, return_inverse=True)
        shape, odd = (len(self.nodes), len(self.used_words)), self.positions % 2 == 1
        self.shown, self.hidden = (
            as_entries(
                sparse.csr_array((np.ones(half.sum()), (documents[half], columns[half])), shape)
            )
            for half in (odd, ~odd)
        )

        # The table of sources has each group's two sides, each context's pooled counts, and π₀.
        self.sides = (2 * groups[:, :, None] + np.arange(2)).reshape(
            len(self.nodes), 2 * forest.n_contexts
        )
        shared = np.tile(
            2 * forest.n_nodes + np.arange(forest.n_contexts + 1), (len(self.nodes), 1)
        )
        self.asked = np.hstack([self.sides, shared])
        self.token_sides = np.ascontiguousarray(self.sides[documents].T)
        fixed = forest.fixed_borrowing.astype(np.float32)[groups[documents]]
        self.fixed_borrowing = np.ascontiguousarray(fixed.T)
        self.sum_by_side = summing(forest.edge_side, 2 * forest.n_nodes)
        self.sum_by_context = summing(forest.node_context, forest.n_contexts + 1)[:-1]

    def evidence(
        self, state: State, clusters: Clusters, word_counts: np.ndarray, threaded: bool
    ) -> Evidence:
        """The evidence on the contexts: each word is predicted from those before it."""
        forest, n = self.forest, self.forest.n_contexts
        parent = forest.edge_parent
        scale = (clusters.within_block * clusters.inverse_mass[parent]).astype(np.float32)
        topics = np.vstack([
            self.sum_by_side @ (scale[:, None] * clusters.counts[parent]),
            self.sum_by_context @ clusters.counts,
            clusters.pi0,
        ])  # fmt: skip
        mass = topics.sum(axis=1, keepdims=True)
        topics = np.where(mass > 1e-20, topics / np.maximum(mass, 1e-20), clusters.pi0)

        supplied = self.sum_by_side @ (clusters.weights * clusters.trust[parent])
        priors = np.zeros(self.asked.shape, np.float32)
        priors[:, : 2 * n] = supplied[self.sides]
        priors[:, -1] = np.maximum(1 - priors.sum(axis=1), 1e-6)
        priors *= np.float32(state.mass)
        chances = forecast(
            self.reading, Sources(topics, self.asked, priors), word_counts,
            _inverse_totals(word_counts, state.beta), state.beta, threaded,
        )  # fmt: skip

        chances /= chances[3 * n].copy()
        # The size of one cluster that would be trusted as much as a side's clusters are together.
        trust = np.minimum(
            self.sum_by_side @ (clusters.within_block * clusters.trust[parent]), 1 - 1e-9
        )
        sizes = np.repeat(state.strength[forest.node_context], 2) * trust / (1 - trust)
        pairs = (n, 2, len(self.positions))
        return Evidence(
            position=self.positions,
            from_earlier=chances[-1],
            from_counts=chances[: 2 * n].reshape(pairs),
            sizes=sizes.astype(np.float32)[self.token_sides].reshape(pairs),
            fixed_borrowing=self.fixed_borrowing,
            from_pooled=chances[2 * n : 3 * n],
        )

    def completion(
        self, state: State, clusters: Clusters, word_counts: np.ndarray, threaded: bool
    ) -> Callable[[float], float]:
        """The log-likelihood of half of the words given the other half, as a function of α₁."""
        phi = (
            np.maximum(word_counts[self.used_words], 0) + np.float32(state.beta)
        ) * _inverse_totals(word_counts, state.beta)
        shares = clusters.priors(self.nodes)[:, : state.n_topics].astype(np.float64)

        def log_likelihood(alpha: float) -> float:
            theta = alpha * shares
            cvb0.fold_in(self.shown, phi, theta, self.reading.cuts, threaded)
            return float(cvb0.log_likelihood(self.hidden, phi, theta))

        return log_likelihood


def _inverse_totals(word_counts: np.ndarray, beta: float) -> np.ndarray:
    """1 / (n_k + Vβ₀), as a matrix of one row."""
    return np.asarray(1 / (topic_totals(word_counts) + len(word_counts) * beta), np.float32)[None]


def most_recent(old: Evidence | None, new: Evidence) -> Evidence:
    """The new evidence, filled up with the latest of the old."""
    room = MOST_TOKENS - len(new.position)
    if old is None or room <= 0:
        return new
    return Evidence(
        *(np.concatenate([a[..., -room:], b], axis=-1) for a, b in zip(old, new, strict=True))
    )
