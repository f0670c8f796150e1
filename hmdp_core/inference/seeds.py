"""Seed words: φ_k ~ Dir(β b + s_k), where s_k has pseudo-tokens of the topic's seeds.

The pseudo-tokens are in n_kt only while tokens choose their topics, so no result counts them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from . import constants


class Seeds(NamedTuple):
    """Distinct pairs of a word and its topic. The seeded topics are the first ones."""

    words: np.ndarray = np.empty(0, int)
    topics: np.ndarray = np.empty(0, int)

    @property
    def n_topics(self) -> int:
        return int(self.topics.max(initial=-1)) + 1

    def pseudo_tokens(self, word_counts: np.ndarray) -> np.ndarray:
        """s for each pair, from n_kt. It grows with the corpus, or a large one would drown it."""
        frequencies = np.maximum(np.rint(word_counts[self.words].sum(axis=1)), 1)
        return np.asarray(np.ceil(constants.SEED_WEIGHT * frequencies))

    @contextmanager
    def pinned(self, word_counts: np.ndarray, totals: np.ndarray) -> Iterator[None]:
        """Meanwhile, n_kt and its ``totals`` n_k include the pseudo-tokens."""
        if not self.n_topics:
            yield
            return
        tokens = self.pseudo_tokens(word_counts)
        by_topic = np.bincount(self.topics, tokens, len(totals))
        word_counts[self] += tokens
        totals += by_topic
        yield
        word_counts[self] -= tokens
        totals -= by_topic

    def matrix(self, n_words: int) -> sparse.csr_array:
        """Words by seeded topics: 1 for a seed."""
        return sparse.csr_array((np.ones(len(self.words)), self), (n_words, self.n_topics))

    def start(self, counts: sparse.csr_array, found: np.ndarray, most: int) -> np.ndarray:
        """Words by topics, ``most`` at most: the seeded ones, and then those that were ``found``.

        A seeded topic starts from the words that its seeds' documents have in excess. It replaces
        the nearest found topic, unless none is near and there is room for both.
        """
        seeds, shares = self.matrix(counts.shape[1]), counts.sum(axis=0)[:, None] / counts.sum()
        density = sparse.diags_array(1 / counts.sum(axis=1)) @ (counts @ seeds)
        profiles = _columns_as_shares((counts.T @ density + 1e-9 * seeds).toarray())
        seeded, found = _excess(profiles, shares), _columns_as_shares(found)
        overlap = np.sqrt(seeded).T @ np.sqrt(_excess(found, shares))
        pairs = linear_sum_assignment(overlap, maximize=True)
        nearest = pairs[1][np.argsort(-overlap[pairs])]
        n_near = (overlap[pairs] >= constants.SEED_OVERLAP).sum()
        replaced = nearest[: max(n_near, self.n_topics + found.shape[1] - most)]
        return np.hstack([seeded + 0.1 * shares + 1e-30, np.delete(found, replaced, axis=1)])


NO_SEEDS = Seeds()


def _columns_as_shares(weights: np.ndarray) -> np.ndarray:
    return np.asarray(weights / (weights.sum(axis=0) + 1e-30))


def _excess(topics: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return _columns_as_shares(np.maximum(topics - shares, 0))
